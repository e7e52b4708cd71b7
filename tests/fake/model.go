package fake

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// DefaultText is what the built-in model says when it neither calls tools nor
// has to answer in JSON.
const DefaultText = "All three replicas are healthy and the rollout is complete."

const (
	defaultReasoning = "Checking."
	refusalText      = "I'm sorry, but I can't help with that."
)

// An answer is a reply's content, settled and ready for a dialect to render.
type answer struct {
	req       *Request
	serial    int64
	text      []string
	reasoning []string
	redacted  bool
	calls     []ToolCall
	finish    Finish
	stoppedAt string // the stop sequence that ended the text
	usage     *Usage // nil if none is to be reported
}

func (p *Provider) answer(req *Request, reply Reply) *answer {
	switch {
	case reply.Fault == Empty:
		reply.Text, reply.Reasoning, reply.ToolCalls, reply.Finish = nil, nil, nil, Stop
	case reply.Fault == Refusal:
		reply.Text, reply.Reasoning, reply.ToolCalls, reply.Finish = nil, nil, nil, Refused
	case req.Op == Chat && reply.Text == nil && reply.Reasoning == nil && reply.ToolCalls == nil && reply.Finish == "":
		reply.Text, reply.ToolCalls = improvise(req)
		// A stream that is cut after its first token should have sent answer text.
		if req.Thinks && reply.Fault == "" && reply.After == 0 {
			reply.Reasoning = []string{defaultReasoning}
		}
	}
	a := &answer{
		req: req, serial: p.serial.Add(1), text: reply.Text, reasoning: reply.Reasoning,
		redacted: reply.Redacted, calls: slices.Clone(reply.ToolCalls), finish: cmp.Or(reply.Finish, Stop),
	}
	for i, call := range a.calls {
		a.calls[i].ID = cmp.Or(call.ID, p.dialect.callID(p.serial.Add(1)))
		a.calls[i].Arguments = cmp.Or(call.Arguments, "{}")
	}
	var usage Usage
	if reply.Usage != nil {
		usage = *reply.Usage
	} else {
		a.obeyStop()
		usage = a.obeyCap()
	}
	if !reply.NoUsage {
		a.usage = &usage
	}
	return a
}

// improvise is the built-in model: it calls the tools on offer until it has
// results, and then answers, in JSON if it has to.
func improvise(req *Request) (text []string, calls []ToolCall) {
	free := req.ToolChoice == "" || req.ToolChoice == "auto"
	for _, tool := range req.Tools {
		if free && len(req.ToolResults()) == 0 || req.ToolChoice == "required" || req.ToolChoice == tool.Name {
			calls = append(calls, ToolCall{Name: tool.Name, Arguments: example(tool.Schema)})
		}
	}
	switch {
	case len(calls) > 0 && req.OneCall:
		return nil, calls[:1]
	case len(calls) > 0:
		return nil, calls
	case req.Schema != nil:
		return halves(example(req.Schema)), nil
	case req.JSON:
		return halves(`{"answer":` + quote(DefaultText) + `}`), nil
	}
	return strings.SplitAfter(DefaultText, " "), nil
}

func halves(s string) []string {
	runes := []rune(s)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (a *answer) obeyStop() {
	for _, stop := range a.req.Stop {
		if at := strings.Index(strings.Join(a.text, ""), stop); stop != "" && at >= 0 {
			a.text, a.calls, a.stoppedAt = prefix(a.text, at), nil, stop
		}
	}
}

// obeyCap spends the output cap on reasoning first, as every provider does.
func (a *answer) obeyCap() Usage {
	usage := Usage{Input: a.req.Tokens}
	limit := cmp.Or(a.req.MaxTokens, 1<<30)
	spend := func(chunks []string) []string {
		whole := strings.Join(chunks, "")
		tokens, size := measure(whole, limit-usage.Output)
		usage.Output += tokens
		if size < len(whole) {
			a.finish, a.stoppedAt = Length, ""
			return prefix(chunks, size)
		}
		return chunks
	}
	a.reasoning = spend(a.reasoning)
	usage.Reasoning = usage.Output
	a.text = spend(a.text)
	for i, call := range a.calls {
		if spend([]string{call.Name, call.Arguments}); a.finish == Length && usage.Output == limit {
			a.calls = a.calls[:i]
			break
		}
	}
	return usage
}

// prefix returns the chunks that make up the first size bytes.
func prefix(chunks []string, size int) []string {
	var kept []string
	for _, chunk := range chunks {
		if size <= 0 {
			break
		}
		kept = append(kept, chunk[:min(size, len(chunk))])
		size -= len(chunk)
	}
	return kept
}

// sign returns a value that only a fake with the same key gives for these parts.
func (p *Provider) sign(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", p.opts.Key, parts))
	return base64.StdEncoding.EncodeToString(sum[:30])
}
