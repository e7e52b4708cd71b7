package provider

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Words that stand in for what an API has no field for, or will not go without.
var (
	// NoMessage fills a user's turn that may be neither missing nor empty.
	NoMessage = jsondoc.Quote("(no message)")
	// NoResult answers a call that the caller left unanswered.
	NoResult = jsondoc.Quote("This call has no result.")
	// CarryOn follows a final assistant turn, for a model that cannot be prefilled.
	CarryOn = jsondoc.Quote("Continue your last message from exactly where it stops, without repeating any of it.")
)

// MustCall asks for what a forced tool choice would have ensured. An empty name is any tool.
func MustCall(name string) jsondoc.Text {
	if name == "" {
		return jsondoc.Quote("You must reply by calling at least one of the tools.")
	}
	return jsondoc.Quote("You must reply by calling the tool " + name + ".")
}

// StrayResult introduces a result whose call is no longer in the history.
func StrayResult(id string) jsondoc.Text {
	return jsondoc.Quote("Result of the earlier tool call " + llm.PortableID(id) + ":")
}

var errorMark = jsondoc.Quote("Error: ")

// ResultText returns a tool's result as one text, for a format with no field that marks a failure.
func ResultText(result *llm.Part) jsondoc.Text {
	text := llm.JoinText(result.Result)
	if result.IsError {
		return jsondoc.Join(nil, errorMark, text)
	}
	return text
}
