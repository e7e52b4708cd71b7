package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"
)

func fetch(h http.HandlerFunc, target, header, value string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, target, nil)
	r.Header.Set(header, value)
	h(w, r)
	return w
}

// The page names its files, which name theirs: all must be served, and none be left over.
func TestEveryFileIsReachedAndServedUnderThePolicy(t *testing.T) {
	reference := regexp.MustCompile(`(?m)^import .* from '(.+)';$|(?:href|src)="(.+?)"`)
	reached := make(map[string]bool)
	var visit func(name string)
	visit = func(name string) {
		if reached[name] {
			return
		}
		reached[name] = true
		w := fetch(Serve, Path+name, "Accept", "*/*")
		if h := w.Header(); w.Code != http.StatusOK || h.Get("Content-Type") == "" || !strings.HasPrefix(h.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Fatalf("%s: status %d with %v", name, w.Code, h)
		}
		if again := fetch(Serve, Path+name, "If-None-Match", w.Header().Get("Etag")); again.Code != http.StatusNotModified {
			t.Errorf("%s: status %d for a copy that is current", name, again.Code)
		}
		for _, m := range reference.FindAllStringSubmatch(w.Body.String(), -1) {
			visit(path.Join(path.Dir(name), m[1]+m[2]))
		}
	}
	visit("index.html")
	_ = fs.WalkDir(static, "static", func(name string, d fs.DirEntry, _ error) error {
		if !d.IsDir() && !reached[strings.TrimPrefix(name, "static/")] {
			t.Errorf("nothing loads %s", name)
		}
		return nil
	})
}

func TestOnlyFilesAreServed(t *testing.T) {
	for _, name := range []string{"js", "js/", "missing.js", "../console.go", "%2e%2e/console.go"} {
		if w := fetch(Serve, Path+name, "Accept", "*/*"); w.Code != http.StatusNotFound {
			t.Errorf("%s: status %d", name, w.Code)
		}
	}
}

func TestOnlyBrowsersAreSentToTheConsole(t *testing.T) {
	root := OrElse(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	for accept, want := range map[string]int{"text/html,*/*;q=0.8": http.StatusFound, "*/*": http.StatusNoContent, "": http.StatusNoContent} {
		if w := fetch(root, "/", "Accept", accept); w.Code != want {
			t.Errorf("Accept %q: status %d, want %d", accept, w.Code, want)
		}
	}
}
