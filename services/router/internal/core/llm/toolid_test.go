package llm_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

func TestASealOpensOnlyForItsOwnProvider(t *testing.T) {
	sealed := llm.SealID("call_1", llm.WireGemini, []byte("\x00signature\xff"))
	if id, state := llm.OpenID(sealed, llm.WireGemini); id != "call_1" || string(state) != "\x00signature\xff" {
		t.Errorf("opened as %q, %q", id, state)
	}
	if id, state := llm.OpenID(sealed, llm.WireAnthropic); id != "call_1" || state != nil {
		t.Errorf("another provider got %q, %q", id, state)
	}
}

func TestEveryIDHasADistinctPortableForm(t *testing.T) {
	accepted, seen := regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`), map[string]bool{}
	for _, id := range []string{"", "call_1", "functions.get:0", "functions.get:1", "呼叫", strings.Repeat("a", 41), strings.Repeat("a", 42)} {
		portable := llm.PortableID(id)
		if !accepted.MatchString(portable) || seen[portable] || portable != llm.PortableID(llm.SealID(id, llm.WireGemini, []byte("s"))) {
			t.Errorf("%q became %q", id, portable)
		}
		seen[portable] = true
	}
}
