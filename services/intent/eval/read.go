// Package eval measures an intent classifier against labelled requests.
package eval

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

const (
	// maxLine is the largest request that the router takes.
	maxLine = 32 << 20
	rowForm = `each line is one object, like {"text": "restart the api", "intent": "RESTART"}`
)

// A Row is a request with the intent that it should get.
type Row struct {
	// Line is the row's place in its file, from 1.
	Line   int
	Text   string
	Intent intentv1.Intent
	// Lang is any name to group rows by, and may be empty.
	Lang string
}

// Read parses JSON Lines with the fields "text", "intent" and, optionally, "lang".
// It takes UTF-8, or UTF-16 with a byte order mark, skips blank lines and other
// fields, and reads intents in any letter case. An error names the line.
func Read(r io.Reader) ([]Row, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	var rows []Row
	n, langs := 1, make(map[string]string)
	for ; lines.Scan(); n++ {
		// Files that were joined have a mark at the start of each.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		row, err := parseRow(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n, err)
		}
		// "EN" and "en" are one group, under the first spelling.
		folded := strings.ToLower(row.Lang)
		langs[folded] = cmp.Or(langs[folded], row.Lang)
		row.Line, row.Lang = n, langs[folded]
		rows = append(rows, row)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: longer than %d MiB", n, maxLine>>20)
	case err != nil:
		return nil, fmt.Errorf("line %d: %w", n, err)
	case len(rows) == 0:
		return nil, errors.New("no rows; " + rowForm)
	}
	return rows, nil
}

func parseRow(line []byte) (Row, error) {
	var fields struct{ Text, Intent, Lang string }
	err := json.Unmarshal(line, &fields)
	wrongType, _ := errors.AsType[*json.UnmarshalTypeError](err)
	name, names := config.CanonicalIntent(fields.Intent), config.IntentNames()
	switch {
	case !utf8.Valid(line):
		return Row{}, errors.New("not UTF-8; save the file in that encoding")
	case line[0] == '[':
		return Row{}, errors.New("not a JSON object but an array; put each row on a line of its own, as `jq -c '.[]'` does")
	case err != nil && bytes.ContainsRune(line, '\r'):
		return Row{}, errors.New("its lines end in CR alone; save the file with LF or CRLF")
	case line[0] != '{':
		return Row{}, errors.New("not a JSON object; " + rowForm)
	case wrongType != nil:
		return Row{}, fmt.Errorf("%q must be a string", strings.ToLower(wrongType.Field))
	case err != nil:
		return Row{}, fmt.Errorf("%w; %s", err, rowForm)
	case strings.TrimSpace(fields.Text) == "":
		return Row{}, errors.New(`"text" is missing or empty`)
	case name == "":
		return Row{}, errors.New(`"intent" is missing or empty`)
	case !slices.Contains(names, name):
		return Row{}, fmt.Errorf("%.40q is not an intent; %s", fields.Intent, config.Suggest(name, names))
	}
	return Row{Text: fields.Text, Intent: intentv1.Intent(intentv1.Intent_value[name]), Lang: strings.TrimSpace(fields.Lang)}, nil
}
