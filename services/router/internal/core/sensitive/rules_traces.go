package sensitive

import "github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"

// traceRules find a stack trace by any one of its frames or by its heading. A file and line alone,
// as in a review comment, are not enough.
var traceRules = []rule{
	{name: "trace-java", expr: `\.(?:java|kt|scala|groovy|clj)(?::\d+)?\)`, context: insideFrame},
	{name: "trace-java", expr: `\((?:Native Method|Unknown Source)\)`},
	{name: "trace-java", expr: `\b(?:Exception in thread "|Caused by: [a-z]+\.[\w.$]+|java\.lang\.Thread\.State: |nested exception is \w+\.)`},
	{name: "trace-python", expr: `\b(?:Traceback \(most recent call last\)|File "[^"\n]+", line \d)`},
	{name: "trace-go", expr: `\b(?:goroutine \d+ (?:gp=\S+ m=\S+ (?:mp=\S+ )?)?\[[a-zA-Z]|panic: (?:runtime error|interface conversion|assignment to|send on|close of)|fatal error: (?:all goroutines|concurrent map|runtime:)|WARNING: DATA RACE|SIG[A-Z]{3,4}: [a-z])`},
	{name: "trace-go", expr: `\.go:\d+(?: \+0x|: \w)`, context: goFrame},
	{name: "trace-go", expr: `\)\r?\n\t/[\w./@-]+\.go:\d`},
	{name: "trace-go", expr: `^panic: [\w"(*]`},
	{name: "trace-node", expr: `\.(?:[cm]?js|[jt]sx?):\d+:\d+`, context: afterAt},
	{name: "trace-node", expr: `\b(?:node:(?:internal/[\w/]+|events|net|fs):\d|UnhandledPromiseRejection|Error: (?:connect|listen|read|write|getaddrinfo) E[A-Z]{4}|Error: E[A-Z]{4,}: |FATAL ERROR: .{0,60}heap)`},
	{name: "trace-ruby", expr: `\.(?:rb|erb|rake):\d+:in ` + quote},
	{name: "trace-dotnet", expr: `(?:\.(?:cs|vb|fs): ?(?:line|行号|行號|行) \d|End of (?:inner exception )?stack trace|Unhandled [Ee]xception[.:] [A-Z]\w+\.)`},
	{name: "trace-dotnet", expr: `\bat (?:[A-Z][\w<>` + "`" + `+]*\.){2,}[\w<>.\[\]` + "`" + `|]+\(`, context: opensFrame},
	{name: "trace-rust", expr: `\b(?:panicked at ['\w/]|stack backtrace:|RUST_BACKTRACE=1. environment)`},
	{name: "trace-rust", expr: `\.rs:\d+:\d+`, context: afterAt},
	{name: "trace-php", expr: `(?:\.php(?:\(\d+\): | on line \d)|PHP (?:Fatal error|Warning|Notice|Parse error): |Fatal error: Uncaught |Stack trace:\s+#0)`},
	{name: "trace-native", expr: `(?:#\d{1,3} +(?:0x[\da-f]{6,}|pc [\da-f]{8})|terminate called (?:after|without)|ERROR: \w+Sanitizer|Program (?:received|terminated with) signal SIG|Segmentation fault \(core dumped\)|\+0x[\da-f]+(?:\) ?\[0x|/0x[\da-f])|Assertion .[^\n]{1,80}' failed\.)`},
	{name: "trace-other", expr: `(?:stack traceback:|Thread \d+ Crashed:|FATAL EXCEPTION: |\.swift(?:, line \d|:\d+: Fatal)|\.lua:\d+: |\.exs?:\d+: [\w:]+\.|\.erl"?\}, ?\{line,|\.p[lm] line \d+|\*\* \([A-Z][\w.]+Error\) |\.dart:\d+:\d+\)|\.ps1:\d+ char:|CategoryInfo +: |\.py:\d+: \w+(?:Error|Exception)\b|=(?:CRASH|ERROR|SUPERVISOR) REPORT=)`},
	{name: "trace-exception", expr: `(?:Exception|Error)(?::[a-z]+ |: [\w'"\[(\x{E080}-\x{E0FF}]| \([a-z]+ [a-z]+ )`, context: raised},
}

// insideFrame reports whether the file is in the parentheses of a method, as in run(Job.java:7).
func insideFrame(c *search, m pattern.Match) bool {
	open := skipBack(c.text, m.Start, alnum|joiner|symbol) - 1
	return byteAt(c.text, open) == '(' && (is(byteAt(c.text, open-1), alnum) || byteAt(c.text, open-1) == '>')
}

// goFrame takes a frame, or the file and line that package log prints after the time.
func goFrame(c *search, m pattern.Match) bool {
	return c.text[m.End-2] == '0' || c.onLine(cueClock, m.Start, lineReach)
}

// afterAt reports whether a position in a file closes a frame that opened with "at".
func afterAt(c *search, m pattern.Match) bool {
	if byteAt(c.text, m.End) == ')' {
		return true
	}
	start := m.Start
	for stop := max(0, start-2*maxLookBehind); start > stop && c.text[start-1] > ' '; {
		start--
	}
	return hasSuffix(c.text[:start], "  at ") || hasSuffix(c.text[:start], "\tat ") || hasSuffix(c.text[:start], "\nat ") || hasSuffix(c.text[:start], " async ")
}

func opensFrame(c *search, m pattern.Match) bool {
	return pattern.AtLineStart(c.text, m.Start) || !is(byteAt(c.text, m.Start-2), lower) || c.near(cueException, m.Start, 200)
}

var handlers = words(`except catch rescue raises raise throws class case as`)

// raised reports whether an exception's name and message are printed, rather than written in code or its documentation.
func raised(c *search, m pattern.Match) bool {
	text := c.text
	word := skipBack(text, m.Start, alnum)
	start := skipBack(text, word, alnum|joiner)
	if word == m.Start && !hasSuffix(text[:word], ".") && !hasSuffix(text[:word], "::") || !is(text[word], upper) {
		return false
	}
	c.mark(cueException, m.End)
	indented := is(byteAt(text, start-1), blank) && (is(byteAt(text, start-2), blank) || oneOf(byteAt(text, start-2), "\n{,*-/"))
	qualified := start < word && hasPrefix(text[m.Start:], "Exception")
	return (qualified || !indented && !oneOf(byteAt(text, start-1), "{(")) && !handlers.precedes(text, start) && !c.near(cueAlert, start, 100)
}
