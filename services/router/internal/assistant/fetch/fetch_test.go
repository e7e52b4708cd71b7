package fetch

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// The rule is tested as a function: none of these addresses is connected to.
func TestOnlyAddressesOnTheInternetArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7",
		false: `127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 0.1.2.3 198.18.0.1 224.0.0.1 255.255.255.255
			:: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1
			64:ff9b:1::1 2002:a00:1:: 2002:a00:1::%eth0 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := public(netip.MustParseAddr(address)); got != want {
				t.Errorf("public(%s) = %t", address, got)
			}
		}
	}
}

func TestTheAllowListNamesWholeHosts(t *testing.T) {
	list := allowList{"Wiki.corp", "docs.corp:8443", "[fd00::1]"}
	for hostPort, want := range map[string]bool{
		"wiki.corp:80": true, "docs.corp:8443": true, "[fd00::1]:443": true,
		"docs.corp:22": false, "a.wiki.corp:80": false, "wiki.corp.example:80": false,
	} {
		if got := list.has(hostPort); got != want {
			t.Errorf("has(%s) = %t", hostPort, got)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (address string, allowed []string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL, []string{server.Listener.Addr().String()}
}

func TestNeverConnectsToAnUnlistedServerOnLoopback(t *testing.T) {
	unlisted, _ := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	wiki, allowed := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, unlisted, http.StatusFound) })
	for _, address := range []string{unlisted, strings.Replace(unlisted, "127.0.0.1", "localhost", 1), wiki} {
		if _, err := New().Get(t.Context(), address, allowed); err == nil || err.Code != llm.CodeForbidden {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestSaysWhyAPageCannotBeRead(t *testing.T) {
	wiki, allowed := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch hops, _ := strconv.Atoi(r.URL.Query().Get("hops")); {
		case hops > 0:
			http.Redirect(w, r, fmt.Sprint("/text?hops=", hops-1), http.StatusFound)
		case r.URL.Path == "/text":
			_, _ = io.WriteString(w, "Drain it first.")
		case r.URL.Path == "/large":
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = io.WriteString(packed, strings.Repeat("a", largestPage+1))
			packed.Close()
		case r.URL.Path == "/pdf":
			_, _ = io.WriteString(w, "%PDF-1.7")
		case r.URL.Path == "/app":
			_, _ = io.WriteString(w, `<html><div id="root"></div><script>render()</script>`)
		case r.URL.Path == "/deep":
			_, _ = io.WriteString(w, "<html>"+strings.Repeat("<div>", 100_000))
		case r.URL.Path == "/slow":
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	})
	for path, want := range map[string]string{
		"/text?hops=6": "more than 5 times", "/large": "limit of 4 MiB", "/pdf": "application/pdf", "/app": "no text", "/deep": "512", "/gone": "HTTP 404",
	} {
		if _, err := New().Get(t.Context(), wiki+path, allowed); err == nil || !strings.Contains(err.Message, want) {
			t.Errorf("%s: %v, want %q", path, err, want)
		}
	}
	hurried, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := New().Get(hurried, wiki+"/slow", allowed); err == nil || !strings.Contains(err.Message, "did not arrive") {
		t.Errorf("a slow page: %v", err)
	}
	page, err := New().Get(t.Context(), strings.Replace(wiki, "//", "//me:password@", 1)+"/text?hops=5#top", allowed)
	if err != nil || page.URL != wiki+"/text?hops=5" || page.Text != "Drain it first." {
		t.Errorf("five redirects: %+v, %v", page, err)
	}
}

func TestReadsEachFormatAndEncoding(t *testing.T) {
	for _, tt := range []struct {
		path, contentType, body, want string
		format                        scorerv1.Format
	}{
		{"/a.md", "text/plain", "\uFEFF# Drain", "# Drain", scorerv1.Format_FORMAT_MARKDOWN},
		{"/a", "text/plain; charset=big5", "\xb8\xea\xae\xc6\xae\x77", "資料庫", scorerv1.Format_FORMAT_TEXT},
		{"/a", "text/html", `<meta charset="gbk"><p>` + "\xca\xfd\xbe\xdd\xbf\xe2", "数据库", scorerv1.Format_FORMAT_HTML},
		{"/a", "", "<html><script>" + strings.Repeat("track();", 500) + "</script><p>資料庫</p>", "資料庫", scorerv1.Format_FORMAT_HTML},
		{"/a", "text/html", "<h2>Steps</h2><p>Drain it.</p><pre>kubectl drain\n  node-1</pre>", "<pre>kubectl drain\n  node-1</pre>", scorerv1.Format_FORMAT_HTML},
	} {
		page, err := extract([]byte(tt.body), tt.contentType, &url.URL{Path: tt.path})
		if err != nil || !strings.Contains(page.Text, tt.want) || strings.Contains(page.Text, "track") || page.Format != tt.format {
			t.Errorf("%.40q: %+v, %v", tt.body, page, err)
		}
	}
}

func BenchmarkExtract(b *testing.B) {
	paragraphs := strings.Repeat("<p>"+strings.Repeat("Drain it, then wait. ", 4)+"</p>", 40_000)
	for name, body := range map[string]string{"flat": paragraphs, "deep": strings.Repeat("<div>Step.", 400) + paragraphs} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = extract([]byte(body), "text/html", &url.URL{})
			}
		})
	}
}
