package pattern_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

var (
	exprs  = []string{`\bkey=([a-c0-9]{2,})`, `\bkey[ =]+ab\b`, `(?i:key)s?=\d+\.\d`, `\d{4}-\d\d`, `\b\d{4,6}\b`, `密碼(?:是|=)([a-c]+)`, `ab(?:ab|c)+c`}
	pieces = []string{"key", "KEY", "=", " ", "ab", "c", "12", "7", "-", ".", "密碼", "是", "\n", "s"}
)

func randomText(r *rand.Rand) []byte {
	var text []byte
	for range r.IntN(250) {
		text = append(text, pieces[r.IntN(len(pieces))]...)
	}
	return text
}

type hit struct{ id, at, end int }

// wantHits tries every expression at every offset with the regexp package.
func wantHits(compiled []*regexp.Regexp, text []byte) (hits []hit) {
	for at := range text {
		for id, re := range compiled {
			if m := re.FindIndex(text[at:]); m != nil && (!strings.HasPrefix(exprs[id], `\b`) || at == 0 || !pattern.IsWord(text[at-1])) {
				hits = append(hits, hit{id, at, at + m[1]})
			}
		}
	}
	return hits
}

func gateHits(gate *pattern.Gate, text []byte) (hits []hit) {
	for at, read, candidates := gate.Next(text, 0); candidates != nil; at, read, candidates = gate.Next(text, at+1) {
		for _, k := range candidates {
			m, ok := k.Match(at, read)
			if !ok {
				m, ok = gate.Patterns[k.ID].MatchAt(text, at)
			}
			if ok && gate.Patterns[k.ID].CanStart(text, m.Start) {
				hits = append(hits, hit{int(k.ID), m.Start, m.End})
			}
		}
	}
	return hits
}

func TestSetsAndGatesAgreeWithRegexp(t *testing.T) {
	var compiled []*regexp.Regexp
	for _, expr := range exprs {
		re := regexp.MustCompile(`^(?:` + expr + `)`)
		re.Longest()
		compiled = append(compiled, re)
	}
	set, gate := pattern.NewSet(exprs...), pattern.NewGate(exprs...)
	r, total := rand.New(rand.NewPCG(1, 1)), 0
	for range 400 {
		text := randomText(r)
		want := wantHits(compiled, text)
		total += len(want)
		var got []hit
		for at, ids := set.Next(text, 0); ids != nil; at, ids = set.Next(text, at+1) {
			for _, id := range ids {
				if m, ok := set.Patterns[id].MatchAt(text, at); ok {
					got = append(got, hit{id, at, m.End})
				}
			}
		}
		if gated := gateHits(gate, text); !slices.Equal(got, want) || !slices.Equal(gated, want) {
			t.Fatalf("the set found %v and the gate %v in %q, want %v", got, gated, text, want)
		}
	}
	if total < 200 {
		t.Errorf("only %d matches were compared", total)
	}
}

func TestAFullGateStillFindsEverything(t *testing.T) {
	// Each pattern remembers where the last few of its letters were, so together they have very many states.
	gate := pattern.NewGate(`xxxx[abcd]*a[abcd]{7}!`, `xxxx[abcd]*b[abcd]{7}!`, `xxxx[abcd]*c[abcd]{7}!`, `xxxx[abcd]*d[abcd]{7}!`)
	var wg sync.WaitGroup
	for seed := range uint64(3) {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(seed, 1))
			for range 10_000 {
				text := []byte("xxxx")
				for range 12 {
					text = append(text, "abcd"[r.IntN(4)])
				}
				want := []hit{{int(text[len(text)-8] - 'a'), 0, len(text) + 1}}
				if got := gateHits(gate, append(text, '!')); !slices.Equal(got, want) {
					t.Errorf("found %v in %q, want %v", got, text, want)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestStreamsFindTheSameWhereverTextIsCut(t *testing.T) {
	set, r := pattern.NewSet(exprs...), rand.New(rand.NewPCG(2, 2))
	var stream pattern.Stream
	for range 800 {
		text := randomText(r)
		var want, got []string
		for _, m := range set.Matches(text) {
			want = append(want, string(text[m.From:m.To]))
		}
		stream.Reset(set)
		for rest, final := text, false; !final; {
			n := min(len(rest), r.IntN(6))
			stream.Write(rest[:n])
			rest = rest[n:]
			final = len(rest) == 0
			for _, group, ok := stream.Next(final); ok; _, group, ok = stream.Next(final) {
				got = append(got, string(group))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("streamed %q gave %q, want %q", text, got, want)
		}
	}
}
