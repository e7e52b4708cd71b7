package pipeline

import (
	"bytes"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// The peers get excerpts, never the whole body. People put the ask before or after
// what they paste, so an excerpt is a turn's two ends.
const (
	latestBytes  = 8 << 10
	earlierBytes = 2 << 10
	// A very long conversation shares this much, though no turn is left out.
	historyBytes    = 1 << 20
	shortestExcerpt = 256
)

// userTurns returns the last thing that the user wrote, and excerpts of the rest,
// oldest first. A tool's result is no turn of the user's.
func userTurns(req *llm.Request, scratch *[]byte) (latest jsondoc.Decoded, earlier []string) {
	size := min(max(historyBytes/max(len(req.Messages), 1), shortestExcerpt), earlierBytes)
	var last jsondoc.Text
	for i := range req.Messages {
		m := &req.Messages[i]
		if m.Role != llm.User {
			continue
		}
		text := llm.JoinText(m.Parts)
		if len(bytes.TrimSpace(text.Escaped())) == 0 {
			continue
		}
		if last != nil {
			earlier = append(earlier, excerpt(last.Decode(scratch), size))
		}
		last = text
	}
	return jsondoc.Decoded{Text: last, Plain: last.Decode(scratch)}, earlier
}

// Excerpt returns as much of a turn as a peer is given.
func Excerpt(text string) string { return excerpt(text, latestBytes) }

func excerpt[S string | []byte](text S, size int) string {
	if len(text) <= size {
		return strings.ToValidUTF8(string(text), " ")
	}
	return strings.ToValidUTF8(string(text[:size/2])+"\n"+string(text[len(text)-size/2:]), " ")
}
