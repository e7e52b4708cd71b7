package sensitive

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

const gap = `[ -]?`

var personalRules = []rule{
	{expr: `\b(?i:(?:tele|cell)?phone|mobile|cell\b|tel[.:"= ]|call(?:ed|back)?\b|whatsapp|sms[ :]|text\b|contact|reach(?:ed|able)?\b|ring\b|msisdn|fax[.:" ]|dial\b)`, marks: cuePhone},
	{expr: `(?:電話|电话|手機|手机|門號|號碼|号码|聯絡|联系|联络|聯繫|致電|致电|來電|来电|回電|回电|撥打|拨打|請撥|请拨|打給|打给|簡訊|短信|座机|市話|Phone|Mobile)`, marks: cuePhone},
	{expr: `\b(?i:customer|user\b|member|subscriber|client\b|on-?call)`, marks: cuePerson},
	{expr: `(?:客戶|客户|用戶|用户|會員|会员|使用者|值班|先生|小姐|女士)`, marks: cuePerson},
	{expr: `\b(?i:ssn[ :="]|social security|passport|national insurance|nric\b|national id|id card|driver'?s licen[cs]e)`, marks: cueDocument},
	{expr: `(?:身分證|身份證|身份证|護照|护照|居留證|證號|证件号|健保卡|銀行卡|银行卡|卡號|卡号)`, marks: cueDocument},

	{name: "phone", expr: `\+\d(?:\d{0,2}[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,14}\b`, context: internationalPhone},
	{name: "phone", expr: `\((?:[2-9]\d\d\) ?\d{3}[ .-]|0\d{1,3}\) ?\d{3,4}` + gap + `|8\d\d\) ?\d{4}` + gap + `)\d{4}\b`, context: wholeNumber},
	{name: "phone", expr: `\b(?:` +
		`09\d\d` + gap + `\d{3}` + gap + `\d{3}|09\d\d-\d\d-\d{4}|8869\d{8}|` + // Taiwan
		`0[2-8]-\d{3,4}[ -]?\d{4}|0[1-9]\d{1,2}-\d{4}[ -]?\d{3,4}|` + // landlines in Taiwan and China
		`0[1-9]\d{1,2} \d{3,4} \d{4}|07\d{3} \d{6}|` + // the United Kingdom, among others
		`1[3-9]\d[ -]\d{4}[ -]\d{4}|` + // China
		`(?:1-)?[2-9]\d\d-[2-9]\d\d-\d{4}|[2-9]\d\d\.[2-9]\d\d\.\d{4}` + // North America
		`)\b`, context: plainNumber},
	{name: "phone", expr: `\b(?:86)?1[3-9]\d{9}\b`, context: chineseMobile},
	{name: "phone", expr: `\b\d{2,4}(?:[ -]?\d{3,4}){1,3}\b`, after: cuePhone, within: 32, context: phoneByCue},
	{name: "card", expr: `\b[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}(?:[ -]\d{3})?|[ -]\d{6}[ -]\d{4,5})\b`, value: isCard, context: cardInContext},
	{name: "taiwan-id", expr: `\b[A-Za-z][1289]\d{8}\b`, value: isTaiwanID, context: idInContext},
	{name: "china-id", expr: `\b[1-8]\d{5} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d ?\d{3}[\dXx]\b`, context: chinaID},
	{name: "hong-kong-id", expr: `\b[A-Z]\d{6}\([\dA]\)`},
	{name: "us-ssn", expr: `\b[0-8]\d\d-\d\d-\d{4}\b`, context: wholeNumber},
	{name: "id-number", expr: `[A-Z](?:\d{7,9}|\d{7}[A-Z]|(?: ?\d\d){3} ?[A-D])\b`, after: cueDocument, within: 24, context: wholeNumber},
	{name: "id-number", expr: `\b(?:\d{9,19}[Xx]?|\d{3} \d\d \d{4})\b`, after: cueDocument, within: 24, context: wholeNumber},
	{name: "iban", expr: `\b(?:DE|GB|FR|NL|ES|IT|CH|BE|AT|IE|PL|PT|SE|NO|DK|FI|LU)\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?\d{1,3})?\b`, value: isIBAN},
}

// wholeNumber reports whether a match is not part of a longer name, decimal, version or path. It may name a document.
func wholeNumber(c *search, m pattern.Match) bool {
	text := c.text
	before, after := byteAt(text, m.Start-1), byteAt(text, m.End)
	return (!is(before, joiner) || !is(byteAt(text, m.Start-2), alnum)) &&
		(!is(after, joiner) || !is(byteAt(text, m.End+1), alnum) || after == '.' && documentEndings.has(text[m.End+1:skip(text, m.End+1, alnum)]))
}

var (
	documentEndings = words(`jpg jpeg png heic tif tiff pdf doc docx xls xlsx csv txt wav mp3`)
	// amountNames are settings whose value is never a person's number.
	amountNames = words(`offset size limit quota bytes count total memory maxmemory lsn sequence 偏移量 位点 位點 大小 容量 上限 配額 配额`)
	units       = words(`b bytes byte bits ms ns us s seconds rows records requests ops tokens iterations rounds times`)
	// numberNames say that a number counts or identifies a thing.
	numberNames = words(`id ids uid order build run job pipeline ticket invoice offset version revision size limit quota bytes count total serial
		sequence seq timestamp ts epoch trace span txn transaction tracking inode lsn resourceversion account project imei
		訂單 订单 單號 单号 編號 编号 序號 序号 流水号 流水號 版本 工單 工单 任務 任务 偏移量 時間戳 时间戳`)
)

