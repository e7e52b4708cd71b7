// Package dialect serves the vendors' HTTP APIs. Its subpackages are the formats,
// which only read and write bytes; this package does the rest once for all of
// them: access, limits, headers, keep-alives and the call to the pipeline.
package dialect

import (
	"net/http"
	"time"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// An Endpoint is one vendor route that reaches a model.
type Endpoint interface {
	ErrorWriter
	// Read fills req, all of req.Source included. It reports what is wrong with the
	// body through [jsondoc.Value.Fail] and [jsondoc.Value.Require].
	Read(body jsondoc.Value, header http.Header, req *llm.Request)
	// WriteReply writes a whole answer that is not relayed. A refusal, Signalbox's
	// or the provider's, comes as a PieceRefusal with FinishRefusal.
	WriteReply(e *jx.Encoder, head *Head, reply *llm.Reply)
}

// A Streamer is an Endpoint whose requests may ask for a stream.
type Streamer interface {
	NewStream(head *Head) StreamWriter
}

// An ErrorWriter words errors in one vendor's format.
type ErrorWriter interface {
	WriteError(e *jx.Encoder, err *llm.Error, requestID string)
}

// A Head says what is being answered. A stream's may change until Begin or Relay.
type Head struct {
	Request   *llm.Request
	RequestID string
	// Model is the id of the model that answers.
	Model   string
	Started time.Time
}

// A StreamWriter appends one streamed reply's bytes to dst.
//
// A translated stream is Begin, any number of Piece, and then End or Fail. A
// relayed one is Relay and the provider's own frames, which end it too; it gets
// Fail if the provider breaks off, or a PieceRefusal and End if Signalbox does.
// KeepAlive can come at any point before the end, and Fail before the beginning.
type StreamWriter interface {
	ContentType() string
	// Begin opens the reply. soFar is what the provider has said yet.
	Begin(dst []byte, soFar *llm.Outcome) []byte
	// Relay says that the provider's own frames will open the reply.
	Relay(soFar *llm.Outcome)
	// Frame adds a relayed frame, so that the writer can follow where the stream stands.
	Frame(dst []byte, frame *llm.Frame) []byte
	Piece(dst []byte, piece *llm.Piece) []byte
	End(dst []byte, outcome *llm.Outcome) []byte
	// Fail ends the stream so that no client can take it for a complete answer.
	Fail(dst []byte, err *llm.Error) []byte
	// KeepAlive adds something that the vendor's clients pass over.
	KeepAlive(dst []byte) []byte
}

// A Model is one entry of a model list: "auto", a target or an alias.
type Model struct {
	Name string
	// Owner is the provider's name, or "signalbox" for a routed name.
	Owner string
	// Window is the usable context in tokens; zero if unknown.
	Window                   int
	Tools, Images, Embedding bool
}
