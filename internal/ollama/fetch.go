package ollama

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/signalbox-router/signalbox/internal/config"
)

// fewModels is how many may be installed for all of them to be looked at closely.
// Showing a model makes the server read its file.
const fewModels = 16

// ErrNoList means that a server answered, but not with a list of its models.
var ErrNoList = errors.New("its models cannot be listed")

// facts are the fields that /api/tags and /api/show have in common.
type facts struct {
	RemoteHost   string   `json:"remote_host"`
	RemoteModel  string   `json:"remote_model"`
	Capabilities []string `json:"capabilities"`
}

func (f facts) remote() bool { return f.RemoteHost != "" || f.RemoteModel != "" }

type tag struct {
	facts
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
}

func (t tag) forwards() bool { return t.remote() || config.ForwardsByName(t.Name) }

// details is what /api/show adds to a tag.
type details struct {
	facts
	contextLength int
}

// Inventory asks the server what it has. Only /api/tags has to answer: without
// /api/version or /api/show, their facts are left unknown.
func (c *Client) Inventory(ctx context.Context) (*Inventory, error) {
	var list struct {
		Models []tag `json:"models"`
	}
	if err := c.call(ctx, "/api/tags", nil, &list); errors.Is(err, errUnanswered) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoList, err)
	}
	var server struct {
		Version string `json:"version"`
	}
	_ = c.call(ctx, "/api/version", nil, &server)

	shown := c.showAll(ctx, list.Models)
	models := make([]Model, len(list.Models))
	for i, t := range list.Models {
		models[i] = describe(t, shown[i])
	}
	return NewInventory(server.Version, models), nil
}

func describe(t tag, d details) Model {
	can := slices.Concat(t.Capabilities, d.Capabilities)
	return Model{
		Name:              t.Name,
		Remote:            t.forwards() || d.remote(),
		Tools:             slices.Contains(can, "tools"),
		Vision:            slices.Contains(can, "vision"),
		Thinking:          slices.Contains(can, "thinking"),
		Embedding:         slices.Contains(can, "embedding"),
		CapabilitiesKnown: len(can) > 0,
		ContextLength:     d.contextLength,
		Size:              t.Size,
	}
}

// showAll returns the details of each tag, and forgets models that are gone.
func (c *Client) showAll(ctx context.Context, tags []tag) []details {
	c.mu.Lock()
	before := c.shown
	c.mu.Unlock()

	all, known := make([]details, len(tags)), make([]bool, len(tags))
	var wg sync.WaitGroup
	for i, t := range tags {
		all[i], known[i] = before[t.Digest]
		// For a model that forwards, even this question would go to the cloud.
		if !known[i] && !t.forwards() && (len(tags) <= fewModels || c.configured(t.Name)) {
			wg.Go(func() { all[i], known[i] = c.show(ctx, t.Name) })
		}
	}
	wg.Wait()

	shown := make(map[string]details)
	for i, t := range tags {
		if known[i] && t.Digest != "" {
			shown[t.Digest] = all[i]
		}
	}
	c.mu.Lock()
	c.shown = shown
	c.mu.Unlock()
	return all
}

func (c *Client) configured(name string) bool {
	return slices.ContainsFunc(c.provider.Models, func(m *config.Model) bool { return canonical(m.ID) == canonical(name) })
}

func (c *Client) show(ctx context.Context, name string) (details, bool) {
	var reply struct {
		facts
		Info map[string]json.RawMessage `json:"model_info"`
	}
	if c.call(ctx, "/api/show", map[string]string{"model": name}, &reply) != nil {
		return details{}, false
	}
	d := details{facts: reply.facts}
	// A key that is missing or of another type leaves the length unknown.
	var architecture string
	_ = json.Unmarshal(reply.Info["general.architecture"], &architecture)
	_ = json.Unmarshal(reply.Info[architecture+".context_length"], &d.contextLength)
	return d, true
}
