package provider

import (
	"math"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Tokens reads a count, which is zero when it or its object is absent.
func Tokens(object jsondoc.Value, name string) int {
	if object.Kind() != jsondoc.Object {
		return 0
	}
	return max(0, object.Get(name).Int())
}

// Vector reads a list of numbers. What else it meets is a fault of the document.
func Vector(list jsondoc.Value) []float32 {
	vector := make([]float32, list.Len())
	for i, number := range list.Items() {
		if vector[i] = float32(number.Float()); !number.Present() || math.IsInf(float64(vector[i]), 0) {
			number.Fail("is not a 32-bit number")
		}
	}
	return vector
}

// CheckVectors fails unless a reply's list has one entry for each input of the call.
func CheckVectors(call *Call, list jsondoc.Value) error {
	if got, inputs := list.Len(), len(call.Request.Messages); got != inputs {
		return llm.Failf(llm.Malformed, "the reply has %d vectors for %d inputs", got, inputs)
	}
	return nil
}
