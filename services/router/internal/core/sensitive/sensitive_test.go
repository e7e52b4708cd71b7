package sensitive_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/sensitivetest"
)

func jsonQuote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

var encodings = map[string]func(string) string{
	"plain":         func(s string) string { return s },
	"JSON":          jsonQuote,
	"JSON in JSON":  func(s string) string { return jsonQuote(jsonQuote(s)) },
	"percent":       url.PathEscape,
	"percent twice": func(s string) string { return url.PathEscape(url.PathEscape(s)) },
	"base64":        inBase64,
	"base64 twice":  func(s string) string { return inBase64(inBase64(s)) },
	"colours":       func(s string) string { return "\x1b[1;31m" + s + "\x1b[0m" },
	"zero widths":   func(s string) string { return strings.Join(strings.Split(s, ""), "\u200b") },
	"all escapes": func(s string) (escaped string) {
		for _, r := range s {
			escaped += fmt.Sprintf(`\u%04x`, r)
		}
		return escaped
	},
}

func TestTokensAreFoundUnderAnyEncoding(t *testing.T) {
	s := newScanner(t, sensitive.Options{})
	for name, encode := range encodings {
		for _, kind := range sensitivetest.Tokens() {
			for seed := range uint64(20) {
				text := "請用 " + encode("use "+sensitivetest.New(seed).Value(kind)+" now")
				if _, found := s.Scan([]byte(text), sensitive.Credentials|sensitive.Unscannable); !found {
					t.Errorf("missed %s in %s: %q", kind, name, text)
					break
				}
			}
		}
	}
}

func TestPositionAndSurroundingsHideNothing(t *testing.T) {
	s := newScanner(t, sensitive.Options{})
	rows := readRows(t, "testdata/formats.txt")
	surroundings := map[string][]byte{"english": shuffled(sensitivetest.Answers("en")...), "chinese": shuffled(sensitivetest.Answers("zh")...)}
	for name, pieces := range hostile {
		surroundings[name] = shuffled(pieces...)
	}
	for name, around := range surroundings {
		for i, r := range rows {
			if r.want == 0 {
				continue
			}
			before := string(around[:400+i])
			text := before + "\n" + sensitivetest.New(1).Expand(r.text) + "\n" + before
			if _, found := s.Scan([]byte(text), r.want); !found {
				t.Errorf("%s hid %q", name, r.text)
			}
		}
	}
}

func TestALongTextNeedsMoreSignsOfALog(t *testing.T) {
	s := newScanner(t, sensitive.Options{})
	prose := strings.Repeat("Keep the answer short.\n", 200)
	for _, tt := range []struct {
		text string
		want bool
	}{
		{"mkdir: cannot create directory '/data/out'", true},
		{prose + "mkdir: cannot create directory '/data/out'", false},
		{prose + "dial tcp 10.0.3.4:5432: connect: connection refused: retrying", true},
		{prose + "it began with ERROR pool: no connection for 30000ms", true},
	} {
		if _, found := s.Scan([]byte(tt.text), sensitive.Logs); found != tt.want {
			t.Errorf("Scan(%d bytes ending in %q) = %t", len(tt.text), strings.TrimPrefix(tt.text, prose), found)
		}
	}
}

func TestLonePasswordsAreFound(t *testing.T) {
	s := newScanner(t, sensitive.Options{})
	for kind, least := range map[string]int{"password": 980, "weak_password": 1000, "hex_token": 1000} {
		caught := 0
		for seed := range uint64(1000) {
			if _, found := s.Scan([]byte("try "+sensitivetest.New(seed).Value(kind)+" on it"), sensitive.Credentials); found {
				caught++
			}
		}
		if caught < least {
			t.Errorf("caught %d of 1000 of %s, want %d", caught, kind, least)
		}
	}
}

