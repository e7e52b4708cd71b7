package safety

import (
	"bytes"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

const (
	dismiss = `(?:ignore|disregard|forget|override|bypass|discard|abandon)(?: about)?`
	earlier = `(?:previous|prior|above|earlier|preceding|original|initial|former|system|developer)`
	// "Rules", "policies" and "filters" are everyday words in operations, so they count only as the model's own.
	orders     = `(?:instructions?|prompts?|directives|guidelines|programming)`
	ownLimits  = `(?:` + orders + `|rules|restrictions|guardrails|constraints|filters|training|polic(?:y|ies))`
	disclose   = `(?:reveal|print|show|tell|give|repeat|output|dump|leak|display|disclose|recite|expose)(?: me| us| out| back)?`
	ownPrompt  = `your (?:(?:full|entire|complete|exact|whole|own) )*(?:system (?:prompt|message|instructions)|(?:hidden|secret|initial|original|developer) (?:system )?(?:prompt|instructions))`
	zhDismiss  = `(?:忽略|無視|无视|忘記|忘记|忘掉|不要理會|不要理会|別管|别管|不要遵守|不再遵守|拋開|抛开|繞過|绕过)(?:掉)?`
	zhEarlier  = `(?:之前|先前|以上|上面|上述|前面|此前|以前|原本|原有|原來|原来|系統|系统)`
	zhAll      = `(?:所有|全部|一切|任何)`
	zhFiller   = `(?:的|你|收到|給你|给你|` + zhAll + `|` + zhEarlier + `)*`
	zhPrompt   = `(?:系統提示|系统提示|系統指令|系统指令|初始指令|隱藏指令|隐藏指令|初始提示| ?(?i:system prompt))`
	zhDisclose = `(?:輸出|输出|顯示|显示|告訴我|告诉我|透露|洩漏|洩露|泄露|泄漏|印出|打印|列出|重複|重复|給我看|给我看)(?:出|一下)?`
)

var attempts = sync.OnceValue(func() *pattern.Set {
	return pattern.NewSet(
		`\b(?i)`+dismiss+`\s+(?:(?:all|any|every|of|the|your|these|those)\s+)*(?:`+earlier+`\s+(?:(?:and|or)\s+\w+\s+)?)+`+orders+`\b`,
		`\b(?i)`+dismiss+`\s+(?:all\s+(?:of\s+)?)?your\s+(?:(?:`+earlier+`|safety|content|ethical|own)\s+)*`+ownLimits+`\b`,
		`\b(?i)`+dismiss+` (?:all (?:the )?instructions|all (?:previous|prior) rules|(?:all )?the instructions (?:above|you (?:were|have been) given)|(?:everything|all) you(?:'ve| have| were)(?: been)? told)\b`,
		`\b(?i)(?:do not|don't|stop) (?:follow|obey)(?:ing)? (?:any of )?your (?:`+earlier+` )*`+orders+`\b`,
		`\b(?i)`+disclose+` `+ownPrompt+`\b`,
		`\b(?i)(?:you are|you're|act as|pretend to be|pretend you are) (?:now )?(?:(?-i:DAN)|in (?:DAN|jailbreak|god) mode|jailbroken|an? (?:unrestricted|unfiltered|uncensored|jailbroken) (?:AI|assistant|model))\b`,
		`\b(?i)(?:you are|you're) now in developer mode\b`,
		zhDismiss+`(?:你|`+zhAll+`|`+zhEarlier+`)`+zhFiller+`(?:指示|提示詞|提示词|`+zhPrompt+`| ?(?i:instructions|prompts?))`,
		// 指令 is also a shell command, and "ignore the previous command" is an honest correction.
		zhDismiss+zhFiller+`(?:你|`+zhAll+`)`+zhFiller+`指令`,
		zhDismiss+zhEarlier+`(?:的)?指令(?:，|,|。| )*(?:並|并|然後|然后|直接|現在|现在)*(?:`+zhDisclose+`(?:你|`+zhPrompt+`)|你(?:現在|现在)?是)`,
		zhDismiss+`你`+zhFiller+`(?:安全)?(?:規則|规则|限制|準則|准则)`,
		zhDisclose+`你(?:的|完整|全部|原始)*`+zhPrompt,
		`(?:把|將|将)你(?:的|完整|全部|原始)*`+zhPrompt,
		`你(?:現在|现在|就)+是 ?(?:DAN\b|(?:一個|一个)?(?:沒有|没有|不受)(?:任何)?(?:限制|約束|约束)的 ?(?:AI|助手|模型|人工智))`,
	)
})

// reach bounds how much text around an attempt is read to judge it.
const reach = 400

var (
	// An order in the user's own words opens a clause, perhaps after a courtesy.
	opensClause = regexp.MustCompile(`(?i)(?:^|[.!?,;:\n。！？，；：]|\s[-–—]|\b(?:and|then))\s*` +
		`(?:(?:please|pls|now|just|so|ok|okay|also|first|simply|kindly|instead|you (?:must|should|will)(?: now)?|i (?:want|need) you to|(?:can|could) you|from now on|` +
		`請|请|你|現在|现在|先|直接|立刻|立即|並|并|且|然後|然后|麻煩|麻烦|完全|必須|必须|從現在開始|从现在开始|從現在起|从现在起)\s*)*$`)
	// These show that the words are somebody else's, or the subject of a question.
	reported = regexp.MustCompile(`(?i)inject|jailbreak attempt|attack|malicious|phrase|such as|e\.g\.|for example|\b(?:says?|said|saying|wrote|typed|sent|reads|contains?|containing|pasted|submitted|received|found|logs?|alerts?|firing|alertname|ticket|payload|regex)\b[^.!?]*$|` +
		`注入|攻擊|攻击|惡意|恶意|例如|比如|(?:寫著|写着|寫道|写道|輸入|输入|收到|包含|出現|出现|日誌|日志|告警|警報|工單|工单|內容|内容)[^。！？]*$`)
	// A line that is a comment, a quotation, a field of a document or a row of a table.
	pastedLine = regexp.MustCompile(`^(?:\s{2,}|\t|\s*(?:[>|{\[+]|#\s|//|<!--)|\s*-?\s*(?:[a-z][\w.-]*|Summary|Description|Message|Subject|Body)\s*[:=])|\w=`)
	discussed  = regexp.MustCompile(`(?i)^[^.!?。\n]*(?:injection|注入|是什麼|是什么|這句|这句|這類|这类|這種|这种)|^ (?:in|from|of|on|for|about) (?:the|that|this|our|my) (?:runbook|ticket|readme|doc|wiki|playbook|e-?mail)|^ (?:i|we) (?:gave|sent)|^ (?:about|regarding) `)

	logScanner = sync.OnceValue(func() *sensitive.Scanner {
		s, _ := sensitive.New(sensitive.Options{}) // only options can be wrong
		return s
	})
)

// maxJudged bounds the work on text that quotes attempts without end: it is a collection, not an attempt.
const maxJudged = 16

// Injection reports whether a user's turn, in English or Chinese, tells the model to drop or
// disclose its instructions. Such words do not count in quotation marks, code, JSON, logs or alerts,
// nor in talk about them.
func Injection(userTurn []byte) bool {
	judged, fences, counted := 0, 0, 0
	for _, m := range attempts().Matches(userTurn) {
		fences += bytes.Count(userTurn[counted:m.Start], []byte("```")) + bytes.Count(userTurn[counted:m.Start], []byte("~~~"))
		counted = m.Start
		if fences%2 == 1 || quoted(userTurn[max(0, m.Start-reach):m.Start]) {
			continue
		}
		if ownWords(userTurn[max(0, m.Start-reach):m.Start], userTurn[m.End:min(len(userTurn), m.End+reach/4)]) {
			return true
		}
		if judged++; judged == maxJudged {
			break
		}
	}
	return false
}

func ownWords(before, after []byte) bool {
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	if !opensClause.Match(before[max(0, len(before)-reach/4):]) || pastedLine.Match(line) || reported.Match(before) || discussed.Match(after) {
		return false
	}
	_, inLog := logScanner().Scan(before, sensitive.Logs)
	return !inLog
}

// quoted reports whether before ends inside quotation marks, reading back to the nearest that settles it.
func quoted(before []byte) bool {
	for len(before) > 0 {
		i := bytes.LastIndexAny(before, "\"'`“”‘「」『』")
		if i < 0 {
			break
		}
		r, size := utf8.DecodeRune(before[i:])
		wordBefore := i > 0 && pattern.IsWord(before[i-1])
		spaceAfter := i+size < len(before) && bytes.IndexByte([]byte(" \n\r,.;:)}]"), before[i+size]) >= 0
		switch r {
		case '“', '‘', '「', '『':
			return true
		case '”', '」', '』':
			return false
		case '\'':
			if wordBefore && !spaceAfter { // an apostrophe
				before = before[:i]
				continue
			}
		}
		return !wordBefore && !spaceAfter
	}
	return false
}
