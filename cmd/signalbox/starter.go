package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
)

const (
	lookTime      = 10 * time.Second
	geminiWarning = "On Gemini's free tier, Google may train on prompts and have people read them; use a key from a project with billing."
)

// A starter is a first policy. It routes as the built-in one does on this machine,
// with the choices that a team is likeliest to change written out.
type starter struct {
	Schema    string `json:"$schema,omitempty" yaml:"-"`
	Providers struct {
		Ollama starterOllama `json:"ollama" yaml:"ollama"`
		Gemini *starterCloud `json:"gemini,omitempty" yaml:"gemini,omitempty"`
		Claude *starterCloud `json:"claude,omitempty" yaml:"claude,omitempty"`
	} `json:"providers" yaml:"providers"`
	ComplexityRouting map[string]string `json:"complexity_routing" yaml:"complexity_routing"`

	notes []string
}

type starterOllama struct {
	BaseURL string                 `json:"base_url" yaml:"base_url"`
	Models  map[config.Role]string `json:"models" yaml:"models"`
}

type starterCloud struct {
	Model        string `json:"model" yaml:"model"`
	APIKeyEnv    string `json:"api_key_env" yaml:"api_key_env"`
	DailyQuota   int64  `json:"daily_quota" yaml:"daily_quota"`
	MonthlyQuota int64  `json:"monthly_quota" yaml:"monthly_quota"`
}

func newStarter(ctx context.Context) (*starter, error) {
	builtIn, err := config.Load("")
	if err != nil {
		return nil, badUsage("OLLAMA_HOST cannot be used: %w", err)
	}
	s := new(starter)
	s.findModels(ctx, builtIn.Providers["ollama"])
	s.Providers.Gemini = s.findKey(builtIn.Providers["gemini"])
	s.note("%s", geminiWarning)
	s.Providers.Claude = s.findKey(builtIn.Providers["claude"])
	if os.Getenv("OPENAI_API_KEY") != "" {
		s.note(`OPENAI_API_KEY is set. To use it, add the provider "openai" with a "model", and name it in complexity_routing.`)
	}

	var gemini, claude string
	if s.Providers.Gemini != nil {
		gemini = "gemini"
	}
	if s.Providers.Claude != nil {
		claude = "claude"
	}
	main, fast := s.Providers.Ollama.Models[config.RoleDefault], s.Providers.Ollama.Models[config.RoleFast]
	s.ComplexityRouting = map[string]string{"1": fast, "2": main, "3": main, "4": cmp.Or(gemini, claude, main), "5": cmp.Or(claude, gemini, main)}
	return s, nil
}

func (s *starter) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *starter) findKey(p *config.Provider) *starterCloud {
	if p.MissingKey {
		s.note("%s is not set, so %s is left out.", p.APIKeyEnv, p.Name)
		return nil
	}
	return &starterCloud{Model: p.Model, APIKeyEnv: p.APIKeyEnv, DailyQuota: p.DailyQuota.Tokens, MonthlyQuota: p.MonthlyQuota.Tokens}
}

// findModels keeps Ollama even when it finds none, because local-only requests have nowhere else to go.
func (s *starter) findModels(ctx context.Context, p *config.Provider) {
	models := map[config.Role]string{config.RoleDefault: p.Roles.Default, config.RoleFast: p.Roles.Fast}
	s.Providers.Ollama = starterOllama{BaseURL: p.BaseURL, Models: models}
	if !p.Local() {
		s.note(`%s is not a private address, so it counts as a cloud; set "local": true on ollama if it is your own server.`, p.URL.Host)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	inventory, err := ollama.New(p).Inventory(ctx)
	if err != nil {
		s.note("Ollama is not reachable at %s, and local-only requests need it. Start it with `ollama serve`, then pull %s and %s.",
			p.URL.Host, p.Roles.Default, p.Roles.Fast)
		return
	}
	if embedders := inventory.Local(true); len(embedders) > 0 {
		models[config.RoleEmbedding] = embedders[0].Name
	}
	usable := func(id string) string {
		if _, err := inventory.LocalName(id); err != nil {
			return ""
		}
		return id
	}
	main := cmp.Or(usable(p.Roles.Default), inventory.StandIn())
	if main == "" {
		s.note("Ollama has no local chat model; run `ollama pull %s` and `ollama pull %s`.", p.Roles.Default, p.Roles.Fast)
		return
	}
	models[config.RoleDefault], models[config.RoleFast] = main, cmp.Or(usable(p.Roles.Fast), main)
}

func (s *starter) render(asYAML bool) ([]byte, error) {
	if !asYAML {
		text, err := json.MarshalIndent(s, "", "  ")
		return append(text, '\n'), err
	}
	text := bytes.NewBufferString("# yaml-language-server: $schema=" + s.Schema + "\n")
	e := yaml.NewEncoder(text)
	e.SetIndent(2)
	err := cmp.Or(e.Encode(s), e.Close())
	return text.Bytes(), err
}
