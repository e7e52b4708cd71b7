package fake

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Gemini's JSON is protobuf's: names match in camel case and snake case, and an
// unknown one is an error at any depth. Raw fields are accepted and ignored.
type geminiBody struct {
	Model             string
	Contents          []geminiContent
	SystemInstruction geminiContent
	Tools             []struct {
		FunctionDeclarations []struct {
			Name, Description                      string
			Parameters, ParametersJSONSchema       jsontext.Value
			Response, ResponseJSONSchema, Behavior jsontext.Value
		}
		GoogleSearch, CodeExecution, URLContext jsontext.Value
	}
	ToolConfig struct {
		FunctionCallingConfig struct {
			Mode                 string
			AllowedFunctionNames []string
		}
	}
	GenerationConfig struct {
		MaxOutputTokens                    *int
		StopSequences                      []string
		Temperature, TopP                  *float64
		ResponseMIMEType                   string
		ResponseSchema, ResponseJSONSchema jsontext.Value
		ThinkingConfig                     struct {
			IncludeThoughts bool
			ThinkingLevel   string
			ThinkingBudget  *int
		}
		TopK, Seed, CandidateCount, PresencePenalty, FrequencyPenalty   jsontext.Value
		Logprobs, ResponseLogprobs, ResponseModalities, MediaResolution jsontext.Value
	}
	SafetySettings, CachedContent, ServiceTier jsontext.Value
}

type geminiContent struct {
	Role  string
	Parts []geminiPart
}

type geminiPart struct {
	Text             *string
	Thought          bool
	ThoughtSignature string
	InlineData       *struct {
		MIMEType string
		Data     []byte
	}
	FileData     *struct{ MIMEType, FileURI string }
	FunctionCall *struct {
		ID, Name string
		Args     jsontext.Value
	}
	FunctionResponse *struct {
		ID, Name string
		Response jsontext.Value
		Parts    []geminiPart
	}
}

