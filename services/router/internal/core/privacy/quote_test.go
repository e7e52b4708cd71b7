package privacy_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func TestACloudIsGivenExactlyTheQuotesThatMayLeave(t *testing.T) {
	scanner, err := privacy.NewScanner(config.Privacy{Patterns: []string{"PROJECT-[0-9]+"}})
	if err != nil {
		t.Fatal(err)
	}
	checker, random := privacy.NewChecker(scanner, config.Releasable), rand.New(rand.NewPCG(1, 2))
	req := &llm.Request{Messages: []llm.Message{{Parts: []llm.Part{{Text: jsondoc.Quote("hello")}}}}}
	for range 200 {
		quotes, private := make([]privacy.Quote, random.IntN(6)), map[int]bool{}
		for i := range quotes {
			quotes[i] = privacy.Quote{Text: fmt.Sprint("passage ", i), LocalOnly: random.IntN(3) == 0}
			if private[i] = quotes[i].LocalOnly; random.IntN(3) == 0 {
				quotes[i].Text, private[i] = quotes[i].Text+" of PROJECT-7", true
			}
		}
		whole, kept := checker.Check(req, privacy.Signals{Classified: true}, quotes...), random.IntN(len(quotes)+1)
		verdict := whole.Cut(0, 0, kept)
		for _, local := range []bool{true, false} {
			sent, ok := verdict.For(local)
			for i, q := range quotes {
				want := i < kept && (local || !private[i])
				if !ok || privacy.Contains(sent, []byte(q.Text)) != want || verdict.Gives(i, local) != want {
					t.Fatalf("local = %t: quote %d of %v, cut to %d: want it given = %t", local, i, quotes, kept, want)
				}
			}
		}
	}
	if len(req.Messages[0].Parts) != 1 {
		t.Error("the request was changed")
	}
	inherited := checker.Check(req, privacy.Signals{Classified: true, Inherits: "conversation"})
	cut := inherited.Cut(0, 0, 0)
	if _, ok := cut.For(false); ok || cut.String() != "it belongs to a local-only conversation" {
		t.Errorf("an inherited mark gives a cloud the request = %t, because %s", ok, &cut)
	}
}
