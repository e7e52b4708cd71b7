package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"testing"
)

// A scope is as much of a test as the end-to-end harness needs to run programs.
type scope struct {
	testing.TB
	name     string
	failed   bool
	cleanups []func()
}

// within runs f and then its cleanups, and reports whether all went well.
func within(name string, f func(*scope)) bool {
	s := &scope{name: name}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			for _, cleanup := range slices.Backward(s.cleanups) {
				cleanup()
			}
		}()
		f(s)
	}()
	<-done
	return !s.failed
}

func (s *scope) Helper()                  {}
func (s *scope) Failed() bool             { return s.failed }
func (s *scope) Cleanup(f func())         { s.cleanups = append(s.cleanups, f) }
func (s *scope) Context() context.Context { return context.Background() }
func (s *scope) Fatal(args ...any)        { s.Fatalf("%s", fmt.Sprint(args...)) }

func (s *scope) Logf(format string, args ...any) {
	log.Printf("%s: %s", s.name, fmt.Sprintf(format, args...))
}

func (s *scope) Errorf(format string, args ...any) {
	s.failed = true
	s.Logf(format, args...)
}

func (s *scope) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

func (s *scope) TempDir() string {
	dir, err := os.MkdirTemp("", "signalbox-bench")
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
