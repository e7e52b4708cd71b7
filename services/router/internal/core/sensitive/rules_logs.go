package sensitive

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

const (
	month = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`
	clock = `\d\d?:\d\d:\d\d`
	// moment is a time of day with any fraction and zone.
	moment = clock + `(?:[.,:]\d{1,9})?(?:Z| ?[+-]\d\d(?::?\d\d)?| (?:UTC|GMT|[AP]M|[A-Z]{1,2}[SDE]T))*`
	ipv4   = `\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}`
	method = `(?:GET|POST|PUT|DELETE|PATCH|HEAD|OPTIONS|CONNECT)`

	loudLevel  = `(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRIT|CRITICAL|FATAL|PANIC|EMERG)`
	otherLevel = `(?i:trace|debug|info|information|notice|note|warn|warning|error|crit|fatal|panic|emerg|system)`
	zhLevel    = `(?:錯誤|错误|警告|資訊|信息|訊息|嚴重|严重|致命|調試|调试)`
)

// logRules find lines that are written for people to read. Most formats are a time and a level in
// either order, or a full time that opens a line; the rest are listed by name.
var logRules = []rule{
	{expr: `\b(?:FIRING|[Ff]iring|RESOLVED|[Aa]lertname|[Ss]everity[:=] ?"?(?i:critical|warning|page|high)|startsAt|ALARM|PROBLEM|Triggered|AlertManager)`, marks: cueAlert},
	{expr: `(?:告警|警報|警报|报警)`, marks: cueAlert},

	{name: "log-line", expr: `:\d\d:\d\d(?:[.,]\d{1,9})?`, context: clockAfterLevel},
	{expr: `[-/]\d\d[ T]\d\d:\d\d\b`, marks: cueClock},
	{expr: `\[(?:\d\d:\d\d|1\d{9}(?:\.?\d{3,9})?)\]`, marks: cueClock},
	{name: "log-line", expr: `\b(?:` + loudLevel + `|(?:ERR|WRN|INF|DBG|FTL|LOG)[ \]:|]|DETAIL:|STATEMENT:)`, context: levelAfterClock},
	{name: "log-line", expr: `(?:[\[<(] ?(?:` + otherLevel + `|` + zhLevel + `) ?[\]>)]|\[[DIWEF]\] |\t` + otherLevel + `[\t ]| [DIWEF]! )`, context: levelAfterClock},
	{name: "log-line", expr: `[,|;]` + otherLevel + `[,|;]`, context: levelColumn},
	{name: "log-line", expr: `\b(?:debug|info|warn|warning|error|fatal|Error|Warning|Info|Information)[:\]\t ]`, after: cueClock, within: 12, context: levelAfterClock},
	{name: "log-line", expr: `\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.-](?:\d\d?|` + month + `)[/.-]\d\d(?:\d\d)?|\d\d[-./]\d\d|\d{6}|\d{8}|\d\d ` + month + ` \d{4}|\d{4}年\d\d?月\d\d?日)(?:[ T_-]|, | - )` + moment + `\]?`, context: datedLine},
	{name: "log-line", expr: `\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?` + month + ` {1,2}\d\d?,? (?:\d{4} (?:@ )?)?` + moment + `(?: \d{4})?\]?`, context: datedLine},
	{name: "log-line", expr: `\[\d\d:\d\d:\d\d(?:[.,]\d{3,9})?\] *[A-Za-z\[\x{E080}-\x{E0FF}]`, context: opensMessage},
	{name: "log-line", expr: `\.(?:cc|cpp|go|py|rs):\d+\] \w`},
	{name: "log-line", expr: `^1\d{9}\.\d{3,9}:? +\w`},
	{name: "log-line", expr: `\b\d{4}-\d\d-\d\d-\d\d\.\d\d\.\d\d\.\d{6}`},
	{name: "log-line", expr: `^\[ ?(?:debug|info|notice|warn|warning|error|fatal|` + zhLevel + `)\]:? ?(?:\[|\w+:? \w)`, context: notAlert},
	{name: "log-line", expr: `^(?:debug|info|warn|error): [^\n]{4,200}\n(?:debug|info|warn|error): `},
	{name: "log-line", expr: `(?:失敗|失败|逾時|超時|超时|異常|异常|錯誤|错误|拒絕|拒绝|無法|无法)`, after: cueDate, within: 60, context: failureAfterOpeningDate},
	{name: "log-line", expr: `\b(?i:failed|failure|refused|timeout|timed out|denied|killed|unable|cannot|could not|exception|exceeded|reset by|panic|error)`, after: cueDate, within: 80, context: failureAfterDate},
	{name: "log-line", expr: `^(?:\[ ?` + loudLevel + ` ?\]:?|(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|SEVERE)(?::| +\[| +-| {2,}|\t)) *[\w\["(\x{E080}-\x{E0FF}]`, context: notAlert},
	{name: "log-line", expr: `(?:\[(?:INFO|WARN|ERROR|FATAL|DEBUG|error|crit|emerg)\]|(?:ERROR|FATAL|PANIC): ) *(?:[\w./-]+:? [\w"'/(]|\[|[\x{E080}-\x{E0FF}]{12})`, context: levelMidLine},
	{name: "log-line", expr: `\b(?:INFO|WARN|ERROR|FATAL|DEBUG) +(?:\d+ --- |\[[\w .:/#-]{2,40}\] |[a-z]\w*(?:\.[\w$]+)+ ?[-:] )`},

	{name: "log-access", expr: `/` + month + `/\d{4}[: ]` + moment + `\]`},
	{name: "log-access", expr: ` HTTP/[123](?:\.\d)?" +-? ?[1-5]\d\d\b`},
	{name: "log-access", expr: `\b` + method + ` +"?/[^\s"]*"?(?: HTTP/[\d.]+)? (?:-> |- |status=)?[1-5]\d\d,? (?:in |- |\()?\d[\d.]* ?(?:ms|s|µs)\b`},
	{name: "log-access", expr: `\b` + method + ` (?:https?:/)?/`, after: cueClock, within: 64, context: requestAfterClock},
	{name: "log-access", expr: `(?:\[GIN\] \d{4}/|(?:ACCEPT|REJECT) OK\b|SRC=` + ipv4 + ` DST=)`},
	{name: "log-access", expr: `\b` + ipv4 + `(?::\d+)? (?:- )*"?` + method + ` /`},
	{name: "log-access", expr: `\b` + method + ` (?:https?:/)?/\S* (?:net::ERR_|[1-5]\d\d (?:\([A-Z]|\d))`},
	{name: "log-access", expr: `(?:<--|-->) (?:[1-5]\d\d|` + method + `) (?:[A-Za-z ]{2,24} )?https?://`},
	{name: "log-klog", expr: `\b[IWEF] ?(?:20\d\d)?[01]\d[0-3]\d ` + clock + `\.\d{3}`},
	{name: "log-syslog", expr: `:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)? [\w./@-]+ [\w./@()-]+(?:\[\d+\]:|: \S)`, context: syslogTag},
	{name: "log-syslog", expr: `\[\d{1,7}\]: \S`, context: afterProgram},
	{name: "log-syslog", expr: `<\d{1,3}>(?:1 \d{4}-|` + month + ` )`},
	{name: "log-syslog", expr: `-[0-7]-[A-Z_0-9]{3,}: `, context: afterFacility},
	{name: "log-haproxy", expr: `\[(?:WARNING|ALERT|NOTICE)\] +(?:\d+/\d+ )?\(\d+\) : `},
	{name: "log-syslog", expr: `\b(?:kernel: \S|TTY=\S+ ; PWD=)`},
	{name: "log-syslog", expr: `\bfrom (?:(?:invalid |authenticating )?user \S+ )?` + ipv4 + ` port \d{4,5}\b`, context: notAlert},
	{name: "log-android", expr: `\( {0,2}\d{3,6}\): \S`, context: afterTag},
	{name: "log-firewall", expr: `\b(?:CEF:\d\|\w|LEEF:\d\.\d\||srcip=\d|TCP_(?:MISS|HIT|DENIED|TUNNEL)/\d)`},
	{name: "log-container", expr: `\bstd(?:out|err) [FP] \S`},
	{name: "log-kernel", expr: `\[ {0,6}\d{1,8}\.\d{6}\] \S`},
	{name: "log-kernel", expr: `\b(?:[Oo]ut of memory: Kill(?:ed)? process \d|Killed process \d+ \(|oom-kill:constraint=|invoked oom-killer: |segfault at [\da-f]+ ip |audit\(\d{10}\.\d|EXT4-fs (?:error|warning) \(|blocked for more than \d+ seconds)`},
	{name: "log-logrus", expr: `\b(?:INFO|WARN|ERRO|FATA|DEBU|PANI)\[\d{4}`},
	{name: "log-python", expr: `\b(?:DEBUG|INFO|WARNING|ERROR|CRITICAL)(?::[\w.]+:|/\w+Process|/ForkPoolWorker)`},
	{name: "log-java", expr: ` (?:[AP]M|上午|下午) [a-z]+(?:\.\w+){2}`, after: cueClock},
	{name: "log-java", expr: `\b[cio]\.[a-z]\.(?:[a-z]+\.)*[A-Z]\w+ *[\]:-]`},
	{name: "log-java", expr: `==> +(?:Preparing|Parameters): `},
	{name: "log-rails", expr: `\b(?:Started ` + method + ` "/|Completed [1-5]\d\d [A-Za-z ]{2,30} in \d|Processing by [\w:]+#\w+ as )`},
	{name: "log-dotnet", expr: `\b(?:trce|dbug|info|warn|fail|crit): [A-Z][\w.]+\[\d+\]`},
	{name: "log-database", expr: `\b(?:ERROR \d{4} \([\dA-Z]{5}\)|ORA-\d{5}: |Query_time: \d|LATEST DETECTED DEADLOCK|SQLSTATE\[\w{5}\]|(?:LOG|ERROR|FATAL|DETAIL|STATEMENT):  \w|Msg \d+, Level \d+, State |Error: \d+, Severity: \d)`},
	{name: "log-redis", expr: `:[MSCX] \d\d ` + month + ` \d`},
	{name: "log-nginx", expr: `\] \d+#\d+: `},
	{name: "log-gc", expr: `(?:\[(?:Full )?GC \([A-Z]|\]\[(?:info|warning|debug) *\]\[)`},
	{name: "log-lambda", expr: `\b(?:START|END|REPORT) RequestId: `},
	{name: "log-build", expr: `(?:npm (?:ERR!|error code) |##\[(?:error|warning)\]|fatal: \[[\w.-]+\]: (?:FAILED|UNREACHABLE)!)`},
	{name: "log-windows", expr: `\b(?:(?:Error|Warning|Information|Critical)\t\d{1,4}[/-]\d|Log Name: +\w|Event ?ID:?[ \t]+\d+,?\s+(?:Task|Level|Source|Description|Log)|Faulting application name: |<EventID>\d|EventCode=\d|TimeCreated +: \d|事件 ?(?:識別碼|ID): ?\d+\s+(?:來源|来源|層級|级别|工作類別|任务类别)|Source: [\w -]{3,40}[,\n]\s*Event ?ID)`},
	{name: "kubernetes-events", expr: `\b(?:Warning|Normal)[ \t]+[A-Z][A-Za-z]+[ \t]+(?:\d+[smhd]|<\w+>|[a-z]+/[a-z\d]|kubelet|default-scheduler)`},
	{name: "kubernetes-describe", expr: `\b(?:Last State: +Terminated\s+Reason:|Restart Count: +\d)`},
}

