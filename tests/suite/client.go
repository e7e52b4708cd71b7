package suite

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// A Client calls one process as one caller. Other goroutines than the test's may
// use [Client.Try] only.
type Client struct {
	// URL has no path, and GRPCAddr is host:port.
	URL, GRPCAddr string
	// Key is sent as a bearer token, unless it is empty.
	Key string
	// HTTP uses no proxy, and trusts the certificates in SSL_CERT_FILE.
	HTTP *http.Client

	t   testing.TB
	env []string
	tls *tls.Config
}

func newClient(t testing.TB, env []string) *Client {
	t.Helper()
	c := &Client{t: t, env: env, Key: lookup(env, "SIGNALBOX_ADMIN_KEY"), tls: &tls.Config{RootCAs: x509.NewCertPool()}}
	if file := lookup(env, "SSL_CERT_FILE"); file != "" {
		pem, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		c.tls.RootCAs.AppendCertsFromPEM(pem)
	}
	c.HTTP = &http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: c.tls.Clone(), MaxIdleConnsPerHost: 128, ExpectContinueTimeout: patience}}
	t.Cleanup(c.HTTP.CloseIdleConnections)
	return c
}

// As returns a client that sends another key, or none.
func (c *Client) As(key string) *Client {
	other := *c
	other.Key = key
	return &other
}

// In returns a client that reports to a subtest.
func (c *Client) In(t testing.TB) *Client {
	other := *c
	other.t = t
	return &other
}

// Get is [Client.Do] without a body.
func (c *Client) Get(path string, headers ...string) *Reply {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil, headers...)
}

// Post is [Client.Do] for a POST.
func (c *Client) Post(path string, body any, headers ...string) *Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body, headers...)
}

// Do is [Client.Try], and fails the test unless a whole reply arrives.
func (c *Client) Do(method, path string, body any, headers ...string) *Reply {
	c.t.Helper()
	reply, err := c.Try(method, path, body, headers...)
	if err != nil {
		c.t.Fatal(err)
	}
	return reply
}

// Try sends a [Client.NewRequest], and reads the reply. If that breaks off, it
// returns what arrived along with the error.
func (c *Client) Try(method, path string, body any, headers ...string) (*Reply, error) {
	return c.TryWithin(context.Background(), method, path, body, headers...)
}

// TryWithin is [Client.Try], and hangs up when the context ends.
func (c *Client) TryWithin(ctx context.Context, method, path string, body any, headers ...string) (*Reply, error) {
	req, err := c.NewRequest(ctx, method, path, body, headers...)
	if err != nil {
		return nil, err
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return &Reply{Status: resp.StatusCode, Header: resp.Header, Body: string(data), t: c.t, request: method + " " + path}, err
}

// NewRequest returns a request for [Client.HTTP] to send. A body that is a string,
// bytes or a reader goes as it is, and any other as JSON. Headers are "Name: value".
func (c *Client) NewRequest(ctx context.Context, method, path string, body any, headers ...string) (*http.Request, error) {
	content, err := encode(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, content)
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.Key != "" {
		req.Header.Set("Authorization", "Bearer "+c.Key)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		req.Header.Set(name, strings.TrimSpace(value))
	}
	req.Host = req.Header.Get("Host")
	return req, nil
}

func encode(body any) (io.Reader, error) {
	var data []byte
	var err error
	switch body := body.(type) {
	case nil:
	case io.Reader:
		return body, nil
	case string:
		data = []byte(body)
	case []byte:
		data = body
	case proto.Message:
		data, err = protojson.Marshal(body)
	default:
		data, err = json.Marshal(body)
	}
	return bytes.NewReader(data), err
}

// Quote returns text as a JSON string, for bodies that are written out.
func Quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// Conn opens a gRPC connection that sends the key, and closes it when the test ends.
func (c *Client) Conn(extra ...grpc.DialOption) *grpc.ClientConn {
	c.t.Helper()
	transport := insecure.NewCredentials()
	if c.secure() {
		transport = credentials.NewTLS(c.tls)
	}
	opts := []grpc.DialOption{
		grpc.WithTransportCredentials(transport), grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64 << 20)),
	}
	if c.Key != "" {
		opts = append(opts, grpc.WithPerRPCCredentials(Metadata{"authorization": "Bearer " + c.Key}))
	}
	conn, err := grpc.NewClient(c.GRPCAddr, append(opts, extra...)...)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { conn.Close() })
	return conn
}

// Target returns the gRPC address as Signalbox's own programs take it.
func (c *Client) Target() string {
	if c.secure() {
		return "tls://" + c.GRPCAddr
	}
	return c.GRPCAddr
}

func (c *Client) secure() bool { return strings.HasPrefix(c.URL, "https:") }

// Metadata is sent with every call, when given to [grpc.WithPerRPCCredentials].
type Metadata map[string]string

// GetRequestMetadata implements [credentials.PerRPCCredentials].
func (m Metadata) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return m, nil
}

// RequireTransportSecurity implements [credentials.PerRPCCredentials].
func (Metadata) RequireTransportSecurity() bool { return false }
