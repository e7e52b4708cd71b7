package upstream

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// The results of a [Checkup].
const (
	Works   = "ok"
	Skipped = "skipped"
	Fails   = "failed"
)

// A Checkup is what trying one model showed.
type Checkup struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Result   string `json:"result"`
	// Advice gives the cause and the fix. It never quotes a provider, which may quote the key.
	Advice string `json:"advice,omitempty"`
}

// CheckUp looks every model of a policy up at its provider, which costs no tokens.
func CheckUp(ctx context.Context, cfg *config.Config) []Checkup {
	f := NewFleet(cfg, Network, nil)
	defer f.Close()
	var models []*config.Model
	for _, p := range cfg.OrderedProviders() {
		models = append(models, p.Models...)
	}
	checkups := make([]Checkup, len(models))
	var all sync.WaitGroup
	for i, m := range models {
		all.Go(func() {
			checkups[i] = Checkup{Provider: m.Provider.Name, Model: m.ID}
			checkups[i].Result, checkups[i].Advice = f.checkUp(ctx, f.Endpoint(m))
		})
	}
	all.Wait()
	return checkups
}

func (f *Fleet) checkUp(ctx context.Context, e *Endpoint) (result, advice string) {
	m, p := e.Model, e.Model.Provider
	if p.MissingKey {
		return Skipped, fmt.Sprintf("set %s to use it", p.APIKeyEnv)
	}
	status, body, err := e.lookUp(ctx, maxListBytes)
	switch {
	case err != nil:
		return Fails, e.server.scrub(adviseOnConnection(p, err))
	case status == http.StatusNotFound && p.Kind == config.KindOllama: // it may lack only /api/version
		return f.checkUpOllama(ctx, m)
	case status != http.StatusOK:
		return Fails, e.adviseOnStatus(status, body)
	case !json.Valid(body):
		return Fails, fmt.Sprintf("%s answers, but not as a server of kind %s would; check base_url and kind", p.URL.Host, p.Kind)
	case p.Kind == config.KindOllama:
		return f.checkUpOllama(ctx, m)
	case p.Kind == config.KindOpenAI:
		return checkUpListed(m, body)
	}
	return Works, ""
}

// maxListBytes is room for a gateway's list of some thousands of models.
const maxListBytes = 16 << 20

func adviseOnConnection(p *config.Provider, err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	_, unknown := errors.AsType[*net.DNSError](err)
	fix := "check base_url, and that the server is running"
	switch {
	case errors.Is(err, ollama.ErrNotPrivate):
		return fmt.Sprintf("%s is %v", p.URL.Host, ollama.ErrNotPrivate)
	case untrusted:
		fix = "if its certificate is your own, name its authority's file in SSL_CERT_FILE"
	case notTLS:
		fix = "it does not speak TLS, so start base_url with http://"
	case unknown:
		fix = "check the host's name in base_url, and this machine's DNS"
	case p.Kind == config.KindOllama:
		fix = "start it with `ollama serve`, or set base_url or OLLAMA_HOST to where it runs"
	case !p.Local():
		fix = "check base_url, the network and HTTPS_PROXY"
	}
	return fmt.Sprintf("%s is not reachable (%v); %s", p.URL.Host, err, fix)
}

func (e *Endpoint) adviseOnStatus(status int, body []byte) string {
	p := e.Model.Provider
	fix := "try again later"
	// These two are asked about the server, and the others about the model.
	ofServer := p.Kind == config.KindOllama || p.Kind == config.KindOpenAI
	switch class := e.server.codec.Classify(status, body).Class; {
	case status/100 == 3:
		fix = "redirects are not followed, so set base_url to the final address"
	case class == llm.BadKey && p.Key == "":
		fix = "it wants a key, so set api_key_env to the name of a variable that holds one"
	case class == llm.BadKey:
		fix = "it refuses the key, so put a valid one in " + p.APIKeyEnv
	case class == llm.Billing:
		fix = "add credit to the account, or raise its spending limit"
	case class == llm.RateLimited || class == llm.DailyQuota:
		fix = "the account is at its rate limit or quota, so wait or raise that"
	case status == http.StatusNotFound && p.Kind == config.KindOpenAI:
		fix = "check base_url, which usually ends in /v1"
	case status == http.StatusNotFound && !ofServer:
		fix = "it has no such model for this key, so name a current one, or check base_url"
	case status < http.StatusInternalServerError:
		fix = "check base_url and kind"
	}
	return fmt.Sprintf("%s answered %d %s; %s", p.URL.Host, status, http.StatusText(status), fix)
}

func (f *Fleet) checkUpOllama(ctx context.Context, m *config.Model) (result, advice string) {
	inventory, err := f.Watcher(m.Provider).Fresh(ctx)
	if err != nil {
		return Fails, fmt.Sprintf("%v; check base_url and kind", err)
	}
	installed, found := inventory.Model(m.ID)
	switch {
	case !found:
		advice = fmt.Sprintf("it is not installed; run `ollama pull %s`", m.ID)
		for _, role := range config.AllRoles {
			if standIn := f.Role(role); f.cfg.Role(role) == m && standIn != m {
				return Works, fmt.Sprintf("%s (%s stands in)", advice, standIn.ID)
			}
		}
		return Fails, advice
	case installed.Remote && m.Local:
		return Works, "it forwards prompts to a cloud, so it gets no local-only request"
	case !inventory.CanRefuseTruncation():
		return Works, "this Ollama cuts long prompts without a word; upgrade it to v0.12.6 or later"
	}
	return Works, ""
}

func checkUpListed(m *config.Model, body []byte) (result, advice string) {
	var list struct{ Data []struct{ ID string } }
	_ = json.Unmarshal(body, &list) // a list in another form names no model
	var ids []string
	for _, listed := range list.Data {
		ids = append(ids, listed.ID)
	}
	switch {
	case len(ids) == 0:
		return Works, "it lists no models, so the id is not checked"
	case !slices.Contains(ids, m.ID):
		return Fails, fmt.Sprintf("it does not list this model; %.400s", config.Suggest(m.ID, ids))
	}
	return Works, ""
}