// lineReach is how far a level may be from its time, across process ids, threads and logger names.
const lineReach = 72

// onlyFields reports whether what lies between a time and a level is fields of a log, and not a sentence.
func onlyFields(between []byte) bool {
	plain := 0
	for i := 0; i < len(between); i++ {
		if is(between[i], wide) {
			return false
		}
		if is(between[i], letter) && byteAt(between, i-1) == ' ' {
			end := skip(between, i+1, lower)
			if end > i+1 && (end == len(between) || between[end] == ' ') {
				if plain++; plain > 2 || leadIns.has(between[i:end]) || settingWords.has(between[i:end]) {
					return false
				}
			}
			i = end - 1
		}
	}
	return true
}

var (
	// leadIns put a time into a sentence.
	leadIns = words(`at since from to until till between and around about on before after by of for was is be than near starting ending
		在 於 于 從 从 到 至 是 為 为 自 約 约 和 與 与 成`)
	settingWords = words(`the a an any all only level set show many some with severity status state then lines logs entries messages errors`)
	// timeNames make what follows the value of a field.
	timeNames = words(`at time times timestamp ts date deployed started finished created updated modified expires expiry start starts end ends seen
		since until window deadline schedule scheduled when triggered fired resolved before after 時間 时间 日期 窗口 期限 時段 时段`)
)

