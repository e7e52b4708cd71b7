package sensitivetest

import (
	"embed"
	"strings"
)

//go:embed answers/*.txt
var answers embed.FS

// Answers returns ordinary, model-written answers to operations requests, in "en" or "zh". None
// holds anything sensitive, though some hold placeholders for [Generator.Expand].
func Answers(language string) []string {
	data, err := answers.ReadFile("answers/" + language + ".txt")
	if err != nil {
		panic("sensitivetest: no answers in " + language)
	}
	var all []string
	for line := range strings.Lines(string(data)) {
		all = append(all, strings.ReplaceAll(line, "⏎", "\n"))
	}
	return all
}
