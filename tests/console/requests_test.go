package console_test

import (
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestRequestsAreFilteredPagedAndOpened(t *testing.T) {
	r := start(t, suite.OneProcess)
	generate(r.Client, diagnosis, "")
	for range 50 {
		generate(r.Client, query, "")
	}
	r.gemini.Always(fake.Reply{Fault: fake.Overloaded})
	id := generate(r.Client, "Deploy orders v2.4 to both clusters", risky).Get("request_id").String()

	r.open("requests")
	r.see("tbody tr:first-child", "DEPLOY", "claude-sonnet-5-5", "By a backup", "unavailable")
	r.click("Show older")
	r.count("tr.linked", 52)

	r.choose("intent", "DIAGNOSE")
	r.count("tr.linked", 1)
	r.see("tr", "DIAGNOSE", "qwen2.5:7b-instruct")
	r.choose("local", "false")
	r.see(".empty", "No request matches")
	r.click("Clear the filters")
	r.count("tr.linked", 48)
	r.fill("model", "GEMINI-3.8-flash")
	r.press(kb.Enter)
	r.count("tr.linked", 1)

	r.press(kb.Escape + "j" + kb.Enter)
	r.see("h1", id)
	r.count(".chart rect.bad", 2)
	r.until(`(([a, b, c]) => a.x + a.width < b.x && b.x < c.x)([...document.querySelectorAll('.chart rect')].map((e) => e.getBBox()))`)
	r.see("tr", "3. claude-sonnet-5-5", "Cloud", "Answered")
	r.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	r.until(`document.getElementsByName('model')[0]?.value === 'GEMINI-3.8-flash'`)

	r.open("requests/" + url.PathEscape(hostile))
	r.seeAsText("h1")
	r.see(".empty", "no attempts")
}
