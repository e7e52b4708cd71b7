package complexity

// A Factor is one thing that moves a score.
type Factor uint8

// The factors, in the order of the fields of the API's Context.
const (
	AffectedServices Factor = iota
	Metrics
	CrossNamespace
	CrossCluster
	StatefulResource
	DatabaseOperation
	Severity
	HasPlaybook
	RequiresMultisig

	factorCount
)

var names = [factorCount]string{
	"affected_services", "metrics", "cross_namespace", "cross_cluster", "stateful_resource",
	"database_operation", "severity", "has_playbook", "requires_multisig",
}

// String returns the factor's name in the API and the configuration.
func (f Factor) String() string { return names[f] }

// PerItem reports whether the factor weighs once for each piece of evidence.
func (f Factor) PerItem() bool { return f <= Metrics }

// A Finding is the words of a text that show a factor.
type Finding struct {
	Factor Factor
	Words  string
}
