package hanzi_test

import (
	"testing"

	"github.com/signalbox-router/signalbox/internal/hanzi"
)

func TestCountTellsTheScriptsApart(t *testing.T) {
	for text, want := range map[string]bool{
		"请帮我重启这个服务": true, "为啥 pod 挂了": true, "扩容": true, "查看日志并重启": true,
		"請幫我重啟這個服務": false, "這台才出了問題": false, "只列出 pod": false, "后台 queue 為什麼卡住": false, "plain": false,
	} {
		if _, got := hanzi.Count(text); got != want {
			t.Errorf("%q: Simplified is %t", text, got)
		}
	}
}

func TestAtFoldsOnlyChineseCharacters(t *testing.T) {
	if got := [...]rune{hanzi.At("啟", 0), hanzi.At("a启", 1), hanzi.At("。", 0), hanzi.At("啟"[:2], 0)}; got != [...]rune{'启', '启', 0, 0} {
		t.Errorf("got %q", got)
	}
}