var geminiName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$`)

func (gemini) decode(req *Request, v any) *rejection {
	bad := decode(req.Body, v, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true))
	switch {
	case bad == nil:
		return nil
	case bad.unknown:
		dot := strings.LastIndex(bad.path, ".")
		return unknownName(bad.path[dot+1:], bad.path[:max(dot, 0)])
	case bad.path == "":
		return invalid("Invalid JSON payload received. Unexpected token.")
	}
	return invalid("Invalid value at '%s'", bad.path)
}

func unknownName(name, at string) *rejection {
	return invalid("Invalid JSON payload received. Unknown name %q%s: Cannot find field.", name, when(at != "", " at '"+at+"'"))
}

// readCall serves models/{id}:{method}, which a ServeMux pattern cannot take apart.
func (g gemini) readCall(r *http.Request, req *Request) *rejection {
	name, method, _ := strings.Cut(r.PathValue("call"), ":")
	req.Model, req.Stream = name, method == "streamGenerateContent"
	need, read := CanChat, g.readGenerate
	switch method {
	case "generateContent", "streamGenerateContent":
	case "countTokens":
		req.Op, read = Count, g.readCount
	case "batchEmbedContents":
		req.Op, need, read = Embed, CanEmbed, g.readEmbed
	default:
		req.Op = Lookup
		return g.noRoute(r)
	}
	model, ok := g.model(name)
	problem := read(req)
	req.Thinks = model.can(CanThink)
	req.countTokens()
	switch {
	case !ok || !model.can(need):
		return reject(http.StatusNotFound, "models/%s is not found for API version v1beta, or is not supported for %s. Call ModelService.ListModels to see the list of available models and their supported methods.", name, method)
	case problem != nil:
		return problem
	case req.Stream && r.URL.Query().Get("alt") != "sse":
		return invalid("Without alt=sse the stream is one JSON array, which this fake does not send.")
	case req.Op == Chat && req.Tokens > model.Window:
		return invalid("The input token count (%d) exceeds the maximum number of tokens allowed (%d).", req.Tokens, model.Window)
	}
	return nil
}

func (g gemini) readGenerate(req *Request) *rejection {
	var body geminiBody
	if problem := g.decode(req, &body); problem != nil {
		return problem
	}
	return cmp.Or(body.read(req), body.checkTurns(), g.checkSignatures(req.Model, body.Contents))
}

func (g gemini) readCount(req *Request) *rejection {
	var body struct {
		Contents               []geminiContent
		GenerateContentRequest *geminiBody
	}
	switch problem := g.decode(req, &body); {
	case problem != nil:
		return problem
	case body.GenerateContentRequest == nil:
		return (&geminiBody{Contents: body.Contents}).read(req)
	case body.GenerateContentRequest.Model == "":
		return invalid("* CountTokensRequest.generate_content_request.model: model is not specified")
	}
	return body.GenerateContentRequest.read(req)
}

func (g gemini) readEmbed(req *Request) *rejection {
	var body struct {
		Requests []struct {
			Model, TaskType, Title string
			Content                geminiContent
			OutputDimensionality   uint16
		}
	}
	if problem := g.decode(req, &body); problem != nil {
		return problem
	}
	if n := len(body.Requests); n == 0 || n > 100 {
		return invalid("* BatchEmbedContentsRequest.requests: from 1 to at most 100 requests can be in one batch")
	}
	for i, one := range body.Requests {
		var m Message
		for _, part := range one.Content.Parts {
			part.addTo(&m)
		}
		if one.Model != "models/"+req.Model || m.Text == "" {
			return invalid("* BatchEmbedContentsRequest.requests[%d]: model must be models/%s, and content must not be empty", i, req.Model)
		}
		req.Inputs, req.dimensions = append(req.Inputs, m.Text), int(one.OutputDimensionality)
	}
	return nil
}

func (b *geminiBody) read(req *Request) *rejection {
	var system Message
	for _, part := range b.SystemInstruction.Parts {
		part.addTo(&system)
	}
	req.System = system.Text
	return cmp.Or(b.readContents(req), b.readTools(req), b.readConfig(req))
}

func (b *geminiBody) readContents(req *Request) *rejection {
	if len(b.Contents) == 0 {
		return invalid("* GenerateContentRequest.contents: contents is not specified")
	}
	for i, content := range b.Contents {
		m := Message{Role: map[string]string{"": RoleUser, "user": RoleUser, "model": RoleAssistant}[content.Role]}
		if m.Role == "" {
			return invalid("Please use a valid role: user, model.")
		}
		if len(content.Parts) == 0 {
			return invalid("* GenerateContentRequest.contents[%d].parts: contents.parts must not be empty.", i)
		}
		for j, part := range content.Parts {
			if complaint := part.complaint(); complaint != "" {
				return invalid("* GenerateContentRequest.contents[%d].parts[%d].%s", i, j, complaint)
			}
			if part.FunctionResponse != nil {
				req.Messages = append(req.Messages, part.result())
			}
			part.addTo(&m)
		}
		if _, results := content.count(); results < len(content.Parts) {
			req.Messages = append(req.Messages, m)
		}
	}
	return nil
}

func (p geminiPart) addTo(m *Message) {
	if p.ThoughtSignature != "" {
		m.Signatures = append(m.Signatures, p.ThoughtSignature)
	}
	switch {
	case p.Text != nil && p.Thought:
		addLine(&m.Reasoning, *p.Text)
	case p.Text != nil:
		addLine(&m.Text, *p.Text)
	case p.InlineData != nil:
		m.Images = append(m.Images, Image{MediaType: p.InlineData.MIMEType, Data: p.InlineData.Data})
	case p.FileData != nil:
		m.Images = append(m.Images, Image{MediaType: p.FileData.MIMEType, URL: p.FileData.FileURI})
	case p.FunctionCall != nil:
		m.ToolCalls = append(m.ToolCalls, ToolCall{p.FunctionCall.ID, p.FunctionCall.Name, cmp.Or(string(p.FunctionCall.Args), "{}")})
	}
}

// result unwraps a response of the form {"output": text} or {"error": text}.
func (p geminiPart) result() Message {
	r := p.FunctionResponse
	m := Message{Role: RoleTool, CallID: r.ID, ToolName: r.Name, Text: string(r.Response)}
	var fields map[string]string
	if decode(r.Response, &fields) == nil && len(fields) == 1 {
		if text, ok := fields["output"]; ok {
			m.Text = text
		} else if text, ok := fields["error"]; ok {
			m.Text, m.IsError = text, true
		}
	}
	for _, part := range r.Parts {
		part.addTo(&m)
	}
	return m
}

func (b *geminiBody) readTools(req *Request) *rejection {
	for _, tool := range b.Tools {
		for _, f := range tool.FunctionDeclarations {
			switch {
			case !geminiName.MatchString(f.Name):
				return invalid("* GenerateContentRequest.tools.function_declarations.name: Invalid function name %q.", f.Name)
			case req.offers(f.Name):
				return invalid("Duplicate function declaration found: %s", f.Name)
			}
			raw, problem := eitherSchema("parameters", f.Parameters, f.ParametersJSONSchema)
			if problem != nil {
				return problem
			}
			req.Tools = append(req.Tools, Tool{f.Name, f.Description, raw})
		}
	}
	config := b.ToolConfig.FunctionCallingConfig
	mode := strings.ToUpper(config.Mode)
	choice, ok := map[string]string{"": "", "AUTO": "auto", "VALIDATED": "auto", "NONE": "none", "ANY": "required"}[mode]
	switch names := config.AllowedFunctionNames; {
	case !ok:
		return invalid("Invalid value at 'tool_config.function_calling_config.mode', %q", config.Mode)
	case mode != "" && len(b.Tools) == 0:
		return invalid("Function calling config is set without function_declarations.")
	case len(names) > 0 && mode != "ANY" && mode != "VALIDATED":
		return invalid("Please set allowed_function_names only when function calling mode is ANY.")
	case len(names) == 1 && mode == "ANY":
		choice = names[0]
	}
	req.ToolChoice = choice
	return nil
}

func (b *geminiBody) readConfig(req *Request) *rejection {
	config := b.GenerationConfig
	req.Stop, req.Temperature, req.TopP = config.StopSequences, config.Temperature, config.TopP
	req.JSON, req.showThoughts = config.ResponseMIMEType == "application/json", config.ThinkingConfig.IncludeThoughts
	if config.MaxOutputTokens != nil {
		if req.MaxTokens = *config.MaxOutputTokens; req.MaxTokens < 1 {
			return invalid("* GenerateContentRequest.generation_config.max_output_tokens: max_output_tokens must be positive.")
		}
	}
	var problem *rejection
	req.Schema, problem = eitherSchema("response_schema", config.ResponseSchema, config.ResponseJSONSchema)
	return cmp.Or(problem, b.checkConfig(req))
}
