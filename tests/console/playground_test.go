package console_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestPlaygroundExplainsAndStreams(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.open("playground")
	r.fill("prompt", "Restart the orders database in both clusters")
	r.click("Route only")
	r.see(".step", "RESTART", "sure")
	r.see(".factors li", "+2", "cross cluster", "both clusters")
	r.see(".step", "May use a cloud")
	r.see(".plan li:first-child", "claude")
	r.click("Keep it local")
	r.click("Route only")
	r.see(".step", "Local only", "asked for it")
	r.click("Keep it local")
	if calls := len(r.ollama.Calls()) + len(r.claude.Calls()); calls != 0 {
		t.Errorf("routing made %d calls", calls)
	}

	gate := make(chan struct{})
	r.ollama.Script(fake.Reply{Text: []string{"記憶體不足. ", "It is killed. ", hostile}, After: 2, Gate: gate, Bytewise: true})
	r.fill("prompt", diagnosis+" "+hostile)
	r.press(kb.Enter, chromedp.ModifierCtrl)
	r.see(".answer", "記憶體不足.")
	r.see(".card", "is answering")
	r.see(".step", "Local only", "It may be a diagnosis")
	close(gate)
	r.seeAsText(".answer")
	r.see(".plan li", "qwen2.5:7b-instruct", "Answered")

	r.click("See its attempts")
	r.see(".facts", "DIAGNOSE", "Local only")
	r.click("Playground")
	r.seeAsText(".answer")
}

func TestHalfAnAnswerIsNotTakenForOne(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.expect("status of 400")
	r.open("playground")
	r.fill("prompt", " ")
	r.click("Send")
	r.see("[role=alert]", "is empty")

	words := []string{"Run kubectl get pods. ", "Then add the flag. ", "That is all."}
	r.ollama.Script(fake.Reply{Text: words, After: 2, Fault: fake.CutAfterToken}, fake.Reply{Text: words, After: 2, Fault: fake.Hang})
	r.fill("prompt", query)
	r.click("Send")
	r.see(".card", "Incomplete", "Run kubectl", "broke off")

	r.click("Send")
	r.see(".card", "is answering", "Run kubectl")
	r.click("Stop")
	r.see(".badge", "Stopped")
	if calls := r.ollama.AwaitIdle(); calls[1].HungUp.IsZero() {
		t.Error("stopping did not end the call to the model")
	}
}
