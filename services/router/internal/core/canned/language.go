package canned

import (
	"strings"
	"unicode"
)

// Language is one that a notice can be given in.
type Language uint8

// The languages.
const (
	English Language = iota
	Traditional
	Simplified
)

// Common characters that only one of the two scripts uses.
const (
	traditionalOnly = "這個們為麼請幫啟務資庫誌錯誤擴縮滾設訊網絡線連統機節點態檢問題發佈試測數據應該會時間還沒嗎說讓從對開關現況執動運護級規則權證認詢審碼錄記憶體負載響遲異變環產舊換處緊嚴臺區將過來無與於後裡寫讀刪調實預計劃邊別給樣當長見報稱號義單詳細終總經結續輸轉進選達遠鍵鏡鐘閉隊際類顯驗"
	simplifiedOnly  = "这个们为么请帮启务资库错误扩缩滚设讯网络线连统机节点态检问题发试测数据应该会时间还没吗说让从对开关现况执动运护级规则权证认询审码录记忆体负载响迟异变环产旧换处紧严区将过来无与写读删调实预计边别给样当长见报称号义单详细终总经结续输转进选达远键镜钟闭队际类显验"
)

// LanguageOf reads a caller's language from what they wrote. Chinese sentences are
// full of English names and pasted output, so a few characters are enough.
func LanguageOf(text string) Language {
	han, lean := 0, 0
	for _, r := range text {
		if !unicode.Is(unicode.Han, r) {
			continue
		}
		han++
		if strings.ContainsRune(traditionalOnly, r) {
			lean++
		}
		if strings.ContainsRune(simplifiedOnly, r) {
			lean--
		}
	}
	switch {
	case han < 2 || strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) }):
		return English
	case lean < 0:
		return Simplified
	}
	return Traditional
}
