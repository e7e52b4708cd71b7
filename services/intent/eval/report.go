package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
)

// A Score sums up a set of rows. Its ratios run from 0 to 1.
type Score struct {
	Rows     int     `json:"rows"`
	Correct  int     `json:"correct"`
	Accuracy float64 `json:"accuracy"`
	// MacroF1 is the mean F1 of the intents that were expected or given.
	MacroF1 float64 `json:"macro_f1"`
}

// A Report is how a classifier did.
type Report struct {
	Score
	// Languages is sorted by name, and leaves out rows that name none.
	Languages []LanguageScore `json:"languages"`
	// Intents has all ten, in the order of the API.
	Intents []IntentScore `json:"intents"`
	// Confusion counts rows by expected intent, then by given intent, both in the order of Intents.
	Confusion [][]int `json:"confusion"`
	Misses    []Miss  `json:"misses"`
}

// A LanguageScore is the score of the rows with one [Row.Lang].
type LanguageScore struct {
	Lang string `json:"lang"`
	Score
}

// An IntentScore is how well one intent was told from the others.
type IntentScore struct {
	Intent string `json:"intent"`
	// Rows is how many were expected to get it.
	Rows      int     `json:"rows"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// A Miss is a row that got the wrong intent.
type Miss struct {
	Line     int    `json:"line"`
	Expected string `json:"expected"`
	Given    string `json:"given"`
}

const (
	firstIntent = intentv1.Intent_RESTART
	intentCount = int(intentv1.Intent_UNKNOWN-firstIntent) + 1
)

type matrix [intentCount][intentCount]int

// Run classifies each row, and stops at the first error.
func Run(rows []Row, classify func(text string) (intentv1.Intent, error)) (*Report, error) {
	if len(rows) == 0 {
		return nil, errors.New("no rows to evaluate")
	}
	report := &Report{Languages: []LanguageScore{}, Misses: []Miss{}}
	var all matrix
	byLang := make(map[string]*matrix)
	for _, row := range rows {
		given, err := classify(row.Text)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		i, j := int(row.Intent-firstIntent), int(given-firstIntent)
		if min(i, j) < 0 || max(i, j) >= intentCount {
			return nil, fmt.Errorf("line %d: expected %s and got %s, but both must be among the ten intents", row.Line, row.Intent, given)
		}
		if byLang[row.Lang] == nil {
			byLang[row.Lang] = new(matrix)
		}
		all[i][j]++
		byLang[row.Lang][i][j]++
		if i != j {
			report.Misses = append(report.Misses, Miss{row.Line, row.Intent.String(), given.String()})
		}
	}
	report.Score, report.Intents = all.score()
	for i := range all {
		report.Confusion = append(report.Confusion, all[i][:])
	}
	delete(byLang, "")
	for _, lang := range slices.Sorted(maps.Keys(byLang)) {
		score, _ := byLang[lang].score()
		report.Languages = append(report.Languages, LanguageScore{lang, score})
	}
	return report, nil
}

func (m *matrix) score() (total Score, intents []IntentScore) {
	present := 0
	for i := range m {
		right, expected, given := m[i][i], 0, 0
		for j := range m {
			expected += m[i][j]
			given += m[j][i]
		}
		s := IntentScore{
			Intent: (firstIntent + intentv1.Intent(i)).String(), Rows: expected,
			Precision: ratio(right, given), Recall: ratio(right, expected), F1: ratio(2*right, expected+given),
		}
		intents = append(intents, s)
		total.Rows += expected
		total.Correct += right
		total.MacroF1 += s.F1
		present += min(expected+given, 1)
	}
	total.Accuracy = ratio(total.Correct, total.Rows)
	total.MacroF1 /= float64(present)
	return total, intents
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
