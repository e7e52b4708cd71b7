package ground

import (
	"strings"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

// A writer makes an answer of a run, and is its [pipeline.Sink].
type writer struct {
	run      *pipeline.Run
	passages []*scorerv1.Passage
	stream   func(*Answer, string) error

	answer Answer
	text   strings.Builder
}

// Begin implements [pipeline.Sink].
func (w *writer) Begin(result *pipeline.Result) error {
	w.describe(result)
	return nil
}

// Frames implements [pipeline.Sink].
func (w *writer) Frames(frames []llm.Frame, _ bool) error {
	before := w.text.Len()
	for i := range frames {
		w.text.WriteString(TextOf(frames[i].Pieces))
	}
	if w.text.Len() == before {
		return nil
	}
	return w.stream(&w.answer, w.text.String()[before:])
}

func (w *writer) describe(result *pipeline.Result) {
	a := &w.answer
	a.RequestID, a.Decision, a.Result, a.Sources = w.run.ID, w.run.Decision(), *result, nil
	a.Result.Reply = llm.Reply{Outcome: result.Reply.Outcome} // the content ends with the run
	// A stream that is refused midway keeps the mark of what it has sent.
	a.LocalOnly = a.LocalOnly || a.Decision.GetLocalOnly()
	for i, p := range w.passages {
		if result.Refused() || a.Answered() && !w.run.Quoted(i) {
			continue
		}
		a.Sources = append(a.Sources, &routerv1.Source{
			Number: int32(i + 1), DocumentId: p.GetDocumentId(), Title: p.GetTitle(), Heading: p.GetHeading(), Text: p.GetText(),
			Source: p.GetSource(), LocalOnly: w.run.Private(i), ModelDerived: p.GetModelDerived(),
		})
		a.LocalOnly = a.LocalOnly || w.run.Private(i)
	}
}