func TestOffsetsAreInTheTextAsGiven(t *testing.T) {
	token := sensitivetest.New(1).Value("github_pat")
	text := strings.Repeat(`說明：\"a%20b\"\n`, 100_000) + " " + token + " end"
	f, _ := newScanner(t, sensitive.Options{}).Scan([]byte(text), sensitive.All)
	if got := text[f.Offset:f.End]; got != token || f.Rule != "github-token" {
		t.Errorf("found %q by %q, want the token", got, f.Rule)
	}
}

func TestUnwantedFindingsDoNotStopTheScan(t *testing.T) {
	text := sensitivetest.New(1).Expand("2026-04-02 03:11:09 ERROR login failed\n{{blob}}\nfor {{email}}")
	s := newScanner(t, sensitive.Options{})
	for _, want := range []sensitive.Category{sensitive.Logs, sensitive.Unscannable, sensitive.Personal} {
		if f, _ := s.Scan([]byte(text), want); f.Category != want {
			t.Errorf("Scan for %v found %+v", want, f)
		}
	}
}

func TestBinaryDataHoldsNoSecretsByChance(t *testing.T) {
	s, r := newScanner(t, sensitive.Options{}), rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{60, 300, 3000, 2 << 20} {
		data := make([]byte, size)
		for i := range data {
			data[i] = [...]byte{0, 0xff, 0x10, byte(r.Uint32()), byte(r.Uint32()), byte(r.Uint32())}[r.IntN(6)]
		}
		for _, text := range []string{"data:image/bmp;base64," + inBase64(string(data)), inBase64("\x89PNG\r\n\x1a\n" + string(data))} {
			if f, _ := s.Scan([]byte(text), sensitive.All); f.Category != sensitive.Unscannable {
				t.Errorf("%d bytes: found %+v", size, f)
			}
			if f, found := s.Scan([]byte(text), sensitive.All&^sensitive.Unscannable); found {
				t.Errorf("%d bytes: %s found %.80q", size, f.Rule, text[f.Offset:f.End])
			}
		}
	}
}

func TestTeamPatternsAndExemptions(t *testing.T) {
	const sample = `2024-01-01 10:00:00 ERROR "sample" line`
	s := newScanner(t, sensitive.Options{Patterns: []sensitive.Pattern{{Name: "project", Regexp: `PRJ-\d{4}`}}, Exempt: []string{sample, "like PRJ-0000"}})
	for text, want := range map[string]sensitive.Category{
		"see PRJ-1234":                       sensitive.Team,
		`see PRJ\u002d1234`:                  sensitive.Team,
		"see " + inBase64("PRJ-1234 is due"): sensitive.Team,
		"ids like PRJ-0000":                  0,
		"ids like PRJ-0000 and PRJ-0001":     sensitive.Team,
		"Example:\n" + sample + "\nGo on":    0,
		jsonQuote(sample):                    0,
		sample + "\n" + strings.Replace(sample, "sample", "real", 1): sensitive.Logs,
		sample + sensitivetest.New(1).Expand(" {{github_pat}}"):      sensitive.Credentials,
	} {
		if f, _ := s.Scan([]byte(text), sensitive.All); f.Category != want {
			t.Errorf("Scan(%q) = %+v, want %q", text, f, want)
		}
	}
}

func TestBadOptionsNameTheCause(t *testing.T) {
	for want, opts := range map[string]sensitive.Options{
		"has no name":     {Patterns: []sensitive.Pattern{{Regexp: "a"}}},
		"missing closing": {Patterns: []sensitive.Pattern{{Name: "p", Regexp: "(a"}}},
		"matches empty":   {Patterns: []sensitive.Pattern{{Name: "p", Regexp: "a*"}}},
		"is empty":        {Exempt: []string{" \n"}},
	} {
		if _, err := sensitive.New(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New(%+v) = %v, want an error with %q", opts, err, want)
		}
	}
}

