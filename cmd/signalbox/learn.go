package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
)

var formats = map[string]scorerv1.Format{
	".md": scorerv1.Format_FORMAT_MARKDOWN, ".markdown": scorerv1.Format_FORMAT_MARKDOWN,
	".txt": scorerv1.Format_FORMAT_TEXT, ".text": scorerv1.Format_FORMAT_TEXT,
	".html": scorerv1.Format_FORMAT_HTML, ".htm": scorerv1.Format_FORMAT_HTML,
}

// formatOf leaves a file of any other name for the server to judge.
func formatOf(path string) scorerv1.Format { return formats[strings.ToLower(filepath.Ext(path))] }

var changes = map[scorerv1.Change]string{
	scorerv1.Change_CHANGE_CREATED: "added", scorerv1.Change_CHANGE_UPDATED: "updated", scorerv1.Change_CHANGE_NONE: "unchanged",
}

type learning struct {
	output
	localOnly bool
}

// A lesson is what became of one file.
type lesson struct {
	Path string `json:"path"`
	// Result is added, updated, unchanged, empty or failed.
	Result   string `json:"result"`
	ID       string `json:"id,omitempty"`
	Passages int32  `json:"passages"`
	Error    string `json:"error,omitempty"`
}

func learnCommand() *cobra.Command {
	var l learning
	cmd := &cobra.Command{
		Use:   "learn PATH...",
		Short: "Store files, or folders of Markdown, text and HTML, as playbooks",
		Long: `Store files, or folders of Markdown, text and HTML, as playbooks.

A file is known by its absolute path, so learning it again updates its playbook. In a
folder, hidden names and node_modules are passed over. A file that fails does not stop
the others, and makes the exit code 1.`,
		Example: "  signalbox learn runbooks/\n  signalbox learn --local-only postmortems/ notes.txt",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: files(), RunE: l.run,
	}
	cmd.Flags().BoolVar(&l.localOnly, "local-only", false, "keep these playbooks from every cloud")
	l.declare(cmd)
	return cmd
}

func (l *learning) run(cmd *cobra.Command, args []string) error {
	paths, err := findPlaybooks(args)
	if err != nil {
		return err
	}
	return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
		lessons := make([]lesson, len(paths))
		for i, path := range paths {
			if lessons[i], err = l.learn(ctx, scorerv1.NewKnowledgeServiceClient(conn), path); err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), plain(strings.TrimSpace(fmt.Sprintf("[%d/%d] %-9s %s  %s", i+1, len(paths), lessons[i].Result, path, lessons[i].Error))))
		}
		return l.report(cmd, lessons)
	})
}

// learn fails only if the next file would fail too.
func (l *learning) learn(ctx context.Context, client scorerv1.KnowledgeServiceClient, path string) (lesson, error) {
	done := lesson{Path: path, Result: "failed"}
	text, err := readText(path)
	switch {
	case err != nil:
		done.Error = err.Error()
	case strings.TrimSpace(text) == "":
		done.Result = "empty"
	case strings.Count(text, "\uFFFD") > len(text)/100:
		done.Error = "it is not text in UTF-8 or UTF-16; convert it, as with iconv"
	default:
		doc, err := client.AddDocument(ctx, &scorerv1.AddDocumentRequest{
			Text: text, Source: strings.ToValidUTF8(path, "\uFFFD"), Format: formatOf(path), LocalOnly: l.localOnly,
		})
		switch st := status.Convert(err); st.Code() {
		case codes.OK:
			done.Result, done.ID, done.Passages = changes[doc.GetChange()], doc.GetId(), doc.GetPassageCount()
		case codes.InvalidArgument, codes.ResourceExhausted:
			done.Error = st.Message()
		default:
			return done, err
		}
	}
	return done, nil
}

func (l *learning) report(cmd *cobra.Command, lessons []lesson) (err error) {
	count := make(map[string]int)
	for _, done := range lessons {
		count[done.Result]++
	}
	if l.json {
		err = printJSON(cmd, map[string][]lesson{"files": lessons})
	} else {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d added, %d updated, %d unchanged, %d empty, %d failed\n",
			count["added"], count["updated"], count["unchanged"], count["empty"], count["failed"])
	}
	if count["failed"] > 0 {
		return errors.Join(err, fmt.Errorf("%d of %d files could not be learned", count["failed"], len(lessons)))
	}
	return err
}

// findPlaybooks returns each file once, by its real path. It follows links only where
// they are named, so a link in a folder cannot bring in a file from elsewhere.
func findPlaybooks(args []string) (paths []string, err error) {
	for _, arg := range args {
		root, err := filepath.Abs(arg)
		if err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if err == nil {
			err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil:
					return err
				case path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
					if entry.IsDir() {
						return fs.SkipDir
					}
				case entry.Type().IsRegular() && (path == root || formatOf(path) != scorerv1.Format_FORMAT_UNSPECIFIED):
					paths = append(paths, path)
				}
				return nil
			})
		}
		if errors.Is(err, os.ErrNotExist) {
			return nil, badUsage("there is no file or folder %q", arg)
		} else if err != nil {
			return nil, badUsage("%w", err)
		}
	}
	if len(paths) == 0 {
		return nil, badUsage("there is no Markdown, text or HTML file in %s", list(args))
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
