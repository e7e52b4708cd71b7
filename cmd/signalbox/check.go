package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/signalbox-router/signalbox/internal/complexity"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent"
	"github.com/signalbox-router/signalbox/services/router"
)

// A checkReport is what check prints with --json.
type checkReport struct {
	Valid    bool             `json:"valid"`
	Error    string           `json:"error,omitempty"`
	Warnings []string         `json:"warnings"`
	Live     []router.Checkup `json:"live,omitempty"`
}

func checkCommand() *cobra.Command {
	var out output
	var flag string
	var live bool
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Validate a policy file, and with --live try its providers",
		Long: `Validate a policy file, offline. Missing keys and retired model ids are warnings,
and exit 0; a fault exits 1.

With --live, also look each model up at its provider, and say how to fix what fails.
That sends no prompt and costs nothing, so it cannot tell whether an account has credit.`,
		Example: "  signalbox check models.json\n  signalbox check --live --config models.json",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: files(policyTypes...),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := policyPath(args, flag)
			if err != nil {
				return err
			}
			cfg, err := loadChecked(cmp.Or(path, env("CONFIG")))
			report := checkReport{Valid: err == nil, Warnings: []string{}}
			if err != nil {
				report.Error = err.Error()
			} else if report.Warnings = warnings(cfg); live {
				report.Live = router.CheckUp(cmd.Context(), cfg)
				err = verdict(report.Live)
			}
			if out.json {
				return cmp.Or(err, printJSON(cmd, report))
			} else if !report.Valid {
				return err
			}
			return cmp.Or(out.print(cmd, nil, func(t *table) { printCheck(t, cfg, report) }), err)
		},
	}
	out.declare(cmd)
	cmd.Flags().StringVar(&flag, "config", "", "the policy `FILE`, in JSON or YAML (default: the built-in policy)")
	cmd.Flags().BoolVar(&live, "live", false, "try each provider too, at no cost")
	return cmd
}

// policyPath takes a file that may be named either way.
func policyPath(args []string, flag string) (string, error) {
	if len(args) == 0 {
		return flag, nil
	} else if flag != "" {
		return "", badUsage("name the file once: as an argument, or with --config")
	}
	return args[0], nil
}

// loadChecked also finds the faults that only a service would, at its start.
func loadChecked(path string) (*config.Config, error) {
	cfg, err := config.Load(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, badUsage("%w", err)
	} else if err != nil {
		return nil, err
	}
	_, err = complexity.New(cfg.Complexity.Weights)
	if err = errors.Join(err, intent.Check(cfg)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cfg, nil
}

func warnings(cfg *config.Config) []string {
	all := append([]string{}, cfg.Warnings...)
	for _, p := range cfg.OrderedProviders() {
		if p.MissingKey {
			all = append(all, fmt.Sprintf("providers.%s: %s is not set, so the provider is skipped", p.Name, p.APIKeyEnv))
		}
	}
	if hint := unusedPolicy(cfg); hint != "" {
		all = append(all, hint)
	}
	return all
}

// unusedPolicy speaks up for a file that a user may take to be in force. A folder's
// file is never read unasked, since a policy says where keys and prompts are sent.
func unusedPolicy(cfg *config.Config) string {
	if _, err := os.Stat(defaultPolicy); err != nil || cfg.Path != "" {
		return ""
	}
	return fmt.Sprintf("%s in this folder is not in use; add --config %[1]s", defaultPolicy)
}

func verdict(checkups []router.Checkup) error {
	ended := func(result string) bool {
		return slices.ContainsFunc(checkups, func(c router.Checkup) bool { return c.Result == result })
	}
	switch {
	case ended(router.Fails):
		return errors.New("the policy is valid, but not every model can be used")
	case !ended(router.Works):
		return errors.New("the policy is valid, but none of its models can be used")
	}
	return nil
}

func printCheck(t *table, cfg *config.Config, report checkReport) {
	t.text("%s is valid.\n", cmp.Or(cfg.Path, "The built-in policy"))
	printProviders(t, cfg)
	if len(report.Warnings) > 0 {
		t.text("")
	}
	for _, warning := range report.Warnings {
		t.text("warning: %s", warning)
	}
	if len(report.Live) > 0 {
		t.text("")
	}
	for _, c := range report.Live {
		t.row(c.Result, c.Provider+"/"+c.Model, c.Advice)
	}
}

func printProviders(t *table, cfg *config.Config) {
	t.row("PROVIDER", "WHERE", "MODELS", "QUOTA")
	for _, p := range cfg.OrderedProviders() {
		var ids []string
		for _, m := range p.Models {
			ids = append(ids, m.ID)
		}
		place := fmt.Sprintf("%s (%s)", p.URL.Host, map[bool]string{true: "local", false: "cloud"}[p.Local()])
		t.row(p.Name, place, list(ids), cmp.Or(p.Limits(), "none"))
	}
}