func levelAfterClock(c *search, m pattern.Match) bool {
	text := c.text
	end := skip(text, m.Start, letter)
	if end > m.End || byteAt(text, end) == '_' || byteAt(text, m.Start-1) == '_' {
		return false
	}
	if !c.onLine(cueClock, m.Start, lineReach) {
		if !is(text[m.Start], lower) {
			c.mark(cueLevel, m.End)
			c.mark(cueLevelStart, m.Start)
		}
		return false
	}
	next := skip(text, m.End, blank)
	isSetting := is(byteAt(text, next), wide) && aboutLevels.begins(text[next:]) || settingWords.has(text[next:skip(text, next, lower)]) && leadInToClock(c)
	return !isSetting && byteAt(text, next) != '\n' && !commandWords.precedes(text, m.Start) && onlyFields(text[min(c.last(cueClock), m.Start):m.Start]) &&
		!hasSuffix(text[:m.Start], "severity=") && !isAlertSeverity(c, m)
}

// levelColumn takes a level in a row that has a time, as a clock or in seconds since 1970.
func levelColumn(c *search, m pattern.Match) bool {
	return c.onLine(cueClock, m.Start, lineReach) || m.Start-skipBack(c.text, m.Start, digit|joiner) >= 10
}

var aboutLevels = words(`日誌 日志 級別 级别 等級 等级 以上 的`)

