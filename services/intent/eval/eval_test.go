package eval_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/eval"
)

const goodRow = `{"text": "重啟 api", "intent": "RESTART", "lang": "mixed"}` + "\n"

func TestReadTakesFilesAsEditorsSaveThem(t *testing.T) {
	plain := goodRow + "  \n" + `{"text": "lgtm?", "intent": " code review", "source": 7}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	want := []eval.Row{
		{Line: 1, Text: "重啟 api", Intent: intentv1.Intent_RESTART, Lang: "mixed"},
		{Line: 3, Text: "lgtm?", Intent: intentv1.Intent_CODE_REVIEW},
	}
	for name, file := range map[string]string{
		"plain":  plain,
		"BOM":    "\uFEFF" + plain,
		"CRLF":   strings.ReplaceAll(plain+"\n\n", "\n", "\r\n"),
		"joined": strings.ReplaceAll(plain, "{", "\uFEFF{"),
		"UTF-16": wide,
	} {
		if got, err := eval.Read(strings.NewReader(file)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: Read() = %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestReadNamesTheLineAndTheFault(t *testing.T) {
	for line, want := range map[string]string{
		"{}\r{}":                                     "CR alone",
		`{"text": "a"`:                               "unexpected end",
		`[{"text": "a", "intent": "QUERY"}]`:         "not a JSON object",
		`{"text": 1, "intent": "QUERY"}`:             `"text" must be a string`,
		`{"text": " ", "intent": "QUERY"}`:           `"text" is missing`,
		`{"text": "a"}`:                              `"intent" is missing`,
		`{"text": "a", "intent": "restrat"}`:         "RESTART",
		"{\"text\": \"\xad\xab\"}":                   "not UTF-8",
		`{"text":"a","intent":"QUERY"} {}`:           "after top-level value",
		`{"text":"a","intent":"INTENT_UNSPECIFIED"}`: "is not an intent",
	} {
		_, err := eval.Read(strings.NewReader(goodRow + "\n" + line))
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("Read(%q) = %v, want line 3 and %q", line, err, want)
		}
	}
	if _, err := eval.Read(strings.NewReader("\n\n")); err == nil {
		t.Error("a file with no rows was accepted")
	}
}

func TestALanguageIsOneGroupInAnyCase(t *testing.T) {
	rows, err := eval.Read(strings.NewReader(goodRow + strings.Replace(goodRow, "mixed", "MIXED", 1)))
	if err != nil || rows[1].Lang != "mixed" {
		t.Errorf("Read() = %v, %v", rows, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("\uFEFF" + goodRow)
	f.Add("\xff\xfe{\x00")
	f.Fuzz(func(t *testing.T, file string) {
		rows, err := eval.Read(strings.NewReader(file))
		if err != nil {
			return
		}
		if _, err := eval.Run(rows, byName); err != nil {
			t.Errorf("rows that were read cannot be run: %v", err)
		}
	})
}

// byName gives a text the intent that it spells, or UNKNOWN.
func byName(text string) (intentv1.Intent, error) {
	if n := intentv1.Intent_value[text]; n > 0 {
		return intentv1.Intent(n), nil
	}
	return intentv1.Intent_UNKNOWN, nil
}

func TestRunScoresEachLanguageAndIntent(t *testing.T) {
	report, err := eval.Run([]eval.Row{
		{Line: 1, Text: "RESTART", Intent: intentv1.Intent_RESTART, Lang: "en"},
		{Line: 2, Text: "SCALE", Intent: intentv1.Intent_RESTART, Lang: "zh\x1b"},
		{Line: 3, Text: "SCALE", Intent: intentv1.Intent_SCALE, Lang: "en"},
		{Line: 4, Text: "SCALE", Intent: intentv1.Intent_SCALE},
	}, byName)
	if err != nil {
		t.Fatal(err)
	}
	if want := (2.0/3 + 4.0/5) / 2; math.Abs(report.MacroF1-want) > 1e-9 {
		t.Errorf("MacroF1 = %v, want %v", report.MacroF1, want)
	}
	data, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := report.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	got := string(data) + strings.Join(strings.Fields(text.String()), " ")
	for _, want := range []string{
		`{"rows":4,"correct":3,"accuracy":0.75,`, `{"lang":"en","rows":2,"correct":2,"accuracy":1,"macro_f1":1}`,
		`"confusion":[[1,1,0,`, `"misses":[{"line":2,"expected":"RESTART","given":"SCALE"}]`,
		"accuracy 75.0% (3 of 4) macro-F1 0.733", `zh\x1b 1 0.0%`, "SCALE 2 0.667 1.000 0.800", "UNKN RESTART 1 1 0", "2 RESTART SCALE",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %s:\n%s\n%s", want, data, &text)
		}
	}
}

func TestRunStopsAtAClassifierThatGivesNoAnswer(t *testing.T) {
	rows := []eval.Row{{Line: 7, Text: "a", Intent: intentv1.Intent_QUERY}}
	for _, fault := range []error{nil, errors.New("down")} {
		_, err := eval.Run(rows, func(string) (intentv1.Intent, error) { return intentv1.Intent_INTENT_UNSPECIFIED, fault })
		if err == nil || !strings.HasPrefix(err.Error(), "line 7: ") || fault != nil && !errors.Is(err, fault) {
			t.Errorf("Run() with the fault %v = %v, want it at line 7", fault, err)
		}
	}
}
