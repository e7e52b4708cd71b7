package ollama

import (
	"errors"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
)

func TestLocalName(t *testing.T) {
	models := []Model{{Name: "qwen:7b"}, {Name: "tiny:latest"}, {Name: "copy:latest", Remote: true}, {Name: "COPY:latest"}}
	for _, tt := range []struct {
		version, id, want string
		err               error
	}{
		{"0.18.0", "qwen:7b", "qwen:7b:local", nil},
		{"0.17.9", "qwen:7b", "qwen:7b", nil},
		{"", " Registry.ollama.ai/library/TINY", "tiny:latest", nil},
		{"0.24.0", "qwen:7b:local", "qwen:7b:local", nil},
		{"0.24.0", "qwen", "", ErrNotInstalled},
		{"0.24.0", "COPY", "", ErrForwards},
		{"0.24.0", "glm: Cloud ", "", ErrForwards},
		{"0.24.0", "oss:120b-cloud", "", ErrForwards},
	} {
		if got, err := NewInventory(tt.version, models).LocalName(tt.id); got != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("on %q, LocalName(%q) = %q, %v; want %q, %v", tt.version, tt.id, got, err, tt.want, tt.err)
		}
	}
}

func TestWindowIsTheLesserOfWhatIsKnown(t *testing.T) {
	for _, tt := range []struct{ trained, configured, want int }{{8192, 4096, 4096}, {2048, 4096, 2048}, {0, 4096, 4096}, {8192, 0, 8192}, {}} {
		inv := NewInventory("", []Model{{Name: "m", ContextLength: tt.trained}})
		if got := inv.Window(&config.Model{ID: "m", Settings: config.Settings{ContextWindow: tt.configured}}); got != tt.want {
			t.Errorf("Window() = %d, want %+v", got, tt)
		}
	}
}

func TestOnlyPrivateAddressesPassUnlessDeclaredLocal(t *testing.T) {
	for address, private := range map[string]bool{
		"127.0.0.1:1": true, "10.1.2.3:1": true, "[::1]:1": true, "[::ffff:192.168.0.9]:1": true,
		"203.0.113.7:1": false, "[2001:db8::1]:1": false, "name:1": false,
	} {
		if err := checkAddress(&config.Provider{}, address); errors.Is(err, ErrNotPrivate) == private {
			t.Errorf("checkAddress(%q) = %v", address, err)
		}
		if err := checkAddress(&config.Provider{DeclaredLocal: new(true)}, address); err != nil {
			t.Errorf("checkAddress(%q) of a provider declared local = %v", address, err)
		}
	}
}
