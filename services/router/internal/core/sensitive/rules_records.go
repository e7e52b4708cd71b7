package sensitive

import "github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"

// holds is the sign between a field's name and its value in JSON, logfmt, or a printed object.
const holds = `(?:["'] ?: ?["']?|=["']?|: ')`

// recordRules find structured logs, which are two telling fields close together. One alone is a setting.
var recordRules = []rule{
	{name: "log-record", expr: `\b(?i:(?:log_?)?level(?:_?name)?|lvl|severity(?:_?text)?)` + holds + `(?:` + otherLevel + `|(?i:critical|err|eror|dbug)|[1-6]0)\b`, context: field(cueLevelField, cueMessageField, cueTimeField)},
	{name: "log-record", expr: `\b(?i:msg|message|err|error|component|event|caller|logger(?:_?name)?|textPayload|stack_?trace)` + holds + `[^\s{"'\[]`, context: field(cueMessageField, cueLevelField, cueTimeField)},
	{name: "log-record", expr: `\b(?i:time|timestamp|ts|asctime|datetime|(?:start_|event_?|log_?)?time(?:_local|_iso8601)?)` + holds + `(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d|1\d{9}|\d\d/` + month + `)`, context: field(cueTimeField, cueLevelField, cueMessageField, cueRequestField)},
	{name: "log-record", expr: `\b(?i:(?:src|source|client|remote)_?(?:ip|addr)(?:ess|ress)?)` + holds + `\d`, context: field(cueRequestField, cueTimeField, cueStatusField)},
	{name: "log-record", expr: `\b(?i:method|request|verb|request_?method)` + holds + method + `\b`, context: field(cueRequestField, cueTimeField, cueStatusField)},
	{name: "log-record", expr: `\b(?i:status|status_?code|response_code)` + holds + `[1-5]\d\d["']?,? ?["']?(?i:duration|latency|bytes|elapsed|took|request_time|body_bytes|response_time|upstream|size)`, context: field(cueStatusField, cueRequestField, cueTimeField)},
	{name: "log-record", expr: `(?:級別|级别|等級|等级)` + holds + `(?:` + loudLevel + `|` + zhLevel + `)`, context: field(cueLevelField, cueMessageField, cueTimeField)},
	{name: "log-record", expr: `(?:內容|内容|訊息|消息)` + holds + `[^\s{"'\[]`, context: field(cueMessageField, cueLevelField)},
	{name: "log-record", expr: `\b(?:at=(?:info|error|warn) \w+=|date=\d{4}-\d\d-\d\d time=\d)`},
	{name: "log-record", expr: `(?:"t": ?\{ ?"\$date"|"@(?:t|l|mt?|timestamp)": ?"|"stream": ?"std(?:out|err)"|"auditID": ?"|"stage": ?"(?:RequestReceived|Response(?:Started|Complete))"|"requestReceivedTimestamp": ?"\d|"eventSource": ?"\w+\.amazonaws|"logName": ?"projects/|"__REALTIME_TIMESTAMP"|"logStreamName": ?"[^"]+", ?"timestamp)`},
}

// recordReach is how far apart two fields of one record may be.
const recordReach = 400

// field marks a kind of field, and reports a record if one of its partners is near.
func field(kind cue, partners ...cue) func(*search, pattern.Match) bool {
	return func(c *search, m pattern.Match) bool {
		// Alerts have a severity, a message and a time too, and source code passes variables.
		if c.near(cueAlert, m.Start, recordReach) && c.text[m.Start] != 'l' && !c.near(cueLevelField, m.Start, recordReach) || isPagingSeverity(c.text[m.Start:m.End]) {
			return false
		}
		c.mark(kind, m.End)
		for _, partner := range partners {
			// Records in logfmt keep to a line, and so are told from settings in a file.
			if c.near(partner, m.Start, recordReach) && (byteAt(c.text, m.Start-1) != '\n' || c.onLine(partner, m.Start, recordReach)) {
				return true
			}
		}
		return false
	}
}

func isPagingSeverity(f []byte) bool {
	return hasPrefix(f, "severity") && (hasSuffix(f, "critical") || hasSuffix(f, "warning") || hasSuffix(f, "info"))
}
