// Package fetch reads the text of a web page for a user who must not gain the router's
// place in the network.
//
// It connects only to public addresses and to the hosts that the team has listed. It
// uses no proxy, which would hide the address, and bounds size, time and redirects.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

const (
	longestURL    = 4096
	largestPage   = 4 << 20 // once decompressed
	fetchTime     = 20 * time.Second
	mostRedirects = 5
	// atOnce bounds the memory of pages being read.
	atOnce = 4
)

var errRedirects = fmt.Errorf("it redirects more than %d times", mostRedirects)

// A Page is what is worth reading at a URL.
type Page struct {
	// URL is the one that was asked for, without a password or fragment.
	URL string
	// Title is empty unless the page is HTML.
	Title  string
	Text   string
	Format scorerv1.Format
}

// A Fetcher is safe for concurrent use.
type Fetcher struct{ slots chan struct{} }

// New returns a fetcher.
func New() *Fetcher { return &Fetcher{make(chan struct{}, atOnce)} }

// Get reads a page, which may also be at one of the allowed hosts: each is a name or
// address with an optional port. Its errors are for the user.
func (f *Fetcher) Get(ctx context.Context, address string, allowHosts []string) (*Page, *llm.Error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || req.URL.Scheme != "http" && req.URL.Scheme != "https" || req.URL.Hostname() == "" || len(req.URL.String()) > longestURL {
		return nil, llm.Errorf(llm.CodeInvalid, "that is no URL to fetch; it must begin with https:// or http://, and have at most %d bytes", longestURL)
	}
	req.Header.Set("User-Agent", "Signalbox")
	req.Header.Set("Accept", "text/html, text/markdown, text/plain")
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-ctx.Done():
		return nil, llm.Errorf(llm.CodeRateLimited, "too many pages are being fetched; try again")
	}
	page, err := read(req, allowHosts)
	switch {
	case errors.Is(err, errNotPublic):
		return nil, llm.Errorf(llm.CodeForbidden, "the URL leads to a loopback, private or link-local address; "+
			"if that is the team's own wiki, add its host to chat.fetch_allow_hosts")
	case errors.Is(err, context.DeadlineExceeded):
		return nil, llm.Errorf(llm.CodeInvalid, "the page cannot be learned: it did not arrive within %v", fetchTime)
	case err != nil:
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return nil, llm.Errorf(llm.CodeInvalid, "the page cannot be learned: %.300v", err)
	}
	source := *req.URL
	source.User, source.Fragment = nil, ""
	page.URL = source.String()
	return page, nil
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > mostRedirects {
		return errRedirects
	}
	next.Header.Del("Referer") // the query may hold a token
	return nil
}

func read(req *http.Request, allowed allowList) (*Page, error) {
	transport := &http.Transport{DialContext: allowed.dial, DisableKeepAlives: true, MaxResponseHeaderBytes: 256 << 10, TLSHandshakeTimeout: fetchTime}
	resp, err := (&http.Client{Transport: transport, CheckRedirect: checkRedirect}).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("its server answers with HTTP %d", resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, largestPage+1))
	if err != nil {
		return nil, err
	}
	if len(body) > largestPage {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", largestPage>>20)
	}
	return extract(body, resp.Header.Get("Content-Type"), resp.Request.URL)
}
