// Command train writes the built-in intent model, and prints how it does on topics
// that were held out.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/eval"
	"github.com/signalbox-router/signalbox/services/intent/internal/model"
	"github.com/signalbox-router/signalbox/services/intent/internal/train"
)

func main() {
	corpus := flag.String("corpus", "corpus/train", "the `folder` of LANG-TOPIC.tsv files")
	out := flag.String("out", "internal/model/weights.bin", "the `file` to write")
	flag.Parse()
	if err := run(*corpus, *out); err != nil {
		log.Fatal(err)
	}
}

func run(corpus, out string) error {
	examples, err := train.Load(os.DirFS(corpus))
	if err != nil {
		return fmt.Errorf("%s: %w", corpus, err)
	}
	scores := train.HoldOut(examples)
	if err := report(examples, scores); err != nil {
		return err
	}
	rows, unit := train.Fit(examples)
	factor := train.Calibrate(examples, scores)
	fmt.Printf("\n%d features, calibration factor %.2f\n", len(rows), factor)
	return os.WriteFile(out, model.New(rows, unit*factor).Encode(), 0o644)
}

func report(examples []train.Example, scores []model.Scores) error {
	var rows []eval.Row
	given := make(map[string]intentv1.Intent)
	for i, e := range examples {
		rows = append(rows, e.Row)
		given[e.Text] = scores[i].Best().Intent()
	}
	r, err := eval.Run(rows, func(text string) (intentv1.Intent, error) { return given[text], nil })
	if err != nil {
		return err
	}
	// Line numbers say little across many files.
	r.Misses = nil
	return r.WriteText(os.Stdout)
}
