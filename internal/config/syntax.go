package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// quoted need not be closed, which keeps a search linear.
const quoted = `"(?:[^"\\]|\\.)*"?`

var (
	jsonString    = regexp.MustCompile(quoted)
	jsonComment   = regexp.MustCompile(quoted + `|//.*|/\*(?s:.*?)(?:\*/|\z)`)
	trailingComma = regexp.MustCompile(`(` + quoted + `)|,(\s*[}\]])`)
)

// habits are what people write that YAML forbids, where its own error would not say so.
var habits = []struct {
	pattern *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile("(?m)^ *```"), "remove the Markdown fence around the policy"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`), "YAML is indented with spaces, not tabs"},
	{regexp.MustCompile(`(?m)^ *[\x{A0}\x{3000}]|:[\x{A0}\x{3000}]`), "replace the no-break or wide space with a plain one"},
	{regexp.MustCompile(`(?m)^ *//`), "a comment in YAML starts with #"},
}

func parseTree(data []byte) (*yaml.Node, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("the file is not UTF-8; save it in that encoding")
	}
	// YAML would take a comment in a list for an item.
	strict := strictJSON(data)
	jsonFault := json.Unmarshal(strict, new(json.RawMessage))
	if jsonFault == nil {
		data = asYAML(strict)
	}
	var doc, extra yaml.Node
	in := yaml.NewDecoder(bytes.NewReader(data))
	if err = in.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty; write {} for the built-in policy")
	} else if err == nil {
		err = in.Decode(&extra)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, syntaxFault(data, err, strict, jsonFault)
	case err == nil && extra.Content[0].Tag != "!!null":
		return nil, fmt.Errorf("line %d starts a second document; keep the policy in one", extra.Line)
	}
	return doc.Content[0], nil
}

// strictJSON drops the comments and trailing commas that editors allow, and keeps the lines.
func strictJSON(data []byte) []byte {
	data = jsonComment.ReplaceAllFunc(data, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return append([]byte{' '}, bytes.Repeat([]byte{'\n'}, bytes.Count(token, []byte{'\n'}))...)
	})
	return trailingComma.ReplaceAll(data, []byte("$1$2"))
}

// asYAML rewrites the strings of valid JSON, and keeps its lines. The YAML library
// lacks two escapes that JSON writers use: "\/" and surrogate pairs.
func asYAML(data []byte) []byte {
	return jsonString.ReplaceAllFunc(bytes.ReplaceAll(data, []byte{'\t'}, []byte{' '}), func(token []byte) []byte {
		var text string
		_ = json.Unmarshal(token, &text) // the whole file is valid
		return []byte(strconv.Quote(text))
	})
}

var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// syntaxFault words the fault in the language that the file seems to be in.
func syntaxFault(data []byte, yamlFault error, strict []byte, jsonFault error) error {
	lineAt := func(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte{'\n'}) }
	if syntax, ok := errors.AsType[*json.SyntaxError](jsonFault); ok && jsonStart.Match(strict) {
		return fmt.Errorf("not valid JSON or YAML: line %d: %w", lineAt(strict, int(syntax.Offset)-1), syntax)
	}
	for _, habit := range habits {
		if at := habit.pattern.FindIndex(data); at != nil {
			return fmt.Errorf("not valid JSON or YAML: line %d: %s", lineAt(data, at[0]), habit.fix)
		}
	}
	return fmt.Errorf("not valid JSON or YAML: %w", yamlFault)
}
