package intent

import (
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent/internal/classify"
)

// Check says why [New] would refuse a policy, if it would. It starts nothing.
func Check(cfg *config.Config) error {
	_, err := classify.New(cfg.Intent)
	return err
}
