package intent_test

import (
	"strings"
	"testing"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent"
)

const teamPolicy = `
intent:
  keywords:
    deploy: [yeet, 出車]
    rollback: [yeet back]
    diagnose: [autopsy]
    query: [log volume]
  examples:
    - {text: "frobnicate the ledger service", intent: rollback}
    - {text: "frobnicate cart", intent: rollback}
    - {text: "show the queue", intent: diagnose}
    - {text: "why is the build red", intent: query}
`

func TestATeamsWordsDecide(t *testing.T) {
	s := newService(t, teamPolicy)
	const team, builtIn = intentv1.Stage_STAGE_TEAM, intentv1.Stage_STAGE_BUILT_IN
	for _, tt := range []struct {
		text, intent string
		stage        intentv1.Stage
		mayDiagnose  bool
	}{
		{"YEET cart", "DEPLOY", team, false},
		{"购物车今晚出车", "DEPLOY", team, false},
		{"yeet back cart", "ROLLBACK", team, false},
		{"don't yeet it, list the pods", "QUERY", builtIn, false},
		{"restart yeet-proxy", "RESTART", builtIn, false},
		{"autopsy on cart", "DIAGNOSE", team, true},
		{"yeet cart, and an autopsy too", "DEPLOY", team, true},
		{"why did the log volume explode", "QUERY", team, true},

		{"Frobnicate the ledger service!", "ROLLBACK", team, false},
		{"please frobnicate the search service", "ROLLBACK", team, false},
		{"show the queue", "DIAGNOSE", team, true},
		{"why is the build red", "QUERY", team, true},
		{"scale the ledger service to 4", "SCALE", builtIn, false},
		{"show the nodes", "QUERY", builtIn, false},
	} {
		if got := ask(t, s, tt.text); got.Intent.String() != tt.intent || got.Stage != tt.stage || got.MayDiagnose != tt.mayDiagnose {
			t.Errorf("Classify(%q) = %v, want %s by %s and may_diagnose %t", tt.text, got, tt.intent, tt.stage, tt.mayDiagnose)
		}
	}
}

func TestAKeywordUnderTwoIntentsIsRefused(t *testing.T) {
	cfg := &config.Config{Intent: config.Intent{Keywords: map[string][]string{"DEPLOY": {"出車"}, "SCALE": {"出车"}}}}
	if _, err := intent.New(cfg, nil); err == nil || !strings.Contains(err.Error(), "intent.keywords.SCALE") {
		t.Errorf("New() = %v, want an error that names the place", err)
	}
}