func leadInToClock(c *search) bool { return !c.near(cueDate, c.last(cueClock), 16) }

// isAlertSeverity reports whether a level is one that alerts have too, in what seems to be an alert.
func isAlertSeverity(c *search, m pattern.Match) bool {
	word := c.text[m.Start:m.End]
	return (bytes.Contains(word, []byte("CRITICAL")) || bytes.Contains(word, []byte("WARNING")) || bytes.Contains(word, []byte("arning")) || is(word[len(word)/2], wide)) &&
		(c.near(cueAlert, m.Start, 300) || !c.near(cueClock, m.Start, lineReach))
}

func clockAfterLevel(c *search, m pattern.Match) bool {
	if hasPrefix(c.text[max(0, m.Start-2):], "15:04:05") { // Go's layout for times
		return false
	}
	c.mark(cueClock, m.End)
	c.clockSign(m)
	if c.opensLine(m) {
		return true
	}
	level := c.last(cueLevelStart)
	return c.onLine(cueLevel, m.Start, 32) && !settingWords.precedes(c.text, level) && !leadIns.precedes(c.text, level) &&
		!c.near(cueAlert, m.Start, 300) && onlyFields(c.text[min(c.last(cueLevel), m.Start):m.Start])
}

// opensLine reports whether a time opens a line, and is to the millisecond or comes below another.
func (c *search) opensLine(m pattern.Match) bool {
	start := m.Start - len("00")
	if start < 0 || byteAt(c.text, m.End) != ' ' || !pattern.AtLineStart(c.text, start) {
		return false
	}
	if m.End-m.Start >= len(":00:00.000") {
		first := byteAt(c.text, skip(c.text, m.End, blank))
		return is(first, letter|wide) || first == '['
	}
	follows := c.near(cueTimedLine, start, 240) && bytes.Count(c.text[min(c.last(cueTimedLine), start):start], []byte("\n")) == 1
	c.mark(cueTimedLine, m.End)
	return follows
}

