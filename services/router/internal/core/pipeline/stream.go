package pipeline

import (
	"context"
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// A backlog is the frames that have been read but not sent: those before the first
// content, since the target may yet fail, and those that the safety exit holds back.
type backlog struct {
	frames []llm.Frame
	// owned is how many of them no longer share the stream's buffers, and bytes their size.
	owned, bytes int
}

// harmlessStart is how much of a possible match may leave when a stream breaks off
// inside it. Many words begin as some credential does; most of a real one must not go.
const harmlessStart = 8

func (a *attempt) stream(ctx context.Context) *upstream.Failure {
	x := a.run.exchange
	silence := a.Model.Provider.Timeouts.Silence.Std()
	var waiting backlog
	for {
		frames, ended, failure := x.Next()
		a.reply.Outcome = *x.Outcome()
		for i := range frames {
			a.take(frames[i].Pieces)
		}
		if a.reply.Finish == llm.FinishRefusal {
			a.exit.refusedBy = byProvider
		}
		if a.exit.refusedBy != "" {
			// A provider that has refused is about to say what it charges for that.
			if a.exit.refusedBy == byProvider && !ended && failure == nil {
				continue
			}
			return nil
		}
		ready := waiting.add(frames)
		if ended || failure != nil {
			return a.endStream(ctx, ready, failure)
		}
		n := a.exit.passed(ready, 0)
		if !a.committed && !hasContent(ready[:n]) {
			n = 0
		}
		if a.send(ready[:n]); a.abandoned {
			return nil
		}
		if waiting.keep(ready, n); waiting.bytes > provider.MaxReplyBytes {
			return upstream.OwnFailure(llm.Malformed, "more than 64 MiB of it had to be held back")
		}
		if !a.run.Memory.Reply(x.Buffered() + waiting.bytes) {
			return upstream.ErrNoMemory
		}
		if a.exit.content {
			// Time that ran out while the sink was blocked is the caller's doing.
			a.hurried = !x.Extend(silence) && n > 0
		}
	}
}

// endStream records the attempt before it sends the last frames, which end the reply.
func (a *attempt) endStream(ctx context.Context, rest []llm.Frame, failure *upstream.Failure) *upstream.Failure {
	if failure == nil {
		if failure = a.finish(ctx); failure != nil {
			return failure
		}
	} else {
		// Content commits the answer even when it came in one read with the failure,
		// so that the outcome does not depend on how the bytes were framed.
		rest = rest[:a.exit.passed(rest, harmlessStart)]
		if failure.Class == llm.Refused || !a.committed && !hasContent(rest) {
			return failure
		}
		a.exit.finish(ctx)
	}
	a.settle(ctx, failure)
	if a.exit.refusedBy == "" && !a.exit.unchecked {
		a.commit()
		a.send(rest)
	}
	return failure
}

func (a *attempt) commit() {
	if !a.committed {
		a.committed = true
		a.describe()
		a.abandoned = a.run.sink.Begin(&a.run.result) != nil
	}
}

func (a *attempt) send(frames []llm.Frame) {
	if len(frames) > 0 {
		a.commit()
		a.abandoned = a.abandoned || a.run.sink.Frames(frames, a.settled) != nil
	}
}

func hasContent(frames []llm.Frame) bool {
	return slices.ContainsFunc(frames, func(f llm.Frame) bool { return len(f.Pieces) > 0 })
}

// add returns the backlog followed by frames.
func (b *backlog) add(frames []llm.Frame) []llm.Frame {
	if b.owned == 0 {
		return frames
	}
	b.frames = append(b.frames, frames...)
	return b.frames
}

// keep makes what follows the first sent of add's frames the backlog.
func (b *backlog) keep(all []llm.Frame, sent int) {
	gone := min(sent, b.owned)
	for _, f := range all[:gone] {
		b.bytes -= frameSize(f)
	}
	fresh := all[max(sent, b.owned):]
	b.frames = b.frames[:b.owned]
	if gone > 0 {
		b.frames = b.frames[:copy(b.frames, b.frames[gone:])]
	}
	for _, f := range fresh {
		b.frames = append(b.frames, f.Clone())
		b.bytes += frameSize(f)
	}
	b.owned = len(b.frames)
}

func frameSize(f llm.Frame) int {
	const overhead = 128
	size := overhead + len(f.Raw)
	for i := range f.Pieces {
		size += overhead + len(f.Pieces[i].Text)
	}
	return size
}
