package plan

import (
	"fmt"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// A Skip is a target that the request cannot use.
type Skip struct {
	Target
	why    reason
	window int
	what   string
}

type reason uint8

const (
	cloud reason = iota
	notAllowed
	noKey
	lacksAbility
	tooSmall
)

// Reason says why, as a clause.
func (s Skip) Reason() string {
	switch s.why {
	case cloud:
		return "it is a cloud, and the request is local-only"
	case notAllowed:
		return "this key may not use it"
	case noKey:
		return s.Model.Provider.APIKeyEnv + " is not set"
	case lacksAbility:
		return "it does not take " + s.what
	}
	return fmt.Sprintf("its window is %d tokens", s.window)
}

// check reports whether a target can take a request and, if not, why.
func check(t Target, traits Traits, f *Facts) (Skip, bool) {
	skip := Skip{Target: t, why: lacksAbility}
	switch {
	case f.LocalOnly && !traits.Local:
		skip.why = cloud
	case !Allows(f.Allowed, t):
		skip.why = notAllowed
	case t.Model.Provider.MissingKey:
		skip.why = noKey
	case f.Tools && !traits.Tools:
		skip.what = "tools"
	case f.Images && !traits.Images:
		skip.what = "images"
	case f.Untranslatable != "" && traits.Wire != f.Wire:
		skip.what = f.Untranslatable
	case traits.Window > 0 && f.InputTokens > traits.Window:
		skip.why, skip.window = tooSmall, traits.Window
	default:
		return skip, true
	}
	return skip, false
}

// Overflow is the error for a prompt that no permitted target has room for.
// window is the largest of theirs; zero if unknown.
func Overflow(window int) *llm.Error {
	limit := "the context length of every model that may take it"
	if window > 0 {
		limit = fmt.Sprintf("the maximum context length of %d tokens", window)
	}
	return &llm.Error{Code: llm.CodeContextLength, Param: "messages",
		Message: "the request exceeds " + limit + "; shorten it, or raise context_window if the model has more room"}
}

// noTarget words the refusal by the obstacle that the caller is best placed to remove.
func noTarget(skipped []Skip, f *Facts) *llm.Error {
	code, window := llm.CodeNoTarget, 0
	var reasons []string
	for _, s := range skipped {
		reasons = append(reasons, s.Name+": "+s.Reason())
		window = max(window, s.window)
		if s.why == lacksAbility {
			code = llm.CodeUnsupported
		}
	}
	if window > 0 {
		return Overflow(window)
	}
	if len(reasons) == 0 {
		reasons = []string{"the policy routes to none; name one in complexity_routing"}
	}
	message := "no model can take this request (" + strings.Join(reasons, "; ") + ")"
	if f.LocalOnly {
		message += fmt.Sprintf("; it must stay local because %s, so configure a local model that can", f.WhyLocal)
	}
	return &llm.Error{Code: code, Message: message}
}
