package index

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// A writer makes up runbooks from the lines of real ones and from names, of which a
// few are common and most are rare. So a question's words are in many passages.
type writer struct {
	random *rand.Rand
	names  *rand.Zipf
	lines  []string
}

func readLines(b *testing.B, name string, keep func(string) (string, bool)) (lines []string) {
	data, err := os.ReadFile("../../testdata/knowledge/" + name)
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line, ok := keep(strings.TrimSpace(line)); ok {
			lines = append(lines, line)
		}
	}
	return lines
}

func (w *writer) text(size int) string {
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "%s svc%d ", w.lines[w.random.IntN(len(w.lines))], w.names.Uint64())
	}
	return text.String()
}

func heapSize() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// timeEach reports the median and the 99th percentile of single calls.
func timeEach(b *testing.B, call func(i int)) {
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		call(len(times))
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Nanoseconds())/1e3, "p50-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Nanoseconds())/1e3, "p99-µs")
}

func BenchmarkIndex(b *testing.B) {
	const perDocument, dimensions = 5, 768
	random := rand.New(rand.NewPCG(9, 10))
	w := &writer{random, rand.NewZipf(random, 1.1, 1, 200_000),
		readLines(b, "runbooks.md", func(line string) (string, bool) { return line, !strings.HasPrefix(line, "<!--") })}
	questions := readLines(b, "questions.tsv", func(line string) (string, bool) {
		_, question, ok := strings.Cut(line, "\t")
		return question, ok
	})
	var excerpts []string
	for range 100 {
		excerpts = append(excerpts, w.text(8<<10))
	}
	for _, size := range []int{25_000, 50_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			before, x := heapSize(), New()
			for first := 0; first < size; first += perDocument {
				d := Document{ID: fmt.Sprint(first), Title: w.text(1), Playbook: true, FirstPassage: int64(first)}
				for range perDocument {
					d.Passages = append(d.Passages, Passage{w.text(1), w.text(500)})
				}
				x.Put(d)
			}
			words := heapSize() - before
			for _, texts := range []struct {
				name string
				all  []string
			}{{"Question", questions}, {"8KB", excerpts}} {
				b.Run("Search"+texts.name, func(b *testing.B) {
					timeEach(b, func(i int) { x.Search(Query{Text: texts.all[i%len(texts.all)], Limit: 5}) })
					b.ReportMetric(words/float64(size), "B/passage")
				})
				b.Run("Match"+texts.name, func(b *testing.B) { timeEach(b, func(i int) { x.Match(texts.all[i%len(texts.all)]) }) })
			}
			b.Run("SearchHybrid", func(b *testing.B) {
				for id := range size {
					x.SetVector(fmt.Sprint(id-id%perDocument), int64(id), Quantise(randomVector(random, dimensions)))
				}
				all, vector := heapSize()-before, Quantise(randomVector(random, dimensions))
				timeEach(b, func(i int) { x.Search(Query{Text: questions[i%len(questions)], Vector: vector, Limit: 5}) })
				b.ReportMetric(all/float64(size), "B/passage")
			})
		})
	}
}
