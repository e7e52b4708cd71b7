package server

import (
	"bytes"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/signalbox-router/signalbox/internal/config"
)

// The file is read, not watched: its content tells of a change however that was made,
// by a rename, a swap of symbolic links or on a network volume.
const (
	lookPause = 250 * time.Millisecond
	// settledLooks is how many more looks must find the same content. Half of a YAML
	// file is often a valid policy, which may lack its privacy rules.
	settledLooks = 3
)

// A Prepare does all that can fail in taking on a policy, and changes nothing. The
// commit that it returns is called only if every service of the process could prepare.
type Prepare func(*config.Config) (commit func(), err error)

type reloader struct {
	policy   atomic.Pointer[config.Config]
	mu       sync.Mutex
	prepares []Prepare
}

// Policy returns the policy in force. Call it once for each request or job, so that one
// policy holds throughout. What is built from a policy needs [Server.OnReload] instead.
func (s *Server) Policy() *config.Config { return s.reloader.policy.Load() }

// OnReload has a service follow the policy. Services commit in the order in which they were added.
func (s *Server) OnReload(p Prepare) { s.reloader.prepares = append(s.reloader.prepares, p) }

// Reload puts a policy in force in every service, or in none.
func (s *Server) Reload(next *config.Config) error {
	r := &s.reloader
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := s.Policy().CheckChange(next); err != nil {
		return err
	}
	commits := make([]func(), len(r.prepares))
	for i, prepare := range r.prepares {
		var err error
		if commits[i], err = prepare(next); err != nil {
			return err
		}
	}
	for _, commit := range commits {
		commit()
	}
	r.policy.Store(next)
	return nil
}

// A follower reloads a server's policy file.
type follower struct {
	*Server
	path    string
	reloads metric.Int64Counter
	failing metric.Int64Gauge
}

// Follow reloads the policy when its file changes, and at each signal, until the server
// closes. Call it once the services have been added.
func (s *Server) Follow(signals <-chan os.Signal) error {
	meter := otel.Meter("signalbox")
	f := &follower{Server: s, path: s.Config.Path}
	var reloadsErr, failingErr error
	f.reloads, reloadsErr = meter.Int64Counter("signalbox.config.reloads", metric.WithDescription("Changes of the policy file, applied or rejected."))
	f.failing, failingErr = meter.Int64Gauge("signalbox.config.failing", metric.WithDescription("1 while the policy file is rejected, and an older policy is in force."))
	if err := errors.Join(reloadsErr, failingErr); err != nil {
		return err
	}
	f.failing.Record(context.Background(), 0)
	var running sync.WaitGroup
	running.Go(func() { f.run(signals) })
	s.OnClose(func() error { running.Wait(); return nil })
	return nil
}

func (f *follower) run(signals <-chan os.Signal) {
	var looks <-chan time.Time
	// A pipe can be read only once.
	if info, err := os.Stat(f.path); err == nil && info.Mode().IsRegular() {
		looks = time.Tick(lookPause)
	}
	var seen reading
	for same := 0; ; {
		select {
		case <-f.closing.Done():
			return
		case <-signals:
			if looks == nil {
				f.Log.Warn("there is no policy file to read again; name one with --config")
				continue
			}
			if seen, same = read(f.path), settledLooks; !f.apply(seen) {
				f.Log.Info("the policy is unchanged", "file", f.path, "hash", f.Policy().Hash)
			}
		case <-looks:
			if now := read(f.path); !now.equal(seen) {
				seen, same = now, 0
			} else if same++; same == settledLooks {
				f.apply(seen)
			}
		}
	}
}

// A reading is a file's content, or why it has none.
type reading struct {
	data []byte
	err  error
}

func read(path string) reading {
	data, err := os.ReadFile(path)
	return reading{data, err}
}

func (r reading) equal(other reading) bool {
	return (r.err == nil) == (other.err == nil) && bytes.Equal(r.data, other.data)
}

// apply reports whether the file differs from the policy that was in force.
func (f *follower) apply(file reading) bool {
	var next *config.Config
	err := file.err
	if err == nil {
		next, err = config.Parse(f.path, file.data, os.Getenv)
	}
	changed := err != nil || next.Hash != f.Policy().Hash
	if err == nil && changed {
		err = f.Reload(next)
	}
	ctx := context.Background()
	if err != nil {
		f.failing.Record(ctx, 1)
		f.reloads.Add(ctx, 1, metric.WithAttributes(attribute.String("outcome", "rejected")))
		f.Log.Error("the policy file is rejected, and the old policy stays", "file", f.path, "hash", f.Policy().Hash, "error", err)
		return true
	}
	f.failing.Record(ctx, 0)
	if changed {
		f.reloads.Add(ctx, 1, metric.WithAttributes(attribute.String("outcome", "applied")))
		f.Log.Info("reloaded the policy", "file", f.path, "hash", next.Hash)
		for _, warning := range next.Warnings {
			f.Log.Warn(warning)
		}
	}
	return changed
}
