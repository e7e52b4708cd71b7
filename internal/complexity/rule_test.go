package complexity_test

import (
	"math/rand/v2"
	"testing"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/complexity"
	"github.com/signalbox-router/signalbox/internal/config"
)

func TestItemsRescoreAsTheRequestItselfWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	rule := func() *complexity.Rule {
		w := func() float64 { return float64(r.IntN(9)-2) / 4 }
		rule, err := complexity.New(config.Weights{
			AffectedServices: w(), Metrics: w(), CrossNamespace: w(), CrossCluster: w(), StatefulResource: w(),
			DatabaseOperation: w(), Severity: w(), HasPlaybook: w(), RequiresMultisig: w(),
		})
		if err != nil {
			t.Fatal(err)
		}
		return rule
	}
	for range 2000 {
		context := &scorerv1.Context{Metrics: make([]string, r.IntN(3)), CrossCluster: new(r.IntN(2) == 0)}
		found := make([]complexity.Finding, r.IntN(5))
		for i := range found {
			found[i].Factor = complexity.Factor(r.IntN(int(complexity.RequiresMultisig) + 1))
		}
		items, other := complexity.Items(rule().Score(context, found).GetFactors()), rule()
		if got, want := other.Rescore(items), other.Score(context, found); got != want.GetScore() {
			t.Fatalf("%v rescored as %d, want %v", items, got, want)
		}
	}
}
