package server

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
)

// profiled calls run, under the CPU profiler if there is a path for its result.
func profiled(path string, run func() error) error {
	runtime.MemProfileRate = 0 // nothing reads that profile, which package pprof switches on
	if path == "" {
		return run()
	}
	file, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		return fmt.Errorf("--cpu-profile: %w", err)
	}
	err = run()
	pprof.StopCPUProfile()
	return errors.Join(err, file.Close())
}
