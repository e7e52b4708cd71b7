package replay

import (
	"os"
	"slices"

	"github.com/signalbox-router/signalbox/internal/config"
)

// placeholder stands for every secret. It has the form of a bot's token, too.
const placeholder = "0:set"

// readCandidate parses a policy without showing it the environment, which its api_key_env
// could otherwise probe. It learns whether the variables that the policy in force names
// are set, as an admin can see anyway. It returns the others, which are taken to be set.
func readCandidate(text string, inForce *config.Config) (cfg *config.Config, assumed []string, err error) {
	isSet := make(map[string]bool)
	for _, p := range inForce.OrderedProviders() {
		isSet[p.APIKeyEnv] = p.Key != ""
	}
	cfg, err = config.Parse("candidate", []byte(text), func(name string) string {
		if set, known := isSet[name]; known && !set {
			return ""
		} else if name == "OLLAMA_HOST" {
			return os.Getenv(name)
		}
		return placeholder
	})
	if err != nil {
		return nil, nil, err
	}
	for _, p := range cfg.OrderedProviders() {
		if _, known := isSet[p.APIKeyEnv]; !known && p.APIKeyEnv != "" && !slices.Contains(assumed, p.APIKeyEnv) {
			assumed = append(assumed, p.APIKeyEnv)
		}
	}
	return cfg, assumed, nil
}
