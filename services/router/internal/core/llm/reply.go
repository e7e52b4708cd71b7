package llm

import "bytes"

// PieceKind says what a [Piece] is.
type PieceKind uint8

// The kinds of piece.
const (
	PieceText PieceKind = iota
	PieceReasoning
	// PieceRedactedReasoning has only a Signature.
	PieceRedactedReasoning
	// PieceRefusal is a provider's own wording of why it will not answer.
	PieceRefusal
	PieceToolCall
	// PieceOther is relayed content with no neutral form, such as a server-side
	// tool's input. Its Text is there for the safety exit alone.
	PieceOther
)

// A Piece is part of an answer: a complete block of a whole reply, or the next
// bit of one in a stream. Decoders emit no empty pieces.
type Piece struct {
	Kind PieceKind
	// Text is unescaped. For a tool call it is the arguments, as JSON text.
	Text []byte
	// Signature ends a block of Claude's reasoning.
	Signature []byte

	// Index numbers an answer's tool calls from 0, with no gaps.
	Index int
	// ID and Name are set on the first piece of a tool call, and only there.
	ID, Name string

	// Choice is above zero only in a relayed reply to OpenAI's n.
	Choice int
}

// Finish is why an answer ended.
type Finish uint8

// The reasons. FinishNone means that it has not.
const (
	FinishNone Finish = iota
	FinishStop
	FinishToolCalls
	FinishLength
	FinishRefusal
)

func (f Finish) String() string {
	return [...]string{"", "stop", "tool_calls", "length", "refusal"}[f]
}

// Usage counts tokens. Input includes the three cache counts and Output includes
// Reasoning; CacheWriteHour is the part of CacheWrite that lasts an hour.
type Usage struct {
	Input, Output                      int
	Cached, CacheWrite, CacheWriteHour int
	Reasoning                          int
	// Final means that the provider gave its closing counts. Until then they are
	// partial, and the pipeline completes them by estimate.
	Final bool
}

// An Outcome is what a provider says about its answer, besides the content.
type Outcome struct {
	ID    string // the provider's id for the reply
	Model string // the model that the provider says answered

	Finish Finish
	// RawFinish is the provider's own word.
	RawFinish    string
	StopSequence string
	Usage        Usage
}

// A Reply is a whole answer. For [Count], it is Usage.Input.
type Reply struct {
	// Raw is the body to relay, when the caller speaks the provider's format.
	Raw     []byte
	Pieces  []Piece
	Vectors [][]float32
	Outcome
}

// A Frame is one event of a provider's stream.
type Frame struct {
	// Raw is the bytes to relay, framing included, when the caller speaks the
	// provider's format. It is nil otherwise, and for an event to leave out.
	Raw    []byte
	Pieces []Piece
}

// Clone returns a frame that shares no memory with the stream's buffers.
func (f Frame) Clone() Frame {
	clone := Frame{Raw: bytes.Clone(f.Raw), Pieces: make([]Piece, len(f.Pieces))}
	for i, p := range f.Pieces {
		p.Text, p.Signature = bytes.Clone(p.Text), bytes.Clone(p.Signature)
		clone.Pieces[i] = p
	}
	return clone
}
