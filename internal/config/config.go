// Package config reads the one policy file that all four services share.
//
// Loading is strict: every fault is reported at once, each with its place in the
// file and the fix. A loaded [Config] has all of its defaults filled in, and is
// never changed afterwards, so it may be shared freely.
package config

// Config is a models.json, or its YAML form.
type Config struct {
	Providers map[string]*Provider `yaml:"providers"`
	// ComplexityRouting maps a score, "1" to "5", to its first target.
	ComplexityRouting map[string]string `yaml:"complexity_routing"`
	// IntentOverrides maps an intent, in upper case, to its first target.
	IntentOverrides map[string]string `yaml:"intent_overrides"`
	// Fallbacks maps a score or an intent to the targets after the first.
	Fallbacks map[string][]string `yaml:"fallbacks"`
	// Aliases maps a model name that callers send to a target or "auto".
	Aliases map[string]string `yaml:"aliases"`

	Intent      Intent      `yaml:"intent"`
	Complexity  Complexity  `yaml:"complexity"`
	Privacy     Privacy     `yaml:"privacy"`
	Safety      Safety      `yaml:"safety"`
	Degradation Degradation `yaml:"degradation"`
	Notify      Notify      `yaml:"notify"`
	Alerts      Alerts      `yaml:"alerts"`
	Chat        Chat        `yaml:"chat"`
	Budgets     Budgets     `yaml:"budgets"`
	Ledger      Ledger      `yaml:"ledger"`
	Telemetry   Telemetry   `yaml:"telemetry"`

	// Path is the file that was read; empty for the built-in policy.
	Path string `yaml:"-"`
	// Hash identifies the policy, whatever the file's format or layout.
	Hash string `yaml:"-"`
	// Warnings are things that will not work as written, but do not stop a start.
	Warnings []string `yaml:"-"`

	providers []*Provider
	targets   map[string]*Model
}

// Intent teaches the classifier a team's own words.
type Intent struct {
	// Keywords maps an intent, in upper case, to words or phrases that decide it.
	Keywords map[string][]string `yaml:"keywords"`
	Examples []Example           `yaml:"examples"`
}

// An Example is a request with the intent, in upper case, that it should get.
type Example struct {
	Text   string `yaml:"text"`
	Intent string `yaml:"intent"`
}

// Complexity tunes the scorer.
type Complexity struct {
	Weights Weights `yaml:"weights"`
}

// Weights is what each factor adds to a score; the two lists add theirs per item.
type Weights struct {
	AffectedServices  float64 `yaml:"affected_services"`
	Metrics           float64 `yaml:"metrics"`
	CrossNamespace    float64 `yaml:"cross_namespace"`
	CrossCluster      float64 `yaml:"cross_cluster"`
	StatefulResource  float64 `yaml:"stateful_resource"`
	DatabaseOperation float64 `yaml:"database_operation"`
	Severity          float64 `yaml:"severity"`
	HasPlaybook       float64 `yaml:"has_playbook"`
	RequiresMultisig  float64 `yaml:"requires_multisig"`
}

// Privacy tunes what keeps a request local.
type Privacy struct {
	// AllowCloud holds any of [Releasable], in lower case.
	AllowCloud []string `yaml:"allow_cloud"`
	// Patterns are regular expressions for what else must stay local.
	Patterns []string `yaml:"patterns"`
	// Exempt is exact boilerplate that the scan passes over.
	Exempt []string `yaml:"exempt"`
}

// Releasable lists all that allow_cloud can release.
var Releasable = []string{"diagnose", "logs", "attachments"}

// Safety tunes the checks on what models are asked and what they answer.
type Safety struct {
	// Deny holds regular expressions that may not leave in an answer.
	Deny []string `yaml:"deny"`
}

// Degradation bounds the effort spent on one request, and words the notices.
type Degradation struct {
	// Deadline is how long a request may take to get an answer or start a stream.
	Deadline Duration `yaml:"deadline"`
	// MaxAttempts is the number of provider calls that one request may make.
	MaxAttempts int `yaml:"max_attempts"`
	// ProbeInterval is how often a model with an open breaker is checked.
	ProbeInterval Duration `yaml:"probe_interval"`
	// Contact says how to reach a person, in the notices.
	Contact string `yaml:"contact"`
	// Canned replaces the built-in notices.
	Canned Canned `yaml:"canned"`
	// CannedByKey replaces them for the callers of one key, by its name.
	CannedByKey map[string]Canned `yaml:"canned_by_key"`
}

// Canned holds a notice for each scenario in which no model's answer is given.
type Canned struct {
	Unavailable Wording `yaml:"unavailable"`
	Limited     Wording `yaml:"limited"`
	Refused     Wording `yaml:"refused"`
	Paused      Wording `yaml:"paused"`
	Handoff     Wording `yaml:"handoff"`
}

// Wording is one notice in each language. An empty one keeps the default.
type Wording struct {
	English     string `yaml:"en"`
	Traditional string `yaml:"zh-Hant"`
	Simplified  string `yaml:"zh-Hans"`
}

// Budgets holds what all budgets share; their sizes are on providers and keys.
type Budgets struct {
	// Timezone is where days and months begin.
	Timezone Timezone `yaml:"timezone"`
}

// Ledger bounds the record of attempts.
type Ledger struct {
	// RetentionDays is how long single attempts are kept. Totals are kept for good.
	RetentionDays int `yaml:"retention_days"`
}

// Telemetry holds what the standard OTEL_* variables do not cover.
type Telemetry struct {
	// CaptureContent exports message text in traces, except of local-only requests.
	CaptureContent bool `yaml:"capture_content"`
}
