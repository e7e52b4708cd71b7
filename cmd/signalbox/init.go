package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/signalbox-router/signalbox/internal/config"
)

const (
	defaultPolicy = "models.json"
	schemaFile    = "models.schema.json"
)

// An initReport is what init prints with --json.
type initReport struct {
	Path      string   `json:"path"`
	Schema    string   `json:"schema"`
	Providers []string `json:"providers"`
	Notes     []string `json:"notes"`
}

type initializer struct {
	output
	config string
	force  bool
}

func initCommand() *cobra.Command {
	var in initializer
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a policy file from the Ollama models and the keys that are found",
		Long: `Write a policy file from the models at OLLAMA_HOST, and from GEMINI_API_KEY and
ANTHROPIC_API_KEY. The file names those variables, and never holds a key.

FILE is models.json unless you name another. One that ends in .yaml or .yml is YAML,
and - is the standard output. models.schema.json goes beside it, for editors.`,
		Example: "  signalbox init\n  signalbox init --force /etc/signalbox/models.yaml",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: files(policyTypes...), RunE: in.run,
	}
	in.declare(cmd)
	cmd.Flags().StringVar(&in.config, "config", "", "the `FILE` to write, in place of the argument")
	cmd.Flags().BoolVar(&in.force, "force", false, "replace files that exist")
	return cmd
}

func (in *initializer) run(cmd *cobra.Command, args []string) error {
	path, err := policyPath(args, in.config)
	if err != nil {
		return err
	}
	s, err := newStarter(cmd.Context())
	if err != nil {
		return err
	}
	if path = cmp.Or(path, defaultPolicy); path == "-" {
		fmt.Fprintln(cmd.ErrOrStderr(), plain(strings.Join(s.notes, "\n")))
		return printJSON(cmd, s)
	}
	report := initReport{Path: path, Schema: filepath.Join(filepath.Dir(path), schemaFile)}
	if filepath.Base(path) == schemaFile {
		return badUsage("%s is where the schema goes; name another file", path)
	}
	s.Schema = "./" + schemaFile
	ext := strings.ToLower(filepath.Ext(path))
	text, err := s.render(ext == ".yaml" || ext == ".yml")
	if err != nil {
		return err
	}
	cfg, err := config.Parse(path, text, os.Getenv)
	if err != nil {
		return err
	}
	if err = in.write(path, text); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is; name another file, or replace it with --force", path)
	} else if err != nil {
		return err
	}
	if err = in.write(report.Schema, []byte(config.Schema)); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, p := range cfg.OrderedProviders() {
		report.Providers = append(report.Providers, p.Name)
	}
	if report.Notes = s.notes; in.json {
		return printJSON(cmd, report)
	}
	return in.print(cmd, nil, func(t *table) {
		t.text("Wrote %s. Editors check it against %s.\n", path, report.Schema)
		printProviders(t, cfg)
		t.text("\n%s", strings.Join(s.notes, "\n"))
		t.text("\nNext:\n  signalbox check --live --config %s\n  signalbox serve --config %[1]s", path)
	})
}

func (in *initializer) write(path string, text []byte) error {
	mode := os.O_EXCL
	if in.force {
		mode = os.O_TRUNC
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
