package anthropic

import (
	"strconv"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// toolIDs gives a conversation's calls ids that Claude accepts. They must differ
// across all of it, whereas some servers number each turn's calls from zero.
type toolIDs struct{ uses map[string]int }

func (t *toolIDs) next(id string) string {
	if t.uses == nil {
		t.uses = make(map[string]int)
	}
	plain := llm.PortableID(id)
	for id = plain; t.uses[id] > 0; {
		t.uses[plain]++
		id = plain + "_" + strconv.Itoa(t.uses[plain])
	}
	t.uses[id]++
	return id
}

func toolName(name string) string { return provider.ToolName(name, "-") }
