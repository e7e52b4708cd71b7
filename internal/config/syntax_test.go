package config_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/signalbox-router/signalbox/internal/config"
)

func parseText(text string) (*config.Config, error) {
	return config.Parse("m", []byte(text), func(string) string { return "" })
}

func TestJSONMayHaveAnEditorsHabits(t *testing.T) {
	const clean = `{"privacy": {"patterns": ["a//b", "c\/* d */,]"]}, "chat": {"retention": "36h"}}`
	want, err := parseText(clean)
	if err != nil || fmt.Sprint(want.Privacy.Patterns) != "[a//b c/* d */,]]" {
		t.Fatal(want, err)
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"a comment in a list": strings.Replace(clean, "[", "[ // the \"old\" one\n", 1),
		"comments around":     "// ours\n\t" + strings.Replace(clean, ", ", ", /* and\nalso */", 1) + " // end",
		"trailing commas":     strings.Replace(clean, "}}", ",\n},}", 1),
		"UTF-16":              string(wide),
		"days":                strings.Replace(clean, "36h", "1.5d", 1),
	} {
		if got, err := parseText(text); err != nil || got.Hash != want.Hash {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	bomb := "$schema:\n  a0: &a0 {}\n"
	for i := range 40 {
		bomb += fmt.Sprintf("  a%d: &a%[1]d {<<: *a%d, <<: *a%[2]d}\n", i+1, i)
	}
	for text, want := range map[string]string{
		"```json\n{}\n```":                                                             "line 1: remove the Markdown fence",
		"providers:\n\tollama: {}":                                                     "line 2: YAML is indented with spaces",
		"chat:\u00a0\n  retention: 5\nledger: {}":                                      "line 1: replace the no-break",
		"/* a\nb */ {\n\"chat\": {}\n\"ledger\": {}}":                                  "line 4: invalid character",
		`{"privacy": {"patterns": ["caf` + "\xe9\"]}}":                                 "not UTF-8",
		"{privacy: {patterns: [ // ours\n \"a\"]}}":                                    "starts with a comment",
		"providers: {claude: {daily_quota: 100.000}}":                                  "no separators",
		bomb + "chat: {<<: *a40}":                                                      "aliases expand",
		"providers: {claude: {fallback_models: [" + strings.Repeat("m,", 2000) + "]}}": "more than 1000 models",
	} {
		if _, err := parseText(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v, want %q", text, err, want)
		}
	}
}

func TestABlankBudgetIsWarnedOf(t *testing.T) {
	cfg, err := parseText("providers:\n  ollama:\n  claude:\n    daily_usd:\n")
	if err != nil || len(cfg.Warnings) != 1 || !strings.Contains(cfg.Warnings[0], "m:4: providers.claude.daily_usd: has no value") {
		t.Errorf("%v, %v", cfg, err)
	}
}
