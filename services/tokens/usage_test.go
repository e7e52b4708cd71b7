package tokens

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

func withAttempts(t *testing.T, storage config.Storage, policy string, attempts ...*tokensv1.Attempt) *Service {
	s := start(t, storage, policy)
	(&router{tb: t, id: "a", service: s}).record(attempts...)
	return s
}

func TestUsageIsFilteredAndGroupedInTheConfiguredZone(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		s := withAttempts(t, storage, "budgets: {timezone: Asia/Taipei}",
			at(t, "2027-01-31T15:59:59Z", paid("ci", 1)), at(t, "2027-01-31T16:00:00Z", paid("ci", 10)),
			at(t, "2027-02-01T16:00:00Z", paid("bot", 100)))
		for _, tt := range []struct {
			req  *tokensv1.GetUsageRequest
			want string
		}{
			{&tokensv1.GetUsageRequest{}, "claude sonnet 111"},
			{&tokensv1.GetUsageRequest{GroupBy: []string{"Month, key"}}, "2027-01 ci 1 2027-02 bot 100 2027-02 ci 10"},
			{&tokensv1.GetUsageRequest{GroupBy: []string{"hour"}, Key: "BOT"}, "2027-02-02T00:00:00+08:00 100"},
			{&tokensv1.GetUsageRequest{GroupBy: []string{"day"}, Since: "2027-02-01", Until: "2027-02-01"}, "2027-02-01 10"},
			{&tokensv1.GetUsageRequest{Until: "2027-01-31T16:00:00Z"}, "claude sonnet 1"},
			{&tokensv1.GetUsageRequest{Since: "2027-02-01T00:00:00 08:00", Until: "9999-12-31"}, "claude sonnet 110"},
			{&tokensv1.GetUsageRequest{Provider: "gemini"}, ""},
			{&tokensv1.GetUsageRequest{Model: "haiku"}, ""},
		} {
			resp, err := s.usage.GetUsage(asAdmin(t), tt.req)
			must(t, err)
			var words []string
			for _, r := range resp.Rows {
				words = append(words, strings.Fields(fmt.Sprintln(r.Period, r.Provider, r.Model, r.Key, r.Intent, r.Totals.InputTokens))...)
			}
			if got := strings.Join(words, " "); got != tt.want {
				t.Errorf("%v: got %q, want %q", tt.req, got, tt.want)
			}
		}
	})
}

func TestBadQueriesNameTheirFault(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		s := start(t, storage, "{}")
		for want, req := range map[string]*tokensv1.GetUsageRequest{
			`"model"`:     {GroupBy: []string{"modell"}},
			"only one of": {GroupBy: []string{"day", "hour"}},
			"since: ":     {Since: "yesterday"},
			"until: ":     {Until: "2027-02-30"},
			"later than":  {Since: "2027-01-02", Until: "2027-01-01"},
			"page_token":  {PageToken: "e30"},
		} {
			_, err := s.usage.GetUsage(asAdmin(t), req)
			if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), want) {
				t.Errorf("%v: got %v, want it to say %s", req, err, want)
			}
		}
	})
}

func TestPagesOfAnySizeMakeTheSameReport(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := rand.New(rand.NewPCG(1, 1))
		var attempts []*tokensv1.Attempt
		var requests int64
		for range 500 {
			a := ledgertest.Varied(r, time.Date(2026, 3, 1+r.IntN(3), 0, 0, 0, 0, time.UTC), 2)
			if attempts = append(attempts, a); a.Operation != tokensv1.Operation_OPERATION_NOTIFICATION {
				requests++
			}
		}
		s := withAttempts(t, storage, "{}", attempts...)
		req := &tokensv1.GetUsageRequest{GroupBy: []string{"day", "key", "intent"}}
		whole, err := s.usage.GetUsage(asAdmin(t), req)
		must(t, err)
		if whole.Totals.Requests != requests || whole.NextPageToken != "" {
			t.Fatalf("counted %d requests, want %d on one page", whole.Totals.Requests, requests)
		}
		for _, req.PageSize = range []int32{1, 7, int32(len(whole.Rows))} {
			var rows []*tokensv1.UsageRow
			for more := true; more; more = req.PageToken != "" {
				page, err := s.usage.GetUsage(asAdmin(t), req)
				must(t, err)
				if !proto.Equal(page.Totals, whole.Totals) || len(page.Rows) == 0 {
					t.Fatalf("a page has %d rows and the totals %v, want %v", len(page.Rows), page.Totals, whole.Totals)
				}
				rows, req.PageToken = append(rows, page.Rows...), page.NextPageToken
			}
			if !slices.EqualFunc(rows, whole.Rows, func(a, b *tokensv1.UsageRow) bool { return proto.Equal(a, b) }) {
				t.Errorf("pages of %d gave %d rows, which differ from the %d of one page", req.PageSize, len(rows), len(whole.Rows))
			}
		}
	})
}

