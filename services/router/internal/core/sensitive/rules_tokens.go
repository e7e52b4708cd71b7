package sensitive

const (
	alnums  = `[A-Za-z0-9]`
	urlSafe = `[A-Za-z0-9_-]`
	b64     = `[A-Za-z0-9+/]`
	hexes   = `[a-f0-9]`
)

// vendorTokens are credentials that their shape alone gives away. Lengths are lower bounds, because
// vendors lengthen their tokens and people paste them cut short.
var vendorTokens = []struct{ name, expr string }{
	{"aws-access-key", `\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b`},
	{"github-token", `\b(?:gh[pousr]_` + alnums + `{20,}|github_pat_\w{22,})`},
	{"sk-api-key", `\bsk-` + urlSafe + `{20,}`},
}

func tokenRules() []rule {
	var rules []rule
	for _, t := range vendorTokens {
		rules = append(rules, rule{name: t.name, expr: t.expr, value: realToken})
	}
	return rules
}

func strongPassword(v []byte) bool { return generated(v) }
func (c *search) emails()          {}
