// Package privacy decides whether a request may leave the team's machines.
//
// It holds the one door to the cloud. Providers get a request only out of a
// [Verdict], which nothing but [Checker.Check] can make, and a verdict gives its
// request to a cloud only if everything in it was checked and found fit.
package privacy

import (
	"fmt"
	"slices"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Category is a kind of reason to stay local, by the name that users see.
type Category string

// The categories. Only the first three can be released by allow_cloud.
const (
	Diagnose    Category = "diagnose"
	Logs        Category = "logs"
	Attachments Category = "attachments"
	Credentials Category = "credentials"
	Personal    Category = "personal"
	Team        Category = "team"
	Requested   Category = "requested"
	Inherited   Category = "inherited"
	Unchecked   Category = "unchecked"
)

// Outside is the message index of a finding that is in no message.
const Outside = -1

// A Finding is one reason to stay local. It never holds what was found.
type Finding struct {
	Category Category
	Rule     string
	Message  int
	Offset   int
	// Released means that allow_cloud waived it.
	Released bool
}

// Explain words the finding as a clause.
func (f Finding) Explain() string {
	place := "the request"
	if f.Message != Outside {
		place = fmt.Sprintf("message %d", f.Message)
	}
	switch f.Category {
	case Diagnose:
		if f.Rule == ruleLogTool {
			return place + " has a tool call that read logs or described a pod"
		}
		return "it may be a diagnosis"
	case Requested:
		return "the " + f.Rule + " asks for that"
	case Inherited:
		return "it belongs to a local-only " + f.Rule
	case Unchecked:
		return "the " + f.Rule + " gave no answer"
	case Attachments:
		return fmt.Sprintf("%s holds content that cannot be scanned (%s)", place, f.Rule)
	}
	what := map[Category]string{Logs: "logs", Credentials: "a credential", Personal: "personal data", Team: "a match of privacy.patterns"}
	return fmt.Sprintf("%s holds %s (%s, at byte %d)", place, what[f.Category], f.Rule, f.Offset)
}

// A Verdict is a request that has been checked. The zero value is local-only.
type Verdict struct {
	request  *llm.Request
	findings []Finding
	cleared  bool
	// quotes are the checked ones: LocalOnly is also set on those that the scan held back.
	quotes []Quote
}

// LocalOnly reports whether no byte of the request may reach a cloud.
func (v *Verdict) LocalOnly() bool { return !v.cleared }

// Findings lists what was found: at most one of each category, and no more of
// the content once something there has made the request local-only.
func (v *Verdict) Findings() []Finding { return v.findings }

// String explains a local-only verdict by its weightiest finding.
func (v *Verdict) String() string {
	for _, f := range slices.Backward(v.findings) {
		if !f.Released {
			return f.Explain()
		}
	}
	return "it was not checked"
}

// For returns the request for a model, or false if that is a cloud's and the
// request is local-only. It has the quotes that the model may see.
func (v *Verdict) For(local bool) (*llm.Request, bool) {
	if v.request == nil || !local && !v.cleared {
		return nil, false
	}
	if len(v.quotes) > 0 {
		return v.withQuotes(local), true
	}
	return v.request, true
}

// Signals are what is known of a request, besides its content.
type Signals struct {
	// Classified is false when the intent service gave no answer.
	Classified  bool
	MayDiagnose bool
	// CallerAsked and KeyAsked are demands to stay local.
	CallerAsked, KeyAsked bool
	// Inherits names the local-only thing that the request belongs to, such as "conversation".
	Inherits string
	// AllowCloud is what the caller's key releases, besides the policy.
	AllowCloud []string
	// Known is a text of the request that has been unescaped already.
	Known jsondoc.Decoded
}

// A Checker applies the local-only rule. It is safe for concurrent use.
type Checker struct {
	scanner    *sensitive.Scanner
	allowCloud []string
}

// NewScanner returns the scanner with a team's own patterns and exemptions.
func NewScanner(cfg config.Privacy) (*sensitive.Scanner, error) {
	options := sensitive.Options{Exempt: cfg.Exempt}
	for i, pattern := range cfg.Patterns {
		options.Patterns = append(options.Patterns, sensitive.Pattern{Name: fmt.Sprintf("privacy.patterns[%d]", i), Regexp: pattern})
	}
	return sensitive.New(options)
}

// NewChecker returns a checker that releases what allowCloud names.
func NewChecker(scanner *sensitive.Scanner, allowCloud []string) *Checker {
	return &Checker{scanner: scanner, allowCloud: allowCloud}
}

// Check judges everything that would be sent for req. Quotes need a native request
// that ends with a user's message.
func (c *Checker) Check(req *llm.Request, signals Signals, quotes ...Quote) Verdict {
	k := check{scanner: c.scanner, policyAllows: c.allowCloud, keyAllows: signals.AllowCloud, want: sensitive.All}
	if !signals.Classified {
		k.note(Finding{Category: Unchecked, Rule: "intent service", Message: Outside})
	}
	if signals.CallerAsked {
		k.note(Finding{Category: Requested, Rule: "caller", Message: Outside})
	} else if signals.KeyAsked {
		k.note(Finding{Category: Requested, Rule: "key", Message: Outside})
	}
	if signals.Inherits != "" {
		k.note(Finding{Category: Inherited, Rule: signals.Inherits, Message: Outside})
	}
	if signals.MayDiagnose {
		k.note(Finding{Category: Diagnose, Rule: "intent", Message: Outside})
	}
	k.content(req, signals.Known)
	quotes = k.quotes(quotes)
	return Verdict{request: req, findings: k.findings, cleared: !k.blocked(), quotes: quotes}
}
