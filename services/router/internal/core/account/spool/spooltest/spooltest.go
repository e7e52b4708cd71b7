// Package spooltest stages the faults that a spool must survive.
package spooltest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// Crash returns a copy of a folder, which is what killing its process would leave.
func Crash(t *testing.T, dir string) string {
	t.Helper()
	left := t.TempDir()
	if err := os.CopyFS(left, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return left
}

// Segments lists a spool's files, oldest first.
func Segments(dir string) []string {
	files, _ := filepath.Glob(filepath.Join(dir, "*.spool"))
	return files
}

// FillDisk lets the newest segment grow by only some bytes, until mend is called. The
// limit is on every file of the process, so the segment should first be made larger
// than go test's own log, and the test must not be parallel.
func FillDisk(t *testing.T, dir string, room uint64) (mend func()) {
	t.Helper()
	files := Segments(dir)
	info, err := os.Stat(files[len(files)-1])
	if err != nil {
		t.Fatal(err)
	}
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	set := func(limit syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
			t.Fatal(err)
		}
	}
	set(syscall.Rlimit{Cur: uint64(info.Size()) + room, Max: before.Max})
	mend = func() { set(before) }
	t.Cleanup(mend)
	return mend
}
