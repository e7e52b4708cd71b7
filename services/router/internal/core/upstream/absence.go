package upstream

import (
	"context"
	"errors"

	"github.com/signalbox-router/signalbox/internal/ollama"
)

// Absence names what is wrong with an Ollama model that no call has to find out; or is empty.
func (e *Endpoint) Absence(ctx context.Context) string {
	if e.server.watcher == nil {
		return ""
	}
	inventory, err := e.server.watcher.Fresh(ctx)
	if err != nil {
		return noInventory(err).Word()
	}
	if _, err := inventory.LocalName(e.Model.ID); errors.Is(err, ollama.ErrNotInstalled) {
		return "not_installed"
	}
	return ""
}
