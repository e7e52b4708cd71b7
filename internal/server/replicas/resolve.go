package replicas

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/attributes"
	"google.golang.org/grpc/resolver"

	"github.com/signalbox-router/signalbox/internal/background"
)

// gRPC's own resolver looks a name up again only after a connection has failed, and
// then at most twice a minute, so it would never notice that a service has grown.
const (
	lookUpPause = time.Second
	lookUpTime  = 3 * time.Second
)

// A host is one name or address in a target.
type host struct {
	name, port string
	dns        *net.Resolver
}

func parseHost(target string) (_ *host, err error) {
	h := &host{dns: net.DefaultResolver}
	if rest, ok := strings.CutPrefix(target, "dns://"); ok {
		var server string
		if server, target, _ = strings.Cut(rest, "/"); server != "" {
			if _, _, err := net.SplitHostPort(server); err != nil {
				server = net.JoinHostPort(strings.Trim(server, "[]"), "53")
			}
			h.dns = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, server)
			}}
		}
	}
	if h.name, h.port, err = net.SplitHostPort(target); h.name == "" {
		h.name = "localhost"
	}
	return h, err
}

// Scheme implements [resolver.Builder].
func (*service) Scheme() string { return name }

// Build implements [resolver.Builder].
func (s *service) Build(_ resolver.Target, client resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	ctx, stop := context.WithCancel(context.Background())
	r := &roster{service: s, client: client, stop: stop, found: make(map[*host][]string)}
	for _, h := range s.hosts {
		r.running.Go(func() { r.follow(ctx, h) })
	}
	r.running.Go(func() { r.count(ctx) })
	return r, nil
}

// A roster keeps a client's list of replicas, and counts their silences.
type roster struct {
	*service
	client  resolver.ClientConn
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	found    map[*host][]string
	replicas map[string]*replica
}

// ResolveNow implements [resolver.Resolver]. The next look-up is never far off.
func (*roster) ResolveNow(resolver.ResolveNowOptions) {}

// Close implements [resolver.Resolver].
func (r *roster) Close() {
	r.stop()
	r.running.Wait()
}

func (r *roster) follow(ctx context.Context, h *host) {
	for ctx.Err() == nil {
		bounded, cancel := context.WithTimeout(ctx, lookUpTime)
		ips, err := h.dns.LookupHost(bounded, h.name)
		cancel()
		r.update(h, ips, err)
		if net.ParseIP(h.name) != nil {
			return
		}
		background.Pause(ctx, lookUpPause, nil)
	}
}

// update keeps a host's last addresses when a look-up fails: trouble with DNS takes no replica away.
func (r *roster) update(h *host, ips []string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		if len(r.replicas) == 0 && !errors.Is(err, context.Canceled) {
			r.client.ReportError(err)
		}
		return
	}
	r.found[h] = ips
	var state resolver.State
	replicas := make(map[string]*replica)
	for h, ips := range r.found {
		for _, ip := range ips {
			addr := net.JoinHostPort(ip, h.port)
			if replicas[addr] != nil {
				continue
			}
			if replicas[addr] = r.replicas[addr]; replicas[addr] == nil {
				replicas[addr] = &replica{service: r.service}
			}
			state.Addresses = append(state.Addresses, resolver.Address{
				Addr: addr, ServerName: net.JoinHostPort(h.name, h.port), Attributes: attributes.New(replicaKey{}, replicas[addr]),
			})
		}
	}
	r.replicas = replicas
	_ = r.client.UpdateState(state) // it fails only for an empty list, or a client that is closing
}

func (r *roster) count(ctx context.Context) {
	for beats := time.Tick(Beat); ; {
		select {
		case <-beats:
		case <-ctx.Done():
			return
		}
		r.quiet.beats.Add(1)
		r.mu.Lock()
		for _, replica := range r.replicas {
			replica.beat()
		}
		r.mu.Unlock()
	}
}
