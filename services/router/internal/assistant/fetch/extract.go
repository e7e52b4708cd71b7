package fetch

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
)

const mostElements = 50_000

var errNoText = errors.New("it has no text to read; a page that scripts fill in cannot be fetched")

func extract(body []byte, contentType string, from *url.URL) (*Page, error) {
	kind, _, _ := mime.ParseMediaType(contentType)
	if kind == "" || kind == "application/octet-stream" {
		kind, _, _ = mime.ParseMediaType(http.DetectContentType(body))
	}
	format := scorerv1.Format_FORMAT_TEXT
	switch {
	case kind == "text/html" || kind == "application/xhtml+xml":
		return article(decode(body, contentType), from)
	case !strings.HasPrefix(kind, "text/"):
		return nil, fmt.Errorf("it is %.60s, and only HTML, Markdown and text can be read", kind)
	// Code hosts serve Markdown as plain text.
	case strings.HasSuffix(kind, "markdown") || strings.EqualFold(path.Ext(from.Path), ".md"):
		format = scorerv1.Format_FORMAT_MARKDOWN
	}
	text := decode(body, contentType)
	if strings.TrimSpace(text) == "" {
		return nil, errNoText
	}
	return &Page{Text: text, Format: format}, nil
}

func decode(body []byte, contentType string) string {
	// A guess is made from the first kilobyte alone, which is often ASCII.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !utf8.Valid(body) {
		if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	return strings.TrimPrefix(strings.ToValidUTF8(string(body), "\uFFFD"), "\uFEFF")
}

// article drops a page's menus and scripts. The rest stays HTML, so that knowledge can cut it at its headings.
func article(text string, from *url.URL) (*Page, error) {
	doc, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	parser := readability.NewParser()
	parser.MaxElemsToParse = mostElements
	// Links are made absolute, and must not gain the URL's password.
	base := url.URL{Scheme: from.Scheme, Host: from.Host, Path: from.Path}
	found, err := parser.ParseAndMutate(doc, &base)
	if err != nil {
		return nil, err
	}
	var plain, marked strings.Builder
	if found.Node == nil || found.RenderText(&plain) != nil || strings.TrimSpace(plain.String()) == "" {
		return nil, errNoText
	}
	if err := found.RenderHTML(&marked); err != nil {
		return nil, err
	}
	return &Page{Title: found.Title(), Text: marked.String(), Format: scorerv1.Format_FORMAT_HTML}, nil
}
