// Package train makes the built-in model from the corpus.
//
// It draws no randomness but from a fixed seed, so the same corpus gives the same
// file on one architecture, and all but the same where rounding differs.
package train

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/eval"
	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/model"
)

// An Example is a row of the corpus, with its features.
type Example struct {
	eval.Row
	// Topic is shared by files that say the same things in several languages.
	Topic string

	features []model.Feature
	scales   [model.Groups]float32
}

// Load reads each LANG-TOPIC.tsv. A line is an intent, a tab and a text, in which
// \n stands for a line break.
func Load(corpus fs.FS) ([]Example, error) {
	words, err := lexicon.BuiltIn()
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(corpus, "*-*.tsv")
	if err != nil {
		return nil, err
	}
	reading, x := clause.NewReading(words), model.NewExtractor(words)
	var examples []Example
	for _, name := range names {
		data, err := fs.ReadFile(corpus, name)
		if err != nil {
			return nil, err
		}
		dash := strings.LastIndexByte(name, '-')
		lang, topic := name[:dash], strings.TrimSuffix(name[dash+1:], ".tsv")
		for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
			label, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
			intent := intentv1.Intent(intentv1.Intent_value[label])
			if intent == intentv1.Intent_INTENT_UNSPECIFIED || text == "" {
				return nil, fmt.Errorf("%s:%d: want an intent, a tab and a text", name, i+1)
			}
			row := eval.Row{Line: i + 1, Text: strings.ReplaceAll(text, `\n`, "\n"), Intent: intent, Lang: lang}
			reading.Read(row.Text)
			x.Extract(reading, reading.Clauses, reading.Pastes)
			examples = append(examples, Example{row, topic, slices.Clone(x.Features), x.Scales})
		}
	}
	if len(examples) == 0 {
		return nil, errors.New("the corpus has no LANG-TOPIC.tsv files")
	}
	return examples, nil
}
