// Package console serves the web console, a static page that calls the public API.
//
// The files hold no data, so they need no key. The page builds its elements one by
// one, and its security policy forbids turning any string into markup or script, so
// prompts, answers and alert labels stay text.
package console

import (
	"bytes"
	"embed"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

// Path is where the console is served.
const Path = "/ui/"

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed static
var static embed.FS

// The system's own table may be wrong, and a browser runs no module of another type.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// Serve answers a request for a file under [Path].
func Serve(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, Path)
	if name == "" {
		name = "index.html"
	}
	data, err := fs.ReadFile(static, "static/"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	h := w.Header()
	h.Set("Content-Type", types[path.Ext(name)])
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	// Each load asks again, so that an upgrade never leaves old modules among new ones.
	h.Set("Cache-Control", "no-cache")
	h.Set("Etag", fmt.Sprintf(`"%x-%08x"`, len(data), crc32.ChecksumIEEE(data)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}

// OrElse sends a browser at the root to the console, and leaves programs to next.
func OrElse(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Vary", "Accept")
		if !strings.Contains(r.Header.Get("Accept"), "text/html") {
			next(w, r)
			return
		}
		// It is relative, like the page's own addresses, to work under a proxy's prefix.
		w.Header().Set("Location", "."+Path)
		w.WriteHeader(http.StatusFound)
	}
}
