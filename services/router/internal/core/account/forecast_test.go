package account

import (
	"testing"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
)

func TestAForecastFollowsDaysAndMonths(t *testing.T) {
	cfg, err := config.Parse("", []byte("{providers: {claude: {daily_quota: 250, monthly_quota: 1800}}, budgets: {timezone: Asia/Taipei}}"), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	f, key := NewForecast(cfg), &access.Principal{Name: "ci"}
	// 16:00 UTC is midnight in Taipei. Three calls come each day, and two of them fit.
	first := time.Date(2027, 1, 29, 16, 0, 0, 0, time.UTC)
	var at time.Time
	for call := range 3 * 4 {
		at = first.Add(time.Duration(call) * 8 * time.Hour)
		cost, ok := f.Spend(at, cfg.Target("claude"), key, &tokensv1.TokenCounts{Input: 60, Output: 40})
		if ok != (call%3 < 2) || ok && cost != 520_000 {
			t.Errorf("call %d: %d, %t", call, cost, ok)
		}
	}
	outlooks := f.Outlooks(cfg, nil)
	if len(outlooks) != 2 {
		t.Fatalf("%d budgets, want 2", len(outlooks))
	}
	for _, o := range outlooks {
		switch b := o.Budget(); b.Period {
		case "day":
			if b.Spent != 300 || o.ExhaustedPeriods != 4 || !o.ExhaustedAt.Equal(first.Add(16*time.Hour)) {
				t.Errorf("the day's: %+v, %d from %v", b, o.ExhaustedPeriods, o.ExhaustedAt)
			}
		default: // February's 400 tokens took 40 hours
			if b.Spent != 400 || o.ExhaustedPeriods != 0 || !o.Projected(at).Equal(at.Add(140*time.Hour)) {
				t.Errorf("the month's: %+v, until %v", b, o.Projected(at))
			}
		}
	}
}
