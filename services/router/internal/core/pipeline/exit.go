package pipeline

import (
	"context"
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/safety"
)

// A refuser is who refused a request. Operators see it; callers do not.
type refuser string

const (
	byInput     refuser = "input"
	byOutput    refuser = "output"
	byModerator refuser = "moderator"
	byProvider  refuser = "provider"
)

// An exit is the one way out for a model's output, whole or streamed.
type exit struct {
	run   *Run
	watch *safety.Watch
	// undecided lists the channels that may have bytes held back.
	undecided []int
	// last is the latest piece's channel.
	last int
	// text is the whole output, when a moderator or a trace wants it.
	text     []byte
	keepText bool

	content   bool
	refusedBy refuser
	// unchecked means that the moderator gave no verdict, so nothing may leave.
	unchecked bool
}

func (x *exit) open(r *Run) {
	x.run, x.keepText = r, r.p.moderator != nil || r.capturesContent()
	x.watch = r.p.safety.Watch(func(secret []byte) bool { return privacy.Contains(r.exchange.Request(), secret) })
}

func (x *exit) close() { x.watch.Release() }

// channel numbers the texts of an answer. Those of later choices are negative,
// because from [safety.ToolCall] up a channel holds JSON.
func channel(p *llm.Piece) int {
	const callsPerChoice = 1 << 20
	switch p.Kind {
	case llm.PieceToolCall:
		return safety.ToolCall + p.Choice*callsPerChoice + p.Index + 1
	case llm.PieceOther:
		return safety.ToolCall + p.Choice*callsPerChoice
	case llm.PieceReasoning, llm.PieceRedactedReasoning:
		return safety.Reasoning - 2*p.Choice
	}
	return safety.Text - 2*p.Choice
}

var blockEnd = []byte("\n")

func (x *exit) write(p *llm.Piece) {
	if p.Kind == llm.PieceRefusal {
		x.refusedBy = byProvider
	}
	if x.refusedBy != "" {
		return
	}
	ch := channel(p)
	// Otherwise reasoning that ends on a possible start of a match would hold up the whole answer.
	if x.content && x.last != ch && x.last == channel(&llm.Piece{Kind: llm.PieceReasoning, Choice: p.Choice}) {
		x.add(x.last, blockEnd)
	}
	x.content, x.last = true, ch
	x.add(ch, p.Text)
}

func (x *exit) add(ch int, text []byte) {
	if x.watch.Write(ch, text); x.watch.Check() {
		x.refusedBy = byOutput
	}
	if n := len(x.undecided); n == 0 || x.undecided[n-1] != ch {
		x.undecided = append(x.undecided, ch)
	}
	if x.keepText {
		x.text = append(x.text, text...)
	}
}

// passed returns how many of the unsent frames may go, if a channel may have up to slack
// undecided bytes in them. A moderator judges only whole answers.
func (x *exit) passed(frames []llm.Frame, slack int) int {
	if x.run.p.moderator != nil {
		return 0
	}
	n := len(frames)
	slices.Sort(x.undecided)
	x.undecided = slices.DeleteFunc(slices.Compact(x.undecided), func(ch int) bool {
		held := x.watch.Held(ch)
		if held > slack {
			n = min(n, firstHolding(frames, ch, held))
		}
		return held == 0
	})
	return n
}

// firstHolding returns the first frame that has any of a channel's last held bytes.
func firstHolding(frames []llm.Frame, ch, held int) int {
	// A long wait must not cost a walk over the backlog for each new frame.
	const furthest = 256
	for i, f := range slices.Backward(frames) {
		for j := range f.Pieces {
			if channel(&f.Pieces[j]) == ch {
				held -= len(f.Pieces[j].Text)
			}
		}
		if held <= 0 {
			return i
		} else if len(frames)-i > furthest {
			break
		}
	}
	return 0
}

// finish gives the verdict on all that was written.
func (x *exit) finish(ctx context.Context) {
	switch m := x.run.p.moderator; {
	case x.refusedBy != "":
	case x.watch.Finish():
		x.refusedBy = byOutput
	case m != nil:
		safe, err := m.judge(ctx, x.run, x.text)
		if x.unchecked = err != nil; err == nil && !safe {
			x.refusedBy = byModerator
		}
	}
}
