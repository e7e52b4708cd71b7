package account

import (
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// Sizes of an output cap, in tokens.
const (
	// defaultCap is sent when neither the caller nor the model's settings bound the output.
	defaultCap = 8192
	// roomyCap is enough for nearly any answer. Above it, one call does not take all that is left.
	roomyCap = 4096
	// usefulCap is the least to which a cap is lowered, and tinyCap that in a tiny budget.
	usefulCap = 256
	tinyCap   = 16
)

// A demand is the size of an attempt.
type demand struct {
	input, choices int64
	// output is the most that each choice can produce if no budget lowers its cap.
	output int64
	// explicit means that the caller chose output, and imposed that nothing did, so
	// that it holds only if it is sent.
	explicit, imposed bool
}

func newDemand(ask Ask) demand {
	bound := func(n int) int64 { return int64(min(max(n, 1), maxTokens)) }
	d := demand{input: bound(ask.Input), choices: bound(ask.N)}
	m := ask.Model
	switch op := ask.Row.Operation; {
	case op == tokensv1.Operation_OPERATION_EMBED || op == tokensv1.Operation_OPERATION_COUNT_TOKENS:
		d.explicit = true
	case ask.MaxOutput > 0:
		d.output, d.explicit = bound(ask.MaxOutput), true
		if m.MaxOutput > 0 {
			d.output = min(d.output, bound(m.MaxOutput))
		}
	case m.MaxOutput > 0:
		d.output = bound(m.MaxOutput)
	default:
		d.output, d.imposed = defaultCap, true
		// Some servers refuse a cap that does not fit the window beside the prompt.
		if m.ContextWindow > 0 {
			d.output = min(d.output, max(int64(m.ContextWindow)-d.input, usefulCap))
		}
	}
	return d
}

// least returns the smallest cap worth a call. It is smaller in a tiny budget, which
// would otherwise be left with a large part that no call may use.
func (d demand) least(shares []share) int64 {
	least := min(d.output, usefulCap)
	for _, s := range shares {
		if s.rate.perToken > 0 {
			least = min(least, max(s.amount/20/s.rate.perToken, tinyCap))
		}
	}
	return least
}

// fit returns the cap to use when there is room for no less than the least. A call
// that cannot have all that it asked for leaves some for the others.
func (d demand) fit(room, least int64, rivals int) int64 {
	if d.output <= room && d.explicit {
		return d.output
	}
	portion := min(max(room/2, roomyCap), room/int64(rivals+1))
	return min(max(portion, least), d.output)
}
