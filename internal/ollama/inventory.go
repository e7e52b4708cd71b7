package ollama

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/signalbox-router/signalbox/internal/config"
)

// Why a model cannot take a local-only prompt.
var (
	ErrNotInstalled = errors.New("is not installed")
	ErrForwards     = errors.New("forwards prompts to a cloud")
)

// localSuffix makes a server refuse a model that it would otherwise forward.
const localSuffix = ":local"

// A Model is one installed model. A zero number means unknown.
type Model struct {
	// Name is as the server lists it, tag included.
	Name string
	// Remote means that the server passes this model's prompts on to a cloud.
	Remote bool
	// Tools, Vision, Thinking and Embedding say nothing unless CapabilitiesKnown.
	Tools, Vision, Thinking, Embedding bool
	CapabilitiesKnown                  bool
	// ContextLength is the length that the model was trained for.
	ContextLength int
	// Size is in bytes.
	Size int64
}

// An Inventory is what a server had at one moment. It must not be changed.
type Inventory struct {
	// Version is empty when the server did not say.
	Version string
	Models  []Model

	byName            map[string]installed
	refusesTruncation bool
}

// installed holds the name to send ready made, because every request needs it.
type installed struct {
	Model
	localName string
}

// NewInventory returns the inventory of a server with this version and these models.
func NewInventory(version string, models []Model) *Inventory {
	inv := &Inventory{
		Version:           version,
		Models:            models,
		byName:            make(map[string]installed, len(models)),
		refusesTruncation: atLeast(version, 0, 12, 6),
	}
	suffix := ""
	if atLeast(version, 0, 18, 0) {
		suffix = localSuffix
	}
	for _, m := range models {
		// Of names that differ only in case, the server may pick either.
		if key := canonical(m.Name); !inv.byName[key].Remote {
			inv.byName[key] = installed{m, m.Name + suffix}
		}
	}
	return inv
}

// Model finds an installed model as Ollama would: in any letter case, and with
// the tag "latest" when the id has none.
func (inv *Inventory) Model(id string) (Model, bool) {
	m, ok := inv.byName[canonical(id)]
	return m.Model, ok
}

// LocalName returns the name to send so that the prompt cannot be forwarded. The
// error wraps [ErrNotInstalled] or [ErrForwards].
func (inv *Inventory) LocalName(id string) (string, error) {
	m, ok := inv.byName[canonical(id)]
	switch {
	case m.Remote || config.ForwardsByName(id):
		return "", fmt.Errorf("model %q %w", id, ErrForwards)
	case !ok:
		return "", fmt.Errorf("model %q %w; run: ollama pull %s", id, ErrNotInstalled, id)
	}
	return m.localName, nil
}

// CanRefuseTruncation reports whether the server honours "truncate": false. Others
// cut a prompt that is too long without a word.
func (inv *Inventory) CanRefuseTruncation() bool { return inv.refusesTruncation }

// Window returns the num_ctx for every call to a model, since a change reloads it:
// the configured window or the trained length, whichever is less. It is zero when
// neither is known.
func (inv *Inventory) Window(model *config.Model) int {
	m, _ := inv.Model(model.ID)
	if m.ContextLength > 0 && model.ContextWindow > 0 {
		return min(m.ContextLength, model.ContextWindow)
	}
	return max(m.ContextLength, model.ContextWindow)
}

// canonical drops each part of a name that Ollama would fill in by itself.
func canonical(id string) string {
	id = strings.ToLower(strings.TrimSpace(id))
	id = strings.TrimSuffix(strings.TrimSuffix(id, localSuffix), ":latest")
	return strings.TrimPrefix(strings.TrimPrefix(id, "registry.ollama.ai/"), "library/")
}

func atLeast(version string, want ...int) bool {
	var major, minor, patch int
	_, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.%d.%d", &major, &minor, &patch)
	return err == nil && slices.Compare([]int{major, minor, patch}, want) >= 0
}
