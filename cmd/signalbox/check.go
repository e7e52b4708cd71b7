package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/signalbox-router/signalbox/internal/config"
)

// A checkReport is what check prints with --json.
type checkReport struct {
	Valid    bool     `json:"valid"`
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings"`
}

func checkCommand() *cobra.Command {
	var out output
	var path string
	cmd := &cobra.Command{
		Use:     "check [FILE]",
		Short:   "Validate a policy file, offline",
		Long:    "Validate a policy file, offline. Missing keys and retired model ids are warnings, and exit 0.",
		Example: "  signalbox check --config models.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				path = args[0]
			}
			cfg, err := config.Load(cmp.Or(path, env("CONFIG")))
			report := checkReport{Valid: err == nil, Warnings: []string{}}
			if err != nil {
				report.Error = err.Error()
			} else {
				report.Warnings = warnings(cfg)
			}
			if out.json {
				return cmp.Or(err, printJSON(cmd, report))
			} else if err != nil {
				return err
			}
			return out.print(cmd, nil, func(t *table) { printPolicy(t, cfg, report.Warnings) })
		},
	}
	out.declare(cmd)
	cmd.Flags().StringVar(&path, "config", "", "the policy `FILE`, in JSON or YAML (default: the built-in policy)")
	return cmd
}

func warnings(cfg *config.Config) []string {
	all := append([]string{}, cfg.Warnings...)
	for _, p := range cfg.OrderedProviders() {
		if p.MissingKey {
			all = append(all, fmt.Sprintf("providers.%s: %s is not set, so the provider is skipped", p.Name, p.APIKeyEnv))
		}
	}
	return all
}

func printPolicy(t *table, cfg *config.Config, warnings []string) {
	t.text("%s is valid.\n", cmp.Or(cfg.Path, "The built-in policy"))
	t.row("PROVIDER", "WHERE", "MODELS", "QUOTA")
	for _, p := range cfg.OrderedProviders() {
		var ids []string
		for _, m := range p.Models {
			ids = append(ids, m.ID)
		}
		place := fmt.Sprintf("%s (%s)", p.URL.Host, map[bool]string{true: "local", false: "cloud"}[p.Local()])
		t.row(p.Name, place, list(ids), cmp.Or(p.Limits(), "none"))
	}
	if len(warnings) > 0 {
		t.text("")
	}
	for _, warning := range warnings {
		t.text("warning: %s", warning)
	}
}
