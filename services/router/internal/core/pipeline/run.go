package pipeline

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/otel/trace"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/estimate"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// A Call is a request, with who sent it and what they said about it.
type Call struct {
	// ID is from [NewID].
	ID      string
	Caller  *access.Principal
	Request *llm.Request
	Context *scorerv1.Context
	// Memory is charged for the reply. It may be nil.
	Memory *capacity.Claim
	// LocalOnly is the caller's own demand.
	LocalOnly bool
	// Inherits keeps the call local. It is a noun for what it belongs to, such as "conversation".
	Inherits string
	// Background marks work that nobody waits for. It queues behind all other work, is
	// outside its key's rate, and is never handed to a person.
	Background bool
	// Yields ends the call as soon as another waits for its model: see [Run.Yielded].
	Yields bool

	// Quotes go to the model before the text of the last message, the most useful first.
	// They are not the user's words, so they take no part in the decision. Those that
	// must stay local make a second form of the request, which only local models get.
	Quotes []privacy.Quote
	// History is how many messages before the last may be left out for a small window.
	History int
	// Lookups are the calls to an embedding model that found the quotes, to be recorded.
	Lookups []*intentv1.ModelCall
}

// NewID names a request. An id is no secret, and gives no rights.
func NewID() string {
	var random [12]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	binary.LittleEndian.PutUint32(random[8:], rand.Uint32())
	return string(hex.AppendEncode(append(make([]byte, 0, 28), "req_"...), random[:]))
}

// A Run is one call on its way through the pipeline. It belongs to one goroutine,
// and must be closed.
type Run struct {
	Call
	p       *Edition
	started time.Time
	span    trace.Span // nil unless tracing

	// The decision.
	excerpt  string // as much of the latest user turn as the peers get
	injects  bool   // that turn tries to override the model's instructions
	intent   *intentv1.ClassifyResponse
	score    *scorerv1.ScoreResponse
	unscored bool
	verdict  privacy.Verdict
	prompt   estimate.Tokens
	plan     plan.Plan

	// The climb.
	sent     privacy.Verdict // the verdict, cut to the window of the target being tried
	sink     Sink
	deadline time.Time
	calls    int   // to the plan's targets
	rows     int32 // in the ledger
	facts    *tokensv1.Facts
	setbacks []setback
	exchange *upstream.Exchange // holds the memory of a whole reply
	result   Result
	yield    context.CancelCauseFunc // nil unless the call yields
	yielded  bool
}

// A Sink takes a streamed answer, as far as it has passed the safety exit.
type Sink interface {
	// Begin comes before the first frames, once it is settled which target answers.
	Begin(*Result) error
	// Frames must not keep the frames. last means that the result follows at once.
	Frames(frames []llm.Frame, last bool) error
}

// A Result is how a run ended. It lasts until the run is closed.
//
// With neither Err nor Notice, a model answered. A refusal has a Notice, which is
// also the one piece of Reply. Levels 3 and 4 otherwise have a Notice, and the same
// text in Err for callers who could take it for an answer. Err alone is the caller's
// fault, or a stream that broke off.
type Result struct {
	Level routerv1.Level
	// Target is the one that answered; its Model is nil when none did.
	Target plan.Target
	// Cause says briefly why earlier targets did not answer.
	Cause string

	// Reply has no content for a stream, which has gone to the sink.
	Reply llm.Reply
	// Relayed means that Reply.Raw, or each frame's, is in the caller's own format.
	Relayed bool
	// Estimated means that the provider gave no final token counts.
	Estimated bool
	// Dropped names the fields that the target was not sent.
	Dropped []string
	// LoweredCap is the output cap, when a budget or the model's limit lowered it.
	LoweredCap int

	Notice  string
	Receipt string
	Err     *llm.Error
}

// Refused reports whether the reply is a refusal for safety.
func (r *Result) Refused() bool { return r.Reply.Finish == llm.FinishRefusal }

// Intent returns the request's intent; unspecified when the service gave no answer.
func (r *Run) Intent() intentv1.Intent { return r.intent.GetIntent() }

// Score returns the request's complexity, from 1 to 5.
func (r *Run) Score() int { return int(r.score.GetScore()) }

// Quoted reports whether the model that answers was given a quote.
func (r *Run) Quoted(i int) bool { return r.exchange != nil && r.sent.Gives(i, r.exchange.Local) }

// Private reports whether a quote must stay local.
func (r *Run) Private(i int) bool { return !r.verdict.Gives(i, false) }

// FirstTarget returns where the plan begins.
func (r *Run) FirstTarget() plan.Target { return r.plan.Targets[0] }

// Close ends the use of the run and of its result.
func (r *Run) Close() {
	r.closeExchange()
	r.endSpan()
}

func (r *Run) closeExchange() {
	if r.exchange != nil {
		r.exchange.Close()
		r.exchange = nil
	}
}
