package train

import (
	"math"
	"math/rand/v2"

	"github.com/signalbox-router/signalbox/services/intent/internal/model"
)

const (
	epochs = 30
	rate   = 1
	// damping slows the first steps of a feature, so that a rare one earns less trust.
	damping = 0.05
	// dropout is the share of an example's features that is hidden on each pass, so
	// that the model learns every cue and not only the easiest.
	dropout = 0.6
	// minWeight is what a feature must reach for some class to be kept.
	minWeight = 1
)

// A weight is one feature as it is being learnt.
type weight struct {
	key         uint32
	value, mean model.Scores
	gradient    float32 // the sum of squares so far
}

// An input is one feature of one example.
type input struct {
	*weight
	scale float32
}

// Fit learns a multinomial logistic regression by AdaGrad. It returns the rows,
// and the log-odds that a weight of one stands for before calibration.
func Fit(examples []Example) (rows []model.Row, unit float32) {
	weights, inputs := index(examples)
	random := rand.New(rand.NewPCG(1, 2))
	var kept []input
	for epoch := range epochs {
		for _, i := range random.Perm(len(examples)) {
			kept = kept[:0]
			for _, in := range inputs[i] {
				if random.Float32() >= dropout {
					kept = append(kept, input{in.weight, in.scale / (1 - dropout)})
				}
			}
			step(kept, model.ClassOf(examples[i].Intent))
		}
		// The mean of the later passes owes little to the order of the examples, so
		// a small change to the corpus makes a small change to the model.
		if epoch >= epochs/2 {
			for _, w := range weights {
				w.mean.Add(&w.value, 2.0/epochs)
			}
		}
	}
	return quantize(weights)
}

func index(examples []Example) (weights []*weight, inputs [][]input) {
	byKey := make(map[uint32]*weight)
	for _, e := range examples {
		in := make([]input, len(e.features))
		for i, f := range e.features {
			if byKey[f.Key] == nil {
				byKey[f.Key] = &weight{key: f.Key, gradient: damping}
				weights = append(weights, byKey[f.Key])
			}
			in[i] = input{byKey[f.Key], e.scales[f.Group]}
		}
		inputs = append(inputs, in)
	}
	return weights, inputs
}

func step(inputs []input, right model.Class) {
	var scores model.Scores
	for _, in := range inputs {
		scores.Add(&in.value, in.scale)
	}
	miss := scores.Chances()
	miss[right]--
	var size float32
	for _, m := range miss {
		size += m * m
	}
	for _, in := range inputs {
		in.gradient += size * in.scale * in.scale
		in.value.Add(&miss, -rate*in.scale/float32(math.Sqrt(float64(in.gradient))))
	}
}

func quantize(weights []*weight) (rows []model.Row, unit float32) {
	for _, w := range weights {
		unit = max(unit, w.peak()/math.MaxInt8)
	}
	for _, w := range weights {
		if w.peak() < minWeight {
			continue
		}
		row := model.Row{Key: w.key}
		for c, v := range w.mean {
			row.Weights[c] = int8(math.Round(float64(v / unit)))
		}
		rows = append(rows, row)
	}
	return rows, unit
}

func (w *weight) peak() (peak float32) {
	for _, v := range w.mean {
		peak = max(peak, v, -v)
	}
	return peak
}
