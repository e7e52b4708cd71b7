package llm

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// A tool call's id is the one field that every client sends back unchanged, so it
// also carries what the provider needs to resume the loop, such as Gemini's thought
// signature. That needs no store, and works across restarts and replicas.
var sealMarks = map[Wire]string{WireGemini: "__sbxg_", WireAnthropic: "__sbxa_"}

const sealPrefix = "__sbx"

// NewToolID makes an id for a call that its provider gave none.
func NewToolID() string { return "call_" + rand.Text() }

// SealID adds to an id the state that a Gemini or Anthropic model wants back.
func SealID(id string, wire Wire, state []byte) string {
	return id + sealMarks[wire] + base64.RawURLEncoding.EncodeToString(state)
}

// OpenID returns the id without its seal, and the sealed state if it is for wire.
func OpenID(id string, wire Wire) (plain string, state []byte) {
	i := strings.Index(id, sealPrefix)
	if i < 0 {
		return id, nil
	}
	if mark, ok := sealMarks[wire]; ok && strings.HasPrefix(id[i:], mark) {
		if decoded, err := base64.RawURLEncoding.DecodeString(id[i+len(mark):]); err == nil {
			state = decoded
		}
	}
	return id[:i], state
}

// PortableID returns an id, without its seal, that every provider accepts: up to 40
// letters, digits, "_" and "-". The same id always gives the same result.
func PortableID(id string) string {
	id, _ = OpenID(id, WireNative)
	odd := strings.ContainsFunc(id, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
	if !odd && id != "" && len(id) <= 40 {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return "call_" + hex.EncodeToString(sum[:12])
}
