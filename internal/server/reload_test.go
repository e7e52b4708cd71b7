package server_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/server"
)

func TestAReloadCommitsInEveryServiceOrInNone(t *testing.T) {
	first, next := new(config.Config), new(config.Config)
	f := newFixture(t, server.Options{Program: server.AllInOne, Config: first})
	var committed []string
	faults := map[string]error{"router": errors.New("a bad pattern")}
	for _, name := range []string{"intent", "router", "alerts"} {
		f.OnReload(func(*config.Config) (func(), error) {
			return func() { committed = append(committed, name) }, faults[name]
		})
	}
	if err := f.Reload(next); !errors.Is(err, faults["router"]) || committed != nil || f.Policy() != first {
		t.Errorf("Reload() = %v, after committing %v", err, committed)
	}
	clear(faults)
	if err := f.Reload(next); err != nil || !slices.Equal(committed, []string{"intent", "router", "alerts"}) || f.Policy() != next {
		t.Errorf("Reload() = %v, after committing %v", err, committed)
	}
}
