package intent_test

import (
	"log/slog"
	"testing"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent"
)

func newService(t testing.TB, policy string) *intent.Service {
	t.Helper()
	cfg, err := config.Parse("models.yaml", []byte(policy), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s, err := intent.New(cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func ask(t testing.TB, s *intent.Service, text string, earlier ...string) *intentv1.ClassifyResponse {
	t.Helper()
	resp, err := s.Classify(t.Context(), &intentv1.ClassifyRequest{Text: text, EarlierTurns: earlier})
	if err != nil {
		t.Fatalf("Classify(%.80q): %v", text, err)
	}
	return resp
}
