package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const readyTime = 3 * time.Second

// readyCommand is a container's health check, since a static image has no curl. It reads
// the same variables as the server beside it.
func readyCommand(p Program) *cobra.Command {
	var addr, cert string
	cmd := &cobra.Command{
		Use: "ready", Short: "Exit 0 if the running server is ready, as its /readyz says", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := FromEnvironment(cmd.Flags()); err != nil {
				return err
			}
			return askReady(cmd.Context(), addr, cert != "")
		},
	}
	cmd.Flags().StringVar(&addr, "http", p.HTTP, "the server's `ADDR` for HTTP")
	cmd.Flags().StringVar(&cert, "tls-cert", "", "the server's certificate `FILE`, if it has one")
	return cmd
}

func askReady(ctx context.Context, listening string, secure bool) error {
	addr, err := resolve("--http", listening)
	if err != nil {
		return err
	}
	if addr.IP == nil || addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	ctx, cancel := context.WithTimeout(ctx, readyTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr.String()+"/readyz", nil)
	if err != nil {
		return err
	}
	if secure {
		req.URL.Scheme = "https"
	}
	// The certificate is for the server's public name, and nothing is sent that needs trust.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("not ready: %w", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(resp.Body, 200))
		return fmt.Errorf("not ready: %s: %q", resp.Status, strings.TrimSpace(string(why)))
	}
	return nil
}
