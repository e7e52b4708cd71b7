package router

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/console"
)

// lookTime bounds how long the report waits for each Ollama.
const lookTime = 2 * time.Second

// Report says in plain words what the router has found, and gives a request to try.
// Call it once the server is listening.
func (s *Service) Report(ctx context.Context, w io.Writer) {
	var b strings.Builder
	srv, e := s.srv, s.pipeline.Current()
	policy := "the built-in policy"
	if e.Config.Path != "" {
		policy = e.Config.Path
	}
	fmt.Fprintf(&b, "Signalbox is listening on %s (HTTP) and %s (gRPC), with %s.\n", srv.URL(), srv.GRPCAddr(), policy)
	fmt.Fprintf(&b, "The console is at %s%s\n", srv.URL(), console.Path)
	key := ` -H "Authorization: Bearer $SIGNALBOX_KEY"`
	switch {
	case !srv.Guard.Ready():
		b.WriteString("It answers once the tokens service has given it the API keys.\n")
	case srv.Guard.Keyless():
		key = ""
		b.WriteString("No API key is needed: it answers this machine only.\n")
	default:
		b.WriteString("Callers need an API key.\n")
	}
	for _, p := range e.Config.OrderedProviders() {
		b.WriteString("\n")
		describeProvider(ctx, e, &b, p)
	}
	for _, warning := range e.Config.Warnings {
		fmt.Fprintf(&b, "\nWarning: %s", warning)
	}
	fmt.Fprintf(&b, "\n\nTry it:\n  curl %s/v1/generate%s -d '{\"prompt\": \"How do I list the pods in every namespace?\"}'\n", srv.URL(), key)
	_, _ = io.WriteString(w, strings.ReplaceAll(b.String(), "\n\n\n", "\n\n"))
}

func describeProvider(ctx context.Context, e *pipeline.Edition, b *strings.Builder, p *config.Provider) {
	place := "cloud"
	if p.Local() {
		place = "local"
	}
	switch {
	case p.Kind == config.KindOllama:
		describeOllama(ctx, e, b, p, place)
	case p.MissingKey:
		fmt.Fprintf(b, "%s (%s) has no key, so it is skipped; set %s to use %s.\n", p.Name, place, p.APIKeyEnv, p.Model)
	default:
		fmt.Fprintf(b, "%s (%s) serves %s at %s.\n", p.Name, place, p.Model, p.URL.Host)
	}
	if limits := p.Limits(); limits != "" {
		fmt.Fprintf(b, "  quota: %s\n", limits)
	}
}

func describeOllama(ctx context.Context, e *pipeline.Edition, b *strings.Builder, p *config.Provider, place string) {
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	inventory, err := e.Fleet.Watcher(p).Fresh(ctx)
	switch {
	case errors.Is(err, ollama.ErrNoList):
		fmt.Fprintf(b, "%s (%s): %s answers, but %v. It gets no local-only request until they can be.\n", p.Name, place, p.URL.Host, err)
	case err != nil:
		fmt.Fprintf(b, "%s (%s): Ollama is not reachable at %s; start it with `ollama serve`.\n", p.Name, place, p.URL.Host)
	default:
		fmt.Fprintf(b, "%s (%s): Ollama is reachable at %s.\n", p.Name, place, p.URL.Host)
	}
	for _, role := range config.AllRoles {
		m := e.Config.Role(role)
		if m == nil || m.Provider != p {
			continue
		}
		fmt.Fprintf(b, "  %s: %s", role, m.ID)
		if inventory != nil {
			if _, err := inventory.LocalName(m.ID); errors.Is(err, ollama.ErrNotInstalled) {
				fmt.Fprintf(b, " is not installed; run `ollama pull %s`", m.ID)
			} else if err != nil {
				b.WriteString(" forwards prompts to a cloud, so it gets no local-only request")
			}
		}
		if standIn := e.Fleet.Role(role); standIn != m {
			fmt.Fprintf(b, " (%s stands in)", standIn.ID)
		}
		b.WriteString("\n")
	}
}
