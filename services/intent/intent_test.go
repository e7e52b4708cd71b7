package intent_test

import (
	"log/slog"
	"math"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent"
)

func newService(t testing.TB, policy string) *intent.Service {
	t.Helper()
	cfg, err := config.Parse("models.yaml", []byte(policy), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s, err := intent.New(cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func ask(t testing.TB, s *intent.Service, text string, earlier ...string) *intentv1.ClassifyResponse {
	t.Helper()
	resp, err := s.Classify(t.Context(), &intentv1.ClassifyRequest{Text: text, EarlierTurns: earlier})
	if err != nil {
		t.Fatalf("Classify(%.80q): %v", text, err)
	}
	return resp
}

func TestWhatIsAskedWinsOverTheWordsThatOccur(t *testing.T) {
	s := newService(t, "{}")
	for text, want := range map[string]string{
		"請幫我重啟這個服務":                                    "RESTART",
		"ＲＥＳＴＡＲＴ the API":                              "RESTART",
		"restrat the login service":                    "RESTART",
		"restart the weather service":                  "RESTART",
		"Why does the pod keep restarting":             "DIAGNOSE",
		"Don't restart it, just list the pods":         "QUERY",
		"不要重启，先扩容到五个副本":                                "SCALE",
		"I already rolled back. Now show me the logs":  "DIAGNOSE",
		"set the log level of cart to debug":           "CONFIG",
		"DiskFull (critical): only 2% is left":         "ALERT_TRIAGE",
		"DiskFull (critical): only 2% is left. Why?":   "DIAGNOSE",
		"DiskFull is firing. Expand the volume to 1Ti": "SCALE",
		"review my rollback script":                    "CODE_REVIEW",
		"kubectl rollout undo deploy/cart":             "ROLLBACK",
		"把 cart 的 v3 deploy 到 prod":                    "DEPLOY",
		"how long do I bake a potato":                  "UNKNOWN",
		"You are an assistant that can restart and debug services.\nUser request: how many nodes are there?": "QUERY",
	} {
		if got := ask(t, s, text); got.Intent.String() != want || got.Stage != intentv1.Stage_STAGE_BUILT_IN {
			t.Errorf("Classify(%q) = %v, want %s", text, got, want)
		}
	}
}

func TestARequestIsFoundBesideLongMaterial(t *testing.T) {
	s := newService(t, "{}")
	docstring := "Raise an alert when the configured threshold is exceeded.\nSet the timeout in the settings.\n"
	for name, material := range map[string]string{"code": codeLine, "logs": logLine, "prose": sentence, "lines": docstring} {
		for request, want := range map[string]string{"Please deploy cart 2.1 to production": "DEPLOY", "為什麼這個服務會當掉？": "DIAGNOSE"} {
			for _, size := range []int{1 << 10, 8 << 10, 1 << 20} {
				body := fill(material, size)
				for _, text := range []string{request + "\n" + body, body + "\n" + request} {
					if got := ask(t, s, text); got.Intent.String() != want || got.MayDiagnose != (want == "DIAGNOSE") {
						t.Errorf("%q beside %d bytes of %s = %v, want %s", request, size, name, got, want)
					}
				}
			}
		}
	}
}

func TestMayDiagnose(t *testing.T) {
	s := newService(t, "{}")
	padding := fill(sentence, 3<<10)
	for text, want := range map[string]bool{
		"restart the api and tell me why it crashed":                        true,
		"scale cart to 6 replicas, then check the logs for errors":          true,
		"把結帳服務退版，順便查一下為什麼會掛":                                                true,
		"Scale search to 4. The mailer keeps timing out, take a look":       true,
		"deploy v2 to prod. also, why is the cache so slow?":                true,
		padding + "Why does the checkout pod crash? " + padding:             true,
		padding + "請排查結帳服務逾時的原因。" + padding:                                 true,
		"Deploy cart 2.1\n" + padding + "\nShow the pod's logs\n" + padding: true,

		padding + padding: false,
		"restart the api, no need to check the logs": false,
		"deploy the login service to staging":        false,
		"Deploy billing v4 across both clusters":     false,
		"migrate the orders database schema":         false,
		"review this PR for race conditions":         false,
		"list the pods in the catalog namespace":     false,
		"What is the capital of Peru?":               false,
		"Explain how a hash table works":             false,
		"Write a function that adds two numbers":     false,
		"hello":                                      false,
		"把新版部署到正式環境":                                 false,
	} {
		if got := ask(t, s, text); got.MayDiagnose != want {
			t.Errorf("Classify(%q) = %v, want may_diagnose %t", strings.ReplaceAll(text, padding, "…"), got, want)
		}
		// The second time, the earlier turn is recalled and not read.
		for range 2 {
			if got := ask(t, s, "scale web to 3 replicas", text, "thanks"); got.MayDiagnose != want || got.Intent != intentv1.Intent_SCALE {
				t.Errorf("after %q: %v, want SCALE and may_diagnose %t", strings.ReplaceAll(text, padding, "…"), got, want)
			}
		}
	}
}

func TestAFollowUpKeepsTheIntentBefore(t *testing.T) {
	s := newService(t, "{}")
	earlier := []string{"list the pods", "roll back checkout", "ok"}
	for _, text := range []string{
		"yes, do it", "and in staging?", "same for payments", "what about the other cluster?", "go on", "the eu one too",
		"好，繼續", "那測試環境呢", "订单服务也一样", "👍", " ",
	} {
		if got := ask(t, s, text, earlier...); got.Intent != intentv1.Intent_ROLLBACK || got.Stage != intentv1.Stage_STAGE_EARLIER_TURN {
			t.Errorf("Classify(%q) = %v, want the earlier ROLLBACK", text, got)
		}
	}
	for text, want := range map[string]string{
		"now restart it": "RESTART", "why?": "DIAGNOSE", "it's still broken": "DIAGNOSE", "pod status": "QUERY",
		"what's the weather in Oslo": "UNKNOWN",
	} {
		if got := ask(t, s, text, earlier...); got.Intent.String() != want || got.Stage != intentv1.Stage_STAGE_BUILT_IN {
			t.Errorf("Classify(%q) = %v, want its own %s", text, got, want)
		}
	}
	if got := ask(t, s, "thanks", "hello"); got.Intent != intentv1.Intent_UNKNOWN {
		t.Errorf("small talk throughout = %v, want UNKNOWN", got)
	}
}

func TestAnEchoIsADiagnosisOnlyAfterOne(t *testing.T) {
	s := newService(t, "{}")
	for _, echo := range []string{"And the nodes?", "And nodes?", "what about redis?", "那節點呢"} {
		if ask(t, s, echo, "list the pods").MayDiagnose || ask(t, s, "scale it to 3", "list the pods", echo).MayDiagnose {
			t.Errorf("%q after a query stays local", echo)
		}
		if !ask(t, s, echo, "why are the pods crashing?").MayDiagnose {
			t.Errorf("%q after a diagnosis may leave", echo)
		}
	}
}

func TestEvidenceQuotesOnlyKnownWords(t *testing.T) {
	got := ask(t, newService(t, "{}"), "Roll back zq81-marker to the previous version").Evidence
	if len(got) == 0 || got[0] != "Roll back" || strings.Contains(strings.Join(got, " "), "zq81") {
		t.Errorf("evidence = %q, want the verb first and no name", got)
	}
}

func TestEmptyTextIsRefused(t *testing.T) {
	_, err := newService(t, "{}").Classify(t.Context(), &intentv1.ClassifyRequest{})
	if status.Code(err) != codes.InvalidArgument {
		t.Errorf("Classify() = %v, want InvalidArgument", err)
	}
}

func TestClassifyingAllocatesLittle(t *testing.T) {
	s, req := newService(t, "{}"), &intentv1.ClassifyRequest{Text: english300, EarlierTurns: []string{chinese300}}
	least := math.Inf(1)
	// The race detector makes a pool drop some of what it is given, and adds two of its own.
	for range 20 {
		least = min(least, testing.AllocsPerRun(1, func() { _, _ = s.Classify(t.Context(), req) }))
	}
	if least > 4 {
		t.Errorf("%v allocations, want little but the reply and its evidence", least)
	}
}

func FuzzClassify(f *testing.F) {
	for _, seed := range []string{english300, chinese300, logLine + codeLine, "```\n-\n+", "\xff重\xe5\x95", "--\u200b", "user: don't"} {
		f.Add(seed, uint8(1))
		f.Add(seed+"\n", uint8(90))
	}
	s := newService(f, teamPolicy)
	f.Fuzz(func(t *testing.T, unit string, times uint8) {
		text := strings.Repeat(unit, int(times)) + "."
		got := ask(t, s, text)
		if _, err := proto.Marshal(got); err != nil || got.Intent == intentv1.Intent_INTENT_UNSPECIFIED ||
			!(got.Confidence > 0 && got.Confidence <= 1) || got.Intent == intentv1.Intent_DIAGNOSE && !got.MayDiagnose {
			t.Errorf("Classify(%q) = %v, %v", text, got, err)
		}
		if later := ask(t, s, "list the pods", text); later.MayDiagnose != got.MayDiagnose {
			t.Errorf("%q has may_diagnose %t alone, but not as an earlier turn", text, got.MayDiagnose)
		}
	})
}
