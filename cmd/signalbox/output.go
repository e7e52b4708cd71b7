package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/signalbox-router/signalbox/internal/server/apijson"
)

// An output prints tables for people, or with --json the API's own reply.
type output struct{ json bool }

func (o *output) declare(cmd *cobra.Command) {
	cmd.PersistentFlags().BoolVar(&o.json, "json", false, "print JSON, for scripts")
}

func (o *output) print(cmd *cobra.Command, reply proto.Message, forPeople func(*table)) error {
	if o.json {
		return printMessage(cmd, reply)
	}
	t := &table{tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)}
	forPeople(t)
	return t.w.Flush()
}

func printMessage(cmd *cobra.Command, m proto.Message) error {
	data, err := apijson.Marshal(m)
	if err != nil {
		return err
	}
	return printJSON(cmd, json.RawMessage(data))
}

func printJSON(cmd *cobra.Command, v any) error {
	e := json.NewEncoder(cmd.OutOrStdout())
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

// A table aligns rows. Its first error comes out at the end.
type table struct{ w *tabwriter.Writer }

func (t *table) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = strings.Join(strings.Fields(plain(fmt.Sprint(cell))), " ")
	}
	_, _ = io.WriteString(t.w, strings.TrimRight(strings.Join(texts, "\t"), "\t")+"\n")
}

// text adds lines that are no part of a table.
func (t *table) text(format string, args ...any) {
	_, _ = io.WriteString(t.w, strings.ReplaceAll(plain(fmt.Sprintf(format, args...)), "\t", "    ")+"\n")
}

// plain keeps what callers and models wrote from steering a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func when(t *timestamppb.Timestamp) string {
	if t == nil {
		return "-"
	}
	return t.AsTime().Local().Format(time.DateTime)
}

func list(items []string) string {
	if len(items) == 0 {
		return "-"
	}
	return strings.Join(items, ", ")
}

func dollars(usd float64) string { return fmt.Sprintf("$%.4f", usd) }

// word is the last part of an enum value's name: "day" of BUDGET_PERIOD_DAY.
func word(value fmt.Stringer) string {
	name := value.String()
	return strings.ToLower(name[strings.LastIndexByte(name, '_')+1:])
}
