package ollama

import (
	"bytes"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// relay writes the caller's own body, changed only where the package's promises or
// this model need it.
func (w *writer) relay() {
	var patch jsondoc.Patch
	body := w.req.Source.Body
	patch.Set(body, "model", jsondoc.Quote(w.call.Name))
	w.impose(&patch, body, "", "truncate", no)
	if w.req.Operation == llm.Chat {
		w.impose(&patch, body, "", "shift", no)
		w.relayThink(&patch, body.Get("think"))
		relayTools(&patch, body.Get("tools"))
		for _, message := range w.req.Source.Messages.Items() {
			unseal(&patch, message.Get("tool_call_id"))
			for _, call := range message.Get("tool_calls").Items() {
				unseal(&patch, call.Get("id"))
			}
		}
	}
	w.relayOptions(&patch, body)
	patch.Encode(w.E, body)
}

// impose sets a member, and names the caller's own value if that was another.
func (w *writer) impose(patch *jsondoc.Patch, object jsondoc.Value, path, name string, value []byte) {
	if asked := object.Get(name); asked.Present() && !bytes.Equal(asked.Raw(), value) {
		w.Drop(path + name)
	}
	patch.Set(object, name, value)
}

func (w *writer) relayOptions(patch *jsondoc.Patch, body jsondoc.Value) {
	options := body.Get("options")
	if !options.Present() {
		own := *w
		own.E = new(jx.Encoder)
		own.options()
		patch.Set(body, "options", own.E.Bytes())
		return
	}
	if w.call.Window > 0 {
		w.impose(patch, options, "options.", "num_ctx", strconv.AppendInt(nil, int64(w.call.Window), 10))
	}
	if w.call.MaxTokens > 0 {
		patch.Set(options, "num_predict", strconv.AppendInt(nil, int64(w.call.MaxTokens), 10))
	}
	if w.call.Cooler {
		patch.Set(options, "temperature", w.call.Temperature())
	}
}

func (w *writer) relayThink(patch *jsondoc.Patch, think jsondoc.Value) {
	if think.Present() && !w.mayThink() && !bytes.Equal(think.Raw(), no) {
		patch.Remove(think)
		w.Drop("think")
	}
}

func relayTools(patch *jsondoc.Patch, tools jsondoc.Value) {
	var e jx.Encoder
	for _, tool := range tools.Items() {
		function := tool.Get("function")
		parameters := function.Get("parameters")
		if !parameters.Present() {
			continue
		}
		e.Reset()
		if notes := writeSchema(&e, parameters); !notes.Empty() {
			patch.Set(function, "description", notes.After(function.Get("description").Text()))
		}
		if !bytes.Equal(e.Bytes(), parameters.Raw()) {
			patch.Replace(parameters, bytes.Clone(e.Bytes()))
		}
	}
}

// unseal replaces an id that holds another provider's state, which a template may
// put in the prompt.
func unseal(patch *jsondoc.Patch, v jsondoc.Value) {
	id := v.Str()
	if plain, _ := llm.OpenID(id, llm.WireOllama); plain != id {
		patch.Replace(v, jsondoc.Quote(plain))
	}
}
