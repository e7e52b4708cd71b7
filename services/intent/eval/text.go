package eval

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

// maxMisses is how many wrong rows the text names. The JSON has them all.
const maxMisses = 20

// WriteText writes the report as tables for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "accuracy\t%.1f%% (%d of %d)\nmacro-F1\t%.3f\n", 100*r.Accuracy, r.Correct, r.Rows, r.MacroF1)
	if len(r.Languages) > 0 {
		b.WriteString("\nlanguage\trows\taccuracy\tmacro-F1\n")
	}
	for _, l := range r.Languages {
		fmt.Fprintf(&b, "%s\t%d\t%.1f%%\t%.3f\n", printable(l.Lang), l.Rows, 100*l.Accuracy, l.MacroF1)
	}
	b.WriteString("\nintent\trows\tprecision\trecall\tF1\n")
	for _, s := range r.Intents {
		fmt.Fprintf(&b, "%s\t%d\t%.3f\t%.3f\t%.3f\n", s.Intent, s.Rows, s.Precision, s.Recall, s.F1)
	}
	r.writeConfusion(&b)
	r.writeMisses(&b)

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, b.String()); err != nil {
		return err
	}
	return table.Flush()
}

func (r *Report) writeConfusion(b *strings.Builder) {
	b.WriteString("\nconfusion matrix (down: expected, across: given)\n")
	for _, s := range r.Intents {
		fmt.Fprintf(b, "\t%.4s", s.Intent)
	}
	for i, counts := range r.Confusion {
		b.WriteString("\n" + r.Intents[i].Intent)
		for _, n := range counts {
			fmt.Fprintf(b, "\t%4d", n)
		}
	}
	b.WriteString("\n")
}

func (r *Report) writeMisses(b *strings.Builder) {
	if len(r.Misses) == 0 {
		return
	}
	b.WriteString("\nline\texpected\tgiven\n")
	for _, m := range r.Misses[:min(len(r.Misses), maxMisses)] {
		fmt.Fprintf(b, "%d\t%s\t%s\n", m.Line, m.Expected, m.Given)
	}
	if more := len(r.Misses) - maxMisses; more > 0 {
		fmt.Fprintf(b, "and %d more\n", more)
	}
}

// printable keeps a name from a file from breaking the table or steering the terminal.
func printable(name string) string {
	quoted := strconv.QuoteToGraphic(name)
	return quoted[1 : len(quoted)-1]
}
