package openai

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// mostCalls bounds the search for the call that a delta belongs to.
const mostCalls = 1024

// A toolCall is one call, as far as it has come.
type toolCall struct {
	// theirIndex and theirID are the server's, which may be missing or repeated.
	theirIndex int
	theirID    string

	index     int // valid once it has a name
	id, name  string
	arguments []byte
	// legacy is a function_call. freeform is a custom tool's call, whose input is not JSON.
	legacy, freeform bool
}

// A fragment is one entry of tool_calls.
type fragment struct {
	index     int // -1 if it has none
	id, name  string
	arguments []byte
}

// toolCall reads a whole call or a delta of one, and mends it.
func (r *reading) toolCall(c *choice, entry jsondoc.Value) error {
	function, field, freeform := entry.Get("function"), "arguments", false
	if custom := entry.Get("custom"); custom.Present() {
		function, field, freeform = custom, "input", true
	}
	index, arguments := entry.Get("index"), function.Get(field)
	f := fragment{index: -1, id: entry.Get("id").Str(), name: function.Get("name").Str()}
	if index.Present() {
		f.index = index.Int()
	}
	if arguments.Kind() == jsondoc.Object {
		f.arguments = arguments.Raw()
	} else {
		f.arguments = arguments.Bytes()
	}
	call, piece, err := r.advance(c, f)
	if err != nil {
		return err
	}
	call.freeform = call.freeform || freeform
	r.last = arguments
	switch {
	case !r.relay:
		return nil
	case call.name == "":
		r.patch.Remove(entry) // it is sent with the name
		return nil
	case piece.Name != "":
		setString(&r.patch, entry, "id", call.id)
		if !hasContent(entry.Get("type")) {
			r.patch.Set(entry, "type", []byte(`"function"`))
		}
	default:
		// Accumulators join every string that comes again.
		removeString(&r.patch, entry.Get("id"))
		removeString(&r.patch, function.Get("name"))
	}
	if !r.whole && f.index != call.index {
		r.patch.Set(entry, "index", strconv.AppendInt(nil, int64(call.index), 10))
	}
	if arguments.Kind() == jsondoc.Object || !bytes.Equal(piece.Text, f.arguments) {
		r.patch.Set(function, field, jsondoc.Quote(piece.Text))
	}
	return nil
}

func removeString(patch *jsondoc.Patch, v jsondoc.Value) {
	if v.Kind() == jsondoc.String {
		patch.Remove(v)
	}
}

// legacyCall reads the function_call that answers a relayed request with functions.
func (r *reading) legacyCall(c *choice, function jsondoc.Value) error {
	arguments := function.Get("arguments")
	call, _, err := r.advance(c, fragment{name: function.Get("name").Str(), arguments: arguments.Bytes()})
	if err == nil {
		call.legacy, r.last = true, arguments
	}
	return err
}

// advance adds a fragment to its call, and returns the piece that this gave out.
// A call is held back until it has a name.
func (r *reading) advance(c *choice, f fragment) (*toolCall, llm.Piece, error) {
	var call *toolCall
	if !r.whole {
		call = c.continued(f)
	} else if len(bytes.TrimSpace(f.arguments)) == 0 {
		if finish, _ := c.finish(); finish != llm.FinishLength {
			f.arguments = []byte("{}")
		}
	}
	if call == nil {
		if len(c.calls) == mostCalls {
			return nil, llm.Piece{}, llm.Failf(llm.Malformed, "the answer has more than %d tool calls", mostCalls)
		}
		c.calls = append(c.calls, toolCall{theirIndex: f.index})
		call = &c.calls[len(c.calls)-1]
	}
	if call.theirID == "" {
		call.theirID = f.id
	}
	if err := call.extend(f.arguments); err != nil {
		return nil, llm.Piece{}, err
	}
	piece := llm.Piece{Kind: llm.PieceToolCall, Index: call.index, Text: f.arguments, Choice: c.index}
	if call.name == "" && f.name != "" {
		c.start(call, f.name)
		piece.Index, piece.ID, piece.Name, piece.Text = call.index, call.id, call.name, slices.Clip(call.arguments)
	}
	if call.name != "" && len(piece.Name)+len(piece.Text) > 0 {
		r.pieces = append(r.pieces, piece)
	}
	return call, piece, nil
}

func (call *toolCall) extend(arguments []byte) error {
	if len(call.arguments)+len(arguments) > provider.MaxReplyBytes {
		return llm.Failf(llm.Malformed, "a tool call is larger than the limit of %d MiB", provider.MaxReplyBytes>>20)
	}
	call.arguments = append(call.arguments, arguments...)
	return nil
}

// continued returns the call that a delta adds to, or nil if it begins one. Servers
// leave out the index or the id, give every call index 0, and repeat names.
func (c *choice) continued(f fragment) *toolCall {
	for i := len(c.calls) - 1; i >= 0; i-- {
		call := &c.calls[i]
		switch {
		case f.index >= 0 && call.theirIndex >= 0 && f.index != call.theirIndex:
		case f.id != "" && call.theirID != "" && f.id != call.theirID && (f.name != "" || f.index < 0):
		case f.name != "" && call.name != "" && (f.name != call.name || call.restartedBy(f.arguments)):
			return nil
		default:
			return call
		}
	}
	return nil
}

// restartedBy reports whether a second object begins after the call's own has ended.
func (call *toolCall) restartedBy(arguments []byte) bool {
	return bytes.HasPrefix(arguments, []byte("{")) && bytes.HasSuffix(call.arguments, []byte("}")) && jx.Valid(call.arguments)
}

func (c *choice) start(call *toolCall, name string) {
	id := call.theirID
	if id == "" || slices.ContainsFunc(c.calls, func(earlier toolCall) bool { return earlier.id == id }) {
		id = llm.NewToolID()
	}
	call.index, call.id, call.name = c.started, id, name
	c.started++
}

// checkCalls fails if the choice has ended properly with a call that cannot be made.
// It returns the calls that got no arguments, which stand for "{}".
func (c *choice) checkCalls() (empty []*toolCall, err error) {
	if finish, _ := c.finish(); finish != llm.FinishToolCalls {
		return nil, nil
	}
	for i := range c.calls {
		switch call := &c.calls[i]; {
		case call.name == "":
			return nil, llm.Failf(llm.Malformed, "the answer has a tool call with no name")
		case call.freeform:
		case len(bytes.TrimSpace(call.arguments)) == 0:
			empty = append(empty, call)
		case !jx.Valid(call.arguments):
			return nil, llm.Failf(llm.Malformed, "the arguments of a tool call are not valid JSON")
		}
	}
	return empty, nil
}
