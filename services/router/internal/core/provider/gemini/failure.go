package gemini

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Classify implements [provider.Codec].
func (Codec) Classify(status int, body []byte) *llm.Failure {
	var doc jsondoc.Doc
	if doc.Parse(body) != nil || causeIn(doc.Root()).Kind() != jsondoc.Object {
		return provider.Unexplained(status, body)
	}
	return failureOf(status, causeIn(doc.Root()))
}

// causeIn returns a body's error object, which can come wrapped in a list.
func causeIn(root jsondoc.Value) jsondoc.Value {
	if root.Kind() == jsondoc.Array {
		root = root.First()
	}
	return root.Get("error")
}

// noQuota matches a quota that the project's tier does not have at all.
var noQuota = regexp.MustCompile(`limit: 0(,|\s|$)`)

// failureOf reads an error object. The status is zero for one inside a 200.
func failureOf(status int, cause jsondoc.Value) *llm.Failure {
	f := &llm.Failure{Status: status, Code: cause.Get("status").Str(), Message: cause.Get("message").Str()}
	if status == 0 {
		status = cause.Get("code").Int()
	}
	more := detailsOf(cause.Get("details"))
	f.Class, f.RetryAfter = provider.ClassifyStatus(status), more.retryAfter
	message := strings.ToLower(f.Message)
	says := func(words string) bool { return strings.Contains(message, words) }
	switch {
	case more.badKey:
		f.Class = llm.BadKey
	case f.Class == llm.RateLimited && (says("credits are depleted") || says("spending cap") || noQuota.MatchString(message)):
		f.Class = llm.Billing
	case f.Class == llm.RateLimited && more.daily:
		f.Class, f.RetryAfter = llm.DailyQuota, untilReset(time.Now())
	case status == http.StatusForbidden && says("access the file"):
		f.Class = llm.BadRequest // a caller's wrong URL says nothing about the key
	case f.Class != llm.BadRequest:
	case f.Code == "FAILED_PRECONDITION" && says("billing"):
		f.Class = llm.Billing
	case f.Code == "FAILED_PRECONDITION", says("api key not valid"), says("api key expired"):
		f.Class = llm.BadKey // the region or the account, which only an operator can change
	case says("exceeds the maximum number of tokens"), says("payload size exceeds"):
		f.Class = llm.ContextOverflow
	case says("thought signature"):
		f.StaleThinking = true // it came from another model or key
	case says("is not enabled for"), says("unsupported mime type"), says("response mime type"):
		f.Class = llm.Unsupported
	}
	return f
}

// details is what the google.rpc details of an error say, in whatever order they come.
type details struct {
	badKey, daily bool
	retryAfter    time.Duration
}

func detailsOf(list jsondoc.Value) (d details) {
	for _, detail := range list.Items() {
		d.badKey = d.badKey || strings.HasPrefix(detail.Get("reason").Str(), "API_KEY_")
		if delay, err := time.ParseDuration(detail.Get("retryDelay").Str()); err == nil {
			d.retryAfter = min(max(delay, 0), 24*time.Hour)
		}
		for _, violation := range detail.Get("violations").Items() {
			id := violation.Get("quotaId").Str()
			d.daily = d.daily || strings.Contains(id, "PerDay") || strings.Contains(id, "Daily")
		}
	}
	return d
}

var pacific = sync.OnceValue(func() *time.Location {
	zone, _ := time.LoadLocation("America/Los_Angeles") // it is built in
	return zone
})

// untilReset returns the time to the next midnight in Pacific time, when daily quotas
// start again. The error's own delay is short even then, and of no use.
func untilReset(now time.Time) time.Duration {
	year, month, day := now.In(pacific()).Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, pacific()).Sub(now)
}
