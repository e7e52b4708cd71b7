package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of the CPU times in /proc.
const tick = 10 * time.Millisecond

// settledCPU returns the CPU time that processes have used, once they are idle.
func settledCPU(s *scope, pids []int) time.Duration {
	const userTime, systemTime = 11, 12 // counted from the field after the program's name
	last := -time.Hour
	for range 100 {
		used := time.Duration(sumOf(s, pids, "stat", ") ", userTime)+sumOf(s, pids, "stat", ") ", systemTime)) * tick
		if used-last <= tick {
			return used
		}
		last = used
		time.Sleep(250 * time.Millisecond)
	}
	s.Fatal("the program is still busy long after the load")
	return 0
}

func peakMiB(s *scope, pids []int) float64 {
	return float64(sumOf(s, pids, "status", "VmHWM:", 0)) / 1024
}

// sumOf adds up, over processes, the nth field after a label in a file of /proc.
func sumOf(s *scope, pids []int, file, label string, n int) (sum int) {
	for _, pid := range pids {
		path := fmt.Sprintf("/proc/%d/%s", pid, file)
		data, err := os.ReadFile(path)
		if err != nil {
			s.Fatal(err)
		}
		_, rest, found := strings.Cut(string(data), label)
		if !found {
			s.Fatalf("%s has no %q", path, label)
		}
		value, err := strconv.Atoi(strings.Fields(rest)[n])
		if err != nil {
			s.Fatal(err)
		}
		sum += value
	}
	return sum
}
