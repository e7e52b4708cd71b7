package intent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/eval"
)

const (
	english300 = "Hi team, the checkout service in the payments namespace has been getting a lot more traffic since the campaign " +
		"started this morning. Don't restart anything, but could you scale the deployment from 4 to 12 replicas before noon and " +
		"let me know when all of the new pods are ready? Thanks a lot for that."
	chinese300 = "各位好，今天早上活動開始之後，付款命名空間裡的結帳服務流量增加了非常多。請先不要重啟任何東西，" +
		"麻煩在中午以前把這個部署從四個副本擴容到十二個副本，等新的容器全部就緒之後再跟我說一聲，非常感謝大家。"
	logLine  = `2026-01-05T10:00:07Z level=error pod=checkout-7d9f msg="upstream timed out" trace_id=9f86d081884c7d65` + "\n"
	codeLine = "\tif err := store.Put(ctx, order.ID, order); err != nil {\n\t\treturn fmt.Errorf(\"save: %w\", err)\n\t}\n"
	sentence = "The committee met on Thursday and agreed that the next quarter should go to the move between buildings. "
)

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)) }

func BenchmarkClassify(b *testing.B) {
	s := newService(b, "{}")
	for _, tt := range []struct{ name, text string }{
		{"short", "restart the checkout pods"},
		{"english-300B", english300},
		{"chinese-300B", chinese300},
		{"logs-8KB", fill(logLine, 8<<10) + "restart checkout"},
		{"code-8KB", "review this:\n" + fill(codeLine, 8<<10)},
		{"prose-8KB", fill(sentence, 8<<10) + "Summarise that."},
	} {
		b.Run(tt.name, func(b *testing.B) {
			req := &intentv1.ClassifyRequest{Text: tt.text}
			b.ReportAllocs()
			for b.Loop() {
				_, _ = s.Classify(b.Context(), req)
			}
		})
	}
}

// One text again and again lets the processor learn every branch, which real traffic does not.
func BenchmarkCorpusInTurn(b *testing.B) {
	file, err := os.Open("corpus/test.jsonl")
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	rows, err := eval.Read(file)
	if err != nil {
		b.Fatal(err)
	}
	s, req := newService(b, "{}"), &intentv1.ClassifyRequest{}
	for n := 0; b.Loop(); n++ {
		req.Text = rows[n%len(rows)].Text
		_, _ = s.Classify(b.Context(), req)
	}
}

// A conversation's turns are new to the service once, and then come again and again.
func BenchmarkSixteenEarlierTurns(b *testing.B) {
	body := fill(sentence, 2<<10)
	for _, fresh := range []bool{false, true} {
		b.Run(fmt.Sprint("new=", fresh), func(b *testing.B) {
			s := newService(b, "{}")
			req := &intentv1.ClassifyRequest{Text: "restart the checkout pods", EarlierTurns: make([]string, 16)}
			for n := 0; b.Loop(); n++ {
				if n == 0 || fresh {
					for i := range req.EarlierTurns {
						req.EarlierTurns[i] = fmt.Sprint(n, i, body)
					}
				}
				_, _ = s.Classify(b.Context(), req)
			}
		})
	}
}