// datedLine reports whether a full time opens a message, rather than being part of a sentence, a field or a table.
func datedLine(c *search, m pattern.Match) bool {
	text, start := c.text, m.Start
	bracketed := byteAt(text, start-1) == '[' && text[m.End-1] == ']'
	if bracketed {
		start--
	}
	stamp := text[m.Start:m.End]
	if leadIns.precedes(text, start) || bytes.Contains(stamp, []byte("15:04:05")) {
		return false
	}
	if !pattern.AtLineStart(text, start) || byteAt(text, start-1) == '"' {
		if _, name := lastWord(wordBefore(text, start)); timeNames.has(name) && byteAt(text, start-1) != '"' || timeNames.precedes(text, start) && !bracketed {
			return false
		}
	}
	next := m.End
	for next < m.End+4 && oneOf(byteAt(text, next), " \t|:-,") {
		next++
	}
	first := byteAt(text, next)
	if next == m.End && first != '[' || !is(first, alnum|wide) && !oneOf(first, "[(<{*#") || c.near(cueAlert, start, 200) {
		return false
	}
	word := text[next:skip(text[:min(len(text), next+16)], next, letter)]
	if leadIns.has(word) {
		return false
	}
	if c.mark(cueDate, m.End); alertWords.begins(bytes.TrimLeft(text[next:min(len(text), next+16)], "[")) {
		return false
	}
	precise := bracketed || bytes.ContainsAny(stamp[len(stamp)/2:], ".,") || len(stamp) > 4 && stamp[4] == '/' && !is(first, wide)
	opensLine := pattern.AtLineStart(text, start)
	opensClause := start > 0 && (oneOf(text[start-1], ":,") || start > 1 && text[start-1] == ' ' && oneOf(text[start-2], ":.?!|]"))
	if opensLine || opensClause {
		c.mark(cueOpeningDate, m.End)
	}
	if precise {
		return opensLine || opensClause || byteAt(text, start-1) == ' ' && is(byteAt(text, start-2), wide|letter) && !is(first, wide|digit) || is(byteAt(text, start-1), wide) && !is(first, wide)
	}
	// A person may open a request with the time at which to carry it out.
	return (opensLine || opensClause) && !is(first, wide|digit) && (text[m.End] != ',' || !is(first, lower)) && !requestWords.has(word) || opensLine && (first == '[' || c.repeats(m))
}

var (
	alertWords   = words(`firing resolved alert critical problem alarm 告警 警報 警报`)
	requestWords = words(`restart reboot bounce scale deploy roll rollback revert set change update upgrade switch run drain delete list show check
		please pls we i the our can could what why who how did does utc`)
)

// repeats reports whether the next line opens with the same date.
func (c *search) repeats(m pattern.Match) bool {
	rest := c.text[m.End:min(len(c.text), m.End+256)]
	i := bytes.IndexByte(rest, '\n')
	return i >= 0 && bytes.HasPrefix(rest[i+1:], c.text[m.Start:m.Start+6])
}

