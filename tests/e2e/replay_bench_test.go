package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const replayMillion = 1_000_000

// BenchmarkReplay replays a month of one million requests, through the real programs.
func BenchmarkReplay(b *testing.B) {
	keys := []string{"GEMINI_API_KEY=unused", "ANTHROPIC_API_KEY=unused"} // no request is answered
	apart := suite.Start(b, suite.Apart, "", keys...)
	replayFill(b, apart)
	run := func(sys *suite.System) {
		b.Run(string(sys.Topology), func(b *testing.B) {
			before := replayCPU(sys)
			for b.Loop() {
				report := replayOn(sys, `{complexity_routing: {"3": gemini}, complexity: {weights: {metrics: 0.6}}, privacy: {allow_cloud: [logs]}}`)
				if report.GetRequests() != replayMillion || report.GetMoved() == 0 {
					b.Fatalf("%d of %d moved", report.GetMoved(), report.GetRequests())
				}
			}
			b.ReportMetric((replayCPU(sys)-before)/float64(b.N), "cpu-s/op")
		})
		sys.Stop()
	}
	run(apart)
	one := suite.Start(b, suite.OneProcess, "", keys...)
	one.Tokens.DataDir = apart.Tokens.DataDir
	one.Restart()
	run(one)
}

// replayCPU returns the seconds that a system's processes have run; zero without /proc.
func replayCPU(sys *suite.System) (seconds float64) {
	for _, p := range sys.Processes() {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Pid()))
		for _, path := range threads {
			var nanos float64
			stat, _ := os.ReadFile(path)
			_, _ = fmt.Sscan(string(stat), &nanos)
			seconds += nanos / 1e9
		}
	}
	return seconds
}

// replayFill sends rows to the tokens service, as a router would.
func replayFill(b *testing.B, sys *suite.System) {
	const batch, month = 2000, 30 * 24 * time.Hour
	stream, err := tokensv1.NewLedgerServiceClient(sys.Tokens.Conn()).Sync(b.Context())
	r, first := rand.New(rand.NewPCG(1, 1)), time.Now().Add(-month)
	for n := int64(0); n < replayMillion && err == nil; {
		req := &tokensv1.SyncRequest{SpoolId: "bench", Turn: n + 1}
		for range batch {
			n++
			row, _ := proto.Marshal(replayRow(r, first.Add(month/replayMillion*time.Duration(n)))) // it has no invalid text
			req.Attempts, req.Positions = append(req.Attempts, row), append(req.Positions, n)
		}
		if err = stream.Send(req); err == nil {
			_, err = stream.Recv()
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}

// replayRow varies over 20 keys, 10 intents, 96 sets of factors, tools, logs and size.
func replayRow(r *rand.Rand, at time.Time) *tokensv1.Attempt {
	input := 1 + r.Int64N(40_000)
	facts := &tokensv1.Facts{
		Intent: intentv1.Intent(1 + r.IntN(10)), Score: 3, RequestedModel: "auto", PromptTokens: input, Tools: r.IntN(5) == 0,
		FactorItems: []int32{r.Int32N(4), r.Int32N(3), r.Int32N(2), r.Int32N(2), r.Int32N(2)},
	}
	if facts.LocalOnly = r.IntN(5) == 0; facts.LocalOnly {
		facts.PrivacyFindings = []*routerv1.PrivacyFinding{{Category: "logs", Rule: "log-lines", Offset: r.Int32N(4000)}}
	}
	return &tokensv1.Attempt{
		RequestId: fmt.Sprintf("req_%016x%08x", r.Uint64(), r.Uint32()), Number: 1, Time: timestamppb.New(at), Key: fmt.Sprint("key", r.IntN(20)),
		Operation: tokensv1.Operation_OPERATION_CHAT, Provider: "ollama", Model: "llama3.2:3b", AnsweredBy: "llama3.2:3b", Target: "llama3.2:3b",
		Host: "127.0.0.1:11434", Local: true, Facts: facts, PolicyHash: "5d41402abc4b2a76", RulesVersion: "b9719d911017",
		Level: routerv1.Level_LEVEL_NORMAL, Outcome: tokensv1.Outcome_OUTCOME_ANSWERED, Latency: durationpb.New(time.Duration(r.Int64N(5e9))),
		Tokens: &tokensv1.TokenCounts{Input: input, Output: 1 + r.Int64N(800)},
		Charge: &tokensv1.Charge{Day: at.Format(time.DateOnly), Free: true, QuotaTokens: input, TopModel: "claude-sonnet-5-5", SavingNanoUsd: 2000 * input},
	}
}
