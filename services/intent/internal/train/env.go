package train

import (
	"os"
	"strconv"
)

func env(n string, d float32) float32 {
	if v, err := strconv.ParseFloat(os.Getenv(n), 32); err == nil {
		return float32(v)
	}
	return d
}
