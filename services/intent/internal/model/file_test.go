package model

import (
	"bytes"
	"testing"
)

func TestTheFileSurvivesARoundTrip(t *testing.T) {
	m, err := BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(m.Encode(), builtIn) {
		t.Error("the embedded model encodes to other bytes")
	}
	if _, err := Decode(builtIn[:len(builtIn)-1]); err == nil {
		t.Error("a file that was cut short was accepted")
	}
}
