package classify

import "testing"

func TestCuesAreFoundAtAnyPlaceAndOnlyAsWords(t *testing.T) {
	for text, want := range map[string]bool{
		"Why": true, "so, WHY?": true, "read the log": true, "troubleshooting": true, "請看日誌": true,
		"": false, "login catalog": false, "because": false, "日子": false,
	} {
		if at := cues.find(text); at >= 0 != want || at >= len(text) && want {
			t.Errorf("find(%q) = %d, want found %t", text, at, want)
		}
	}
}
