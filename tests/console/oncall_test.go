package console_test

import (
	"net/http"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestAHandoffIsClaimedAndResolved(t *testing.T) {
	r := start(t, suite.OneProcess)
	receipt := r.handOff(r.Client, "Restart the api "+hostile)
	r.open("handoffs")
	r.seeAsText("tr")
	r.see("nav a", "Handoffs 1")
	r.click("Restart the api")
	r.see("h1", receipt)
	r.seeAsText(".prose")

	r.fill("answer", "Fail over. "+hostile)
	r.fill("by", "day shift")
	r.click("Claim")
	r.see(".facts", "Claimed by day shift")
	r.click("Resolve")
	r.see(".facts", "State Resolved")
	r.see(".prose", "Fail over. "+hostile)
	if got := r.Get("/v1/handoffs/" + receipt).Want(http.StatusOK).Get("answer").String(); got != "Fail over. "+hostile {
		t.Errorf("the caller gets %q", got)
	}
	r.click("← Handoffs")
	r.click("Open")
	r.see(".empty", "No open handoffs")
}

func TestAnAlertAndItsTriageStayText(t *testing.T) {
	r := start(t, suite.OneProcess)
	for _, provider := range []*fake.Provider{r.ollama, r.gemini, r.claude} {
		provider.Always(fake.Text("Summary: Slow. " + hostile + "\nLikely cause: The pool.\nNext steps:\n- Raise it."))
	}
	id := fire(r.Client, pairs{"alertname": "Slow" + hostile, "severity": "warning", "service": hostile, "__proto__": "x"},
		pairs{"summary": hostile, hostile: "y"}, "javascript:console.error(3)")

	r.open("alerts/" + id)
	for _, place := range []string{"h1", ".chips", "dt", "dd"} {
		r.seeAsText(place)
	}
	r.see(".card", "Triage", "Slow. "+hostile, "Likely cause The pool.", "Raise it.")
	r.count(`a:not([href^="#/"])`, 0)
	r.click("Ask about it")
	r.until(`document.getElementsByName('prompt')[0]?.value.includes(%s)`, hostile)

	r.click("Alerts")
	r.seeAsText("tr")
	r.click("Send a test alert")
	r.fill("name", "DiskFull")
	r.click("Send")
	r.see("header.page", "DiskFull", "Firing")
	r.click("Resolve the test")
	r.click("Resolve")
	r.see("header.page", "DiskFull", "Resolved")
	r.open("alerts?state=firing")
	r.count("tr.linked", 1)
}

func TestKnowledgeIsAddedSearchedPromotedAndDeleted(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.Post("/v1/knowledge", `{"title": "Draining", "text": "The gateway drains for 30 s.", "model_derived": true}`).Want(http.StatusOK)
	r.open("knowledge")
	r.click("Add a playbook")
	r.fill("title", "Pools "+hostile)
	r.fill("text", playbook)
	r.click("Never send it to a cloud")
	r.click("Add")
	r.see("tr", "Pools "+hostile, "Playbook", "Local only")

	r.press("/")
	r.press("checkout connection pool\r")
	r.see(".results", hostile, "usually used up")
	r.click("Pools")
	r.seeAsText("h1")
	r.click("Delete")
	r.click("Delete")
	r.see(".hint", "0 playbooks and 1 note")

	r.click("Notes to review")
	r.see("[aria-current=true]", "Notes to review")
	r.click("Draining")
	r.click("Promote")
	r.click("Make it a playbook")
	r.see("header.page", "Playbook", "Model-written")
	if got := r.Get("/v1/knowledge").Get("documents.#.playbook").String(); got != "[true]" {
		t.Errorf("the stored documents' playbook marks are %s", got)
	}
}

// Telegram gets a link to this page in place of a local-only reply.
func TestAConversationIsReadAtItsLink(t *testing.T) {
	r := start(t, suite.OneProcess)
	r.expect("status of 404")
	r.ollama.Script(fake.Text("It runs out of memory. " + hostile))
	for _, id := range []string{"telegram.-100.0.0", "team/db?50%"} {
		r.Post("/v1/chat", pairs{"conversation_id": id, "message": diagnosis}).Want(http.StatusOK)
	}
	r.open("conversations/telegram.-100.0.0")
	r.see("main", "Local only", diagnosis, "It runs out of memory.", "qwen2.5:7b-instruct")
	r.seeAsText(".prose")
	r.click("← Conversations")
	r.count("tr.linked", 2)
	r.click(diagnosis)
	r.see(".prose", fake.DefaultText)
	r.open("conversations/anothers")
	r.see(".empty", "sign in with the bot’s key")
}
