package console_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// patience is only ever spent on a failure.
const patience = time.Minute

// A browser is a Chromium with a new profile. Whatever it writes to its console fails
// the test: exceptions, breaches of the security policy, and failed requests.
type browser struct {
	t    *testing.T
	ctx  context.Context
	root string

	mu       sync.Mutex
	expected []string
	messages []string
}

func newBrowser(t *testing.T, root string) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(suite.Need(t, "chromium")), chromedp.DisableGPU, chromedp.WindowSize(1440, 900),
		chromedp.NoInheritEnv, chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+t.TempDir()),
		// The browser's own services may reach nothing but this machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, _ = chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx, root: root}
	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for m, err := range messages {
			// Debugging lines are the browser's advice on forms.
			if err == nil && m.Type != chromedp.ConsoleDebug {
				b.mu.Lock()
				b.messages = append(b.messages, m.Text+" at "+m.URL)
				b.mu.Unlock()
			}
		}
	})
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx)
		stop()
		reading.Wait()
		for _, m := range b.messages {
			if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(m, part) }) {
				t.Errorf("the browser's console has: %s", m)
			}
		}
	})
	return b
}

// expect allows the console's messages that hold this text, such as "status of 401".
func (b *browser) expect(parts ...string) { b.expected = append(b.expected, parts...) }

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.must(chromedp.Do(ctx, steps...))
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// open loads a route afresh, as a link in a notification does.
func (b *browser) open(route string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.root+"/ui/#/"+route))
}

func (b *browser) text(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	b.must(err)
	return text
}

// until waits for an expression to be true, across reloads. Each %s is a quoted argument.
func (b *browser) until(format string, args ...string) {
	b.t.Helper()
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i] = suite.Quote(arg)
	}
	expression := fmt.Sprintf(format, quoted...)
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		done, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if done {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s (%v); the page says:\n%s", expression, err, b.text("document.body.innerText"))
		}
	}
}

// see waits until an element that a selector picks shows all of some texts. White space counts as one space.
func (b *browser) see(selector string, texts ...string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() &&
		%s.split('\0').every((text) => (e.innerText ?? e.textContent).replace(/\s+/g, ' ').includes(text)))`, selector, strings.Join(texts, "\x00"))
}

// count waits until a selector picks so many elements.
func (b *browser) count(selector string, n int) {
	b.t.Helper()
	b.until(`document.querySelectorAll(%s).length === Number(%s)`, selector, fmt.Sprint(n))
}

// click presses the button, link or check box whose name begins with a label, once nothing covers it.
func (b *browser) click(label string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll('button, a, label.check')].filter((e) => (e.ariaLabel ?? e.innerText).trim().startsWith(%s)).some((e) => {
		e.scrollIntoView({block: 'center'});
		const box = e.getClientRects()[0];
		if (!box || e.form?.ariaBusy && e.type === 'submit' || !e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
		e.click();
		return true;
	})`, label)
}

// fill replaces the text of the field with a name, as pasting does.
func (b *browser) fill(name, text string) {
	b.t.Helper()
	b.until(`[...document.getElementsByName(%s)].some((e) => (e.focus(), e.select?.(), e === document.activeElement))`, name)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.must(err)
}

func (b *browser) choose(name, value string) {
	b.t.Helper()
	b.until(`[...document.getElementsByName(%[1]s)].some((e) => (e.value = %[2]s, e.value === %[2]s && e.dispatchEvent(new Event('change'))))`, name, value)
}

func (b *browser) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func (b *browser) signIn(key string) {
	b.t.Helper()
	b.see(".gate", "Sign in")
	b.fill("key", key)
	b.click("Sign in")
	b.see(".shell")
}

// hostile would add elements, and run, if it were ever read as markup.
const hostile = `"><img class=pwn src=x onerror=console.error(1)></svg><script class=pwn>throw 2</script>`

// seeAsText waits until an element shows the hostile text as it is.
func (b *browser) seeAsText(selector string) {
	b.t.Helper()
	b.see(selector, hostile)
	b.count(".pwn", 0)
}
