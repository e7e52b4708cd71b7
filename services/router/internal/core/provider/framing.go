package provider

import "bytes"

// Framing is a way to divide a stream into events.
type Framing uint8

// The framings.
const (
	SSE    Framing = iota // server-sent events, ended by a blank line
	NDJSON                // one event a line
)

// An Event is one message of a stream.
type Event struct {
	// Raw is all of it, with its line endings.
	Raw []byte
	// Name is the SSE event field.
	Name []byte
	// Data is the payload: an NDJSON line, or the SSE data fields joined. It is nil
	// for SSE that has none, such as a comment, or Gemini's bare error object.
	Data []byte
}

// end returns the length of the first complete event in buf, or 0. No event ends
// before from, which keeps a large event that arrives in small reads linear.
func (f Framing) end(buf []byte, from int) int {
	for at := from; ; {
		i := bytes.IndexByte(buf[at:], '\n')
		if i < 0 {
			return 0
		}
		line := bytes.TrimSuffix(buf[:at+i], []byte("\r"))
		at += i + 1
		if f == NDJSON || len(line) == 0 || line[len(line)-1] == '\n' {
			return at
		}
	}
}

// parse reads an event, and reports false for one that is only white space.
func (f Framing) parse(raw []byte) (Event, bool) {
	event := Event{Raw: raw}
	rest := bytes.TrimSpace(raw)
	if len(rest) == 0 {
		return event, false
	}
	if f == NDJSON {
		event.Data = rest
		return event, true
	}
	joined := false
	for line := range bytes.Lines(rest) {
		line = bytes.TrimSpace(line)
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = bytes.TrimPrefix(data, []byte(" "))
			if event.Data == nil {
				event.Data = data
				continue
			}
			if !joined {
				event.Data, joined = bytes.Clone(event.Data), true
			}
			event.Data = append(append(event.Data, '\n'), data...)
		} else if name, ok := bytes.CutPrefix(line, []byte("event:")); ok {
			event.Name = bytes.TrimSpace(name)
		}
	}
	return event, true
}

func (f Framing) terminator() string {
	if f == NDJSON {
		return "\n"
	}
	return "\n\n"
}
