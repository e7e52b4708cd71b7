package jsondoc

import "fmt"

// valueStep is how many values are indexed between two requests for room.
const valueStep = 64

// A Room is asked as an index grows, since tiny values take far more memory than their text.
type Room interface {
	// ForValues claims room for n more. An error ends the parse, which returns it.
	ForValues(n int) error
}

// grow is called before the first value of each step.
func (d *Doc) grow() error {
	switch {
	case len(d.nodes) >= MaxValues:
		return &Error{Problem: fmt.Sprintf("holds more than %d values", MaxValues)}
	case d.Room == nil || len(d.nodes) == 0:
		return nil
	}
	return d.Room.ForValues(valueStep)
}

// Len returns the number of values and names.
func (d *Doc) Len() int { return len(d.nodes) }
