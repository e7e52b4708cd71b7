package handoff

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify/notifytest"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

func open(t *testing.T, storage config.Storage) (*Desk, *notifytest.Outbox) {
	t.Helper()
	outbox := &notifytest.Outbox{DB: databasetest.Open(t, storage, Schema)}
	d, err := Open(t.Context(), outbox.DB, outbox, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	return d, outbox
}

func handOff(t *testing.T, d *Desk, h pipeline.Handoff) string {
	t.Helper()
	receipt, err := d.HandOff(t.Context(), h)
	if err != nil {
		t.Fatal(err)
	}
	return receipt
}

func as(t *testing.T, name string) context.Context {
	return access.With(t.Context(), &access.Principal{Name: name, Admin: name == "admin"})
}

func TestOneOfManyAtTwoRoutersClaimsAHandoffAndOneAnswersIt(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		a, _ := open(t, storage)
		b, _ := open(t, storage)
		receipt := handOff(t, a, pipeline.Handoff{Key: "ci", Text: "Restart it"})
		race := func(try func(d *Desk, who string) error) {
			var won atomic.Int32
			var all sync.WaitGroup
			for i := range 8 {
				all.Go(func() {
					if err := try([]*Desk{a, b}[i%2], fmt.Sprint("shift ", i)); err == nil {
						won.Add(1)
					} else if status.Code(err) != codes.Aborted {
						t.Error(err)
					}
				})
			}
			if all.Wait(); won.Load() != 1 {
				t.Errorf("%d won", won.Load())
			}
		}
		race(func(d *Desk, who string) error {
			_, err := d.ClaimHandoff(as(t, "admin"), &routerv1.ClaimHandoffRequest{Receipt: receipt, By: who})
			return err
		})
		race(func(d *Desk, who string) error {
			_, err := d.ResolveHandoff(as(t, "admin"), &routerv1.ResolveHandoffRequest{Receipt: receipt, Answer: who})
			return err
		})
		if got, err := b.GetHandoff(as(t, "ci"), &routerv1.GetHandoffRequest{Receipt: receipt}); !strings.HasPrefix(got.GetHandoff().GetAnswer(), "shift") {
			t.Errorf("the caller got %v, %v", got, err)
		}
		for caller, receipt := range map[string]string{"other": receipt, "admin": "ho_\x00"} {
			if _, err := b.GetHandoff(as(t, caller), &routerv1.GetHandoffRequest{Receipt: receipt}); status.Code(err) != codes.NotFound {
				t.Errorf("%s asked for %q: %v", caller, receipt, err)
			}
		}
	})
}

func TestPagesListEachHandoffOnce(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		d, _ := open(t, storage)
		var want, got []string
		for range 7 {
			want = append(want, handOff(t, d, pipeline.Handoff{}))
		}
		if _, err := d.ResolveHandoff(as(t, "admin"), &routerv1.ResolveHandoffRequest{Receipt: want[6], Answer: "Done."}); err != nil {
			t.Fatal(err)
		}
		for req := (&routerv1.ListHandoffsRequest{PageSize: 2, State: routerv1.HandoffState_HANDOFF_STATE_OPEN}); ; {
			page, err := d.ListHandoffs(t.Context(), req)
			if err != nil {
				t.Fatal(err)
			}
			for _, h := range page.GetHandoffs() {
				got = slices.Insert(got, 0, h.GetReceipt())
			}
			if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
				break
			}
		}
		if !slices.Equal(got, want[:6]) || d.Waiting() != 6 {
			t.Errorf("listed %v of %v, and %d wait", got, want[:6], d.Waiting())
		}
	})
}

func TestOnCallIsQuotedARequestWithItsMarkButNeverARefusedOne(t *testing.T) {
	d, outbox := open(t, databasetest.SQLite(t))
	receipt := handOff(t, d, pipeline.Handoff{Text: strings.Repeat("私", 400), LocalOnly: true, Critical: true})
	handOff(t, d, pipeline.Handoff{Text: "forbidden", Refused: true})
	told := outbox.Messages()
	if m := told[0]; m.Quote != strings.Repeat("私", 300) || !m.LocalOnly || !m.Urgent || m.Page != "handoffs/"+receipt || strings.Contains(m.Text, "私") {
		t.Errorf("on-call was told %+v", m)
	}
	if m := told[1]; strings.Contains(m.Text+m.Quote, "forbidden") {
		t.Errorf("on-call was told %+v", m)
	}
}

func TestAForcedLevelReachesEveryRouterAndIsToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		storage := databasetest.SQLite(t)
		a, toldA := open(t, storage)
		b, toldB := open(t, storage)
		c, _ := open(t, storage)
		if err := errors.Join(a.Force(t.Context(), routerv1.Level_LEVEL_HUMAN, "ops"), b.Force(t.Context(), routerv1.Level_LEVEL_HUMAN, "ops")); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		if synctest.Wait(); c.Forced() != routerv1.Level_LEVEL_HUMAN || len(toldA.Messages()) != 1 || len(toldB.Messages()) != 0 {
			t.Errorf("a third router is at %v, and on-call was told %v and %v", c.Forced(), toldA.Messages(), toldB.Messages())
		}
	})
}

func TestAnswersExpireButWaitingHandoffsDoNot(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		d, outbox := open(t, storage)
		waiting, answered := handOff(t, d, pipeline.Handoff{}), handOff(t, d, pipeline.Handoff{})
		_, err := d.ResolveHandoff(as(t, "admin"), &routerv1.ResolveHandoffRequest{Receipt: answered, Answer: "Done."})
		if err := errors.Join(err, outbox.DB.Write(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE handoffs SET resolved_at = resolved_at - $1`, keepResolved.Microseconds()+1e6)
			return err
		})); err != nil {
			t.Fatal(err)
		}
		handOff(t, d, pipeline.Handoff{})
		for receipt, want := range map[string]codes.Code{waiting: codes.OK, answered: codes.NotFound} {
			if _, err := d.GetHandoff(as(t, "admin"), &routerv1.GetHandoffRequest{Receipt: receipt}); status.Code(err) != want {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	})
}

func TestAHandoffThatIsNotStoredGetsNoReceiptAndNoNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, outbox := open(t, databasetest.SQLite(t))
		d.waiting.Store(mostWaiting)
		if _, err := d.HandOff(t.Context(), pipeline.Handoff{}); !errors.Is(err, errFull) {
			t.Errorf("with a full queue: %v", err)
		}
		d.waiting.Store(0)
		outbox.DB.Close()
		if receipt, err := d.HandOff(t.Context(), pipeline.Handoff{}); err == nil || receipt != "" || len(outbox.Messages()) > 0 {
			t.Errorf("with no database: %q, %v", receipt, err)
		}
	})
}
