package main

import (
	"fmt"
	"io"
	"runtime"
	"time"
)

func printTable(w io.Writer, chosen []*row) {
	fmt.Fprintf(w, "%s, %d cores, %d callers, seed %d; medians of %d rounds of %v\n\n", runtime.Version(), runtime.NumCPU(), *connections, *seed, *rounds, *duration)
	const line = "| %-32s | %9s | %13s | %5s | %-11s | %8s | %8s |\n"
	fmt.Fprintf(w, line, "CPU per request", "proxy, µs", "Signalbox, µs", "ratio", "target", "to cloud", "peak MiB")
	fmt.Fprintf(w, line, "---", "--:", "--:", "--:", "---", "--:", "--:")
	for _, r := range chosen {
		if r.failed {
			fmt.Fprintf(w, line, r.name, "", "failed", "", "", "", "")
			continue
		}
		ratio := r.median(func(i int) float64 { return float64(r.signalbox[i].cpu) / float64(r.proxy[i].cpu) })
		fmt.Fprintf(w, line, r.name,
			fmt.Sprintf("%.0f", r.median(func(i int) float64 { return micros(r.proxy[i].cpu) })),
			fmt.Sprintf("%.0f", r.median(func(i int) float64 { return micros(r.signalbox[i].cpu) })),
			fmt.Sprintf("%.2f", ratio), verdict(ratio, r.target),
			fmt.Sprintf("%.0f%%", r.median(func(i int) float64 { return 100 * r.signalbox[i].cloud })),
			fmt.Sprintf("%.0f", r.median(func(i int) float64 { return r.signalbox[i].peakMiB })))
	}
	for _, r := range chosen {
		if base := chosen[0]; r.hops > 0 && !r.failed && base.name == "small" && !base.failed {
			bare := r.median(func(i int) float64 { return micros(r.bare[i].cpu) })
			extra := r.median(func(i int) float64 { return micros(r.signalbox[i].cpu - base.signalbox[i].cpu) })
			hop := extra / float64(r.hops) / bare
			fmt.Fprintf(w, "\nEach gRPC hop (%s): %.0f µs, a bare call %.0f µs, ratio %.2f, target %s\n", r.name, hop*bare, bare, hop, verdict(hop, hopAllowance))
		}
		if r.latency && !r.failed {
			added := func(m []measurement) float64 {
				return r.median(func(i int) float64 { return micros(m[i].latency - r.direct[i].latency) })
			}
			ratio := added(r.signalbox) / added(r.proxy)
			fmt.Fprintf(w, "\nMedian latency added (%s): proxy %.0f µs, Signalbox %.0f µs, ratio %.2f, target %s\n",
				r.name, added(r.proxy), added(r.signalbox), ratio, verdict(ratio, latencyTarget))
		}
	}
}

const latencyTarget = 1.5

func (r *row) median(inRound func(int) float64) float64 {
	values := make([]float64, len(r.signalbox))
	for i := range values {
		values[i] = inRound(i)
	}
	return median(values)
}

func micros(d time.Duration) float64 { return d.Seconds() * 1e6 }

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio <= target:
		return fmt.Sprint(target, ", met")
	}
	return fmt.Sprint(target, ", missed")
}
