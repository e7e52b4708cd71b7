package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// plainProse is so many bytes of text that may go to any provider.
func plainProse(size int) string {
	const sentence = "The team reviewed the plan and found it sound. "
	return strings.Repeat(sentence, size/len(sentence)+1)[:size-1] + "."
}

func TestSixMiBPassEveryHop(t *testing.T) {
	t.Parallel()
	large := plainProse(6 << 20)
	reply := fake.Reply{Text: []string{large}, Usage: &fake.Usage{Input: 1, Output: 1}}
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := startKinds(t, kindsOptions{topology: topology, window: 4_000_000})
		for i, wire := range clientWires {
			provider := rig.fakes[fake.Kinds[i]]
			provider.Script(reply)
			wire.send(rig.Client, wireRequest{model: string(provider.Kind), prompt: large, stream: i%2 == 0}).says(t, large)
			if latestCall(provider).LastUserText() != large {
				t.Errorf("%s did not get the whole prompt from %s", provider.Kind, wire.name)
			}
		}

		ollama, req := rig.fakes[fake.Ollama], &routerv1.GenerateRequest{Prompt: large}
		ollama.Always(reply)
		answer, err := routerv1.NewRouterServiceClient(rig.Conn()).Generate(t.Context(), req)
		if err != nil || answer.GetText() != large || latestCall(ollama).LastUserText() != large {
			t.Errorf("gRPC: %d bytes, %v", len(answer.GetText()), err)
		}
		if text := rig.Post("/v1/generate", req).Want(http.StatusOK).Get("text").String(); text != large {
			t.Errorf("REST: %d bytes", len(text))
		}
	})
}

func TestARequestPastTheLimitGetsAnErrorInItsDialect(t *testing.T) {
	t.Parallel()
	rig, huge := startKinds(t, kindsOptions{}), plainProse(32<<20+1)
	for _, wire := range clientWires {
		if answer := wire.send(rig.Client, wireRequest{prompt: huge}); answer.Status != http.StatusRequestEntityTooLarge || !strings.Contains(answer.failure, "32 MiB") {
			t.Errorf("%s: status %d: %.500s", wire.name, answer.Status, answer.Body)
		}
	}
	_, err := routerv1.NewRouterServiceClient(rig.Conn()).Generate(t.Context(), &routerv1.GenerateRequest{Prompt: huge})
	if status.Code(err) != codes.ResourceExhausted {
		t.Errorf("gRPC: %v", err)
	}
	if calls := rig.fakes[fake.Ollama].Calls(); len(calls) > 0 {
		t.Errorf("the provider got %d calls", len(calls))
	}
}
