package provider

import "github.com/signalbox-router/signalbox/services/router/internal/jsondoc"

// Notes are schema keywords that a provider does not take, on their way into a
// description. There the model still reads them, though nothing enforces them.
type Notes struct{ text []byte }

// Add notes a keyword.
func (n *Notes) Add(keyword string, value jsondoc.Value) {
	if !n.Empty() {
		n.text = append(n.text, ", "...)
	}
	n.text = append(append(append(n.text, keyword...), ": "...), value.Raw()...)
}

// Empty reports whether nothing has been noted.
func (n *Notes) Empty() bool { return len(n.text) == 0 }

// After returns a description with the notes added.
func (n *Notes) After(description jsondoc.Text) jsondoc.Text {
	if n.Empty() {
		return description
	}
	return jsondoc.Join(jsondoc.Text(`" "`), description, jsondoc.Quote("("+string(n.text)+")"))
}
