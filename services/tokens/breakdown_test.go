package tokens

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

func TestUsageByMinuteAndComplexity(t *testing.T) {
	scored := func(instant string, score int32) *tokensv1.Attempt {
		a := at(t, instant, paid("ci", 1))
		a.Facts = &tokensv1.Facts{Score: score}
		return a
	}
	s := withAttempts(t, config.Storage{Dir: t.TempDir()}, "budgets: {timezone: Asia/Kolkata}",
		scored("2027-01-01T09:00:00Z", 1), scored("2027-01-01T09:00:59Z", 5), scored("2027-01-01T09:01:00Z", 5),
		scored("2027-01-01T09:01:01Z", 0), scored("2027-01-01T09:01:02Z", 6))
	resp, err := s.usage.GetUsage(asAdmin(t), &tokensv1.GetUsageRequest{GroupBy: []string{"minute"}, Since: "2027-01-01", Until: "2027-01-01"})
	must(t, err)
	var got []string
	for _, r := range resp.Rows {
		got = append(got, fmt.Sprint(r.Period, " ", r.Totals.Requests, r.Totals.ByComplexity))
	}
	if want := []string{"2027-01-01T14:30:00+05:30 2 [1 0 0 0 1]", "2027-01-01T14:31:00+05:30 3 [0 0 0 0 1]"}; !slices.Equal(got, want) {
		t.Errorf("rows = %q, want %q", got, want)
	}
	for _, since := range []string{"", time.Now().Add(-26 * time.Hour).Format(time.RFC3339)} {
		_, err := s.usage.GetUsage(asAdmin(t), &tokensv1.GetUsageRequest{GroupBy: []string{"minute"}, Since: since})
		wantCode(t, err, codes.InvalidArgument)
	}
}

func TestAttemptsAreFilteredByIntentPlaceAndFailure(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var attempts []*tokensv1.Attempt
	for i := range 300 {
		attempts = append(attempts, ledgertest.Varied(r, time.Now().Add(-time.Duration(i)*10*time.Minute), 2))
	}
	s := withAttempts(t, config.Storage{Dir: t.TempDir()}, "{}", attempts...)
	caller := access.With(t.Context(), &access.Principal{Name: "key0"})
	for round := range 40 {
		if round == 20 {
			must(t, s.usage.Ledger.Fold(t.Context()))
		}
		req := &tokensv1.ListAttemptsRequest{
			PageSize: 20, Failed: r.IntN(2) == 0, Local: []*bool{nil, new(true), new(false)}[r.IntN(3)], Intent: intentv1.Intent(r.IntN(3)),
		}
		var got, want []string
		for _, a := range attempts {
			if a.Key == "key0" && (!req.Failed || a.Outcome >= tokensv1.Outcome_OUTCOME_FAILED) &&
				(req.Local == nil || a.Local == *req.Local) && (req.Intent == 0 || a.Facts.GetIntent() == req.Intent) {
				want = append(want, a.RequestId)
			}
		}
		for more := true; more; more = req.PageToken != "" {
			page, err := s.usage.ListAttempts(caller, req)
			must(t, err)
			for _, a := range page.Attempts {
				got = append(got, a.RequestId)
			}
			req.PageToken = page.NextPageToken
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: listed %d attempts, which differ from the %d that match", req, len(got), len(want))
		}
	}
}
