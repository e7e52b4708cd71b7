package fake

import "time"

// A Reply says how to answer one call. The zero value is the built-in model's
// answer, and a Reply with no Text, Reasoning, ToolCalls or Finish gets that
// content, so Reply{Delay: d} is an ordinary answer that comes late.
//
// Embed and count calls take only the fields that do not describe content.
type Reply struct {
	// Text is the answer, one stream chunk per element. The request's output cap
	// and stop sequences cut it, unless Usage is set.
	Text []string
	// Reasoning comes before the text, where the provider would show it.
	Reasoning []string
	// Redacted adds a redacted_thinking block to an answer from Anthropic.
	Redacted  bool
	ToolCalls []ToolCall
	Finish    Finish

	// Usage replaces the counts worked out from the prompt and the answer.
	Usage *Usage
	// NoUsage leaves the counts out.
	NoUsage bool

	// Delay passes before the first byte, and Pace before each later chunk.
	Delay, Pace time.Duration
	// Gate holds the reply until it yields a value or is closed.
	Gate <-chan struct{}
	// After is the number of content chunks that a stream sends before the Gate
	// holds it, or before Reset, Hang, Garbage, ErrorIn200 or CutAfterToken strikes.
	// Reasoning that is shown counts as content.
	After int
	// Bytewise flushes the body one byte at a time.
	Bytewise bool

	// Raw is sent as it is, in place of a rendered answer.
	Raw   *Raw
	Fault Fault
	// RetryAfter is the hint that RateLimited gives, one second by default.
	RetryAfter time.Duration
}

// Text returns a reply that streams the given chunks.
func Text(chunks ...string) Reply { return Reply{Text: chunks} }

// A Finish is the reason why an answer ended. Tool calls imply their own.
type Finish string

// The zero Finish is Stop, or Length if the output cap cut the answer.
const (
	Stop    Finish = "stop"
	Length  Finish = "length"
	Refused Finish = "refusal"
)

// Usage is a provider's token counts. Input includes Cached and CacheWrite, and
// Output includes Reasoning; each kind renders them in its own way.
type Usage struct {
	Input, Output                 int
	Cached, CacheWrite, Reasoning int
}

// Raw is a recorded response.
type Raw struct {
	Status      int // 200 if zero
	ContentType string
	Header      map[string]string
	Body        string
}

// A Fault is a way for a provider to fail.
type Fault string

// A plain Ollama server has no keys, credit or rate limits: it gives those
// faults as it relays them from its cloud. Nor can it mark a refusal, which is
// ordinary text from it.
const (
	// Reset ends the connection with a TCP reset.
	Reset Fault = "reset"
	// Hang sends nothing more until the caller leaves.
	Hang       Fault = "hang"
	BadRequest Fault = "bad request"
	// BadKey is a 401, which from OpenAI quotes the key; from Gemini it is a 400.
	BadKey Fault = "bad key"
	// NoCredit is a 402; from OpenAI it is a 429.
	NoCredit Fault = "no credit"
	// RateLimited is a 429 that passes within the minute.
	RateLimited Fault = "rate limited"
	// QuotaSpent is a 429 that waiting does not mend: a daily quota or a spend limit.
	QuotaSpent  Fault = "quota spent"
	ServerError Fault = "server error"
	// Overloaded is a 503; from Anthropic it is a 529.
	Overloaded Fault = "overloaded"
	// Garbage is a 200 whose body, or next event, is not JSON.
	Garbage Fault = "garbage"
	// Empty is a well-formed answer that ends normally with no content.
	Empty Fault = "empty"
	// ErrorIn200 is the error body, or an error event, under status 200.
	ErrorIn200 Fault = "error in a 200"
	// CutBeforeToken ends a stream cleanly after its opening events, and drops a
	// whole reply after its headers.
	CutBeforeToken Fault = "cut before the first token"
	// CutAfterToken ends a stream cleanly after its first content, and drops a
	// whole reply halfway.
	CutAfterToken Fault = "cut after the first token"
	// Refusal is a 200 with no answer and the provider's safety reason.
	Refusal Fault = "refusal"
)

// Faults lists every fault, for table-driven tests.
var Faults = []Fault{
	Reset, Hang, BadRequest, BadKey, NoCredit, RateLimited, QuotaSpent, ServerError, Overloaded,
	Garbage, Empty, ErrorIn200, CutBeforeToken, CutAfterToken, Refusal,
}
