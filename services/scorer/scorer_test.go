package scorer_test

import (
	"log/slog"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/scorer"
)

func TestEveryContextScoresAsItsSumOfTenthsRoundedToEven(t *testing.T) {
	s := newService(t, "{}")
	for flags := range 1 << 7 {
		bit := func(n int) *bool { return new(flags>>n&1 == 1) }
		tenths := 10
		for n, weight := range []int{10, 20, 10, 15, 10, -5, 10} {
			tenths += weight * (flags >> n & 1)
		}
		for services := range 10 {
			for metrics := range 16 {
				c := &scorerv1.Context{
					AffectedServices: make([]string, services), Metrics: make([]string, metrics),
					CrossNamespace: bit(0), CrossCluster: bit(1), StatefulResource: bit(2), DatabaseOperation: bit(3),
					Severity: new(map[bool]string{true: "CRITICAL", false: "WARNING"}[*bit(4)]), HasPlaybook: bit(5), RequiresMultisig: bit(6),
				}
				want := int32(min(max(math.RoundToEven(float64(tenths+5*services+3*metrics)/10), 1), 5))
				if got := score(t, s, "", c).GetScore(); got != want {
					t.Fatalf("%v scores %d, want %d", c, got, want)
				}
			}
		}
	}
}

func TestFactorsCarryTheirWeightsAndWords(t *testing.T) {
	got := score(t, newService(t, "{}"), "Sev1: 重啟 kafka 和 etcd StatefulSet, CPU is high", &scorerv1.Context{Metrics: []string{"a", "b", "c"}})
	want := &scorerv1.ScoreResponse{Score: 5, Factors: []*scorerv1.Factor{
		{Name: "affected_services", Weight: 1, Evidence: []string{"kafka", "etcd"}, Inferred: true},
		{Name: "metrics", Weight: 0.9, Evidence: []string{"a", "b", "c"}},
		{Name: "stateful_resource", Weight: 1, Evidence: []string{"StatefulSet"}, Inferred: true},
		{Name: "severity", Weight: 1, Evidence: []string{"Sev1"}, Inferred: true},
		{Name: "requires_multisig", Weight: 1, Evidence: []string{"重啟"}, Inferred: true},
	}}
	if !proto.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestDatesNameNoService(t *testing.T) {
	s := newService(t, "{}")
	for _, text := range []string{"磁碟滿了 since ", "請重啟 ", "Disk usage is high, errors since "} {
		want := score(t, s, text, nil)
		for month := range 12 {
			zone := []string{"UTC", "GMT", "CST", "PDT", "JST"}[month%5]
			at := time.Date(2027, time.Month(month+1), 4, 10, 0, 0, 0, time.FixedZone(zone, 0))
			for _, layout := range []string{time.RFC822, time.RFC1123, time.UnixDate, time.RFC3339, "Monday 2 January 2006"} {
				if got := score(t, s, text+at.Format(layout), nil); !sameFactors(got, want) {
					t.Errorf("%s%s gives %s, want %s", text, at.Format(layout), describe(got), describe(want))
				}
			}
		}
	}
}

func TestTheCallersContextWins(t *testing.T) {
	s := newService(t, "{}")
	for _, tt := range []struct {
		name, text string
		context    *scorerv1.Context
		want       int32
	}{
		{"nothing at all", "", nil, 1},
		{"false overrides the text", "Deploy geo to both clusters", &scorerv1.Context{CrossCluster: new(false)}, 2},
		{"a lesser severity overrides the text", "P0: everything is down", &scorerv1.Context{Severity: new("warning")}, 1},
		{"severity in any case", "", &scorerv1.Context{Severity: new(" cRiTiCaL")}, 2},
		{"the rest is still read", "Restart the kafka StatefulSet", &scorerv1.Context{HasPlaybook: new(true)}, 3},
		{"an empty list is read from the text", "Restart the geo service", &scorerv1.Context{AffectedServices: []string{}}, 2},
	} {
		if got := score(t, s, tt.text, tt.context); got.GetScore() != tt.want {
			t.Errorf("%s: got %s, want %d", tt.name, describe(got), tt.want)
		}
	}
}

func TestWeightsComeFromThePolicy(t *testing.T) {
	// In floating point, 1 + 0.1*3 + 1.2 is a little over 2.5.
	s := newService(t, "complexity: {weights: {metrics: 0.1, cross_namespace: 1.2, has_playbook: -9}}")
	c := &scorerv1.Context{Metrics: make([]string, 3), CrossNamespace: new(true)}
	if got := score(t, s, "", c); got.GetScore() != 2 {
		t.Errorf("a tie at 2.5 gives %s", describe(got))
	}
	if got := score(t, s, "Drop the orders database by the runbook", nil); got.GetScore() != 1 {
		t.Errorf("a sum below 1 gives %s", describe(got))
	}
}

func TestAnAbsurdWeightIsRefusedByName(t *testing.T) {
	for _, weight := range []float64{math.NaN(), math.Inf(-1), 1e18} {
		cfg := &config.Config{Complexity: config.Complexity{Weights: config.Weights{CrossCluster: weight}}}
		if _, err := scorer.New(cfg, slog.Default()); err == nil || !strings.Contains(err.Error(), "complexity.weights.cross_cluster") {
			t.Errorf("a weight of %v gives %v", weight, err)
		}
	}
}

func TestBothChineseScriptsScoreAlike(t *testing.T) {
	s := newService(t, "{}")
	traditional := score(t, s, "嚴重：跨叢集遷移訂單資料庫，依操作手冊，留意延遲", nil)
	simplified := score(t, s, "严重：跨丛集迁移订单资料库，依操作手册，留意延迟", nil)
	if len(traditional.GetFactors()) != 8 || !sameFactors(traditional, simplified) {
		t.Errorf("got %s\nand %s", describe(traditional), describe(simplified))
	}
}

func checkWellFormed(t *testing.T, s *scorer.Service, text string) {
	t.Helper()
	resp := score(t, s, text, nil)
	if _, err := proto.Marshal(resp); err != nil || resp.GetScore() < 1 || resp.GetScore() > 5 {
		t.Fatalf("%q gives %v, %v", text, resp, err)
	}
	for _, f := range resp.GetFactors() {
		for _, words := range f.GetEvidence() {
			if words == "" || len(words) > 120 || !strings.Contains(strings.ToValidUTF8(text, ""), words) {
				t.Fatalf("%q gives the evidence %q for %s", text, words, f.GetName())
			}
		}
	}
}

func TestSplicedTextsGetWellFormedScores(t *testing.T) {
	s := newService(t, "{}")
	texts, _ := readLabelled(t, "testdata/complexity/development.tsv")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text strings.Builder
		for range 1 + random.IntN(30) {
			piece := texts[random.IntN(len(texts))]
			piece = piece[random.IntN(len(piece)):] // also in the middle of a character
			text.WriteString(piece[:min(len(piece), 1+random.IntN(24))])
		}
		checkWellFormed(t, s, text.String())
	}
}

func TestEndlessSentencesGetWellFormedScores(t *testing.T) {
	s := newService(t, "{}")
	for _, piece := range []string{"a", "a-", "aB", "geo, ", "-n ", "--context ", "x-db ", "庫", "奀", "not ", "\xff", "restart geo and ", "'s"} {
		checkWellFormed(t, s, strings.Repeat(piece, 5000)+" cluster and y cluster service")
	}
}

func FuzzScore(f *testing.F) {
	s := newService(f, "{}")
	for _, seed := range []string{english, chinese, "kubectl -n a scale sts/x-db --context=b -A", "don’t HighCpuLoad https://a/b 1.2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkWellFormed(t, s, text) })
}
