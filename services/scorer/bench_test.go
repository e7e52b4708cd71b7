package scorer_test

import (
	"strings"
	"testing"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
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
