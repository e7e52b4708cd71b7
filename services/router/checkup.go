package router

import (
	"context"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// A Checkup is what trying one model showed.
type Checkup = upstream.Checkup

// The results of a [Checkup], besides "skipped".
const (
	Works = upstream.Works
	Fails = upstream.Fails
)

// CheckUp looks every model of a policy up at its provider, which costs no tokens.
func CheckUp(ctx context.Context, cfg *config.Config) []Checkup { return upstream.CheckUp(ctx, cfg) }
