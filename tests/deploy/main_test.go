// Package deploy_test checks the archives, the Dockerfile, the compose file and the Helm chart.
//
// It needs no container engine. The real tools read the files, and the programs are then
// started on loopback with the commands and variables that their containers would have.
package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestMain(m *testing.M) { suite.Main(m) }

var services = []string{"intent", "scorer", "tokens", "router"}

// source returns a path in the repository, in the form by which go test notices a change there.
func source(t *testing.T, name string) string {
	t.Helper()
	path := suite.Root(t) + "/tests/../" + name
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	return string(must(os.ReadFile(path))(t))
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// copyInto copies a file or folder of the repository to the same place under dir.
func copyInto(t *testing.T, dir, name string) {
	t.Helper()
	from, to := source(t, name), filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		t.Fatal(err)
	}
	if !must(os.Stat(from))(t).IsDir() {
		write(t, dir, name, read(t, from))
	} else if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
}

func tool(t *testing.T, name string, args ...string) suite.Command {
	t.Helper()
	return suite.Command{Path: suite.Need(t, name), Args: args}
}
