package lex

// maxParts is how many parts of a word are looked at.
const maxParts = 8

// A compound is a word of several units that is in no list: orders-db, 1.4.2, RedisDown.
type compound struct {
	parts [maxParts]struct {
		unit
		start int
		entry *entry
	}
	n, end int
	// key identifies the word, and stem the word without its last part.
	key, stem           uint64
	shape               shape
	classes             Set
	dotted, underscored bool
	humped              bool
}

func (c *compound) read(text string, i int) {
	for more := true; more; {
		u := readUnit(text, i)
		c.n = min(c.n+1, maxParts)
		p := &c.parts[c.n-1]
		p.unit, p.start, p.entry = u, i, words.slot(extend(0, u.hash))
		c.stem, c.key, c.end = c.key, extend(c.key, u.hash), u.end
		c.shape |= u.shape
		c.classes |= 1 << p.entry.class
		if i, more = joins(text, u.end); more {
			c.dotted = c.dotted || text[u.end] == '.'
			c.underscored = c.underscored || text[u.end] == '_'
			c.humped = c.humped || i == u.end
		}
	}
}

var (
	suffixes = SetOf(ServiceNoun, Deployment, StatefulSet, Database, Engine, Volume, Namespace, Cluster, Pod)
	// inAlertName are the parts that count in a name such as PostgresqlHighCpuLoad.
	inAlertName = SetOf(Service, Product, Engine, Database, StatefulSet, Volume, Metric, Symptom)
)

func (s *Scanner) compound() {
	var c compound
	c.read(s.text, s.at)
	first, last := &c.parts[0], &c.parts[c.n-1]
	word, class := s.text[s.at:c.end], Common
	switch {
	case c.dotted && (first.shape == digit || isVersion(word)):
		class = Version
	case shapes[word[0]] == digit:
		class = Number
	case c.dotted || c.underscored && c.shape&lower == 0: // a host, a file or a variable
		if class = Filler; c.end < len(s.text) && s.text[c.end] == '/' {
			defer s.skipPath()
		}
	case c.humped || c.underscored && c.classes.Has(Metric):
		s.alertName(&c)
		return
	case suffixes.Has(last.entry.class):
		s.emit(Unknown, 0, idOf(c.stem), c.parts[c.n-2].end)
		s.at = last.start
		s.emitListed(last.entry, Joined, c.end)
		return
	case first.entry.class == Cluster && c.n == 2 && last.entry.class != Thing:
		s.emitListed(first.entry, 0, first.end)
		class = Place
	case first.entry.class == Playbook:
		class = Playbook
	case first.entry.class == Place && !c.classes.Has(Service):
		class = Place
	case c.shape&digit != 0 && !isVersion(s.text[last.start:c.end]):
		class = Instance
	case first.entry.class == Engine && last.entry.class != Service && last.entry.class != Thing:
		class = Engine
	case c.classes.Has(Service) || c.classes.Has(Product):
		class = Service
	case c.classes.Has(None) || c.classes.Has(ServiceNoun):
		class = Unknown
	}
	s.emit(class, 0, idOf(c.key), c.end)
}

func (s *Scanner) alertName(c *compound) {
	for i := 0; i < c.n; i++ {
		p := &c.parts[i]
		e, end := p.entry, p.end
		if e.longer && i+1 < c.n {
			if pair := words.slot(extend(extend(0, p.hash), c.parts[i+1].hash)); pair.class != None {
				i++
				e, end = pair, c.parts[i].end
			}
		}
		if s.at = p.start; inAlertName.Has(e.class) {
			s.emitListed(e, 0, end)
		} else {
			s.emit(Filler, 0, 0, end)
		}
	}
	s.at = c.end
}
