package lex

// A Class is the part that a word can play in a request.
type Class uint8

// The classes. The word lists describe those that have a section there.
const (
	None Class = iota

	// Words that can name something.
	Unknown // in no list
	Common
	Service
	Product
	Place
	Instance // shaped like the name of a pod or a host: web-2, api-7d9f-x2k

	// Nouns that say what kind of thing a name stands for.
	ServiceNoun
	Deployment
	StatefulSet
	Database
	Engine
	Volume
	Namespace
	Cluster
	Pod
	Table
	Thing

	Part
	Record
	Column
	Metric
	Symptom
	Number
	Version

	// Verbs.
	Operate
	Change
	Move
	MoveTo
	DataChange
	Migration
	Inspect
	Look
	Run
	Touch
	Author

	// Words that show a factor by themselves.
	DataRead
	AcrossNamespaces
	AcrossClusters
	Critical
	Playbook
	Approval
	Multisig

	// Grammar.
	Filler
	Article
	Determiner
	Every
	Several
	Question
	Whether
	Negator
	Excluded
	Dependency
	Past
	Afterwards
	Need
	Be
	Of
	Preposition
	From
	To
	And
	Comma
	Break
)

// A Set is a set of classes, which is why there can be only 64.
type Set uint64

// Has reports whether the set holds a class.
func (s Set) Has(c Class) bool { return s>>c&1 != 0 }

// SetOf returns the set of these classes.
func SetOf(classes ...Class) (s Set) {
	for _, c := range classes {
		s |= 1 << c
	}
	return s
}

var sections = map[string]Class{
	"common": Common, "service": Service, "product": Product, "place": Place,
	"service noun": ServiceNoun, "deployment": Deployment, "statefulset": StatefulSet, "database": Database,
	"engine": Engine, "volume": Volume, "namespace": Namespace, "cluster": Cluster, "pod": Pod, "table": Table,
	"thing": Thing, "part": Part, "record": Record, "column": Column, "metric": Metric, "symptom": Symptom,
	"operate": Operate, "change": Change, "move": Move, "move to": MoveTo, "data change": DataChange,
	"migration": Migration, "inspect": Inspect, "look": Look, "run": Run, "touch": Touch, "author": Author,
	"data read": DataRead, "across namespaces": AcrossNamespaces, "across clusters": AcrossClusters,
	"critical": Critical, "playbook": Playbook, "approval": Approval, "multisig": Multisig,
	"filler": Filler, "article": Article, "determiner": Determiner, "every": Every, "several": Several,
	"question": Question, "whether": Whether, "negator": Negator, "excluded": Excluded, "dependency": Dependency,
	"past": Past, "afterwards": Afterwards, "need": Need, "be": Be, "of": Of, "preposition": Preposition, "from": From, "to": To,
	"and": And, "break": Break,
}

// A Trait is something more that is known of a token.
type Trait uint8

// The traits.
const (
	Plural   Trait = 1 << iota
	Finished       // restarted
	Ongoing        // restarting
	Chinese
	// Joined marks the second half of one written word: the "db" of orders-db.
	Joined
	// Negated and Spared are for the reader of tokens to set.
	Negated
	Spared
)

// A Token is a word or a listed phrase.
type Token struct {
	// Start and End are byte offsets in the text.
	Start, End int32
	// ID is the same for the same word in any case or script. For a Metric, it is
	// a number under 64 that the metric's synonyms share.
	ID     uint32
	Class  Class
	Traits Trait
}

// Is reports whether the token has any of these traits.
func (t Token) Is(traits Trait) bool { return t.Traits&traits != 0 }
