package anthropic

import (
	"fmt"
	"net/http"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const (
	versionHeader = "Anthropic-Version"
	betaHeader    = "Anthropic-Beta"
)

type reader struct{ *llm.Request }

func (r reader) request(body jsondoc.Value, header http.Header) {
	r.Source = llm.Source{Wire: llm.WireAnthropic, Body: body, Messages: body.Require("messages")}
	r.Model = body.Require("model").Str()
	r.header(header)
	r.conversation(body.Get("system"), r.Source.Messages)
	for name, value := range body.Members() {
		if value.Present() {
			r.field(name, value)
		}
	}
	r.thinking(body.Get("thinking"))
	if name := body.Get("tool_choice").Get("name"); r.ToolChoice.Name != "" && !offers(body.Get("tools"), r.ToolChoice.Name) {
		name.Fail("is not the name of one of the tools")
	}
}

func (r reader) header(header http.Header) {
	for _, name := range [...]string{versionHeader, betaHeader} {
		if values := header[name]; len(values) > 0 {
			if r.Source.Header == nil {
				r.Source.Header = make(http.Header, 2)
			}
			r.Source.Header[name] = values
		}
	}
	if header.Get(betaHeader) != "" {
		r.Source.Unmap("anthropic-beta")
	}
}

func (r reader) field(name []byte, value jsondoc.Value) {
	switch string(name) {
	case "model", "messages", "system", "thinking":
	case "max_tokens":
		// Zero only warms Claude's cache. The nearest that others have is one token.
		r.MaxTokens = max(count(value), 1)
	case "stream":
		r.Stream = value.Bool()
	case "temperature":
		r.Sampling.Temperature = upTo(value, 2)
	case "top_p":
		r.Sampling.TopP = upTo(value, 1)
	case "top_k":
		count(value)
		r.Sampling.TopK = value.Raw()
	case "stop_sequences":
		for _, stop := range value.Items() {
			if !stop.Text().Empty() {
				r.Stop = append(r.Stop, stop.Text())
			}
		}
	case "tools":
		r.tools(value)
	case "tool_choice":
		r.toolChoice(value)
	case "output_config":
		r.outputConfig(value)
	case "output_format": // the name that it had in beta
		r.format(value)
	case "mcp_servers":
		if value.First().Exists() {
			r.onlyClaude("mcp_servers")
		}
	case "container":
		r.onlyClaude("container")
	default:
		r.unmap("", name)
	}
}

func count(value jsondoc.Value) int {
	n := value.Int()
	if n < 0 {
		value.Fail("must not be negative")
	}
	return n
}

func upTo(value jsondoc.Value, most float64) []byte {
	if f := value.Float(); f < 0 || f > most {
		value.Fail("must be from 0 to %v", most)
	}
	return value.Raw()
}

func (r reader) unmap(parent string, name []byte) {
	r.Source.Unmap(parent + string(name[:min(len(name), 64)]))
}

// unmapRest reports an object's members other than the known ones.
func (r reader) unmapRest(parent string, object jsondoc.Value, known ...string) {
members:
	for name, value := range object.Members() {
		for _, one := range known {
			if string(name) == one {
				continue members
			}
		}
		if value.Present() {
			r.unmap(parent, name)
		}
	}
}

func (r reader) onlyClaude(format string, args ...any) {
	if r.Source.Untranslatable == "" {
		r.Source.Untranslatable = fmt.Sprintf(format, args...)
	}
}

var efforts = map[string]llm.Effort{
	"low": llm.EffortLow, "medium": llm.EffortMedium, "high": llm.EffortHigh, "xhigh": llm.EffortMax, "max": llm.EffortMax,
}

func (r reader) outputConfig(config jsondoc.Value) {
	r.unmapRest("output_config.", config, "effort", "format")
	if effort := config.Get("effort"); effort.Present() {
		if r.Reasoning.Effort = efforts[string(effort.Bytes())]; r.Reasoning.Effort == llm.EffortDefault {
			r.Source.Unmap("output_config.effort")
		}
	}
	if format := config.Get("format"); format.Present() {
		r.format(format)
	}
}

func (r reader) format(format jsondoc.Value) {
	if kind := format.Require("type"); !kind.Is("json_schema") {
		r.onlyClaude("an output format of type %.64q", kind.Bytes())
		return
	}
	r.unmapRest("output_config.format.", format, "type", "schema")
	// Claude always enforces the schema, but not by OpenAI's rules for a strict one.
	r.Format = llm.Format{JSON: true, Schema: format.Require("schema").RawOf(jsondoc.Object)}
}

// thinking is read last, because an effort wins over a budget, and "disabled" over both.
func (r reader) thinking(thinking jsondoc.Value) {
	if !thinking.Present() {
		return
	}
	r.unmapRest("thinking.", thinking, "type", "budget_tokens", "display")
	switch kind := thinking.Require("type"); string(kind.Bytes()) {
	case "disabled", "between_tools":
		r.Reasoning = llm.Reasoning{Effort: llm.EffortNone}
		return
	case "enabled":
		if budget := count(thinking.Require("budget_tokens")); r.Reasoning.Effort == llm.EffortDefault {
			r.Reasoning.Effort = effortOf(budget)
		}
	case "adaptive":
	default:
		r.Source.Unmap("thinking.type")
	}
	r.Reasoning.Show = !thinking.Get("display").Is("omitted")
}

func effortOf(budget int) llm.Effort {
	switch {
	case budget <= 4096:
		return llm.EffortLow
	case budget < 16_384:
		return llm.EffortMedium
	}
	return llm.EffortHigh
}
