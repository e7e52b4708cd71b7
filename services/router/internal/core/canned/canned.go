// Package canned words the replies that Signalbox gives when no model does.
//
// A reply is built from fixed sentences, the names of targets and the request's
// id. It never holds a caller's text or a provider's, and names no safety rule.
package canned

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/signalbox-router/signalbox/internal/config"
)

// Scenario is why no model's answer is given.
type Scenario uint8

// The scenarios.
const (
	Unavailable Scenario = iota // the models failed
	Limited                     // only limits or budgets were in the way
	Refused                     // for safety
	Paused                      // an operator said so, or a safety checker is down
	Handoff                     // a person will answer
	LastResort                  // the handoff could not be stored
)

// Trouble is what was wrong with one target.
type Trouble uint8

// The troubles.
const (
	Failing Trouble = iota
	Unreachable
	NoList
	TooSlow
	NotInstalled
	NoSuchModel
	KeyRejected
	NoCredit
	RateLimited
	QuotaSpent
	BudgetSpent
	Unpriced
	CannotRecord
	CannotTake
)

// IsLimit reports whether the trouble is a limit, which waiting will lift.
func (t Trouble) IsLimit() bool { return t == RateLimited || t == QuotaSpent || t == BudgetSpent }

// A Cause is one target that gave no answer.
type Cause struct {
	Target  string
	Model   *config.Model
	Trouble Trouble
	// Detail is a status, a class or a budget's name, and is not translated.
	Detail string
}

// Explain words the cause, with its remedy where there is one.
func (c Cause) Explain(language Language) string {
	p := c.Model.Provider
	text := strings.NewReplacer("{target}", c.Target, "{model}", c.Model.ID, "{provider}", p.Name, "{host}", p.URL.Host,
		"{key}", cmp.Or(p.APIKeyEnv, "api_key_env")).Replace(troubles[c.Trouble][language])
	if c.Detail == "" {
		return text
	}
	return text + " (" + c.Detail + ")"
}

// A Notice is what a canned reply has to say.
type Notice struct {
	Scenario  Scenario
	Language  Language
	Key       string // the caller's, by name
	RequestID string
	Receipt   string
	LocalOnly bool
	Causes    []Cause
	// CheckerDown tells the two kinds of Paused apart.
	CheckerDown bool
}

// Text returns the reply. A team's own wording replaces the opening sentences;
// the cause, the contact and the ids always follow.
func Text(cfg *config.Degradation, n *Notice) string {
	l := n.Language
	opening := cmp.Or(custom(cfg.CannedByKey[n.Key], n), custom(cfg.Canned, n), openings[n.Scenario][l])
	sentences := []string{opening}
	if n.CheckerDown {
		sentences = append(sentences, checkerDown[l])
	}
	if n.Scenario != Refused && len(n.Causes) > 0 {
		if n.LocalOnly {
			sentences = append(sentences, mustStayLocal[l])
		}
		causes := make([]string, len(n.Causes))
		for i, c := range n.Causes {
			causes[i] = c.Explain(l)
		}
		sentences = append(sentences, fmt.Sprintf(causeIs[l], strings.Join(causes, separator[l])))
	}
	if n.Receipt != "" {
		sentences = append(sentences, fmt.Sprintf(receiptIs[l], n.Receipt))
	}
	if cfg.Contact != "" {
		sentences = append(sentences, fmt.Sprintf(contactIs[l], cfg.Contact))
	}
	return strings.Join(append(sentences, fmt.Sprintf(requestIs[l], n.RequestID)), space[l])
}

func custom(c config.Canned, n *Notice) string {
	w := [...]config.Wording{Unavailable: c.Unavailable, Limited: c.Limited, Refused: c.Refused, Paused: c.Paused,
		Handoff: c.Handoff, LastResort: {}}[n.Scenario]
	return phrase{w.English, w.Traditional, w.Simplified}[n.Language]
}
