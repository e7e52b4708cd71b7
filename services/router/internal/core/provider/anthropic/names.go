package anthropic

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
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

// waiting holds something for each call that has no result yet, by the caller's id.
type waiting[T any] map[string]waitingCalls[T]

type waitingCalls[T any] struct {
	turn  int
	calls []T
}

// add notes a call. It hides those of earlier turns that had the same id.
func (w *waiting[T]) add(id string, turn int, call T) {
	if *w == nil {
		*w = make(waiting[T])
	}
	same := (*w)[id]
	if same.turn != turn {
		same = waitingCalls[T]{turn: turn}
	}
	same.calls = append(same.calls, call)
	(*w)[id] = same
}

// take returns the call that a result answers.
func (w *waiting[T]) take(id string) (call T, ok bool) {
	same := (*w)[id]
	if len(same.calls) == 0 {
		return call, false
	}
	call, same.calls = same.calls[0], same.calls[1:]
	(*w)[id] = same
	return call, true
}

// toolName returns a name that Claude accepts, which is nearly always the caller's own.
func toolName(name string) string {
	const longest, kept = 128, 100
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if safe == name && name != "" && len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%.*s_%08x", kept, safe, crc32.ChecksumIEEE([]byte(name)))
}

// callersName undoes [toolName].
func callersName(tools []llm.Tool, name string) string {
	for i := range tools {
		if toolName(tools[i].Name) == name {
			return tools[i].Name
		}
	}
	return name
}
