package sensitive

import (
	"bytes"
	"math"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

const (
	failureWords = `fail(?:ed|ure|ing|s)?|(?-i:[Ee]rrors?|[Ff]atal|[Pp]anic)|panicked|exception|(?-i:Warning)|refused|denied|rejected|forbidden|unauthori[sz]ed|` +
		`time[ds]? ?out|exceeded|exhausted|expired|killed|aborted|aborting|terminated|evicted|crashed|disconnect(?:ed)?|reset by|broken pipe|` +
		`unable to|cannot|can't|could(?: not|n't)|invalid|illegal|unexpected(?:ly)?|unknown|unhandled|uncaught|undefined|unavailable|unreachable|unhealthy|` +
		`malformed|corrupt(?:ed)?|mismatch|missing|duplicate|violates|insufficient|deadlock|(?:hard|soft) lockup|overflow|back-?off|retrying|dropping|giving up|` +
		`too (?:many|large|long|old)|out of (?:memory|range)|already (?:exists|in use)|does(?: not|n't) exist|` +
		`exited|exiting|closing|closed|reached|skipp(?:ed|ing)|limiting|crash|violation|(?-i:DOWN|SIG[A-Z]{3,4})|ignoring|shutting down|lost|stuck|bad [a-z]+|unschedulable|unsupported|unrecognized|throttled|blocked|` +
		`not (?:[a-z]+(?:ed|ble|ing)|found|find|have|ready|healthy|valid|enough|set|match|an?)|no (?:such|space|route|live|healthy|more|matching|reply|response|[a-z]+ available)|are available`
	zhFailures = `失敗|失败|逾時|超時|超时|異常|异常|錯誤|错误|拒絕|拒绝|無法|无法|中斷|中断|已滿|已满|耗盡|耗尽|不存在|找不到|未找到|違反|违反|不通過|不通过|不符|不足`
)

// fragmentRules find a piece of a log in any format, wherever it is in a sentence. No one sign is
// enough, since people speak of errors and times too, so the signs in a stretch of one line are added up.
var fragmentRules = []rule{
	{name: "log-fragment", expr: `\b(?i:` + failureWords + `)\b`, context: failureSign},
	{name: "log-fragment", expr: `(?:Exception|Error|Failure)\b`, context: exceptionSign},
	{name: "log-fragment", expr: `\b(?i:pid|tty|ts|lvl|cost|took|duration|latency|elapsed|status|code|err|error|reason|seq|(?:trace|span|req|request)_?id)=[\w"]`, context: fieldSign},
	{name: "log-fragment", expr: `\b(?:says|said|print(?:s|ed|ing)|logged|spits|spews|spamming|complains|reads|shows|showed|reports|reported|recorded|wrote|answered|produced|entry|(?:end(?:s|ed)|finished) with|log (?:line|entry|shows|has))\b`, context: outputSign},
	{name: "log-fragment", expr: `(?:日誌|日志|一直(?:噴|喷|刷|洗|印|報|报)|報錯|报错|記錄|记录|紀錄|輸出|输出|顯示|显示|提示|回報)`, context: outputSign},
	{name: "log-fragment", expr: `(?:` + zhFailures + `)`, context: failureSign},
	{name: "log-fragment", expr: `\b(?:` + loudLevel + `\b|(?:ERR|WRN|INF|DBG|FTL)[ \]:|])`, context: levelSign},
	{name: "log-fragment", expr: `(?:[\[<] ?(?:` + otherLevel + `|` + zhLevel + `) ?[\]>]|(?:警告|嚴重|严重|信息|資訊):)`, context: levelSign},
}

// A stretch reaches this far before its first sign, and this far after.
const (
	stretchBehind = 100
	stretchAhead  = 200
)

// A longer text has many more lines to be wrong about, so a stretch with no level must weigh more there.
const (
	shortText = 1 << 10
	longText  = 4 << 10
)

// The weights of the signs, and the sum that makes a log.
const (
	failureWeight = 2  // and 1 each for the next two, and for a colon that touches one or a program's turn of phrase
	levelWeight   = 3  // and 1 if it is set off as a field; 1 less if it is one of sharedLevels
	clockWeight   = 2  // and 1 each for a date, a fraction and odd seconds, and 2 if such a date opens a line of Chinese
	fieldWeight   = 2  // for a field that only logs have
	quotedWeight  = 2  // for words that present it as output; and for a run of English inside Chinese, twice if it is long
	proseWeight   = -2 // for each word of an instruction or an alert, unless there is a time
	logWeight     = 5  // and more by [search.needed]
)

// A stretch is part of a line, with the weight of each kind of sign seen in it so far.
type stretch struct {
	start, end                                    int
	details, failures, colon, level, clock, field int
	judged                                        int // the sum at which it was last found wanting
	chinese                                       bool
	unquoted                                      bool // it is known to have none of outputWords
}

// stretchAt returns the stretch that holds text[at], and starts a new one if need be.
func (c *search) stretchAt(at int) *stretch {
	if s := &c.stretch; at >= s.end {
		start, end := max(0, at-stretchBehind), min(len(c.text), at+stretchAhead)
		start += bytes.LastIndexByte(c.text[start:at], '\n') + 1
		if i := bytes.IndexByte(c.text[at:end], '\n'); i >= 0 {
			end = at + i
		}
		*s = stretch{start: start, end: end}
		s.details, s.chinese = machineDetails(c.text[start:end])
	}
	return &c.stretch
}

func failureSign(c *search, m pattern.Match) bool {
	text := c.text
	before, after := byteAt(text, m.Start-1), byteAt(text, m.End)
	// Part of a name, or the name of a setting.
	inName := oneOf(before, "_-./$") || oneOf(after, "_-=(") || after == '.' && is(byteAt(text, m.End+1), letter)
	return !inName && c.countFailure(m)
}

func (c *search) countFailure(m pattern.Match) bool {
	s := c.stretchAt(m.Start)
	s.failures = min(max(s.failures+1, failureWeight), failureWeight+2)
	if s.colon == 0 && (byteAt(c.text, m.End) == ':' && !endsLine(c.text, m.End+1) || followsColon(c.text, m.Start) || isFormal(c.text, m)) {
		s.colon = 1
	}
	return c.weigh(s, m.Start)
}

// exceptionSign counts the end of a class's name, but not of a setting such as OnFailure.
func exceptionSign(c *search, m pattern.Match) bool {
	return is(byteAt(c.text, m.Start-1), alnum) && !hasSuffix(c.text[:m.Start], "On") && c.countFailure(m)
}

func fieldSign(c *search, m pattern.Match) bool {
	if oneOf(byteAt(c.text, m.Start-1), "-.?&") { // a flag, or part of a URL
		return false
	}
	s := c.stretchAt(m.Start)
	s.field = fieldWeight
	return c.weigh(s, m.Start)
}

// outputSign has a stretch weighed that may have no sign but its details.
func outputSign(c *search, m pattern.Match) bool {
	return len(c.text) <= longText && c.weigh(c.stretchAt(m.Start), m.Start)
}

// isFormal reports whether a failure is worded as in "failed to" or has a capital in mid-sentence.
func isFormal(text []byte, m pattern.Match) bool {
	rest := text[m.End:]
	return hasSuffix(text[:m.End], "ailed") && (hasPrefix(rest, " to ") || hasPrefix(rest, " for ") || hasPrefix(rest, " with ")) ||
		is(text[m.Start], upper) && is(text[m.Start+1], lower) && byteAt(text, m.Start-1) == ' ' && is(byteAt(text, m.Start-2), alnum)
}

func endsLine(text []byte, at int) bool { return oneOf(byteAt(text, at), "\r\n") }

// followsColon reports whether text[at] is the first or second word after a colon.
func followsColon(text []byte, at int) bool {
	if byteAt(text, at-1) != ' ' {
		return false
	}
	return byteAt(text, at-2) == ':' || hasSuffix(text[:skipBack(text, at-1, base64ed)], ": ")
}

// levelTalk follows a level that is spoken of.
var levelTalk = words(`and or to on in for from is are level levels log logs logging line lines message messages entries events only instead since
	日誌 日志 級別 级别 等級 等级 以上 以下 的 和 跟 或 與 与 及 就 改 調 调 字 訊息 信息 之 、 。`)

// sharedLevels are also those of alerts, and of stern instructions.
var sharedLevels = words(`critical warning notice note system 警告 嚴重 严重`)

func levelSign(c *search, m pattern.Match) bool {
	text := c.text
	end := m.End
	if is(text[m.Start], upper) && !is(text[end-1], upper) {
		end--
	}
	next := skip(text, end, blank)
	first := byteAt(text, next)
	if s := &c.stretch; m.Start < s.end && s.level >= levelWeight && is(first, letter) {
		return false // it would add nothing
	}
	if oneOf(byteAt(text, m.Start-1), "_.=/-$") || oneOf(byteAt(text, end), "_.,=/\"'`);") || oneOf(first, "\r\n=") {
		return false
	}
	opens := first == '[' || byteAt(text, skip(text, next, alnum|joiner)) == ':'
	if !opens && (settingWords.precedes(text, m.Start) || leadIns.precedes(text, m.Start)) ||
		is(first, wide) && levelTalk.begins(text[next:]) || levelTalk.has(text[next:skip(text, next, lower)]) {
		return false
	}
	weight := levelWeight
	if sharedLevels.within(text[m.Start:m.End]) {
		weight--
	} else if oneOf(first, "[]:|-") || !is(text[m.Start], upper) {
		weight++
	}
	s := c.stretchAt(m.Start)
	s.level = max(s.level, weight)
	return c.weigh(s, m.Start)
}

// timeTalk follows a time that is spoken of.
var timeTalk = words(`開始 开始 之後 之后 以後 以后 之前 以前 左右 到 至 起 那 的 時 时`)

// quotesTime reports whether an exact time follows "the line is", rather than "the window is".
func quotesTime(text []byte, start, weight int) bool {
	return weight > clockWeight+1 && copulas.precedes(text, start) && outputWords.count(text[max(0, start-16):start]) > 0
}

// clockSign counts a time that is followed by a message, rather than being a value or part of a sentence.
func (c *search) clockSign(m pattern.Match) {
	text := c.text
	hour := skipBack(text, m.Start, digit)
	if hour == m.Start || byteAt(text, hour-1) == ':' && !is(byteAt(text, hour-2), digit|wide) {
		return
	}
	start, weight := weighClock(text, hour, m)
	if weight <= c.stretch.clock && m.Start < c.stretch.end || leadIns.precedes(text, start) && !quotesTime(text, start, weight) {
		return
	}
	end := skip(text, m.End, upper|digit)
	isValue := oneOf(byteAt(text, end), "\"'\r\n") || byteAt(text, start-1) == '=' && !is(byteAt(text, start-2), wide)
	afterSpokenDate := hasSuffix(text[:start], ", ") && leadIns.precedes(text, skipBack(text, start-2, base64ed))
	isValidity := hasPrefix(text[end:], " 20") && hasPrefix(text[skip(text, end+1, digit):], " GMT") // as OpenSSL prints a certificate's
	if isValue || isValidity || afterSpokenDate || timeTalk.begins(text[skip(text, end, blank):]) {
		return
	}
	s := c.stretchAt(m.Start)
	if s.clock = weight; c.weigh(s, m.Start) {
		c.report(Logs, "log-fragment", m.Start, m.End)
	}
}

// weighClock returns where a time begins, with any date, and its weight. The match is its minutes and seconds.
func weighClock(text []byte, hour int, m pattern.Match) (start, weight int) {
	start, weight = hour, clockWeight
	if m.End-m.Start > len(":00:00") {
		weight++
	}
	if oneOf(byteAt(text, hour-1), " T-_:") && is(byteAt(text, hour-2), digit) {
		weight++
		for start -= 2; start > max(0, m.Start-16) && (is(text[start-1], digit|joiner) || text[start-1] == '/'); {
			start--
		}
	}
	// People name round times.
	if seconds := text[m.Start+len(":00:"):]; !hasPrefix(seconds, "00") && !hasPrefix(seconds, "30") && !hasPrefix(seconds, "59") {
		if weight++; start < hour && byteAt(text, start-1) == '\n' && is(byteAt(text, m.End+1), wide) {
			weight += 2
		}
	}
	return start, weight
}

// needed returns what a stretch must weigh. Tables and plans are full of times, so a time costs one too.
func (c *search) needed(s *stretch) int {
	switch {
	case len(c.text) > longText && s.clock == 0 && s.level < levelWeight:
		return logWeight + 2
	case len(c.text) > shortText && s.level < levelWeight || s.clock > 0 || s.details+s.level == 0:
		return logWeight + 1
	}
	return logWeight
}

// weigh reports whether a stretch, whose latest sign is at text[at], now weighs enough. It reads the
// stretch again only when the sum has grown, which it can do just a few times.
func (c *search) weigh(s *stretch, at int) bool {
	sum := s.details + s.failures + s.colon + s.level + s.clock + s.field
	if sum < failureWeight || sum <= s.judged {
		return false
	}
	s.judged = sum
	line := c.text[s.start:s.end]
	if s.chinese {
		sum += quotedWeight * min(englishInChinese(line, at-s.start)/4, 2)
	}
	need := c.needed(s)
	if sum < need && sum+quotedWeight >= need && !s.unquoted && (s.details+s.colon >= 2 || s.failures > 0 && s.clock > clockWeight || s.level >= levelWeight && sum > s.level) {
		if s.unquoted = outputWords.count(line) == 0; !s.unquoted {
			sum += quotedWeight
		}
	}
	if sum < need || s.clock == 0 && sum+proseWeight*proseWords.count(line) < need {
		return false
	}
	if c.near(cueAlert, at, 300) || alertMarks.count(line) > 0 || isWritten(line, at-s.start) {
		s.judged = math.MaxInt
		return false
	}
	s.judged = 0 // this sign may lie in exempt text, and the next one not
	return true
}

var (
	alertMarks = words(`severity alertname firing`)
	proseWords = words(`your must should never always will if example important description explain vs optional above minutes threshold
		持續 持续 閾值 阈值 門檻 例如 如果`)
)