func failureAfterDate(c *search, m pattern.Match) bool {
	between := c.text[min(c.last(cueDate), m.Start):m.Start]
	return kinds(between)&wide == 0 && c.text[min(m.End, len(c.text)-1)] != '?' && !bytes.ContainsAny(between, "\n?") && !c.near(cueAlert, m.Start, 300) && bytes.Count(between, []byte("\t")) < 2
}

// failureAfterOpeningDate takes a line that is a time and a failure, and not a sentence about them.
func failureAfterOpeningDate(c *search, m pattern.Match) bool {
	return c.onLine(cueOpeningDate, m.Start, 60) && !hasSuffix(c.text[:min(c.last(cueOpeningDate), m.Start)], ":00:00") && !c.near(cueAlert, m.Start, 300) && !aboutTimes.within(c.text[min(c.last(cueOpeningDate), m.Start):m.Start])
}

var aboutTimes = words(`之後 之后 以後 以后 之前 左右 開始 开始 到 請 请 幫 帮 把 為什 为什`)

func requestAfterClock(c *search, m pattern.Match) bool {
	return c.onLine(cueClock, m.Start, 64) && onlyFields(c.text[min(c.last(cueClock), m.Start):m.Start])
}

// syslogTag requires a date before the time, or a process id after the program.
func syslogTag(c *search, m pattern.Match) bool {
	host := m.Start + bytes.IndexByte(c.text[m.Start:m.End], ' ') + 1
	word := c.text[host:skip(c.text, host, alnum|joiner)]
	return c.text[m.End-1] == ':' || c.near(cueDate, m.Start, 0) && kinds(word)&(lower|digit) != 0 && !leadIns.has(word) && !requestWords.has(word)
}

// afterProgram tells a process id from an index, which is small, and from the mark of a footnote.
func afterProgram(c *search, m pattern.Match) bool {
	name := c.text[skipBack(c.text, m.Start, alnum|joiner):m.Start]
	return c.near(cueClock, m.Start, 48) || hasPrefix(name, "systemd") || len(name) > 1 && m.End-m.Start >= len("[100]: x")
}

// afterTag reports whether a process id follows a level and a tag, as in W/Camera.
func afterTag(c *search, m pattern.Match) bool {
	tag := skipBack(c.text, skipBack(c.text, m.Start, blank), alnum|joiner)
	return byteAt(c.text, tag-1) == '/' && oneOf(byteAt(c.text, tag-2), "VDIWEF")
}

// afterFacility reports whether a severity follows the %LINK of a network device's message.
func afterFacility(c *search, m pattern.Match) bool {
	return byteAt(c.text, skipBack(c.text, m.Start, upper|joiner)-1) == '%'
}

func opensMessage(c *search, m pattern.Match) bool {
	return !leadIns.precedes(c.text, m.Start) && !c.near(cueAlert, m.Start, 200)
}

func notAlert(c *search, m pattern.Match) bool {
	return !isAlertSeverity(c, m) && !c.near(cueAlert, m.Start, 100) && !inCall(c.text, m.Start) && (byteAt(c.text, m.Start-1) != '\t' || c.text[m.Start] == '[')
}

// inCall reports whether text[at] opens the string that a program prints.
func inCall(text []byte, at int) bool {
	return oneOf(byteAt(text, at-1), "\"'`") && (oneOf(byteAt(text, at-2), "(f,") || byteAt(text, at-2) == ' ' && (printers.precedes(text, at) || oneOf(byteAt(text, at-3), ",=")))
}

var printers = words(`echo printf print puts e log die`)

func levelMidLine(c *search, m pattern.Match) bool {
	return notAlert(c, m) && !aboutLevels.within(c.text[m.Start:m.End]) && (c.text[m.Start] != '[' || !leadIns.precedes(c.text, m.Start) && !settingWords.precedes(c.text, m.Start))
}
