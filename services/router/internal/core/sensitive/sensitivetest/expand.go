// Package sensitivetest makes fake credentials and personal data for tests.
//
// Fixtures hold placeholders such as {{github_pat}}, and tests fill them from a seed, so that no
// committed file holds anything that looks like a live credential.
package sensitivetest

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

const (
	digits  = "0123456789"
	lower   = "abcdefghijklmnopqrstuvwxyz"
	upper   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum   = digits + lower + upper
	urlSafe = alnum + "-_"
	hex     = digits + "abcdef"
)

// A Generator makes the same values for the same seed. It is not safe for concurrent use.
type Generator struct{ rand *rand.Rand }

// New returns a Generator.
func New(seed uint64) *Generator { return &Generator{rand.New(rand.NewPCG(seed, 0))} }

var placeholder = regexp.MustCompile(`\{\{[a-z][a-z0-9_]*\}\}`)

// Expand gives each {{name}} in text a fresh value. Other braces, such as Helm's, stay.
func (g *Generator) Expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(p string) string { return g.Value(strings.Trim(p, "{}")) })
}

// Tokens lists the credentials that their shape alone gives away.
func Tokens() []string { return slices.Sorted(maps.Keys(tokens)) }

type maker func(*Generator) string

// Value makes one value of a kind. It panics on a name that it does not know.
func (g *Generator) Value(name string) string {
	for _, makers := range []map[string]maker{tokens, others} {
		if m, ok := makers[name]; ok {
			return m(g)
		}
	}
	panic("sensitivetest: unknown placeholder " + name)
}

func random(prefix, alphabet string, n int) maker {
	return func(g *Generator) string { return prefix + g.chars(alphabet, n) }
}

// shaped fills each # with a digit.
func shaped(shapes ...string) maker {
	return func(g *Generator) string {
		return strings.Map(func(r rune) rune {
			if r == '#' {
				return '0' + g.rand.Int32N(10)
			}
			return r
		}, g.pick(shapes...))
	}
}

var tokens = map[string]maker{
	"aws_access_key":  random("AKIA", upper+"234567", 16),
	"alibaba_key":     random("LTAI", alnum, 20),
	"anthropic_key":   random("sk-ant-api03-", urlSafe, 95),
	"docker_pat":      random("dckr_pat_", urlSafe, 27),
	"github_pat":      random("ghp_", alnum, 36),
	"gitlab_pat":      random("glpat-", urlSafe, 20),
	"google_api_key":  random("AIza", urlSafe, 35),
	"grafana_token":   random("glsa_", alnum, 41),
	"hf_token":        random("hf_", lower+upper, 34),
	"llm_api_key":     random("sk-proj-", alnum, 48),
	"npm_token":       random("npm_", alnum, 36),
	"stripe_key":      random("sk_live_", alnum, 24),
	"vault_token":     random("hvs.", urlSafe, 90),
	"jwt":             (*Generator).jwt,
	"pem_private_key": (*Generator).pem,
	"base64_pem":      func(g *Generator) string { return encode(g.pem()) },
	"slack_token": func(g *Generator) string {
		return "xoxb-" + g.chars(digits, 12) + "-" + g.chars(digits, 13) + "-" + g.chars(alnum, 24)
	},
	"slack_webhook": func(g *Generator) string {
		return "https://hooks.slack.com/services/T" + g.chars(upper+digits, 10) + "/B" + g.chars(upper+digits, 10) + "/" + g.chars(alnum, 24)
	},
	"telegram_token": func(g *Generator) string { return "5" + g.chars(digits, 9) + ":AA" + g.chars(urlSafe, 33) },
}

