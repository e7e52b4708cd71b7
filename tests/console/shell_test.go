package console_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestKeyboardAndTheme(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.prefer("dark")
	r.open("nowhere")
	r.see(".empty", "no such page")
	r.press("2")
	r.see("h1", "Playground")
	r.press("/12")
	r.until(`document.activeElement.value.endsWith('12')`)
	r.press(kb.Escape + "?")
	r.see("dialog", "Keyboard shortcuts")
	r.press(kb.Escape)
	r.count("dialog", 0)

	// The focus stays on a control that is drawn again.
	r.press("1")
	r.see("h1", "Overview")
	r.press(kb.Tab + kb.Tab + kb.Enter)
	r.until(`document.activeElement.matches('[aria-current]') && document.activeElement.innerText === '24 hours'`)

	const isDark = `(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128)`
	r.until(isDark)
	r.click("Switch between light and dark")
	r.open("overview")
	r.see("h1", "Overview")
	r.until("!" + isDark)
}

// It also shows that a breach of the policy would fail any other test.
func TestThePolicyRefusesMarkupAndIsHeard(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.expect("TrustedHTML")
	r.open("playground")
	r.see("h1", "Playground")
	if got := r.text(`try { document.body.innerHTML = '<b>bold</b>'; } catch (error) { error.name; }`); got != "TypeError" {
		t.Errorf("writing markup gave %q", got)
	}
	suite.Eventually(t, "the browser reports it", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return slices.ContainsFunc(r.messages, func(m string) bool { return strings.Contains(m, "TrustedHTML") })
	})
}
