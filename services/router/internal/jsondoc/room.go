package jsondoc

import "fmt"

const (
	// valueStep is how many values are indexed between two requests for room.
	valueStep = 64
	// A list's item is read into a struct of its own, so past manyValues it counts as itemValues more.
	manyValues, itemValues = 4096, 4
)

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
	case len(d.nodes) < manyValues:
		return d.Room.ForValues(valueStep)
	}
	items := valueStep
	for _, n := range d.nodes[len(d.nodes)-valueStep:] {
		if d.src[n.end] == ':' { // a name, and its value
			items -= 2
		}
	}
	return d.Room.ForValues(valueStep + max(items, 0)*itemValues)
}

// Len returns the number of values and names.
func (d *Doc) Len() int { return len(d.nodes) }
