package fake

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/mod/semver"
)

const ollamaCloud = "https://ollama.com:443"

func (o *ollama) version() string { return cmp.Or(o.opts.Version, "0.24.0") }

func (o *ollama) since(version string) bool { return semver.Compare("v"+o.version(), version) >= 0 }

func tagged(name string) string {
	if strings.LastIndex(name, ":") > strings.LastIndex(name, "/") {
		return name
	}
	return name + ":latest"
}

// source splits off a suffix that says where a model has to run.
func source(name string) (base string, local, cloud bool) {
	colon := strings.LastIndex(name, ":")
	if colon < 0 {
		return name, false, false
	}
	switch suffix := strings.ToLower(strings.TrimSpace(name[colon+1:])); {
	case suffix == "local":
		return name[:colon], true, false
	case suffix == "cloud", strings.HasSuffix(suffix, "-cloud"):
		return name, false, true
	}
	return name, false, false
}

// resolve finds the request's model, and notes if the request leaves the machine.
func (o *ollama) resolve(req *Request) (Model, *rejection) {
	name, local, cloud := strings.TrimSpace(req.Model), false, false
	if o.since("v0.18.0") {
		name, local, cloud = source(name)
	}
	model, ok := find(o.Models(), func(m Model) bool { return strings.EqualFold(tagged(m.Name), tagged(name)) })
	if cloud { // needs no pull
		model, ok = Model{Name: name, Window: 262_144, Can: CanChat | CanTools | CanVision | CanEmbed, RemoteHost: ollamaCloud}, true
	}
	_, _, alsoCloud := source(name)
	// Showing a manifest is a local matter, even if it points at a cloud.
	leaves := cloud || model.RemoteHost != "" && req.Op != Lookup
	switch {
	case name == "":
		return model, invalid("model is required")
	case local && alsoCloud:
		return model, invalid("use either :local or :cloud, not both: %q", req.Model)
	case !ok, local && model.RemoteHost != "":
		return model, reject(http.StatusNotFound, "model '%s' not found", req.Model)
	case leaves && o.opts.NoCloud:
		return model, reject(http.StatusForbidden, "ollama cloud is disabled: remote model is unavailable")
	}
	req.Forwarded = leaves
	return model, nil
}

// load returns the window that the request gets, and lists the model in /api/ps.
func (o *ollama) load(model Model, req *Request) int {
	if req.Forwarded {
		return model.Window
	}
	window := min(cmp.Or(req.NumCtx, ollamaDefaultWindow), model.Window)
	o.loaded.Store(model.Name, window)
	return window
}

const ollamaDetails = `"details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"3.2B","quantization_level":"Q4_K_M"}`

func remoteMembers(m Model) string {
	return when(m.RemoteHost != "", fmt.Sprintf(`"remote_model":%s,"remote_host":%s`, quote(m.Name), quote(m.RemoteHost)))
}

func listEntry(m Model, extra string) string {
	return object(fmt.Sprintf(`"name":%s,"model":%[1]s`, quote(tagged(m.Name))), remoteMembers(m),
		fmt.Sprintf(`"size":2019393189,"digest":"%x"`, sha256.Sum256([]byte(m.Name))), ollamaDetails, extra)
}

func (o *ollama) tags() string {
	return `{"models":` + array(o.Models(), func(m Model) string { return listEntry(m, `"modified_at":"2026-04-08T20:53:10Z"`) }) + `}`
}

func (o *ollama) running() string {
	var entries []string
	for _, m := range o.Models() {
		if window, ok := o.loaded.Load(m.Name); ok {
			entries = append(entries, listEntry(m, fmt.Sprintf(`"expires_at":"2100-01-01T00:00:00Z","size_vram":0,"context_length":%d`, window)))
		}
	}
	return `{"models":` + rawArray(entries) + `}`
}

func (o *ollama) readShow(_ *http.Request, req *Request) *rejection {
	_, model, problem := o.decode(req)
	var capabilities []string
	for i, name := range []string{"completion", "tools", "vision", "thinking", "embedding"} {
		if model.can(CanChat << i) {
			capabilities = append(capabilities, name)
		}
	}
	req.lookup = object(ollamaDetails, remoteMembers(model), `"capabilities":`+array(capabilities, quote),
		fmt.Sprintf(`"model_info":{"general.architecture":"llama","llama.context_length":%d}`, model.Window))
	return problem
}
