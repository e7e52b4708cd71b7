package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/database"
)

// historyPage is the most calls, or shapes, in one page.
const historyPage = 4096

// History sends the calls to targets that are within a filter's times and within
// retention, oldest first. It holds only the blocks whose times overlap.
func (l *Ledger) History(ctx context.Context, f Filter, send func(*tokensv1.ReadHistoryResponse) error) error {
	return l.view(ctx, f, func(v *view) error {
		v.since = max(v.since, l.oldest())
		h := history{view: v, send: send, numbers: make(map[string]int32)}
		blocks, err := v.blocks(ctx)
		if err != nil {
			return err
		}
		if err := v.each(ctx, h.take, `SELECT attempts FROM ledger_inbox`); err != nil {
			return err
		}
		for _, b := range blocks {
			// Waiting for the calls to double keeps the sorting in proportion, however blocks overlap.
			if len(h.calls) >= 2*h.kept+historyPage {
				if err := h.sendBefore(b.first); err != nil {
					return err
				}
			}
			if err := v.each(ctx, h.take, `SELECT attempts FROM ledger_nodes WHERE name = $1`, b.name); err != nil {
				return err
			}
		}
		return h.sendBefore(math.MaxInt64)
	})
}

// blocks lists those that overlap the view, by their first attempts.
func (v *view) blocks(ctx context.Context) (blocks []node, err error) {
	err = database.Each(ctx, v.tx, func(rows *sql.Rows) error {
		var n node
		err := rows.Scan(&n.name, &n.first)
		blocks = append(blocks, n)
		return err
	}, `SELECT name, first_time FROM ledger_nodes WHERE is_block AND last_time >= $1 AND first_time < $2 ORDER BY first_time`, v.since, v.until)
	return blocks, err
}

type history struct {
	*view
	send   func(*tokensv1.ReadHistoryResponse) error
	reader callReader
	// calls have not been sent, and kept of them were left by the last sending.
	calls []call
	kept  int
	// numbers holds each serialized shape's number, and unsent the last of the shapes.
	numbers map[string]int32
	unsent  []*tokensv1.Attempt
}

func (h *history) take(plain []byte) error {
	for len(plain) > 0 {
		attempt, size := protowire.ConsumeBytes(plain)
		k, isCall := h.reader.read(attempt)
		if size < 0 || h.reader.damaged {
			return errCorrupt
		}
		if plain = plain[size:]; !isCall || !h.holds(k.time) {
			continue
		}
		var known bool
		if k.shape, known = h.numbers[string(h.reader.shape)]; !known {
			shape := new(tokensv1.Attempt)
			if proto.Unmarshal(h.reader.shape, shape) != nil {
				return errCorrupt
			}
			k.shape = int32(len(h.numbers))
			h.numbers[string(h.reader.shape)], h.unsent = k.shape, append(h.unsent, shape)
		}
		h.calls = append(h.calls, k)
	}
	return nil
}

func (h *history) sendBefore(end int64) error {
	for shapes := range slices.Chunk(h.unsent, historyPage) {
		if err := h.send(&tokensv1.ReadHistoryResponse{NewShapes: shapes}); err != nil {
			return err
		}
	}
	slices.SortFunc(h.calls, func(a, b call) int { return cmp.Compare(a.time, b.time) })
	n, _ := slices.BinarySearchFunc(h.calls, end, func(k call, t int64) int { return cmp.Compare(k.time, t) })
	for calls := range slices.Chunk(h.calls[:n], historyPage) {
		if err := h.send(columns(calls)); err != nil {
			return err
		}
	}
	h.calls, h.unsent = slices.Delete(h.calls, 0, n), nil
	h.kept = len(h.calls)
	return nil
}

func columns(calls []call) *tokensv1.ReadHistoryResponse {
	n := len(calls)
	p := &tokensv1.ReadHistoryResponse{
		Shapes: make([]int32, n), Times: make([]int64, n), FollowsCall: make([]bool, n), Failed: make([]bool, n), PromptTokens: make([]int64, n),
		Input: make([]int64, n), Cached: make([]int64, n), CacheWrite: make([]int64, n), CacheWriteHour: make([]int64, n), Output: make([]int64, n),
	}
	for i, k := range calls {
		p.Shapes[i], p.Times[i], p.FollowsCall[i], p.Failed[i], p.PromptTokens[i] = k.shape, k.time, k.follows, k.failed, k.promptTokens
		p.Input[i], p.Cached[i], p.CacheWrite[i], p.CacheWriteHour[i], p.Output[i] = k.tokens[1], k.tokens[2], k.tokens[3], k.tokens[4], k.tokens[5]
	}
	return p
}