func TestProjectionSavingAndUnpricedModels(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(31 * 24 * time.Hour / 4)
			priced, unpriced := paid("ci", 1000), paid("ci", 500)
			priced.Charge.TopModel, priced.Charge.SavingNanoUsd = "opus", 3e6
			unpriced.Model, unpriced.Charge.Unpriced, unpriced.Charge.CostNanoUsd = "new", true, 0
			s := withAttempts(t, storage, "{}", priced, unpriced, at(t, "1999-12-31T23:00:00Z", paid("ci", 9000)))
			resp, err := s.usage.GetUsage(asAdmin(t), &tokensv1.GetUsageRequest{})
			must(t, err)
			if p := resp.Projection; p.Month != "2000-01" || p.TokensSoFar != 1500 || p.Tokens != 6000 || math.Abs(p.CostUsd-0.004) > 1e-12 {
				t.Errorf("a quarter into the month, the projection is %v", p)
			}
			if resp.Totals.SavingUsd != 0.003 || resp.Totals.Unpriced != 1 || fmt.Sprint(resp.TopModels, resp.UnpricedModels) != "[opus] [claude/new]" {
				t.Errorf("got %v", resp)
			}
		})
	})
}

func TestCallerSeesOnlyItsOwnUse(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		own, other := paid("s", 1), paid("ſ", 10) // two keys, though they match without regard to case
		other.RequestId = "req_other"
		s := withAttempts(t, storage, "{}", own, other, paid("bot", 100))
		ctx := access.With(t.Context(), &access.Principal{Name: "s"})
		for _, key := range []string{"", "S", "ſ"} {
			resp, err := s.usage.GetUsage(ctx, &tokensv1.GetUsageRequest{Key: key})
			if err != nil || resp.Totals.InputTokens != 1 || resp.Projection.TokensSoFar != 1 {
				t.Errorf("key=%s: got %v, %v", key, resp, err)
			}
		}
		file, err := s.usage.ExportUsage(ctx, &tokensv1.ExportUsageRequest{GroupBy: []string{"key"}})
		if err != nil || strings.Count(string(file.Data), "\n") != 2 {
			t.Errorf("exported %v, %v", file, err)
		}
		for id, want := range map[string]int{"": 1, "req_other": 0} {
			list, err := s.usage.ListAttempts(ctx, &tokensv1.ListAttemptsRequest{RequestId: id})
			if err != nil || len(list.Attempts) != want {
				t.Errorf("request_id=%s: listed %v, %v", id, list, err)
			}
		}
		_, err = s.usage.GetUsage(ctx, &tokensv1.GetUsageRequest{Key: "bot"})
		wantCode(t, err, codes.PermissionDenied)
	})
}

func TestExportKeepsNamesAsTextAndMoneyExact(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		a := at(t, "2027-01-31T09:00:00Z", paid("ci", 5))
		a.Model, a.Charge.CostNanoUsd, a.Charge.SavingNanoUsd = `=SUM(1,"2")`, 12_000_000_001, -5
		file, err := withAttempts(t, storage, "{}", a).usage.ExportUsage(asAdmin(t), &tokensv1.ExportUsageRequest{GroupBy: []string{"model,day"}})
		must(t, err)
		records, err := csv.NewReader(strings.NewReader(string(file.Data))).ReadAll()
		must(t, err)
		for i, want := range [][]string{
			{"period", "model", "requests", "input_tokens", "output_tokens", "cost_usd", "saving_usd"},
			{"2027-01-31", `'=SUM(1,"2")`, "1", "5", "0", "12.000000001", "-0.000000005"},
		} {
			if got := records[i][:len(want)]; !slices.Equal(got, want) {
				t.Errorf("line %d = %q, want %q", i, got, want)
			}
		}
	})
}

func TestEgressShowsWhatLeftAndAnyBreach(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		local, released, breach, notice := paid("ci", 1), paid("ci", 10), paid("ci", 100), paid("ci", 0)
		local.Local, local.Facts = true, &tokensv1.Facts{LocalOnly: true}
		released.AllowCloud = []string{"logs"}
		released.Facts = &tokensv1.Facts{PrivacyFindings: []*routerv1.PrivacyFinding{{Category: "logs", Released: true}}}
		breach.Facts = &tokensv1.Facts{PrivacyFindings: []*routerv1.PrivacyFinding{{Category: "credentials"}}}
		notice.Operation, notice.Provider, notice.Model, notice.Host = tokensv1.Operation_OPERATION_NOTIFICATION, "webhook", "", "hooks.example"
		notice.AllowCloud, notice.Facts = []string{"allow_local_only"}, &tokensv1.Facts{LocalOnly: true}
		s := withAttempts(t, storage, "{}", local, released, breach, notice, paid("bot", 1000))
		resp, err := s.usage.GetEgress(asAdmin(t), &tokensv1.GetEgressRequest{})
		must(t, err)
		if resp.Sent != 4 || resp.Released != 2 || resp.SensitiveSent != 1 || resp.KeptLocal != 1 {
			t.Errorf("got %v", resp)
		}
		var got []string
		for _, r := range resp.Rows {
			got = append(got, fmt.Sprintf("%s %v %d %d", r.Host, r.AllowCloud, r.Sent, r.InputTokens))
		}
		want := []string{"api.anthropic.com [] 2 1100", "api.anthropic.com [logs] 1 10", "hooks.example [allow_local_only] 1 0"}
		if !slices.Equal(got, want) {
			t.Errorf("rows = %q, want %q", got, want)
		}
	})
}
