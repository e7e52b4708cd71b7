package provider

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// ToolName returns a name of up to 128 letters, digits, "_" and characters of also.
// It is nearly always the caller's own, and different names stay different.
func ToolName(name, also string) string {
	const longest, kept = 128, 100
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(also, r) {
			return r
		}
		return '_'
	}, name)
	if safe == name && name != "" && len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%.*s_%08x", kept, safe, crc32.ChecksumIEEE([]byte(name)))
}

// CallersName undoes rename for the name of a tool that a model has called.
func CallersName(tools []llm.Tool, name string, rename func(string) string) string {
	for i := range tools {
		if rename(tools[i].Name) == name {
			return tools[i].Name
		}
	}
	return name
}

// Waiting holds something for each call that has no result yet, by the caller's id.
// Ids may repeat, because some servers number each turn's calls from zero.
type Waiting[T any] map[string]waitingCalls[T]

type waitingCalls[T any] struct {
	turn  int
	calls []T
}

// Add notes a call. It hides those of earlier turns that had the same id.
func (w *Waiting[T]) Add(id string, turn int, call T) {
	if *w == nil {
		*w = make(Waiting[T])
	}
	same := (*w)[id]
	if same.turn != turn {
		same = waitingCalls[T]{turn: turn}
	}
	same.calls = append(same.calls, call)
	(*w)[id] = same
}

// Take returns the call that a result answers.
func (w *Waiting[T]) Take(id string) (call T, ok bool) {
	same := (*w)[id]
	if len(same.calls) == 0 {
		return call, false
	}
	call, same.calls = same.calls[0], same.calls[1:]
	(*w)[id] = same
	return call, true
}
