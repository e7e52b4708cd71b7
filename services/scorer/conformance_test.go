package scorer_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/scorer"
)

// outsideSets holds evaluation sets that are not part of the repository.
const outsideSets = "../../../shared/eval/"

func newService(t testing.TB, policy string) *scorer.Service {
	t.Helper()
	cfg, err := config.Parse("policy", []byte(policy), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s, err := scorer.New(cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

type row struct {
	Text    string
	Context json.RawMessage
	Score   int32
}

func (r row) context(t testing.TB) *scorerv1.Context {
	t.Helper()
	c := new(scorerv1.Context)
	if err := protojson.Unmarshal(r.Context, c); err != nil {
		t.Fatal(err)
	}
	return c
}

func readRows(t testing.TB, path string) (rows []row) {
	t.Helper()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(path, outsideSets) {
		t.Skipf("%s is absent", path)
	} else if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var r row
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, r)
	}
	return rows
}

func score(t testing.TB, s *scorer.Service, text string, c *scorerv1.Context) *scorerv1.ScoreResponse {
	t.Helper()
	resp, err := s.Score(t.Context(), &scorerv1.ScoreRequest{Text: text, Context: c})
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func TestEveryRowOfTheConformanceTableMatches(t *testing.T) {
	s := newService(t, "{}")
	for _, r := range readRows(t, outsideSets+"complexity-explicit.jsonl") {
		if got := score(t, s, "", r.context(t)).GetScore(); got != r.Score {
			t.Errorf("%s scores %d, want %d", r.Context, got, r.Score)
		}
	}
}