// quantity reports whether a unit follows text[end].
func quantity(text []byte, end int) bool {
	if byteAt(text, end) == ' ' {
		end++
	}
	for _, unit := range [...]string{"位元", "字节", "字節", "毫秒", "秒", "次", "筆", "条", "條", "個", "个"} {
		if hasPrefix(text[end:], unit) {
			return true
		}
	}
	return units.has(text[end:skip(text[:min(len(text), end+12)], end, letter)])
}

func plainNumber(c *search, m pattern.Match) bool {
	return wholeNumber(c, m) && !quantity(c.text, m.End) && (c.near(cuePhone, m.Start, 8) || !numberNames.precedes(c.text, m.Start) && !amountNames.isSubject(c.text, m.Start))
}

func countDigits(v []byte) (n int) {
	for _, c := range v {
		if is(c, digit) {
			n++
		}
	}
	return n
}

func internationalPhone(c *search, m pattern.Match) bool {
	v := c.text[m.Start:m.End]
	n := countDigits(v)
	// A diff adds lines with a plus, and a sum or a time zone has a digit before it.
	if n < 10 || v[1] == '0' || is(byteAt(c.text, m.Start-1), digit) || bytes.Count(v, []byte(".")) == 1 || bytes.Count(v, []byte(".")) == 3 {
		return false
	}
	return plainNumber(c, m) && byteAt(c.text, m.End) != ':' && (v[1] != '1' || n == 11)
}

// chineseMobile needs some sign of a person, since eleven digits are also a size in bytes.
func chineseMobile(c *search, m pattern.Match) bool {
	text, n := c.text, 0
	for _, d := range text[m.Start:m.End] {
		n = n*10 + int(d-'0')
	}
	if c.near(cuePhone, m.Start, 64) {
		return wholeNumber(c, m)
	}
	amongChinese := is(byteAt(text, m.Start-2), wide) || is(byteAt(text, m.End+1), wide)
	inList := oneOf(byteAt(text, m.Start-1), ",|") || oneOf(byteAt(text, m.End), ",|") && byteAt(text, m.Start-1) == ' ' && byteAt(text, m.Start-2) != ':'
	return (amongChinese || inList || c.near(cuePerson, m.Start, 64)) && n%(1<<16) != 0 && n%1e6 != 0 && plainNumber(c, m)
}

func phoneByCue(c *search, m pattern.Match) bool {
	v := c.text[m.Start:m.End]
	n := countDigits(v)
	isDate := n == 8 && hasPrefix(v, "20") || n >= 10 && len(v) == n && (hasPrefix(v, "202") || v[0] == '1' && n != 11)
	return n >= 8 && n <= 13 && !isDate && !hasSuffix(v, "0000") && c.onLine(cuePhone, m.Start, 32) && plainNumber(c, m) &&
		!oneOf(byteAt(c.text, m.Start-1), "(,#/") && byteAt(c.text, m.End) != ':'
}

// isCard checks the issuer's prefix, its lengths, and the Luhn digit.
func isCard(v []byte) bool {
	n, sum := 0, 0
	for i := len(v) - 1; i >= 0; i-- {
		if is(v[i], digit) {
			d := int(v[i]-'0') << (n & 1)
			n, sum = n+1, sum+d/10+d%10
		}
	}
	if sum%10 != 0 {
		return false
	}
	switch issuer := string(v[:2]); issuer {
	case "34", "37":
		return n == 15
	case "36", "38", "30":
		return n == 14
	case "62":
		return n >= 16
	default:
		return n == 16 && (v[0] == '4' || "51" <= issuer && issuer <= "55" || "22" <= issuer && issuer <= "27" || issuer == "35" || issuer == "60" || issuer == "65")
	}
}

func cardInContext(c *search, m pattern.Match) bool {
	return c.near(cueDocument, m.Start, 16) || plainNumber(c, m)
}

// isTaiwanID checks the last digit of a national ID or resident certificate number.
func isTaiwanID(v []byte) bool {
	code := 10 + bytes.IndexByte([]byte("ABCDEFGHJKLMNPQRSTUVXYWZIO"), v[0]&^0x20)
	sum := code/10 + code%10*9 + int(v[9]-'0')
	for i, d := range v[1:9] {
		sum += int(d-'0') * (8 - i)
	}
	return sum%10 == 0
}

// idInContext leaves out a short commit hash that happens to check. With a capital, an ID counts inside a name too.
func idInContext(c *search, m pattern.Match) bool {
	return is(c.text[m.Start], upper) || wholeNumber(c, m) && (c.near(cueDocument, m.Start, 32) || c.near(cuePerson, m.Start, 32))
}

// chinaID takes a resident ID that holds a date of birth, if its check digit is right or it is said to be a person's.
func chinaID(c *search, m pattern.Match) bool {
	sum := 0
	for _, d := range c.text[m.Start:m.End] {
		if d != ' ' {
			sum = (sum*2 + min(10, int(d-'0'))) % 11
		}
	}
	return wholeNumber(c, m) && (sum == 1 || c.near(cuePerson, m.Start, 32))
}

func isIBAN(v []byte) bool {
	rest := 0
	for i := range v {
		switch c := v[(i+4)%len(v)]; {
		case is(c, digit):
			rest = (rest*10 + int(c-'0')) % 97
		case is(c, upper):
			rest = (rest*100 + int(c-'A'+10)) % 97
		}
	}
	return rest == 1
}
