package fake

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// An Op is what a request asks for.
type Op string

// Lookup covers all that costs no tokens: model lists, versions, loading a
// model, and paths that the provider does not have.
const (
	Chat   Op = "chat"
	Embed  Op = "embed"
	Count  Op = "count"
	Lookup Op = "lookup"
)

// A Request is what a caller sent: the bytes, and a view that is the same for
// every kind. The view of a rejected request is filled only as far as it was read.
type Request struct {
	Op     Op
	Method string
	URI    string // path and query
	Header http.Header
	Body   []byte

	Model  string // as the caller spelled it
	Stream bool
	// System joins all system and developer text with newlines.
	System   string
	Messages []Message
	Tools    []Tool
	// ToolChoice is "", "auto", "none", "required" or the name of a tool.
	ToolChoice string
	// OneCall says that parallel tool calls were switched off.
	OneCall bool
	// JSON says that the answer must be JSON; Schema, if set, which.
	JSON        bool
	Schema      json.RawMessage
	MaxTokens   int // 0 if there is no cap
	Stop        []string
	Temperature *float64
	TopP        *float64
	// Thinks says whether the model reasons before it answers this request.
	Thinks bool
	// Inputs are the texts to embed.
	Inputs []string
	// Tokens is the prompt's length as the provider counts it.
	Tokens int

	// NumCtx is Ollama's options.num_ctx.
	NumCtx int
	// Truncated says that Ollama silently dropped part of the prompt.
	Truncated bool
	// Forwarded says that Ollama sent the request on to a cloud.
	Forwarded bool

	dimensions    int  // of each embedding
	base64Vectors bool // OpenAI's encoding_format
	streamUsage   bool // OpenAI's include_usage
	showThoughts  bool
	history       string // digest that Claude's next thinking block is bound to
	lookup        string // the body that answers a Lookup
}

// The roles of a [Message].
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// A Message is one turn. Each tool result is a message of its own, whichever
// way the wire format groups them.
type Message struct {
	Role string
	// Text joins the turn's text parts with newlines.
	Text      string
	Reasoning string
	// Signatures are the thinking or thought signatures that came back, in order.
	Signatures []string
	Images     []Image
	ToolCalls  []ToolCall

	// For RoleTool: the call answered, as far as the wire format says.
	CallID   string
	ToolName string
	IsError  bool
}

// An Image is inline (Data) or by reference (URL).
type Image struct {
	MediaType string // Ollama sends none
	Data      []byte
	URL       string
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// A ToolCall is a model's use of a tool. In a [Reply], an empty ID is made up
// in the provider's style, and empty Arguments mean {}.
type ToolCall struct {
	ID        string
	Name      string
	Arguments string // JSON
}

// ToolResults returns the messages with RoleTool.
func (r Request) ToolResults() []Message {
	var results []Message
	for _, m := range r.Messages {
		if m.Role == RoleTool {
			results = append(results, m)
		}
	}
	return results
}

// Images returns the images of all messages.
func (r Request) Images() []Image {
	var images []Image
	for _, m := range r.Messages {
		images = append(images, m.Images...)
	}
	return images
}

// LastUserText returns the text of the latest user message.
func (r Request) LastUserText() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == RoleUser {
			return m.Text
		}
	}
	return ""
}

func (r *Request) offers(name string) bool {
	return slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == name })
}

func imageFromURL(url string) (Image, bool) {
	inline, ok := strings.CutPrefix(url, "data:")
	if !ok {
		return Image{URL: url}, strings.HasPrefix(url, "http")
	}
	mediaType, encoded, ok := strings.Cut(inline, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	return Image{MediaType: mediaType, Data: data}, ok && err == nil && strings.HasPrefix(mediaType, "image/")
}

func addLine(text *string, line string) {
	if *text != "" && line != "" {
		*text += "\n"
	}
	*text += line
}
