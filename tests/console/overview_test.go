package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestOverviewShowsWhereRequestsGoAndWhatIsBroken(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.do(chromedp.Navigate(r.URL))
	r.see(".status", "Nothing needs attention")
	r.see(".empty", "No calls in the last hour")

	r.ollama.Always(fake.Reply{Usage: &fake.Usage{Input: 1000, Output: 1000}})
	r.claude.Always(fake.Reply{Usage: &fake.Usage{Input: 100_000, Output: 50_000}})
	r.gemini.Always(fake.Reply{Fault: fake.BadKey})
	for _, prompt := range []string{query, query, query, diagnosis} {
		generate(r.Client, prompt, "")
	}
	generate(r.Client, "Roll back the orders database", riskier)
	for range 3 {
		generate(r.Client, "Deploy orders", risky+`, "model": "gemini"`)
	}
	for _, span := range []string{"24 hours", "7 days", "30 days", "1 hour"} {
		r.click(span)
		r.see("[aria-current=true]", span)
		r.see(".tiles", "Calls 8 ", "Stayed local 50%", "Failed 38%", "Spend $0.70")
		r.until(`['.local', '.cloud', '.bad', '.saved'].every((tone) => document.querySelector('.thirds rect' + tone))`)
	}
	r.see(".status", "gemini-3.8-flash is down: auth", "claude has used 75% of its daily tokens", "38% of calls failed")
	r.see("tr", "gemini-3.8-flash", "Open auth")
	r.see("tr", "llama3.2:3b", "Closed")
	r.count(`.marked[aria-valuenow="75"] .warn`, 1)
	r.until(`[...document.querySelectorAll('.ribbon')].some((e) => e.textContent === 'QUERY → llama3.2:3b: 3')`)

	r.do(chromedp.Focus(chromedp.CSS(`.chart[aria-label^="Calls by complexity"]`)))
	r.press(kb.ArrowLeft)
	r.see(".tip", "Complexity 5", "Cloud 1", "Local 0")

	r.click("gemini-3.8-flash is down")
	r.count("tr.linked", 3)
}

func TestTheLevelIsForcedAndLifted(t *testing.T) {
	r := start(t, suite.OneProcess)
	level := func() string { return r.Get("/v1/degradation").Want(http.StatusOK).Get("level").String() }
	r.open("overview")
	r.click("4 · Human")
	r.click("Cancel")
	r.click("3 · Canned")
	if got := level(); got != "LEVEL_NORMAL" {
		t.Errorf("before it is confirmed, the level is %s", got)
	}
	r.click("Force level 3")
	r.see("[aria-pressed=true]", "3 · Canned")

	r.click("Playground")
	r.see(".banner", "Level 3 is forced")
	r.fill("prompt", query)
	r.click("Send")
	r.see(".card", "Canned reply", "cause: operator")
	r.count(".answer:empty", 1)

	r.click("Lift it on the overview")
	r.click("Automatic")
	r.click("Lift it")
	r.count(".banner:empty", 1)
	if got := level(); got != "LEVEL_NORMAL" {
		t.Errorf("once it is lifted, the level is %s", got)
	}
}

func TestAnOutageHidesOnlyWhatItMust(t *testing.T) {
	r := start(t, suite.Apart, adminEnv)
	r.expect("status of 401", "status of 503", "net::ERR_")
	r.Tokens.Kill()
	r.open("overview")
	r.signIn(adminKey)
	r.see(".status", "Budgets cannot be read", "Automatic")
	r.see("tr", "llama3.2:3b", "Closed")
	r.see("[role=alert]", "Try again")

	r.Tokens.Restart()
	r.AwaitUsage(0)
	r.click("Try again")
	r.see(".budgets", "claude daily tokens")

	r.Router.Kill()
	r.see(".card", "Signalbox is not reachable", "This is as of", "llama3.2:3b")
}
