package terms

import (
	"slices"
	"testing"
)

func telling(text string) []Term {
	return slices.DeleteFunc(Append(nil, text), func(t Term) bool { return t.Weight == Faint })
}

func TestSpellingsOfOneThingHaveTheSameTerms(t *testing.T) {
	for _, same := range [][]string{
		{"rotating the certificates", "Rotation of a CERT", "輪替憑證", "更换证书"},
		{"quokka policies stopped", "ＱＵＯＫＫＡ policy stops", "QuokkaPolicyStop"},
		{"CrashLoopBackOff", "crash-looping", "一直重啟"},
		{"袋熊餵養", "袋熊喂养"},
		{"ÉCLAIR", "éclair"},
	} {
		for _, text := range same {
			if got, want := telling(text), telling(same[0]); len(got) == 0 || !slices.Equal(got, want) {
				t.Errorf("%q has the terms %v, and %q has %v", text, got, same[0], want)
			}
		}
	}
}

func TestPhrasesAndPairsDoNotCrossPunctuation(t *testing.T) {
	for _, pair := range [][2]string{{"roll back", "roll. Back"}, {"袋熊", "袋，熊"}} {
		if slices.Equal(telling(pair[0]), telling(pair[1])) {
			t.Errorf("%q and %q have the same terms", pair[0], pair[1])
		}
	}
}

func TestEmptyWordsHaveNoTerms(t *testing.T) {
	if got := Append(nil, "How do I do that? 請問這個要怎麼處理 \xff"); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func FuzzAppend(f *testing.F) {
	f.Add("out of Memory 記憶體不足 ｘ1 カタカナ \xe4\xb8")
	f.Fuzz(func(t *testing.T, text string) {
		found := Append(nil, text)
		if len(found) > 2*len(text) || slices.ContainsFunc(found, func(t Term) bool { return t.Weight <= 0 }) {
			t.Errorf("%q has the terms %v", text, found)
		}
	})
}
