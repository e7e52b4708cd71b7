package localmodel

import (
	"encoding/json"
	"errors"
	"strings"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

// instructions never vary, so that the server can reuse its work on them.
const instructions = `Name what the operations request asks for. Do not carry it out. Answer with one label.
RESTART: stop and start something, unchanged
SCALE: change replicas, nodes or volume size
CONFIG: create or change a setting
DIAGNOSE: explain a fault, read logs or check health
DEPLOY: install, release or upgrade
ROLLBACK: return to an earlier version or state
QUERY: read a fact, changing nothing
CODE_REVIEW: judge code or a diff
ALERT_TRIAGE: assess or handle an alert
UNKNOWN: anything else`

const (
	maxTokens = 16
	// excerptEnd is how much of each end of a text a small model can read in time.
	excerptEnd = 400
)

var format = json.RawMessage(`{"type":"string","enum":["` + strings.Join(config.IntentNames(), `","`) + `"]}`)

var errNoIntent = errors.New("the answer does not name one intent")

func excerpt(text string) string {
	if len(text) > 2*excerptEnd {
		text = text[:excerptEnd] + "\n" + text[len(text)-excerptEnd:]
	}
	return strings.ToValidUTF8(text, "")
}

// parse takes any answer that names exactly one intent, since old servers ignore the format.
func parse(answer string) (intent intentv1.Intent, err error) {
	isGap := func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') }
	for word := range strings.FieldsFuncSeq(strings.ToUpper(answer), isGap) {
		switch named := intentv1.Intent(intentv1.Intent_value[word]); {
		case named == intentv1.Intent_INTENT_UNSPECIFIED:
		case intent == intentv1.Intent_INTENT_UNSPECIFIED:
			intent = named
		case intent != named:
			return intentv1.Intent_INTENT_UNSPECIFIED, errNoIntent
		}
	}
	if intent == intentv1.Intent_INTENT_UNSPECIFIED {
		err = errNoIntent
	}
	return intent, err
}
