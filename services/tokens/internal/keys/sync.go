package keys

import (
	"context"
	"maps"
	"sync"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

const (
	// pollTime is how long SyncKeys holds a call open. It is short so that a router
	// soon notices a frozen service, and a shutdown is not held up.
	pollTime = time.Second
	// A router that has not called for goneAfter is not waited for.
	goneAfter = 2 * pollTime
	// catchUpTime bounds the wait for a router that has stalled.
	catchUpTime = time.Second
)

// SyncKeys implements [tokensv1.KeySyncServiceServer].
func (s *Service) SyncKeys(ctx context.Context, req *tokensv1.SyncKeysRequest) (*tokensv1.SyncKeysResponse, error) {
	s.routers.saw(req.GetRouterId(), req.GetVersion())
	st, err := s.load(ctx)
	if err == nil && req.GetWait() && st.version == req.GetVersion() {
		select {
		case <-st.replaced:
		case <-time.After(pollTime):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		st, err = s.load(ctx)
	}
	if err != nil {
		return nil, toStatus(err)
	}
	resp := &tokensv1.SyncKeysResponse{Version: st.version}
	if st.version != req.GetVersion() {
		resp.Keys = st.all
	}
	return resp, nil
}

// routers remembers which version of the keys each router is using.
type routers struct {
	mu   sync.Mutex
	byID map[string]sighting
}

type sighting struct {
	version string
	at      time.Time
}

func (r *routers) saw(id, version string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil {
		r.byID = make(map[string]sighting)
	}
	maps.DeleteFunc(r.byID, func(_ string, s sighting) bool { return time.Since(s.at) > goneAfter })
	r.byID[id] = sighting{version, time.Now()}
}

func (r *routers) allHave(version string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.byID {
		if s.version != version && time.Since(s.at) <= goneAfter {
			return false
		}
	}
	return true
}

// await returns once every router uses the current version, or has had its time.
func (r *routers) await(ctx context.Context, current func() string) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTime)
	defer cancel()
	for ctx.Err() == nil && !r.allHave(current()) {
		time.Sleep(2 * time.Millisecond)
	}
}
