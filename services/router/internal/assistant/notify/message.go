package notify

import (
	"strings"
	"unicode/utf16"
)

const withheld = "The rest must stay local."

// A Message is one notice, or a reply in a chat.
type Message struct {
	// Text holds nothing that a caller or a model wrote, but for a name.
	Text string `json:"text"`
	// Quote is such writing. LocalOnly says that it must stay local.
	Quote     string `json:"quote"`
	LocalOnly bool   `json:"local_only"`
	// Page is the console's page about it, such as "alerts/ID".
	Page string `json:"page"`
	// Urgent goes before other messages that wait.
	Urgent bool `json:"urgent"`
	// RequestID and Key say whose request it is about, if any.
	RequestID string `json:"request_id"`
	Key       string `json:"key"`
	// Reply is nil for a notice, which goes to every channel that takes notices.
	Reply *Reply `json:"reply"`
}

// A Reply is the place of a message that answers another.
type Reply struct {
	// Channel is a [Channel.ID].
	Channel string `json:"channel"`
	Thread  int    `json:"thread"`
	To      int    `json:"to"`
}

// quotes reports whether the channel is given the message's quote.
func (m *Message) quotes(c *Channel) bool {
	return m.Quote != "" && (!m.LocalOnly || c.AllowLocalOnly)
}

// parts returns what a channel gets of the message, not yet escaped.
func (m *Message) parts(c *Channel, publicURL string) []string {
	lines := []string{m.Text}
	switch {
	case m.Quote == "":
	case m.quotes(c):
		lines = append(lines, m.Quote)
	case m.Reply == nil:
		lines = append(lines, withheld)
	default:
		lines = append(lines, "This reply must stay local. Send /new to start another conversation.")
	}
	if m.Page != "" && publicURL != "" && (m.Reply == nil || m.Quote != "" && !m.quotes(c)) {
		lines = append(lines, publicURL+"/ui/#/"+m.Page)
	}
	return split(strings.ToValidUTF8(strings.Join(lines, "\n"), "\uFFFD"), c.Longest)
}

// split cuts text into parts of at most so many UTF-16 units, none of them blank. It cuts
// at a line's end, or else a word's, if there is one in the second half.
func split(text string, longest int) (parts []string) {
	for text != "" {
		end, units := len(text), 0
		for i, r := range text {
			if units += utf16.RuneLen(r); units > longest {
				end = i
				break
			}
		}
		if end < len(text) {
			for _, gap := range []byte{'\n', ' '} {
				if at := strings.LastIndexByte(text[:end], gap); at > end/2 {
					end = at + 1
					break
				}
			}
		}
		if part := strings.Trim(text[:end], "\n"); strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
		text = text[end:]
	}
	return parts
}
