package main

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
)

// A question is the flags that route and ask share.
type question struct {
	standalone
	output
	context   string
	localOnly bool
}

func (q *question) declare(cmd *cobra.Command) {
	q.standalone.declare(cmd)
	q.output.declare(cmd)
	cmd.Flags().StringVar(&q.context, "context", "", "what the request touches, as `JSON` such as {\"severity\": \"critical\"}")
	cmd.Flags().BoolVar(&q.localOnly, "local-only", false, "keep the request off every cloud")
}

func (q *question) readContext() (*scorerv1.Context, error) {
	c := &scorerv1.Context{}
	if q.context == "" {
		return c, nil
	}
	if err := apijson.UnmarshalSetting(q.context, c); err != nil {
		return nil, badUsage(`--context takes JSON such as {"severity": "critical"}: %w`, err)
	}
	return c, nil
}

// requestText is the arguments, followed by whatever is piped in.
func requestText(args []string) (string, error) {
	text := strings.ToValidUTF8(strings.Join(args, " "), "\uFFFD")
	if text == "-" {
		text = ""
	}
	if info, err := os.Stdin.Stat(); err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Mode().IsRegular()) {
		piped, err := readText("-")
		if err != nil {
			return "", err
		}
		text += "\n\n" + piped
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", badUsage("there is no request; give it as an argument, or pipe it in")
	}
	return text, nil
}

// readText reads a file, or for "-" the standard input. Logs hold stray bytes, which it replaces.
func readText(path string) (string, error) {
	text, err := readFile(path)
	return strings.ToValidUTF8(text, "\uFFFD"), err
}

// readDocument reads a file as a program would, which takes no stray bytes.
func readDocument(path string) (string, error) {
	text, err := readFile(path)
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(text) == "":
		return "", badUsage("%s is empty", path)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", badUsage("%s is not UTF-8; save it in that encoding", path)
	}
	return text, nil
}

// readFile reads up to the size limit of a request, and follows a byte order mark.
func readFile(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", badUsage("%w", err)
		}
		defer file.Close()
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), server.MaxRequestBytes+1))
	if err != nil {
		return "", badUsage("%w", err)
	}
	if len(text) > server.MaxRequestBytes {
		return "", badUsage("%s is larger than the limit of %d MiB", file.Name(), server.MaxRequestBytes>>20)
	}
	return string(text), nil
}
