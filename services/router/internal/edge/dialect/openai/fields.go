package openai

import (
	"fmt"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// ReadModel reads the name of the model, which every request must have.
func ReadModel(body jsondoc.Value) string {
	model := body.Require("model")
	if model.Is("") {
		model.Fail(`must not be empty; use "auto" to have the request routed`)
	}
	return model.Str()
}

// ReadPositive reads a count that is at least 1; zero if it is absent.
func ReadPositive(v jsondoc.Value) int {
	n := v.Int()
	if n < 1 && v.Present() {
		v.Fail("must be at least 1")
		return 0
	}
	return n
}

// ReadSampling reads a field that tunes sampling, and reports whether it is one.
func ReadSampling(name []byte, v jsondoc.Value, s *llm.Sampling) bool {
	switch string(name) {
	case "temperature":
		s.Temperature = numberIn(v, 0, 2)
	case "top_p":
		s.TopP = numberIn(v, 0, 1)
	case "frequency_penalty":
		s.FrequencyPenalty = penalty(v)
	case "presence_penalty":
		s.PresencePenalty = penalty(v)
	case "seed":
		s.Seed = v.RawOf(jsondoc.Number)
	case "top_k":
		if v.Int() > 0 { // vLLM's 0 and -1 turn it off
			s.TopK = v.Raw()
		}
	default:
		return false
	}
	return true
}

func numberIn(v jsondoc.Value, least, most float64) []byte {
	if n := v.Float(); n < least || n > most {
		v.Fail("must be from %g to %g", least, most)
	}
	return v.RawOf(jsondoc.Number)
}

// penalty leaves out a zero, which many clients send and some providers cannot take.
func penalty(v jsondoc.Value) []byte {
	if v.Float() == 0 {
		return nil
	}
	return numberIn(v, -2, 2)
}

// ReadEffort reads how hard the model should think.
func ReadEffort(v jsondoc.Value) llm.Effort {
	switch string(v.Bytes()) {
	case "":
	case "none":
		return llm.EffortNone
	case "minimal", "low":
		return llm.EffortLow
	case "medium":
		return llm.EffortMedium
	case "high":
		return llm.EffortHigh
	case "xhigh", "max":
		return llm.EffortMax
	default:
		v.Fail("must be none, minimal, low, medium, high, xhigh or max")
	}
	return llm.EffortDefault
}

// ReadName reads a member that must be a string, and not an empty one.
func ReadName(object jsondoc.Value, member string) string {
	v := object.Require(member)
	if v.Is("") {
		v.Fail("must not be empty")
	}
	return v.Str()
}

// ReadFunction reads the declaration of a function.
func ReadFunction(function jsondoc.Value, src *llm.Source) llm.Tool {
	tool := llm.Tool{Name: ReadName(function, "name")}
	for name, v := range function.Members() {
		switch string(name) {
		case "type", "name":
		case "description":
			tool.Description = v.Text()
		case "parameters":
			if SaysSomething(v) || v.Kind() != jsondoc.Object {
				tool.Schema = v.RawOf(jsondoc.Object)
			}
		case "strict":
			tool.Strict = v.Bool()
		case "cache_control":
			tool.Cache = v.RawOf(jsondoc.Object)
		default:
			Unmap(src, "tools.", name, v)
		}
	}
	return tool
}

// ReadToolMode reads a tool_choice that is a string.
func ReadToolMode(v jsondoc.Value) llm.ToolMode {
	switch string(v.Bytes()) {
	case "", "auto":
	case "none":
		return llm.ToolsNone
	case "required", "any":
		return llm.ToolsRequired
	default:
		v.Fail("must be auto, none, required or an object that names a tool")
	}
	return llm.ToolsAuto
}

// CheckToolChoice fails for a choice that the request's tools cannot satisfy.
func CheckToolChoice(v jsondoc.Value, req *llm.Request) {
	if req.ToolChoice.Mode != llm.ToolsRequired || req.Source.Untranslatable != "" {
		return
	}
	for i := range req.Tools {
		if name := req.ToolChoice.Name; name == "" || name == req.Tools[i].Name {
			return
		}
	}
	v.Fail("requires a tool that is not among the request's tools")
}

// ReadFormat reads the format of the answer. A schema's name, strictness and text
// are in the member called holder, or in format itself if that is empty.
func ReadFormat(format jsondoc.Value, holder string, src *llm.Source) llm.Format {
	switch kind := format.Require("type"); string(kind.Bytes()) {
	case "text":
	case "json_object":
		return llm.Format{JSON: true, Schema: format.Get("schema").RawOf(jsondoc.Object)} // llama.cpp's way
	case "json_schema":
		if holder != "" {
			format = format.Require(holder)
		}
		Unmap(src, "json_schema.", []byte("description"), format.Get("description"))
		return llm.Format{JSON: true, Schema: format.Get("schema").RawOf(jsondoc.Object), Name: format.Get("name").Str(), Strict: format.Get("strict").Bool()}
	default:
		Untranslatable(src, "a response format", kind)
	}
	return llm.Format{}
}

// readMedia reads an image or a file from its URL, which may be a data: URI. With no
// URL it is one that OpenAI holds.
func readMedia(url jsondoc.Value, src *llm.Source) *llm.Media {
	if url.Text().Empty() {
		Untranslatable(src, "a file that is stored at OpenAI", jsondoc.Value{})
	}
	return llm.MediaAt(url.Text())
}

// ReadImage reads an image from its URL and the detail in which it is to be seen.
func ReadImage(url, detail jsondoc.Value, src *llm.Source) llm.Part {
	if !detail.Is("auto") {
		Unmap(src, "image.", []byte("detail"), detail)
	}
	return llm.Part{Kind: llm.PartImage, Media: readMedia(url, src)}
}

// ReadFile reads a file from its filename, and its file_data, file_url or file_id.
func ReadFile(file jsondoc.Value, src *llm.Source) llm.Part {
	data := file.Get("file_data")
	if !data.Present() {
		data = file.Get("file_url")
	}
	media := readMedia(data, src)
	if !media.URL.Empty() && file.Get("file_data").Present() {
		media = &llm.Media{Type: "application/pdf", Data: media.URL} // bare base64; OpenAI takes no other type so
	}
	media.Name = file.Get("filename").Text()
	return llm.Part{Kind: llm.PartFile, Media: media}
}

// Untranslatable records the first thing that only OpenAI's own API can take, with
// its type if it has one.
func Untranslatable(src *llm.Source, what string, kind jsondoc.Value) {
	if src.Untranslatable != "" {
		return
	}
	if src.Untranslatable = what; kind.Present() {
		src.Untranslatable = fmt.Sprintf("%s of type %.40q", what, kind.Bytes())
	}
}

// Unmap records a field that has no neutral form, unless leaving it out changes nothing.
func Unmap(src *llm.Source, prefix string, name []byte, v jsondoc.Value) {
	if SaysSomething(v) {
		src.Unmap(prefix + string(name[:min(len(name), 64)]))
	}
}

// SaysSomething reports whether v is anything but null or empty.
func SaysSomething(v jsondoc.Value) bool {
	switch v.Kind() {
	case jsondoc.Null:
		return false
	case jsondoc.String:
		return !v.Text().Empty()
	case jsondoc.Array:
		return v.First().Exists()
	case jsondoc.Object:
		for range v.Members() {
			return true
		}
		return false
	}
	return true
}
