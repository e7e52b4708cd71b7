package anthropic

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// calls keeps a stream's blocks in sequence. Other providers may interleave the
// arguments of parallel calls, and never say when one is complete, so whatever comes
// while the open call's object is unfinished waits for it.
type calls struct {
	// blocks is the block of each call that has started.
	blocks  []int
	nesting nesting
	// notObject is the open call's arguments, if they do not begin as an object does.
	notObject []byte

	held []*llm.Piece
	// heldCalls is those of the held pieces that are calls, in the order of their indexes.
	heldCalls []*llm.Piece
}

func (c *calls) start(block int) {
	c.blocks, c.nesting, c.notObject = append(c.blocks, block), nesting{}, nil
}

func (c *calls) hold(piece *llm.Piece) {
	clone := *piece
	clone.Text, clone.Signature = bytes.Clone(piece.Text), bytes.Clone(piece.Signature)
	if c.held = append(c.held, &clone); piece.Kind == llm.PieceToolCall {
		c.heldCalls = append(c.heldCalls, &clone)
	}
}

func (c *calls) next() *llm.Piece {
	piece := c.held[0]
	if c.held = c.held[1:]; piece.Kind == llm.PieceToolCall {
		c.heldCalls = c.heldCalls[1:]
	}
	return piece
}

// inCall reports whether the open block is a call with unfinished arguments.
func (s *stream) inCall() bool {
	return s.open && s.kind == llm.PieceToolCall && (!s.calls.nesting.begun || s.calls.nesting.depth > 0)
}

func (s *stream) extendCall(dst []byte, piece *llm.Piece) []byte {
	switch c, started := &s.calls, len(s.calls.blocks); {
	case piece.Index >= started:
		held := c.heldCalls[piece.Index-started]
		held.Text = append(held.Text, piece.Text...)
	case piece.Index == started-1 && s.open && s.kind == llm.PieceToolCall:
		for dst = s.arguments(dst, piece.Text); len(c.held) > 0 && !s.inCall(); {
			dst = s.write(dst, c.next())
		}
	default: // more has come after a complete object; the SDKs go by the index
		dst = delta(dst, c.blocks[piece.Index], argumentsDelta, bytes.TrimSpace(piece.Text))
	}
	return dst
}

// arguments adds to those of the open call.
func (s *stream) arguments(dst, text []byte) []byte {
	c := &s.calls
	if !c.nesting.begun {
		if c.notObject == nil {
			text = bytes.TrimLeft(text, " \t\r\n")
		}
		if c.notObject != nil || !bytes.HasPrefix(text, []byte("{")) {
			c.notObject = append(c.notObject, text...)
			return dst
		}
	}
	c.nesting.follow(text)
	return delta(dst, s.blocks-1, argumentsDelta, text)
}

// nesting follows the braces of a JSON object that arrives in pieces.
type nesting struct {
	depth                  int
	begun, quoted, escaped bool
}

func (n *nesting) follow(text []byte) {
	n.begun = true
	for _, c := range text {
		switch {
		case n.escaped:
			n.escaped = false
		case c == '"':
			n.quoted = !n.quoted
		case n.quoted:
			n.escaped = c == '\\'
		case c == '{':
			n.depth++
		case c == '}':
			n.depth--
		}
	}
}
