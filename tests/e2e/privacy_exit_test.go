package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestNoPieceOfASecretInAnAnswerIsSent(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", `safety: {deny: ["PROJECT-[0-9]{6}"]}`)
	for model, p := range map[string]*fake.Provider{"ollama": rig.ollama, "gemini": rig.gemini, "claude": rig.claude, "vllm": rig.vllm} {
		for _, pieces := range [][]string{{privacyToken[:7], privacyToken[7:25], privacyToken[25:]}, {"PROJE", "CT-918", "273!"}} {
			for _, reply := range []fake.Reply{
				fake.Text("Use ", pieces[0], pieces[1], pieces[2], " for that."),
				{ToolCalls: []fake.ToolCall{{Name: "lookup", Arguments: `{"query":"` + strings.Join(pieces, "") + `"}`}}},
			} {
				p.Always(reply)
				for _, wire := range clientWires {
					for _, stream := range []bool{false, true} {
						before := rig.cloudCalls() + len(rig.ollama.Calls()) + len(rig.vllm.Calls())
						got := wire.send(rig.Client, wireRequest{model: model, stream: stream, tools: []fake.Tool{{Name: "lookup", Schema: []byte(`{"type":"object"}`)}}})
						calls := rig.cloudCalls() + len(rig.ollama.Calls()) + len(rig.vllm.Calls()) - before
						if got.Status != http.StatusOK || calls != 1 || strings.Contains(got.Body, pieces[0]) || strings.Contains(got.Body, pieces[1]) || strings.Contains(got.Body, "for that") {
							t.Errorf("%s to %s, stream = %t: %d calls, and status %d: %s", wire.name, model, stream, calls, got.Status, got.Body)
						}
					}
				}
			}
		}
	}
}

func TestAnAnswerMayRepeatTheCallersOwnSecretToThatCallerAlone(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", "", adminEnv)
	req := wireRequest{prompt: "Deploy with " + privacyToken, stream: true}
	rig.ollama.Script(fake.Text("Deployed with ", privacyToken[:9], privacyToken[9:]), fake.Text("A second answer."))
	chatWire.send(rig.As(rig.NewKey(`{"name": "first"}`)), req).says(t, "Deployed with "+privacyToken)
	chatWire.send(rig.As(rig.NewKey(`{"name": "second"}`)), req).says(t, "A second answer.")
}

func TestAKeysRestrictionHoldsOnFallbacks(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", "", adminEnv)
	rig.claude.Always(fake.Reply{Fault: fake.Overloaded})
	rig.As(rig.NewKey(`{"name": "narrow", "targets": ["claude"]}`)).Post(chatWire.path, privacyChat("auto", privacyHarmless), privacyRisky).Want(http.StatusServiceUnavailable)
	if !rig.claude.Received(privacyHarmless) || rig.gemini.Received(privacyHarmless) || rig.ollama.Received(privacyHarmless) {
		t.Error("want the request at Claude, and nowhere else")
	}
}
