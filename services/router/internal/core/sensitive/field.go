package sensitive

// A member with a longer key or value is judged by its value alone.
const (
	maxFieldKey   = 60
	maxFieldValue = 2 << 10
)

// opaqueEndings end the keys of values that providers make up, and that are meant to look random.
var opaqueEndings = words(`id ids signature fingerprint hash digest checksum etag cursor nonce`)

// ScanField is Scan for the string value of a JSON member. The key may make a plain value
// sensitive, as in "password" or "phone", or a random one harmless, as in "id" or "signature".
// Offsets are in value.
func (s *Scanner) ScanField(key, value []byte, want Category) (Finding, bool) {
	if want &= All; len(key) == 0 {
		return s.first(value, want, 0)
	}
	if len(value) >= minLoneWord {
		if _, last := lastWord(key); opaqueEndings.has(last) || string(key) == "encrypted_content" {
			want |= opaque
		}
	}
	if len(value) >= 4 && len(value) <= maxFieldValue && s.rules.telling(key) {
		if f, ok := s.scanMember(key, value, want); ok {
			return f, true
		}
	}
	return s.first(value, want, 0)
}

// telling reports whether a rule for credentials or personal data matches in key, or would read on into its value.
func (r *ruleSet) telling(key []byte) bool {
	var buf [maxFieldKey + 3]byte
	text := append(append(buf[:0], key[max(0, len(key)-maxFieldKey):]...), `":"`...)
	for at, _, candidates := r.set.Next(text, 0); candidates != nil; at, _, candidates = r.set.Next(text, at+1) {
		for _, k := range candidates {
			if r.rules[k.ID].category&(Credentials|Personal) != 0 {
				return true
			}
		}
	}
	return false
}

// scanMember writes the member out as JSON, so that the rules for text apply to it unchanged.
func (s *Scanner) scanMember(key, value []byte, want Category) (Finding, bool) {
	c := searches.Get().(*search) // only for its buffer
	defer searches.Put(c)
	member := append(append(c.plain[:0], key[max(0, len(key)-maxFieldKey):]...), `":"`...)
	start := len(member)
	c.plain = append(append(member, value...), '"')
	f := s.scan(c.plain, want&(Credentials|Personal|opaque), 0)
	f.Offset, f.End = max(0, f.Offset-start), min(len(value), f.End-start)
	return f, f.Category != 0 && f.Offset < f.End
}
