// Package header reads and writes Signalbox's own headers, for HTTP and gRPC alike.
package header

import (
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

// The headers, as net/http spells them.
const (
	Context   = "X-Signalbox-Context"
	LocalOnly = "X-Signalbox-Local-Only"

	RequestID  = "X-Request-Id"
	Model      = "X-Signalbox-Model"
	Intent     = "X-Signalbox-Intent"
	Complexity = "X-Signalbox-Complexity"
	Level      = "X-Signalbox-Level"
	Cause      = "X-Signalbox-Cause"
	Dropped    = "X-Signalbox-Dropped"
	LoweredCap = "X-Signalbox-Max-Tokens"
	Estimated  = "X-Signalbox-Estimated"
	Handoff    = "X-Signalbox-Handoff"
	RetryAfter = "Retry-After"
)

// Read adds a request's headers to its call. Context that the call has already wins.
func Read(call *pipeline.Call, context, localOnly []string) *llm.Error {
	for _, value := range localOnly {
		switch strings.ToLower(strings.TrimSpace(value)) {
		case "true", "1", "yes", "on", "":
			call.LocalOnly = true
		case "false", "0", "no", "off":
		default:
			return llm.Errorf(llm.CodeInvalid, "the header x-signalbox-local-only is %.20q; send true or false", value)
		}
	}
	for _, value := range context {
		given := &scorerv1.Context{}
		if err := apijson.UnmarshalSetting(value, given); err != nil {
			return llm.Errorf(llm.CodeInvalid, "the header x-signalbox-context: %v", err)
		}
		if len(call.Context.GetAffectedServices()) > 0 {
			given.AffectedServices = nil
		}
		if len(call.Context.GetMetrics()) > 0 {
			given.Metrics = nil
		}
		if call.Context != nil {
			proto.Merge(given, call.Context)
		}
		call.Context = given
	}
	return nil
}

// OfDecision gives set the headers that are known before any model is asked.
func OfDecision(run *pipeline.Run, set func(name, value string)) {
	set(Intent, run.Intent().String())
	set(Complexity, strconv.Itoa(run.Score()))
}

// OfResult gives set the headers that say how a request was answered.
func OfResult(r *pipeline.Result, set func(name, value string)) {
	if r.Level != routerv1.Level_LEVEL_UNSPECIFIED {
		set(Level, strconv.Itoa(pipeline.LevelNumber(r.Level)))
	}
	for _, h := range [...][2]string{{Model, r.Target.Name}, {Cause, r.Cause}, {Dropped, strings.Join(r.Dropped, ", ")}, {Handoff, r.Receipt}} {
		if h[1] != "" {
			set(h[0], Printable(h[1]))
		}
	}
	if r.LoweredCap > 0 {
		set(LoweredCap, strconv.Itoa(r.LoweredCap))
	}
}

// Seconds writes a Retry-After, rounding up.
func Seconds(d time.Duration) string { return strconv.Itoa(int((d + time.Second - 1) / time.Second)) }

// Printable makes any text fit for a header. Field names, for one, are the caller's own.
func Printable(value string) string {
	const longest = 1024
	if len(value) > longest {
		value = value[:longest] + "..."
	}
	if !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return value
	}
	quoted := strconv.QuoteToASCII(value)
	return quoted[1 : len(quoted)-1]
}
