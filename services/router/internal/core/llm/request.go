// Package llm is the neutral form in which client dialects and providers meet.
//
// Each dialect reads into it and each provider writes from it, so that N dialects
// and M providers need N + M translators. Text stays escaped, and schemas and
// arguments stay raw JSON, so nothing is decoded only to be encoded again, and
// the same request always gives the same bytes.
package llm

import (
	"net/http"

	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Wire is a vendor's format for requests and replies.
type Wire uint8

// The formats. WireNative is Signalbox's own API, which no provider speaks.
const (
	WireNative Wire = iota
	WireOpenAI
	WireResponses
	WireAnthropic
	WireGemini
	WireOllama
	// WireOllamaGenerate is /api/generate. It is always translated, since only chat is sent to Ollama.
	WireOllamaGenerate
)

// Operation is what a request asks a model to do.
type Operation uint8

// The operations.
const (
	Chat Operation = iota
	// Count counts the input tokens of what would be a Chat.
	Count
	// Embed turns each message, a user's with one text part, into a vector.
	Embed
)

// A Request is one call, whichever way it came in. It may share memory with the
// body that it was read from, and is not changed once it has been read.
type Request struct {
	Operation Operation
	Model     string
	Stream    bool
	// StreamUsage means that an OpenAI caller asked for the closing usage chunk.
	StreamUsage bool

	// Messages includes the system prompt, wherever the caller put it.
	Messages   []Message
	Tools      []Tool
	ToolChoice ToolChoice
	Format     Format
	Reasoning  Reasoning

	// MaxTokens caps the output, reasoning included. Zero is no cap.
	MaxTokens int
	// Choices is OpenAI's n. Zero is one.
	Choices  int
	Sampling Sampling
	Stop     []jsondoc.Text
	// Dimensions shortens embeddings. Zero keeps their full length.
	Dimensions int

	Source Source
}

// Source is the request as the caller wrote it. A provider that speaks the same
// format gets this, with only the needed fields changed.
type Source struct {
	Wire Wire
	// Body is absent for WireNative. When present, it is what the privacy scan reads.
	Body jsondoc.Value
	// Messages is the list in Body that findings give an index into.
	Messages jsondoc.Value
	// Header holds the caller's headers that belong to the format, such as
	// anthropic-beta, and never its credentials.
	Header http.Header

	// Unmapped names the fields that have no neutral form. They are dropped, and
	// reported, when the request is translated.
	Unmapped []string
	// Untranslatable names what cannot be dropped without changing the request's
	// meaning, such as a server-side tool. Only a provider of this format will do.
	Untranslatable string
	// Opaque means that the body holds content that is not text and is in no
	// [Media] part either, such as token ids. It cannot be scanned.
	Opaque bool
}

// Role is who wrote a message. Tool results are parts of a user's message.
type Role uint8

// The roles. System also stands for OpenAI's "developer".
const (
	User Role = iota
	Assistant
	System
)

// A Message is one turn.
type Message struct {
	Role  Role
	Parts []Part
	// Index is the message's place in the list that the caller sent; -1 for a
	// system prompt that stood outside it.
	Index int
}

// PartKind says which fields of a [Part] are set.
type PartKind uint8

// The kinds of part.
const (
	PartText             PartKind = iota // Text
	PartImage                            // Media
	PartFile                             // Media: a PDF, audio or anything else that is not text
	PartToolCall                         // ID, Name, Arguments
	PartToolResult                       // ID, Result, IsError; Name if the caller gave it
	PartThinking                         // Text; Signature if Claude signed it
	PartRedactedThinking                 // Signature
)

// A Part is one piece of a message.
type Part struct {
	Kind    PartKind
	IsError bool
	Text    jsondoc.Text
	Media   *Media

	// ID pairs a call with its result. Dialects that have no ids make them up,
	// the same each time. It may be sealed: see [OpenID].
	ID   string
	Name string
	// Arguments is JSON text that may be empty or cut off: see [Part.ArgumentsObject].
	Arguments []byte
	// Result holds text, image and file parts.
	Result []Part

	Signature jsondoc.Text
	// Cache is Anthropic's cache_control object, marking the prompt up to here.
	Cache []byte
}

// Media is content that is not text. It is either inline or at a URL; with
// neither, it is a file held by the caller's vendor, and untranslatable.
type Media struct {
	Type string       // such as image/png; may be empty with a URL
	Data jsondoc.Text // base64
	URL  jsondoc.Text
	Name jsondoc.Text
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description jsondoc.Text
	Schema      []byte // a JSON object; nil for a function with no arguments
	Strict      bool
	Cache       []byte
}

// ToolMode says whether the model must call a tool.
type ToolMode uint8

// The modes.
const (
	ToolsAuto ToolMode = iota
	ToolsNone
	ToolsRequired
)

// ToolChoice constrains tool calls.
type ToolChoice struct {
	Mode ToolMode
	// Name, with ToolsRequired, is the one tool to call.
	Name string
	// Serial allows at most one call in a turn.
	Serial bool
}

// Format asks for an answer in JSON.
type Format struct {
	JSON   bool
	Schema []byte // nil allows any object
	Name   string
	Strict bool
}

// Effort is how hard a model should think.
type Effort uint8

// The efforts, in rising order. EffortDefault leaves it to the model.
const (
	EffortDefault Effort = iota
	EffortNone
	EffortLow
	EffortMedium
	EffortHigh
	EffortMax
)

// Reasoning tunes a model that can think.
type Reasoning struct {
	Effort Effort
	// Show means that the caller asked to see the thinking.
	Show bool
}

// Sampling holds JSON numbers as the caller wrote them; nil when not set.
type Sampling struct {
	Temperature, TopP, TopK, Seed, FrequencyPenalty, PresencePenalty []byte
}
