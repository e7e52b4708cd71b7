package openai

import (
	"strconv"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// relay writes the caller's own body, changed only where this model needs it.
func (w *writer) relay() {
	var patch jsondoc.Patch
	body := w.req.Source.Body
	setString(&patch, body, "model", w.call.Name)
	w.relayFields(&patch, body)
	w.relayCap(&patch, body)
	w.relayEffort(&patch, body)
	if w.call.Cooler && w.model.takes("temperature") {
		patch.Set(body, "temperature", w.call.Temperature())
	}
	if w.req.Stream && !w.req.StreamUsage {
		if options := body.Get("stream_options"); options.Present() {
			patch.Set(options, "include_usage", []byte("true"))
		} else {
			patch.Set(body, "stream_options", []byte(withUsage))
		}
	}
	for _, message := range w.req.Source.Messages.Items() {
		w.relayMessage(&patch, message)
	}
	if w.mustMentionJSON() {
		patch.Append(w.req.Source.Messages, []byte(answerInJSON))
	}
	patch.Encode(w.E, body)
}

// setString sets a member, unless it already has the value.
func setString(patch *jsondoc.Patch, object jsondoc.Value, name, value string) {
	if !object.Get(name).Is(value) {
		patch.Set(object, name, jsondoc.Quote(value))
	}
}

// leaveOut removes a field, and names it unless it said nothing.
func (w *writer) leaveOut(patch *jsondoc.Patch, name string, v jsondoc.Value) {
	if patch.Remove(v); v.Present() {
		w.Drop(name)
	}
}

// relayFields removes what OpenAI refuses and other servers let pass.
func (w *writer) relayFields(patch *jsondoc.Patch, body jsondoc.Value) {
	if !w.model.own {
		return
	}
	for name, v := range body.Members() {
		if !w.model.takes(string(name)) {
			w.leaveOut(patch, string(name), v)
			continue
		}
		switch string(name) {
		case "tools", "tool_choice", "parallel_tool_calls":
			if !body.Get("tools").First().Exists() {
				patch.Remove(v)
			}
		case "stream_options":
			if !w.req.Stream {
				patch.Remove(v)
			}
		case "stop":
			if v.Kind() == jsondoc.Array {
				for i, stop := range v.Items() {
					if i >= mostStops {
						w.leaveOut(patch, "stop", stop)
					}
				}
			}
		}
	}
}

// relayCap leaves one cap in the body, under a name that the model obeys.
func (w *writer) relayCap(patch *jsondoc.Patch, body jsondoc.Value) {
	keep, other := "max_tokens", "max_completion_tokens"
	if w.model.newCap || w.model.own && body.Get(other).Present() {
		keep, other = other, keep
	}
	if v := body.Get(other); v.Present() || w.model.newCap {
		patch.Remove(v)
	}
	limit, written := w.call.MaxTokens, body.Get(keep)
	if limit == 0 {
		if written.Present() {
			patch.Remove(written)
		}
		return
	}
	if written.Int() != limit {
		patch.Set(body, keep, strconv.AppendInt(nil, int64(limit), 10))
	}
	// llama.cpp prefers its own name for the cap, in which -1 is no limit.
	if v := body.Get("n_predict"); v.Kind() != jsondoc.Number || v.Float() < 0 || v.Float() > float64(limit) {
		w.leaveOut(patch, "n_predict", v)
	}
}

func (w *writer) relayEffort(patch *jsondoc.Patch, body jsondoc.Value) {
	if !w.model.own {
		return
	}
	switch word := w.effort(); {
	case !w.model.reasons:
		patch.Remove(body.Get("reasoning_effort"))
	case word != "":
		setString(patch, body, "reasoning_effort", word)
	}
}

func (w *writer) relayMessage(patch *jsondoc.Patch, message jsondoc.Value) {
	for name, v := range message.Members() {
		switch string(name) {
		case "role":
			if !w.model.own && v.Is("developer") {
				patch.Replace(v, []byte(`"system"`))
			}
		case "tool_call_id":
			w.relayID(patch, v)
		case "tool_calls":
			if v.Present() && !v.First().Exists() {
				patch.Remove(v)
			}
			for _, call := range v.Items() {
				w.relayID(patch, call.Get("id"))
			}
		case "reasoning", "reasoning_content":
			if w.model.own {
				w.leaveOut(patch, "messages.reasoning_content", v)
			}
		case "content":
			if w.model.own && v.Kind() == jsondoc.Array {
				for _, part := range v.Items() {
					w.leaveOut(patch, "cache_control", part.Get("cache_control"))
				}
			}
		}
	}
}

// relayID replaces an id that holds another provider's state, or is too long for
// OpenAI. Others stay, since some models read meaning into their own.
func (w *writer) relayID(patch *jsondoc.Patch, v jsondoc.Value) {
	const longest = 40
	id := string(v.Bytes())
	if plain, _ := llm.OpenID(id, llm.WireOpenAI); len(plain) < len(id) || w.model.own && len(id) > longest {
		patch.Replace(v, jsondoc.Quote(llm.PortableID(id)))
	}
}
