package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

func printReport(w io.Writer, chosen []*row) {
	fmt.Fprintf(w, "%s, %d cores, %d callers, seed %d; medians of %d rounds of %v\n", runtime.Version(), runtime.NumCPU(), *connections, *seed, *rounds, *duration)
	printRatios(w, slices.DeleteFunc(slices.Clone(chosen), func(r *row) bool { return r.variant != nil }))
	printVariants(w, chosen)
	for _, r := range chosen {
		if r.hops() > 0 && !r.failed {
			hop := r.median(func(i int) float64 { return micros(r.signalbox[i].cpu-r.base[i].cpu) / float64(r.hops()) })
			bare := r.micros(r.bare)
			fmt.Fprintf(w, "\nEach gRPC hop (%s): %.0f µs, a bare call %.0f µs, ratio %.2f, target %s\n", r.name, hop, bare, hop/bare, verdict(hop/bare, hopTarget))
		}
		if r.load.alone && !r.failed {
			added := func(m []measurement) float64 {
				return r.median(func(i int) float64 { return micros(m[i].latency - r.direct[i].latency) })
			}
			ratio := added(r.signalbox) / added(r.base)
			fmt.Fprintf(w, "\nMedian latency added (%s): proxy %.0f µs, Signalbox %.0f µs, ratio %.2f, target %s\n",
				r.name, added(r.base), added(r.signalbox), ratio, verdict(ratio, latencyTarget))
		}
	}
}

func printRatios(w io.Writer, chosen []*row) {
	table := [][]string{{"CPU per request", "proxy, µs", "Signalbox, µs", "ratio", "target", "to cloud", "peak MiB"}}
	for _, r := range chosen {
		if r.failed {
			table = append(table, []string{r.name, "", "failed", "", "", "", ""})
			continue
		}
		table = append(table, []string{
			r.name, fmt.Sprintf("%.0f", r.micros(r.base)), fmt.Sprintf("%.0f", r.micros(r.signalbox)),
			fmt.Sprintf("%.2f", r.ratio()), verdict(r.ratio(), r.target),
			fmt.Sprintf("%.0f%%", r.median(func(i int) float64 { return 100 * r.signalbox[i].cloud })),
			fmt.Sprintf("%.0f", r.median(func(i int) float64 { return r.signalbox[i].peakMiB })),
		})
	}
	printTable(w, table)
}

func printVariants(w io.Writer, chosen []*row) {
	table := [][]string{{"µs, and ratio to OpenAI's dialect"}}
	for _, load := range variantLoads {
		table[0] = append(table[0], load.name)
	}
	table[0] = append(table[0], "ten times the size")
	for _, v := range variants {
		line, cost := []string{v.name}, make(map[workload]float64)
		for _, load := range variantLoads {
			cell := ""
			switch at := slices.IndexFunc(chosen, func(r *row) bool { return r.variant == v && r.load == load }); {
			case at < 0:
			case chosen[at].failed:
				cell = "failed"
			default:
				r := chosen[at]
				cost[load] = r.micros(r.signalbox)
				cell = fmt.Sprintf("%.0f, %.2f%s", cost[load], r.ratio(), missed(r.ratio(), r.target))
			}
			line = append(line, cell)
		}
		growth := ""
		if times := cost[large] / cost[medium]; cost[large] > 0 && cost[medium] > 0 {
			growth = fmt.Sprintf("%.1f%s", times, missed(times, growthTarget))
		}
		if strings.Join(line[1:], "") != "" {
			table = append(table, append(line, growth))
		}
	}
	printTable(w, table)
}

// printTable writes Markdown, unless the table has only its heading.
func printTable(w io.Writer, table [][]string) {
	if len(table) == 1 {
		return
	}
	out := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	defer out.Flush()
	fmt.Fprintln(out)
	for _, line := range slices.Insert(table, 1, slices.Repeat([]string{"---"}, len(table[0]))) {
		fmt.Fprintf(out, "| %s\t|\n", strings.Join(line, "\t| "))
	}
}

func (r *row) median(inRound func(int) float64) float64 {
	values := make([]float64, len(r.signalbox))
	for i := range values {
		values[i] = inRound(i)
	}
	return median(values)
}

func (r *row) micros(rounds []measurement) float64 {
	return r.median(func(i int) float64 { return micros(rounds[i].cpu) })
}

func (r *row) ratio() float64 {
	return r.median(func(i int) float64 { return float64(r.signalbox[i].cpu) / float64(r.base[i].cpu) })
}

func micros(d time.Duration) float64 { return d.Seconds() * 1e6 }

func verdict(ratio, target float64) string {
	if target == 0 {
		return ""
	}
	return fmt.Sprint(target, cmp.Or(missed(ratio, target), ", met"))
}

func missed(ratio, target float64) string {
	if ratio > target {
		return ", missed"
	}
	return ""
}
