package clause

import (
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
)

func TestRoles(t *testing.T) {
	words, err := lexicon.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	r := NewReading(words)
	for _, tt := range []struct {
		text, word string
		want       Role
	}{
		{"don't restart it, list the pods", "restart", Negated},
		{"don't restart it check the logs", "check", Asked},
		{"don't forget to restart it", "restart", Asked},
		{"the pods don't start", "start", Asked},
		{"不要重啟，先看日誌", "重啟", Negated},
		{"我们不回滚，发新版", "回滚", Negated},
		{"I already restarted it, now scale it", "restarted", Settled},
		{"we will deploy tomorrow, show the pods", "deploy", Settled},
		{"restart it tomorrow", "restart", Asked},
		{"roll back because the upgrade failed", "upgrade", Background},
		{"DiskFull is firing. Grow the volume", "firing", Background},
		{"You are a bot that can deploy.\nUser: list pods", "deploy", Template},
		{"ERROR cannot restart worker\nscale it up", "restart", Pasted},
		{"```\nreboot now\n```\nreview this", "reboot", Pasted},
		{"```\nreboot the node", "reboot", Asked},
	} {
		r.Read(tt.text)
		at, got := int32(strings.Index(tt.text, tt.word)), Roles
		for i, token := range r.Tokens {
			if token.Start == at {
				got = r.RoleOf(i)
			}
		}
		if got != tt.want {
			t.Errorf("in %q, %q has role %d, want %d", tt.text, tt.word, got, tt.want)
		}
	}
}
