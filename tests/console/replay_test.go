package console_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestReplayShowsWhatWouldMove(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.expect("status of 400")
	r.ollama.Always(fake.Reply{Usage: &fake.Usage{Input: 50_000, Output: 10_000}})
	for _, prompt := range []string{query, query, query, diagnosis} {
		generate(r.Client, prompt, "")
	}
	r.open("replay")
	r.fill("policy", r.policy+"intent_overides: {}")
	r.click("Run the replay")
	r.see("[role=alert]", "intent_overides", "intent_overrides")

	r.fill("policy", r.policy)
	r.click("Run the replay")
	r.see(".empty", "Nothing moves")

	candidate := suite.WriteFile(t, "models.yaml", "\uFEFF"+r.policy+"intent_overrides: {QUERY: claude}")
	r.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{candidate}))
	r.until(`document.getElementsByName('policy')[0].value.endsWith('claude}')`)
	r.click("Run the replay")
	r.see(".tiles", "Would move 3 75% of 4 requests", "+$0.60")
	r.see("tr", "ollama/llama3.2:3b", "claude/claude-sonnet-5-5", "Leaves")
	r.see("tr", "claude", "tokens a day", "180K of 200K")
}
