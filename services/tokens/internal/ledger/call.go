package ledger

import tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"

// The tags that only a call needs.
const (
	tagLevel       = 16<<3 | varint
	tagFollowsCall = 24<<3 | varint
)

// A call is an attempt as a replay needs it.
type call struct {
	time, promptTokens int64
	// tokens is indexed by the field numbers of TokenCounts.
	tokens          [6]int64
	shape           int32
	follows, failed bool
}

// A callReader reads calls from the wire form, as [Entry] does and for the same reason.
type callReader struct {
	// shape is the serialized shape of the call that was read last.
	shape, facts, finding []byte
	damaged               bool
}

// read reports whether an attempt was a request's call to one of its targets.
func (r *callReader) read(attempt []byte) (k call, ok bool) {
	r.shape, r.facts = r.shape[:0], r.facts[:0]
	var operation tokensv1.Operation
	var toTarget bool
	for c := (cursor{rest: attempt, damaged: &r.damaged}); c.next(); {
		switch c.tag {
		case tagKey:
			r.shape = append(r.shape, c.raw...)
		case tagOperation:
			operation, r.shape = tokensv1.Operation(c.number), append(r.shape, c.raw...)
		case tagTime:
			k.time = readTime(c.inner())
		case tagFacts:
			k.promptTokens = r.readFacts(c.inner())
		case tagLevel: // a helper model's call has none
			toTarget = true
		case tagOutcome:
			k.failed = tokensv1.Outcome(c.number) == tokensv1.Outcome_OUTCOME_FAILED
		case tagFollowsCall:
			k.follows = c.number != 0
		case tagTokens:
			for t := c.inner(); t.next(); {
				if number := t.tag >> 3; t.tag&7 == varint && number < uint64(len(k.tokens)) {
					k.tokens[number] = t.number
				}
			}
		}
	}
	r.shape = appendNested(r.shape, tagFacts, r.facts)
	return k, toTarget && (operation == tokensv1.Operation_OPERATION_CHAT || operation == tokensv1.Operation_OPERATION_EMBED)
}

func (r *callReader) readFacts(c cursor) (promptTokens int64) {
	const prompt, outputCap = 8<<3 | varint, 9<<3 | varint
	for c.next() {
		switch c.tag {
		case prompt:
			promptTokens = c.number
		case outputCap:
		case tagFinding:
			r.readFinding(c.inner())
			r.facts = appendNested(r.facts, tagFinding, r.finding)
		default:
			r.facts = append(r.facts, c.raw...)
		}
	}
	return promptTokens
}

func (r *callReader) readFinding(c cursor) {
	const category, message = 1<<3 | delimited, 3<<3 | varint
	for r.finding = r.finding[:0]; c.next(); {
		if c.tag == category || c.tag == tagReleased || c.tag == message && c.number < 0 {
			r.finding = append(r.finding, c.raw...)
		}
	}
}
