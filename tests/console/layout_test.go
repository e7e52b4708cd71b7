package console_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/signalbox-router/signalbox/tests/suite"
)

var screenshots = flag.String("screenshots", "", "a folder for a picture of each page, in both themes and at each width")

var pages = []string{"overview", "playground", "requests", "handoffs", "alerts", "knowledge", "keys", "replay"}

func TestEveryPageFitsAndIsLabelled(t *testing.T) {
	r := start(t, suite.Apart, adminEnv)
	r.expect("status of 401")
	r.open("overview")
	r.see(".gate", "Sign in")
	r.inspect("sign-in")
	r.signIn(adminKey)
	for _, page := range pages {
		r.visit(page)
		r.see(".empty")
		r.inspect("empty-" + page)
	}

	details := r.sample(t)
	for _, page := range pages {
		r.visit(page)
		switch page {
		case "playground":
			r.fill("prompt", "Roll back the orders database and the checkout service in both clusters, and tell mei.lin@acme-pay.com")
			r.click("Send")
			r.see(".stack", "See its attempts")
		case "replay":
			r.fill("policy", r.policy+"intent_overrides:\n  QUERY: gemini\n  CODE_REVIEW: claude\ncomplexity_routing:\n  \"4\": claude\n")
			r.click("Run the replay")
			r.see(".tile", "Would move")
		}
		r.inspect(page)
	}
	for _, route := range append(details, "overview?range=7d", "overview?range=30d") {
		r.visit(route)
		name, _, _ := strings.Cut(route, "/")
		r.inspect("one-" + strings.Replace(name, "?range=", "-", 1))
	}
	r.visit("keys")
	r.click("Create a key")
	r.inspect("new-key")
}

// visit goes to a route without a reload, and waits for its data.
func (b *browser) visit(route string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](`new Promise((done) => {
		const hash = '#/' + `+suite.Quote(route)+`;
		if (location.hash === hash) done();
		addEventListener('hashchange', () => done(), {once: true});
		location.hash = hash;
	})`, chromedp.EvalAwaitPromise))
	b.count(".loading", 0)
}

// faults lists what is wrong with the page as it stands.
const faults = `[
	document.documentElement.scrollWidth > innerWidth && 'it scrolls sideways',
	/undefined|NaN|\[object|\bnull\b/.exec(document.body.innerText)?.[0],
	document.querySelector('[role=alert]')?.innerText,
	...[...document.querySelectorAll('.table')].map((e) => e.scrollWidth > e.clientWidth && 'a table is cut off'),
	...[...document.querySelectorAll('.chart > svg')].map((e) => !e.querySelector('text') && 'a chart has no labels'),
	...[...document.querySelectorAll('a, button, input, select, textarea')].map((e) =>
		e.checkVisibility() && !(e.ariaLabel || e.labels?.length || e.innerText.trim()) && e.outerHTML + ' has no name'),
].filter(Boolean).join('; ')`

// inspect checks the page at each width.
func (b *browser) inspect(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"phone", 375, 740}, {"tablet", 820, 1100}, {"laptop", 1280, 720}, {"desktop", 1440, 900}} {
		b.do(chromedp.EmulateViewport(screen.width, screen.height), chromedp.Evaluate[chromedp.Void](
			`new Promise((done) => { scrollTo(0, 0); requestAnimationFrame(() => requestAnimationFrame(() => done())); })`, chromedp.EvalAwaitPromise))
		if found := b.text(faults); found != "" {
			b.t.Errorf("%s, on a %s: %s", name, screen.name, found)
		}
		if *screenshots != "" {
			b.photograph(name + "-" + screen.name)
		}
	}
}

func (b *browser) photograph(name string) {
	b.t.Helper()
	for _, theme := range []string{"dark", "light"} {
		b.prefer(theme)
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		b.must(err)
		b.must(os.WriteFile(filepath.Join(*screenshots, name+"-"+theme+".png"), picture, 0o600))
	}
}

func (b *browser) prefer(theme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
	})
	b.must(err)
}
