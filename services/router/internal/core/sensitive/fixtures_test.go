package sensitive_test

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/sensitivetest"
)

// A row is a line of a fixture. "# name" opens the section of a category, or "# harmless";
// ⏎ and ⇥ stand for a line break and a tab.
type row struct {
	text string
	want sensitive.Category // 0 when harmless
}

func readRows(tb testing.TB, path string) (rows []row) {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	sections := map[string]sensitive.Category{"# harmless": 0}
	for c := sensitive.Logs; c <= sensitive.Unscannable; c <<= 1 {
		sections["# "+c.String()] = c
	}
	var want sensitive.Category
	for line := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n") {
		if c, ok := sections[line]; ok {
			want = c
			continue
		}
		rows = append(rows, row{strings.NewReplacer("⏎", "\n", "⇥", "\t").Replace(line), want})
	}
	return rows
}

func newScanner(tb testing.TB, opts sensitive.Options) *sensitive.Scanner {
	tb.Helper()
	s, err := sensitive.New(opts)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// judge returns how the scanner is wrong about text, or "".
func judge(s *sensitive.Scanner, text string, want sensitive.Category) string {
	if want != 0 {
		if _, ok := s.Scan([]byte(text), want); !ok {
			return "missed " + want.String()
		}
	} else if f, ok := s.Scan([]byte(text), sensitive.All); ok {
		return f.Rule + " flagged «" + text[f.Offset:f.End] + "»"
	}
	return ""
}

func TestFixtures(t *testing.T) {
	s := newScanner(t, sensitive.Options{})
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var sensitiveRows, harmlessRows int
			for _, r := range readRows(t, path) {
				if r.want == 0 {
					harmlessRows++
				} else {
					sensitiveRows++
				}
				for seed := range uint64(20) {
					text := sensitivetest.New(seed).Expand(r.text)
					if wrong := judge(s, text, r.want); wrong != "" {
						t.Errorf("seed %d: %s in %q", seed, wrong, text)
						break
					}
				}
			}
			t.Logf("%d sensitive and %d harmless rows", sensitiveRows, harmlessRows)
		})
	}
}

func TestDevelopmentSet(t *testing.T) {
	file, err := os.Open("../../../../../../shared/eval/privacy-dev.jsonl")
	if err != nil {
		t.Skip("no development set:", err)
	}
	defer file.Close()
	s, g := newScanner(t, sensitive.Options{}), sensitivetest.New(1)
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var r struct {
			Text      string
			Sensitive bool
		}
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			t.Fatal(err)
		}
		for range 50 {
			text := g.Expand(r.Text)
			if f, found := s.Scan([]byte(text), sensitive.All); found != r.Sensitive {
				t.Errorf("Scan(%q) = %+v, want sensitive = %t", text, f, r.Sensitive)
				break
			}
		}
	}
}

// Whatever a row is cut down to, a rule must not read past its ends.
func TestCutRowsDoNotPanic(t *testing.T) {
	s := newScanner(t, sensitive.Options{})
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		for _, r := range readRows(t, path) {
			text := []byte(sensitivetest.New(1).Expand(r.text))
			for i := range min(len(text), 200) {
				for _, part := range [][]byte{text[:i:i], text[i:]} {
					if f, _ := s.Scan(part, sensitive.All); f.End > len(part) {
						t.Errorf("finding %+v in %q", f, part)
					}
				}
			}
		}
	}
}
