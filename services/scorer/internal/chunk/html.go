package chunk

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// IsHTML reports whether a text begins as a web page does.
func IsHTML(text string) bool {
	text = strings.TrimLeft(text, "\ufeff \t\r\n")
	text = strings.ToLower(text[:min(len(text), 16)])
	for _, opening := range []string{"<!doctype html", "<html", "<head", "<body", "<h1>", "<article"} {
		if strings.HasPrefix(text, opening) {
			return true
		}
	}
	return false
}

// HTML cuts a page's readable text at its headings. It reads tags as they come and
// builds no tree, so no nesting is too deep.
func HTML(title, text string) Document {
	var p page
	p.Title = title
	tokens := html.NewTokenizer(strings.NewReader(normalise(text)))
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken: // a string can only end
			p.endBlock()
			p.Title = cmp.Or(p.Title, shorten(p.pageTitle))
			return p.finish()
		case html.TextToken:
			p.write(string(tokens.Text()))
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			p.tag(atom.Lookup(name), kind)
		}
	}
}

type page struct {
	builder
	text strings.Builder
	// pageTitle gives way to a leading h1, since it often has the site's name too.
	pageTitle string
	// level is that of the heading being read, if any.
	level int
	// hidden is the element whose content is being passed over, and depth its nesting.
	hidden atom.Atom
	depth  int
	inPre  bool
	// gap is what parts the next words from those before.
	gap string
}

func (p *page) write(text string) {
	switch words := strings.Join(strings.Fields(text), " "); {
	case p.depth > 0:
		if p.hidden == atom.Title {
			p.pageTitle = cmp.Or(p.pageTitle, words)
		}
	case p.inPre:
		p.text.WriteString(text)
	case words == "":
		p.gap = cmp.Or(p.gap, " ")
	default:
		if text[0] != words[0] {
			p.gap = cmp.Or(p.gap, " ")
		}
		if p.text.Len() > 0 {
			p.text.WriteString(p.gap)
		}
		p.text.WriteString(words)
		if p.gap = ""; text[len(text)-1] != words[len(words)-1] {
			p.gap = " "
		}
	}
}

func (p *page) tag(name atom.Atom, kind html.TokenType) {
	opens := kind == html.StartTagToken
	if p.depth > 0 {
		if name == p.hidden && opens {
			p.depth++
		} else if name == p.hidden && kind == html.EndTagToken {
			p.depth--
		}
		return
	}
	switch name {
	case atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Nav, atom.Iframe, atom.Select:
		if opens {
			p.hidden, p.depth = name, 1
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if p.endBlock(); opens {
			p.level = int(name.String()[1] - '0')
		}
	case atom.Pre:
		p.endBlock()
		p.inPre = opens
	case atom.P, atom.Div, atom.Ul, atom.Ol, atom.Dl, atom.Table, atom.Blockquote, atom.Section, atom.Article, atom.Main,
		atom.Header, atom.Footer, atom.Aside, atom.Details, atom.Hr:
		if p.level == 0 || p.text.Len() > maxTitle {
			p.endBlock()
		}
	case atom.Br, atom.Li, atom.Tr, atom.Dt, atom.Dd, atom.Summary:
		if p.gap = "\n"; p.inPre {
			p.text.WriteByte('\n')
		}
	case atom.Td, atom.Th:
		if p.gap != "\n" {
			p.gap = " | "
		}
	}
}

func (p *page) endBlock() {
	if p.level > 0 {
		p.heading(p.level, p.text.String())
	} else {
		p.block(p.text.String())
	}
	p.text.Reset()
	p.level = 0
}
