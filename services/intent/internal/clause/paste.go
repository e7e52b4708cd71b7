package clause

import "strings"

// A paste is the kind of material that a line is, when it is not the writer's own words.
type paste uint8

const (
	prose paste = iota
	pastedLog
	pastedData
	pastedDiff
	pastedCode
	pasteKinds
)

// pasteConcepts names each kind's concept in the lexicon.
var pasteConcepts = [pasteKinds]string{"", "pasted-log", "pasted-data", "pasted-diff", "pasted-code"}

// glance is how much of a line is looked at to tell its kind.
const glance = 96

var (
	diffStarts = []string{"diff --git", "@@ ", "+++ ", "--- a/", "+"}
	logStarts  = []string{
		"ERROR", "WARN ", "INFO ", "DEBUG ", "FATAL", "TRACE ", "[ERROR", "[INFO", "[WARN]", "[error", "Error: ", "error: ", "fatal: ",
		"panic: ", "Traceback ", "Caused by: ", "Exception in ", "goroutine ", `File "`, "java.", "time=", "ts=", "level=",
	}
	codeStarts = []string{
		"func ", "def ", "import ", "package ", "return ", "const ", "#!/", "//", "FROM ", "RUN ", "COPY ", "SELECT ", "ALTER ", `resource "`,
	}
	commandStarts = []string{"kubectl ", "helm ", "$ kubectl ", "$ helm "}
)

// A sorter tells pasted lines from prose. In doubt it says prose, since a request
// that is taken for a paste would hardly be read.
type sorter struct{ inFence, inDiff bool }

// sort returns the kind of a trimmed line that is not empty; rest follows it.
func (s *sorter) sort(line, rest string, indented bool) paste {
	if strings.HasPrefix(line, "```") {
		// A fence that never closes, as in an excerpt, must not swallow the request.
		s.inFence = !s.inFence && strings.Count(line, "```") == 1 && strings.Contains(rest, "```")
		return pastedCode
	}
	if !s.inFence && (strings.HasSuffix(line, "?") || strings.HasSuffix(line, "？") || startsWithAny(line, commandStarts)) {
		return prose
	}
	if startsWithAny(line, diffStarts) || line[0] == '-' && (s.inDiff || strings.HasPrefix(rest, "+")) {
		s.inDiff = true
		return pastedDiff
	}
	head, last := line[:min(len(line), glance)], line[len(line)-1]
	switch {
	case startsWithAny(line, logStarts) || indented && strings.HasPrefix(line, "at ") || startsWithTime(head):
		return pastedLog
	case line[0] == '{' || line[0] == '}' || isField(line) || isTableRow(head):
		return pastedData
	case s.inFence || last == '{' || last == ';' || isCode(head) || startsWithAny(line, codeStarts) && !isSentence(head):
		return pastedCode
	}
	return prose
}

func startsWithAny(line string, starts []string) bool {
	for _, s := range starts {
		if line[0] == s[0] && strings.HasPrefix(line, s) {
			return true
		}
	}
	return false
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// startsWithTime finds hh:mm:ss with little but a date, a level or an address before it.
func startsWithTime(head string) bool {
	const mostLetters = 7
	letters := 0
	for i := 0; i+6 < len(head) && letters <= mostLetters; i++ {
		if b := head[i]; b >= 'A' {
			letters++
		} else if isDigit(b) && head[i+1] == ':' && isDigit(head[i+2]) && head[i+4] == ':' && isDigit(head[i+5]) {
			return true
		}
	}
	return false
}

// isField recognises a line of YAML or JSON, but not "task: restart the api".
func isField(line string) bool {
	key, value, ok := strings.Cut(strings.TrimPrefix(line, "- "), ":")
	if !ok || key == "" || strings.Contains(key, " ") {
		return false
	}
	return key[0] == '"' || key[0] >= 'a' && key[0] <= 'z' && !strings.ContainsFunc(strings.TrimSpace(value), func(r rune) bool {
		return r == ' ' || r > '~'
	})
}

func isTableRow(head string) bool {
	return strings.Count(head, "\t") > 1 || strings.Count(head, "   ") > 1
}

func isCode(head string) bool {
	marks := 0
	for i := range len(head) {
		switch b := head[i]; {
		case b > '~':
			return false
		case b == '=' || b == '{' || b == '}' || b == '$' || b == '(' && i > 0 && head[i-1] != ' ':
			marks++
		}
	}
	return marks*20 > len(head) && marks > 1
}

// isSentence tells "return to the last release" from a line of a program.
func isSentence(head string) bool {
	return strings.Contains(head, " the ") || strings.Contains(head, " to ")
}
