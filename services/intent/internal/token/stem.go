package token

// A Form is the ending that a word had before it was stemmed.
type Form uint8

// The forms of an English word.
const (
	Plain Form = iota
	Plural
	Past
	Ongoing
)

// stem strips an English ending, so that scale, scales, scaled and scaling meet.
// The result is only ever hashed, and need not be a word.
func stem(word []byte) ([]byte, Form) {
	n, form := len(word), Plain
	if n < 4 || keepsEnding(word) {
		return word, Plain
	}
	switch {
	case n > 4 && string(word[n-3:]) == "ies":
		n, form = n-3, Plural
	case word[n-1] == 's' && word[n-2] != 's' && word[n-2] != 'u' && word[n-2] != 'i':
		n, form = n-1, Plural
	case n > 4 && string(word[n-3:]) == "ied":
		n, form = n-3, Past
	case n > 4 && string(word[n-2:]) == "ed" && word[n-3] != 'e':
		n, form = n-2, Past
	case n > 5 && string(word[n-3:]) == "ing":
		n, form = n-3, Ongoing
	}
	if n > 3 && (word[n-1] == 'e' || word[n-1] == 'y' || form >= Past && undoubles(word[n-2], word[n-1])) {
		n--
	}
	return word[:n], form
}

// undoubles reports whether a letter was doubled only for the ending, as in "stopped".
func undoubles(a, b byte) bool { return a == b && b != 'l' && b != 's' && b != 'f' }

// keepsEnding lists words that mean something else than their stems.
func keepsEnding(word []byte) bool {
	switch string(word) {
	case "logging", "logged", "setting", "settings", "rolling", "running", "pending", "firing", "paged", "paging",
		"missing", "warning", "staging", "tracing", "routing", "billing", "booking", "shipping", "monitoring",
		"denied", "evicted", "throttled", "terminating", "dropping", "triggered", "resolved", "autoscaling", "maxed",
		"naming", "care", "cors", "story", "news", "does", "note", "plane", "state", "time",
		"here", "there", "they", "many", "ready", "live", "same", "some", "none", "safe", "made", "done":
		return true
	}
	return false
}
