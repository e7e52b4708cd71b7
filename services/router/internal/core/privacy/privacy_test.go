package privacy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/sensitivetest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const logLine = "2026-04-02T03:11:09Z ERROR pool exhausted"

var classified = privacy.Signals{Classified: true}

func newChecker(tb testing.TB, cfg config.Privacy) *privacy.Checker {
	tb.Helper()
	scanner, err := privacy.NewScanner(cfg)
	if err != nil {
		tb.Fatal(err)
	}
	return privacy.NewChecker(scanner, cfg.AllowCloud)
}

func expand(text string) string { return sensitivetest.New(1).Expand(text) }

func textPart(text string) llm.Part { return llm.Part{Text: jsondoc.Quote(expand(text))} }

func saying(parts ...llm.Part) *llm.Request {
	return &llm.Request{Messages: []llm.Message{{Parts: parts}}}
}

// keptBy returns the category that keeps a request local, or "".
func keptBy(t *testing.T, v privacy.Verdict) (category privacy.Category) {
	t.Helper()
	for _, f := range v.Findings() {
		if !f.Released {
			category = f.Category
		}
	}
	_, toCloud := v.For(false)
	if _, toLocal := v.For(true); !toLocal || toCloud != (category == "") || v.LocalOnly() == toCloud {
		t.Errorf("findings %+v, but cloud = %t, local = %t, LocalOnly = %t", v.Findings(), toCloud, toLocal, v.LocalOnly())
	}
	return category
}

func TestAllowCloudReleasesOnlyWhatItNames(t *testing.T) {
	image := llm.Part{Kind: llm.PartImage, Media: &llm.Media{Type: "image/png", Data: jsondoc.Quote(expand("{{blob}}"))}}
	harmless := saying(textPart("scale the cart to 4"))
	for _, tt := range []struct {
		req        *llm.Request
		signals    privacy.Signals
		want       privacy.Category
		releasable bool
	}{
		{harmless, classified, "", false},
		{harmless, privacy.Signals{Classified: true, MayDiagnose: true}, privacy.Diagnose, true},
		{saying(llm.Part{Kind: llm.PartToolCall, Name: "sh", Arguments: []byte(`{"cmd":"kubectl logs cart"}`)}), classified, privacy.Diagnose, true},
		{saying(textPart(logLine)), classified, privacy.Logs, true},
		{saying(image), classified, privacy.Attachments, true},
		{saying(llm.Part{Kind: llm.PartToolResult, Result: []llm.Part{image}}), classified, privacy.Attachments, true},
		{saying(llm.Part{Kind: llm.PartFile, Media: &llm.Media{}}), classified, privacy.Attachments, true},
		{&llm.Request{Source: llm.Source{Opaque: true}}, classified, privacy.Attachments, true},
		{saying(textPart("{{github_pat}}")), classified, privacy.Credentials, false},
		{saying(textPart("{{email}}")), classified, privacy.Personal, false},
		{saying(textPart("PRJ-1234")), classified, privacy.Team, false},
		{harmless, privacy.Signals{Classified: true, CallerAsked: true}, privacy.Requested, false},
		{harmless, privacy.Signals{Classified: true, KeyAsked: true}, privacy.Requested, false},
		{harmless, privacy.Signals{}, privacy.Unchecked, false},
	} {
		for _, allowed := range []string{"", "diagnose", "logs", "attachments", "credentials", "personal", "team", "requested", "unchecked"} {
			want := tt.want
			if tt.releasable && allowed == string(want) {
				want = ""
			}
			cfg, byKey := config.Privacy{Patterns: []string{`PRJ-\d{4}`}}, tt.signals
			byKey.AllowCloud = []string{allowed}
			if got := keptBy(t, newChecker(t, cfg).Check(tt.req, byKey)); got != want {
				t.Errorf("%s, the key allows %q: kept by %q, want %q", tt.want, allowed, got, want)
			}
			cfg.AllowCloud = []string{allowed}
			if got := keptBy(t, newChecker(t, cfg).Check(tt.req, tt.signals)); got != want {
				t.Errorf("%s, the policy allows %q: kept by %q, want %q", tt.want, allowed, got, want)
			}
		}
	}
}

func TestReleasedContentIsStillScannedForTheRest(t *testing.T) {
	c := newChecker(t, config.Privacy{AllowCloud: config.Releasable})
	for name, req := range map[string]*llm.Request{
		"in a log line":  saying(textPart(logLine + " token={{hex_token}}")),
		"after a blob":   saying(textPart("{{blob}} {{github_pat}}")),
		"in a later one": saying(textPart(logLine), textPart("{{github_pat}}")),
		"an image's URL": saying(llm.Part{Kind: llm.PartImage, Media: &llm.Media{URL: jsondoc.Quote(expand("https://a:{{password}}@cdn.test/a.png"))}}),
		"a file's text":  saying(llm.Part{Kind: llm.PartFile, Media: &llm.Media{Data: jsondoc.Quote(expand("{{base64_pem}}"))}}),
	} {
		if got := keptBy(t, c.Check(req, classified)); got != privacy.Credentials {
			t.Errorf("%s: kept by %q", name, got)
		}
	}
}

func TestExemptBoilerplateCoversOnlyItself(t *testing.T) {
	c := newChecker(t, config.Privacy{Exempt: []string{logLine}})
	prompt := textPart("You read logs such as:\n" + logLine + "\nBe brief.")
	if got := keptBy(t, c.Check(saying(prompt), classified)); got != "" {
		t.Errorf("boilerplate was kept by %q", got)
	}
	if got := keptBy(t, c.Check(saying(prompt, textPart("2026-04-02T03:11:09Z ERROR disk full")), classified)); got != privacy.Logs {
		t.Errorf("a real line was kept by %q", got)
	}
}

func TestWhatWasNotCheckedStaysLocal(t *testing.T) {
	var unmade privacy.Verdict
	if _, ok := unmade.For(false); ok || !unmade.LocalOnly() {
		t.Error("the zero verdict is not local-only")
	}
	broken := privacy.NewChecker(nil, config.Releasable)
	if got := keptBy(t, broken.Check(saying(textPart("scale the cart")), classified)); got != privacy.Unchecked {
		t.Errorf("with a scanner that panics, kept by %q", got)
	}
}

func TestFindingsSayWhereButNeverWhat(t *testing.T) {
	g := sensitivetest.New(2)
	for _, kind := range append(sensitivetest.Tokens(), "email", "card", "taiwan_id") {
		value := g.Value(kind)
		c := newChecker(t, config.Privacy{})
		v := c.Check(fromBody(t, `{"messages":[{"content":"hi"},{"content":`+string(jsondoc.Quote("use "+value))+`}]}`), classified)
		if f := v.Findings(); len(f) != 1 || f[0].Message != 1 || f[0].Offset < len("use ") || f[0].Rule == "" {
			t.Fatalf("%s: findings %+v", kind, f)
		}
		said := fmt.Sprintf("%+v %s", v.Findings(), v.String())
		for i := range len(value) - 8 {
			if strings.Contains(said, value[i:i+8]) {
				t.Errorf("%q holds a part of the %s", said, kind)
			}
		}
	}
	v := newChecker(t, config.Privacy{Patterns: []string{"Bluebird"}}).Check(saying(textPart("Bluebird")), classified)
	if said := v.String(); strings.Contains(said, "Bluebird") || !strings.Contains(said, "privacy.patterns[0]") {
		t.Errorf("a team's pattern is explained as %q", said)
	}
}
