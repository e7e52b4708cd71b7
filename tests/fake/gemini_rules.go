package fake

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// SkipSignature is the placeholder that Gemini takes for a call it did not make.
const SkipSignature = "skip_thought_signature_validator"

func (p geminiPart) complaint() string {
	set := 0
	for _, present := range []bool{p.Text != nil, p.InlineData != nil, p.FileData != nil, p.FunctionCall != nil, p.FunctionResponse != nil} {
		if present {
			set++
		}
	}
	switch call, result := p.FunctionCall, p.FunctionResponse; {
	case set != 1:
		return "data: required oneof field 'data' must have one initialized field"
	case p.InlineData != nil && p.InlineData.MIMEType == "":
		return "inline_data.mime_type: Unsupported MIME type"
	case call != nil && call.Name == "":
		return "function_call.name: Name cannot be empty."
	case call != nil && isSet(call.Args) && !isObject(call.Args):
		return "function_call.args: expected a google.protobuf.Struct"
	case result != nil && result.Name == "":
		return "function_response.name: Name cannot be empty."
	case result != nil && !isObject(result.Response):
		return "function_response.response: expected a google.protobuf.Struct"
	}
	return ""
}

func (c geminiContent) count() (calls, results int) {
	for _, part := range c.Parts {
		if part.FunctionCall != nil {
			calls++
		}
		if part.FunctionResponse != nil {
			results++
		}
	}
	return calls, results
}

func (b *geminiBody) checkTurns() *rejection {
	open := 0
	for i, content := range b.Contents {
		calls, results := content.count()
		switch {
		case results > 0 && open == 0:
			return invalid("Please ensure that function response turn comes immediately after a function call turn.")
		case results != open:
			return invalid("Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.")
		case calls > 0 && (i == 0 || content.Role != "model" || b.Contents[i-1].Role == "model"):
			return invalid("Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
		case i == len(b.Contents)-1 && content.Role == "model":
			return invalid("Requests ending with a model turn are not supported.")
		}
		open = calls
	}
	return nil
}

// signature is as long as a real one, and has the "+", "/" and "=" that an id may not.
func (g gemini) signature(model string) string {
	return "Ep+/" + strings.Repeat(g.sign("thought", model), 10) + "AQ=="
}

// checkSignatures looks at the first call of each step since the last real user message.
func (g gemini) checkSignatures(model string, contents []geminiContent) *rejection {
	valid := []string{g.signature(model), SkipSignature, base64.StdEncoding.EncodeToString([]byte(SkipSignature))}
	for i, content := range slices.Backward(contents) {
		if _, results := content.count(); content.Role != "model" && results == 0 {
			break
		}
		first, ok := find(content.Parts, func(p geminiPart) bool { return p.FunctionCall != nil })
		switch {
		case !ok:
		case first.ThoughtSignature == "":
			return invalid("Function call is missing a thought_signature in functionCall parts. Additional data, function call `default_api:%s` , position %d.", first.FunctionCall.Name, i+1)
		case !slices.Contains(valid, first.ThoughtSignature):
			return invalid("Corrupted thought signature.")
		}
	}
	return nil
}

func (b *geminiBody) checkConfig(req *Request) *rejection {
	thinking := b.GenerationConfig.ThinkingConfig
	level := strings.ToUpper(thinking.ThinkingLevel)
	switch {
	case req.Schema != nil && !req.JSON:
		return invalid("A response schema needs response_mime_type 'application/json'.")
	case len(req.Stop) > 5:
		return invalid("* GenerateContentRequest.generation_config.stop_sequences: the number of stop_sequences must not exceed 5.")
	case !slices.Contains([]string{"", "MINIMAL", "LOW", "MEDIUM", "HIGH"}, level):
		return invalid("Invalid value at 'generation_config.thinking_config.thinking_level', %q", thinking.ThinkingLevel)
	case level == "MINIMAL" && strings.HasPrefix(req.Model, "gemini-3.8"):
		return invalid("Thinking level MINIMAL is not supported for this model.")
	case level != "" && thinking.ThinkingBudget != nil:
		return invalid("You can only set only one of thinking budget and thinking level.")
	}
	return nil
}

// eitherSchema returns whichever of a field's two forms is set. The older one
// takes only a subset of OpenAPI 3.0.
func eitherSchema(field string, openAPI, jsonSchema jsontext.Value) ([]byte, *rejection) {
	switch {
	case !isSet(openAPI) && !isSet(jsonSchema):
		return nil, nil
	case !isSet(openAPI):
		return jsonSchema, nil
	case isSet(jsonSchema):
		return nil, invalid("%s and its JSON Schema form are mutually exclusive.", field)
	}
	name := parseSchema(openAPI).firstComplaint(func(s *schema) string {
		return cmp.Or(
			when(s.Ref != "", "$ref"), when(s.Defs != nil, "$defs"), when(s.Const != nil, "const"), when(s.Type.items != nil, "type"),
			when(s.Additional != nil, "additionalProperties"), when(s.OneOf != nil, "oneOf"), when(s.AllOf != nil, "allOf"),
			s.Rest.beyond(`default description example format maxItems maxLength maxProperties maximum minItems minLength
				minProperties minimum nullable pattern propertyOrdering title`))
	})
	if name != "" {
		return nil, unknownName(name, field)
	}
	return openAPI, nil
}
