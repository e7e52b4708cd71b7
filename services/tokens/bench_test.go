package tokens

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

// With five models and ten intents, these keys make 1,000 series.
const benchKeys = 20

// cpu returns the processor time that the process has used, background work included.
func cpu(b *testing.B) float64 {
	var u syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return float64(u.Utime.Nano() + u.Stime.Nano())
}

// BenchmarkIntake takes batches as a router sends them, each with two claims and an fsync.
func BenchmarkIntake(b *testing.B) {
	rnd := rand.New(rand.NewPCG(1, 1))
	var rows [][]byte
	for range 10_000 {
		rows = append(rows, ledgertest.Marshal(b, ledgertest.Attempt(rnd, time.Now(), benchKeys))...)
	}
	for _, size := range []int{1, 100, 500, 2000} {
		b.Run(fmt.Sprint("batch=", size), func(b *testing.B) {
			r := &router{tb: b, id: "a", service: start(b, databasetest.SQLite(b), "{}")}
			before := cpu(b)
			for b.Loop() {
				day, month := daily(0, 1e6), daily(0, 1e6)
				day.Limit, month.Limit, month.Period = 1e15, 1e15, month.Period[:7]
				r.send(r.request(rows[int(r.place)%len(rows):][:size], day, month))
			}
			folding := time.Now()
			must(b, r.service.ledger.Fold(b.Context()))
			b.ReportMetric((cpu(b)-before)/1e3/float64(r.place), "cpu-µs/row")
			b.ReportMetric(float64(r.place)/(b.Elapsed()+time.Since(folding)).Seconds(), "rows/s")
		})
	}
}

// BenchmarkMonth queries ten million attempts, which take a minute to load.
func BenchmarkMonth(b *testing.B) {
	const attempts, batch = 10_000_000, 2000
	rnd := rand.New(rand.NewPCG(1, 1))
	dir := b.TempDir()
	r := &router{tb: b, id: "a", service: start(b, config.Storage{Dir: dir}, "budgets: {timezone: Asia/Taipei}")}
	const month = 30 * 24 * time.Hour
	first := time.Now().Add(-month)
	made := make([]*tokensv1.Attempt, batch)
	for n := range attempts {
		if made[n%batch] = ledgertest.Attempt(rnd, first.Add(month/attempts*time.Duration(n)), benchKeys); n%batch == batch-1 {
			r.record(made...)
		}
	}
	file, err := os.Stat(filepath.Join(dir, "tokens.db"))
	must(b, err)

	run := func(name string, query func() (int, error)) {
		b.Run(name, func(b *testing.B) {
			before := cpu(b)
			for b.Loop() {
				if rows, err := query(); err != nil || rows == 0 {
					b.Fatalf("%d rows, %v", rows, err)
				}
			}
			b.ReportMetric((cpu(b)-before)/1e6/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(file.Size())/attempts, "disk-B/attempt")
		})
	}
	// The span starts inside an hour, so that single attempts are read too.
	since := first.Add(97 * time.Minute).Format(time.RFC3339)
	for _, by := range []string{"provider,model", "day,model", "day,provider,model,key,intent", "hour,model"} {
		run("group_by="+by, func() (int, error) {
			resp, err := r.service.usage.GetUsage(asAdmin(b), &tokensv1.GetUsageRequest{Since: since, GroupBy: []string{by}})
			return len(resp.GetRows()), err
		})
	}
	for name, req := range map[string]*tokensv1.ListAttemptsRequest{"newest": {Key: "key3"}, "request_id": {RequestId: made[0].RequestId}} {
		run(name, func() (int, error) {
			resp, err := r.service.usage.ListAttempts(asAdmin(b), req)
			return len(resp.GetAttempts()), err
		})
	}
}
