// Package ollama is the local-only Ollama client that the services share.
//
// A server on loopback can still pass a prompt on to Ollama's hosted service, so
// an address proves too little. An [Inventory] says which models stay on the
// machine, and [Watcher.Ask] sends nothing unless it shows that the model does.
// No call uses an environment proxy or follows a redirect.
package ollama

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/signalbox-router/signalbox/internal/config"
)

// maxReply is far above the largest real reply, a model's licence and tensor list.
const maxReply = 16 << 20

// A Client talks to one Ollama server. It is safe for concurrent use.
type Client struct {
	provider  *config.Provider
	transport *http.Transport

	mu    sync.Mutex
	shown map[string]details // by digest
}

// New returns a client of the provider's server.
func New(p *config.Provider) *Client {
	return &Client{provider: p, transport: Transport(p)}
}

// A StatusError is a reply other than 200, a redirect included. It leaves out the
// server's message, which may quote the prompt.
type StatusError struct {
	Path   string
	Status int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("ollama answered %s with %d %s", e.Path, e.Status, http.StatusText(e.Status))
}

var errUnanswered = errors.New("reach ollama")

// call posts the request as JSON, or gets the path when the request is nil.
func (c *Client) call(ctx context.Context, path string, request, reply any) error {
	method, body := http.MethodGet, new(bytes.Buffer)
	if request != nil {
		method = http.MethodPost
		if err := json.NewEncoder(body).Encode(request); err != nil {
			return fmt.Errorf("encode the request for %s: %w", path, err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.provider.URL.JoinPath(path).String(), body)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.provider.Key != "" {
		req.Header.Set("Authorization", "Bearer "+string(c.provider.Key))
	}
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("%w at %s: %w", errUnanswered, c.provider.URL.Host, err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if resp.StatusCode != http.StatusOK {
		return &StatusError{Path: path, Status: resp.StatusCode}
	}
	if err == nil {
		err = json.Unmarshal(data, reply)
	}
	if err != nil {
		return fmt.Errorf("read ollama's reply to %s: %w", path, err)
	}
	return nil
}
