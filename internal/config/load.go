package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"reflect"

	"go.yaml.in/yaml/v3"
)

// Load reads a policy file. With no path it returns the built-in policy.
func Load(path string) (*Config, error) {
	if path == "" {
		return Parse("", []byte("{}"), os.Getenv)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	return Parse(path, data, os.Getenv)
}

// Parse reads a policy in JSON or YAML. The path only names it in messages, and
// getenv supplies provider keys and OLLAMA_HOST.
func Parse(path string, data []byte, getenv func(string) string) (*Config, error) {
	f := &faults{file: cmp.Or(path, "built-in policy"), lines: make(map[string]int)}
	root, err := parseTree(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.file, err)
	}
	c := newDefault(path)
	d := decoder{faults: f, warnings: &c.Warnings}
	d.decode(root, reflect.ValueOf(c), "")
	if d.nodes > maxNodes {
		f.add("", "its aliases expand to more than %d values", maxNodes)
	}
	// Each step relies on the one before, so later faults would only be echoes.
	if len(f.found) == 0 {
		c.resolveProviders(f, getenv)
	}
	if len(f.found) == 0 {
		c.checkRouting(f)
		c.checkSections(f)
		c.resolveNotify(f, getenv)
	}
	if err := f.err(); err != nil {
		return nil, err
	}
	c.warn(f)
	return c, c.hash()
}

func (c *Config) hash() error {
	canonical, err := yaml.Marshal(c)
	sum := sha256.Sum256(canonical)
	c.Hash = hex.EncodeToString(sum[:8])
	return err
}
