package lexicon

import "github.com/signalbox-router/signalbox/services/intent/internal/token"

// Phrases finds runs of whole tokens by their stems. The zero value is empty.
type Phrases[V any] struct {
	// nodes is a trie, keyed by a hash of the path to each node.
	nodes map[uint64]node[V]
}

type node[V any] struct {
	value        V
	ends, goesOn bool
}

func step(path uint64, t *token.Token) uint64 { return (path<<1|1)*0x9E3779B97F4A7C15 + uint64(t.Stem) }

// Add gives a phrase a value unless it has one, and returns the value that it then has.
func (p *Phrases[V]) Add(phrase []token.Token, value V) V {
	if p.nodes == nil {
		p.nodes = make(map[uint64]node[V])
	}
	var path uint64
	for i := range phrase {
		if phrase[i].Kind == token.Part {
			continue
		}
		if i > 0 {
			n := p.nodes[path]
			n.goesOn = true
			p.nodes[path] = n
		}
		path = step(path, &phrase[i])
	}
	n := p.nodes[path]
	if !n.ends {
		n.value, n.ends = value, true
		p.nodes[path] = n
	}
	return n.value
}

// Longest returns the value and length of the longest phrase that tokens begin
// with. The length is zero when there is none.
func (p *Phrases[V]) Longest(tokens []token.Token) (value V, length int) {
	var path uint64
	for i := range tokens {
		if i > 0 && tokens[i].Kind == token.Part {
			// The parts of a name belong to it, but one part does not lead to the next.
			if tokens[0].Kind == token.Part {
				break
			}
			continue
		}
		path = step(path, &tokens[i])
		n := p.nodes[path]
		if n.ends {
			value, length = n.value, i+1
		}
		if !n.goesOn {
			break
		}
	}
	return value, length
}