var others = map[string]maker{
	"aws_secret_key": random("", alnum+"+/", 40),
	"opaque_token":   random("", alnum, 40),
	"hex_token":      random("", hex, 32),
	"password":       (*Generator).password,
	"base64_secret":  func(g *Generator) string { return encode(g.password()) },
	"basic_auth":     func(g *Generator) string { return encode("svc:" + g.password()) },
	"weak_password": func(g *Generator) string {
		return fmt.Sprint(g.pick("Winter", "Hsinchu", "tiger", "Letmein", "mango", "Phoenix"), 1985+g.rand.IntN(45), g.pick("", "!", "#"))
	},
	"symbol_password": func(g *Generator) string {
		return g.chars(upper, 1) + g.chars(alnum, 3) + g.chars("!#$%*^", 1) + g.chars(digits, 1) + g.chars(alnum, 3) + g.chars("!#*", 1) + g.chars(lower, 2)
	},

	"email": func(g *Generator) string {
		return g.pick("yating", "marco", "priya", "weijie", "hannah") + g.pick(".", "_", "") + g.pick("huang", "silva", "zhao", "berg") +
			g.chars(digits, 4) + "@" + g.pick("gmail.com", "qq.com", "hotmail.com", "yahoo.com.tw", "163.com")
	},
	"tw_mobile":   shaped("09##-###-###", "09########", "09## ### ###"),
	"cn_mobile":   shaped("138########", "159########", "186 #### ####", "177-####-####"),
	"hk_phone":    shaped("9### ###1", "6######2"),
	"us_phone":    shaped("(312) 555-01##", "206-555-01##"),
	"intl_phone":  shaped("+886 9## ### ###", "+86 139 #### ####", "+852 5### ####", "+44 7700 900###", "+1 646 555 01##", "+8869########"),
	"us_ssn":      shaped("2##-4#-###1"),
	"card":        (*Generator).card,
	"card_spaced": func(g *Generator) string { n := g.card(); return n[:4] + " " + n[4:8] + " " + n[8:12] + " " + n[12:] },
	"taiwan_id":   (*Generator).taiwanID,
	"china_id":    (*Generator).chinaID,

	// These are harmless, and only look like secrets.
	"sha256":  random("", hex, 64),
	"git_sha": random("", hex, 40),
	"call_id": random("toolu_01", alnum, 22),
	"blob":    random("", alnum+"+/", 600),
	"uuid": func(g *Generator) string {
		return g.chars(hex, 8) + "-" + g.chars(hex, 4) + "-4" + g.chars(hex, 3) + "-a" + g.chars(hex, 3) + "-" + g.chars(hex, 12)
	},
}

func (g *Generator) pick(options ...string) string { return options[g.rand.IntN(len(options))] }

func (g *Generator) chars(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[g.rand.IntN(len(alphabet))]
	}
	return string(out)
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// password needs no quoting in a URL, YAML, JSON or a shell.
func (g *Generator) password() string {
	middle := []byte(g.chars(alnum, 8+g.rand.IntN(7)) + g.chars(digits, 1) + g.chars(upper, 1) + g.chars("_-.~", 1))
	g.rand.Shuffle(len(middle), func(i, j int) { middle[i], middle[j] = middle[j], middle[i] })
	return g.chars(lower, 1) + string(middle) + g.chars(alnum, 1)
}

func (g *Generator) jwt() string {
	part := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) + "." }
	return part(`{"alg":"RS256"}`) + part(`{"sub":"`+g.chars(hex, 12)+`"}`) + g.chars(urlSafe, 43)
}

func (g *Generator) pem() string {
	label := g.pick("", "RSA ", "EC ", "OPENSSH ") + "PRIVATE KEY-----"
	var body strings.Builder
	for range 5 {
		body.WriteString(g.chars(alnum+"+/", 64) + "\n")
	}
	return "-----BEGIN " + label + "\n" + body.String() + "-----END " + label
}

func (g *Generator) card() string {
	number := g.pick("41", "45", "52", "55", "62") + g.chars(digits, 13)
	sum := 0
	for i, c := range number {
		d := int(c-'0') * (2 - i%2)
		sum += d/10 + d%10
	}
	return fmt.Sprint(number, (10-sum%10)%10)
}

func (g *Generator) taiwanID() string {
	region := g.rand.IntN(8) // A to H are numbered from 10
	number := g.pick("1", "2") + g.chars(digits, 7)
	sum := 1 + 9*region
	for i, c := range number {
		sum += int(c-'0') * (8 - i)
	}
	return fmt.Sprint(upper[region:region+1], number, (10-sum%10)%10)
}

func (g *Generator) chinaID() string {
	number := shaped("110105198#031####", "440304199#112####", "310115197#070####")(g)
	sum := 0
	for _, c := range number {
		sum = (sum + int(c-'0')) * 2 % 11
	}
	return number + "10X98765432"[sum:sum+1]
}
