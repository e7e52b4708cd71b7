package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// saveSecret returns the key that a dialog shows, and closes the dialog.
func (b *browser) saveSecret() string {
	b.t.Helper()
	b.see(".secret")
	b.press(kb.Escape + kb.Escape)
	secret := b.text(`document.querySelector('dialog[open] .secret').textContent`)
	b.click("I have saved it")
	b.count(".secret", 0)
	return secret
}

func TestTheFirstKeyLocksNobodyOut(t *testing.T) {
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := start(t, topology)
		r.expect("status of 400", "status of 401")
		r.open("keys")
		r.click("Create the first key")
		r.fill("name", "ops")
		r.press(kb.Enter)
		admin := r.As(r.saveSecret())
		r.see(".who", "ops Admin")
		r.Get("/v1/keys").Want(http.StatusUnauthorized)

		// A new tab has no session storage.
		r.do(chromedp.Evaluate[chromedp.Void]("sessionStorage.clear()"))
		r.open("keys")
		r.click("Create a key")
		r.fill("name", "ci")
		r.fill("daily_usd", "2.5")
		r.fill("monthly_tokens", "0")
		r.fill("targets", "olama")
		r.choose("ttl", "86400s")
		r.click("logs")
		r.click("Create")
		r.see("[role=alert]", "olama")
		r.fill("targets", "ollama, gemini")
		r.click("Create")
		caller := r.As(r.saveSecret())
		r.see("tr", "ci Caller Active expires in 24 h", "$2.50 a day 0 tokens a month", "May send logs", "ollama", "gemini")
		if key := admin.Get("/v1/keys").Get(`keys.#(name=="ci")`); key.Get("daily_tokens").Value() != nil || key.Get("monthly_tokens").String() != "0" {
			t.Errorf("an empty limit and a zero were stored as %s", key)
		}

		r.click("Revoke ci")
		r.click("Revoke")
		r.see("tr", "ci Caller Revoked")
		suite.Eventually(t, "the key is refused", func() bool { return caller.Get("/v1/caller").Status == http.StatusUnauthorized })

		r.click("Revoke ops")
		r.see("dialog", "will be signed out", "last stored admin")
		r.click("Revoke")
		r.see(".gate", "was revoked")
	})
}

// A call that the key may not make would be a 403 in the browser's console.
func TestACallerSeesOnlyItsOwn(t *testing.T) {
	r := start(t, suite.OneProcess, adminEnv)
	r.expect("status of 401")
	bot := r.As(r.NewKey(`{"name": "bot", "daily_usd": 3}`))
	generate(bot, query, "")
	generate(r.Client, diagnosis, "")
	fire(r.Client, pairs{"alertname": "AnothersAlert"}, nil, "")
	r.Post("/v1/knowledge", pairs{"text": playbook}).Want(http.StatusOK)
	receipt := r.handOff(bot, "Restart the api")

	r.open("handoffs/" + receipt)
	for key, want := range map[string]string{"wrong": "not valid", "金鑰": "not an API key"} {
		r.fill("key", key)
		r.click("Sign in")
		r.see("[role=alert]", want)
	}
	r.signIn(" " + bot.Key + " ")
	r.see("main", "Restart the api", "Nobody has answered yet")
	r.count("main form", 0)
	r.count("aside nav a", 6)

	for route, want := range map[string]string{
		"overview": "Calls 1 ", "requests": "llama3.2:3b", "handoffs": "Look up your handoff", "alerts": "No alerts yet",
		"knowledge": "Checkout latency", "keys": "needs an admin", "replay": "needs an admin",
	} {
		r.visit(route)
		r.see("main", want)
		r.until(`!/qwen|claude daily|Degradation level|Notes to review/.test(document.body.innerText)`)
	}

	r.until(`localStorage.length === 0`)
	r.click("Sign out")
	r.see(".gate", "Sign in")
	r.until(`sessionStorage.length === 0`)
}
