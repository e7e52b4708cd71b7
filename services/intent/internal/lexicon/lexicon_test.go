package lexicon

import "testing"

func TestX(t *testing.T) {
	if _, err := BuiltIn(); err != nil {
		t.Fatal(err)
	}
}
