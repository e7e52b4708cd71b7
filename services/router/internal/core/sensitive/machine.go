package sensitive

import "bytes"

// machineDetails weighs what programs put in their messages and people seldom type. Each kind
// counts only a few times, so that a list or a table does not weigh more than a message.
func machineDetails(line []byte) (weight int, hasWide bool) {
	var colons, pairs, brackets, quoted, address, name, path, measure, id, separator int
	wanted := detail | wide
	for i := find(line, 0, wanted); i < len(line); i = find(line, i+1, wanted) {
		if is(line[i], wide) {
			wanted, hasWide = detail, true
			continue
		}
		before, after := byteAt(line, i-1), byteAt(line, i+1)
		switch line[i] {
		case ':':
			if after == ' ' && endsClause(line, i) {
				colons++
			} else if is(before, lower) && is(after, digit) && is(byteAt(line, i+2), digit) {
				address = 1
			}
		case '=':
			if is(before, alnum|wide) && after > ' ' && after != '=' && byteAt(line, skipBack(line, i, alnum|joiner)) != '-' {
				pairs++
			}
		case '[':
			if is(after, alnum|wide|joiner) && is(byteAt(line, i+2), alnum|joiner|wide) {
				brackets++
			}
		case ']':
			if after == '(' { // a link
				brackets--
			}
		case '"', '\'':
			if end := skip(line, i+1, alnum|joiner|base64ed); before == ' ' && end > i+1 && oneOf(byteAt(line, end), "\"':") && byteAt(line, i-2) != ':' {
				quoted++
			}
		case '.':
			if end := skip(line, i+1, alnum); is(before, lower) && is(after, letter) && byteAt(line, end) == '.' && is(byteAt(line, end+1), letter) && end+2 < len(line) ||
				is(before, lower) && is(after, upper) {
				name = 1
			}
		case '_':
			if is(before, lower) && is(after, alnum) {
				name = 1
			}
		case '/':
			if !is(before, alnum|joiner) && !oneOf(before, ":/<") && is(after, lower) {
				path = 1
			}
		case '-', '|':
			if before == ' ' && after == ' ' && i > 2 {
				separator = 1
			}
		default:
			end := skip(line, i, digit)
			switch next := byteAt(line, end); {
			case next == '.' && is(byteAt(line, end+1), digit):
				if end = skip(line, end, digit|joiner); bytes.Count(line[i:end], []byte(".")) >= 3 {
					address = 1
				} else if oneOf(byteAt(line, end), "ms") || hasPrefix(line[end:], " ms") {
					measure = 1
				}
			case end-i >= 3 && (hasPrefix(line[end:], "ms") || hasPrefix(line[end:], " ms")), end-i >= 5:
				measure = 1
			case is(next, lower) && (line[i] == '0' && next == 'x' || is(byteAt(line, end+1), digit) && is(before, lower|joiner)):
				id, end = 1, skip(line, end, alnum)
			}
			i = end - 1
		}
	}
	return min(colons, 3) + min(pairs, 3) + min(max(brackets, 0), 2) + min(quoted, 2) + address + name + path + measure + id + separator, hasWide
}

// endsClause reports whether the colon at line[i] joins parts of a message, rather than following a form's label or a JSON key.
func endsClause(line []byte, i int) bool {
	start := skipBack(line, i, lower)
	switch before := byteAt(line, start-1); {
	case start == i && before == '"':
		open := skipBack(line, i-1, alnum|joiner) - 1
		return byteAt(line, open) != '"' || byteAt(line, open-1) == ' ' && is(byteAt(line, open-2), letter)
	case start == i:
		return !is(before, wide) && before != '*'
	case is(before, upper):
		return byteAt(line, start-2) != '\n' && !oneOf(byteAt(line, start-3), ".;|")
	}
	return true
}

// englishInChinese counts the words of the run of English around line[at], if Chinese adjoins it. A long one is quoted, not a term.
func englishInChinese(line []byte, at int) (count int) {
	if is(line[at], wide) {
		return 0
	}
	start, end := at, at
	for start > 0 && !is(line[start-1], wide) {
		start--
	}
	for end < len(line) && !is(line[end], wide) {
		end++
	}
	if !isHan(byteAt(line, start-3)) && !isHan(byteAt(line, end)) {
		return 0
	}
	for i := start; i < end; i++ {
		if is(line[i], alnum) && (i == start || line[i-1] == ' ') {
			count++
		}
	}
	return count
}

func isHan(first byte) bool { return 0xe4 <= first && first <= 0xe9 }

// outputWords say that what follows came from a program.
var outputWords = words(`says said saying prints printed printing logs logged logging log shows showed showing reads see seeing saw got getting gets
	throws threw throwing spits spitting spews spewing spamming spams complains complaining reports reported reporting returns returned returning gives gave giving
	dies died crashes crashed ends ended output stderr stdout console journal dmesg tail line message event keeps
	notes recorded wrote answered produced entry finished
	報 报 噴 喷 出現 出现 顯示 显示 提示 看到 寫著 写着 印 日誌 日志 紀錄 記錄 记录 訊息 输出 輸出 拋 抛 吐 刷 回傳 返回 說 说 跳 洗 記到 记到`)

var (
	statementWords = words(`if elif return raise throw func def case const var let assert echo printf except catch expr`)
	commandWords   = words(`grep egrep rg awk sed jq`)
)

// isWritten reports whether line[at] is in code, a comment or a search, where messages are written rather than printed.
func isWritten(line []byte, at int) bool {
	start := skip(line, 0, blank)
	if oneOf(byteAt(line, start), "+-") {
		start = skip(line, start+1, blank)
	}
	rest, word := line[start:], skip(line, start, lower)
	if hasPrefix(rest, "//") || hasPrefix(rest, "/*") || hasPrefix(rest, "# ") || hasPrefix(rest, "* ") || statementWords.has(line[start:word]) {
		return true
	}
	if last := trimRight(line, " \r"); hasSuffix(last, "{") || hasSuffix(last, ");") || line[0] == '\t' && (hasSuffix(last, ",") || bytes.ContainsAny(line, "(=")) {
		return true
	}
	for i, c := range line {
		before, after := byteAt(line, i-1), byteAt(line, i+1)
		switch c {
		case '%':
			if oneOf(after, "sdvwqr(") && !is(before, digit) {
				return true
			}
		case '(':
			if opening := skip(line, i+1, blank); i < at && is(before, alnum) && (oneOf(byteAt(line, opening), "\"'`") || after == 'f' && oneOf(byteAt(line, i+2), "\"'")) {
				return true
			}
		case '=':
			if oneOf(before, ":!|") || after == '~' || i == skip(line, start, alnum|joiner)+1 && before == ' ' {
				return true
			}
		case '{':
			if after == '{' || before == '$' {
				return true
			}
		case '}':
			if i < at && before == '"' && hasPrefix(line[i:], "} |") && bytes.Contains(line[:i], []byte(`="`)) { // a LogQL selector
				return true
			}
		case ' ':
			if hasPrefix(line[i:], " // ") || hasPrefix(line[i:], " # ") && i < at && is(byteAt(line, i+3), lower) || i < at && commandWords.has(line[skipBack(line, i, lower):i]) {
				return true
			}
		}
	}
	return false
}