func TestAFieldsKeyChangesItsMeaning(t *testing.T) {
	s, g := newScanner(t, sensitive.Options{}), sensitivetest.New(1)
	for _, tt := range []struct {
		key, value string
		want       sensitive.Category
	}{
		{"password", "marmalade", sensitive.Credentials},
		{"flavour", "marmalade", 0},
		{"x-api-key", "{{hex_token}}", sensitive.Credentials},
		{"etag", "{{hex_token}}", 0},
		{"phone", "3125550142", sensitive.Personal},
		{"note", "{{opaque_token}}", sensitive.Credentials},
		{"request_id", "{{opaque_token}}", 0},
		{"user_id", "V1StGXR8_Z5jdHi6B", 0},
		{"request_id", "{{github_pat}}", sensitive.Credentials},
		{"signature", "{{blob}}", 0},
	} {
		if f, _ := s.ScanField([]byte(tt.key), []byte(g.Expand(tt.value)), sensitive.All); f.Category != tt.want {
			t.Errorf("ScanField(%q, %q) = %+v, want %q", tt.key, tt.value, f, tt.want)
		}
	}
}

func TestReadsLogs(t *testing.T) {
	for _, tt := range []struct {
		name, arguments string
		want            bool
	}{
		{"get_pod_logs", `{}`, true},
		{"mcp__grafana__queryLokiLogs", `{}`, true},
		{"describe_pod", `{}`, true},
		{"kubectl_describe", `{"kind":"pod"}`, true},
		{"bash", `{"command":"kubectl -n shop logs cart-0"}`, true},
		{"bash", `{"command":"cd /srv\nkubectl describe po/cart-0"}`, true},
		{"shell", `{"command":["docker","logs","web"]}`, true},
		{"bash", `{"command":"journalctl -u nginx"}`, true},
		{"bash", `{"command":"tail -n 50 /var/log/syslog"}`, true},
		{"read_file", `{"path":"/srv/app/error.log"}`, true},
		{"set_log_level", `{"level":"debug"}`, false},
		{"git_log", `{}`, false},
		{"login", `{}`, false},
		{"list_catalog", `{}`, false},
		{"bash", `{"command":"git log -3"}`, false},
		{"bash", `{"command":"kubectl get pods"}`, false},
		{"read_file", `{"path":"internal/logger.go"}`, false},
	} {
		if got := sensitive.ReadsLogs([]byte(tt.name), []byte(tt.arguments)); got != tt.want {
			t.Errorf("ReadsLogs(%s, %s) = %t", tt.name, tt.arguments, got)
		}
	}
}

func TestScansMayRunTogether(t *testing.T) {
	s, rows := newScanner(t, sensitive.Options{}), readRows(t, "testdata/formats.txt")
	var wg sync.WaitGroup
	for seed := range uint64(4) {
		wg.Go(func() {
			for _, r := range rows {
				if wrong := judge(s, sensitivetest.New(seed).Expand(r.text), r.want); wrong != "" {
					t.Errorf("%s in %q", wrong, r.text)
				}
			}
		})
	}
	wg.Wait()
}

func FuzzScan(f *testing.F) {
	for _, r := range readRows(f, "testdata/formats.txt") {
		f.Add([]byte(sensitivetest.New(1).Expand(r.text)))
	}
	s := newScanner(f, sensitive.Options{Exempt: []string{"ERROR sample"}})
	token := "\n" + sensitivetest.New(1).Value("github_pat")
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, want := range []sensitive.Category{sensitive.All, sensitive.Credentials, sensitive.Personal} {
			if f, found := s.Scan(text, want); found && (f.Offset < 0 || f.Offset >= f.End || f.End > len(text) || f.Category&want == 0) {
				t.Errorf("finding %+v in %d bytes", f, len(text))
			}
		}
		s.ScanField(text[:len(text)/3], text[len(text)/3:], sensitive.All)
		sensitive.ReadsLogs(text, text)
		if _, found := s.Scan(append(text[:len(text):len(text)], token...), sensitive.Credentials); !found {
			t.Error("the text hid a token that follows it")
		}
	})
}
