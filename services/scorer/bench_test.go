package scorer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

const (
	english = "Since this morning's release the checkout and payment services have been timing out in the Taipei and Tokyo " +
		"clusters, and latency is above two seconds. Please roll both of them back to the previous version, following the " +
		"runbook, and don't touch the orders database while you are doing it. Thank you! "
	chinese = "今天早上發布之後，結帳與金流服務在台北和東京叢集都一直逾時，延遲已經超過兩秒。請依照既有的操作手冊把這兩個服務回滾到前一個版本，" +
		"過程中不要動訂單資料庫，完成以後再告訴我目前的錯誤率是多少，非常謝謝你們的幫忙。"
)

func repeatTo(text string, size int) string {
	return strings.ToValidUTF8(strings.Repeat(text, size/len(text)+1)[:size], "")
}

func BenchmarkScore(b *testing.B) {
	s := newService(b, "{}")
	for _, bench := range []struct{ name, text string }{
		{"English300B", repeatTo(english, 300)},
		{"Chinese300B", repeatTo(chinese, 300)},
		{"English8KB", repeatTo(english, 8<<10)},
		{"Chinese8KB", repeatTo(chinese, 8<<10)},
		{"Prose8KB", repeatTo("The quick brown fox went over the hill, where nobody had seen it for years. ", 8<<10)},
		{"Nouns8KB", repeatTo("db, ns and x cluster sop ", 8<<10)},
		{"Nouns1MB", repeatTo("db, ns and x cluster sop ", 1<<20)},
	} {
		b.Run(bench.name, func(b *testing.B) {
			req := &scorerv1.ScoreRequest{Text: bench.text}
			b.SetBytes(int64(len(bench.text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := s.Score(b.Context(), req); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkScoreWithPlaybooks(b *testing.B) {
	r := openReplica(b, "{}", databasetest.SQLite(b))
	learnRunbooks(r)
	req := &scorerv1.ScoreRequest{Text: repeatTo(english, 300)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := r.service.Score(r.ctx, req); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkKnowledge times whole calls, SQLite included, at 100,000 passages.
func BenchmarkKnowledge(b *testing.B) {
	storage := databasetest.SQLite(b)
	r := openReplica(b, "{}", storage)
	lines := slices.DeleteFunc(strings.Split(readFile(b, "testdata/knowledge/runbooks.md"), "\n"), func(line string) bool {
		return len(line) < 60
	})
	random := rand.New(rand.NewPCG(1, 2))
	for doc := range 500 {
		var text strings.Builder
		for section := range 200 {
			fmt.Fprintf(&text, "## Case %d of svc%d\n", section, doc)
			for range 4 {
				fmt.Fprintf(&text, "%s host%d\n", lines[random.IntN(len(lines))], random.IntN(50_000))
			}
		}
		r.add(&draft{Text: text.String()})
	}
	b.Run("Search", func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			start := time.Now()
			r.search(lines[len(times)%len(lines)])
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
	})
	b.Run("Open", func(b *testing.B) {
		for b.Loop() {
			openReplica(b, "{}", storage)
		}
	})
}
