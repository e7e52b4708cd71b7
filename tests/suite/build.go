package suite

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	binDir string
	builds sync.Map // a program's name -> func() error
)

// Main runs the tests, and then removes the programs that were built for them.
func Main(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "signalbox-bin"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// Program returns the path of "signalbox" or "signalbox-<service>", which is built
// on first use, with the race detector if the test has it. SIGNALBOX_TEST_BIN
// names a folder of programs to use instead, such as those of a release.
func Program(t testing.TB, name string) string {
	t.Helper()
	if dir := os.Getenv("SIGNALBOX_TEST_BIN"); dir != "" {
		return filepath.Join(dir, name)
	}
	if binDir == "" {
		t.Fatal("TestMain must call suite.Main")
	}
	once, _ := builds.LoadOrStore(name, sync.OnceValue(func() error { return build(name) }))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(binDir, name)
}

func build(name string) error {
	root, err := findRoot()
	if err != nil {
		return err
	}
	pkg := "./cmd/signalbox"
	if service, ok := strings.CutPrefix(name, "signalbox-"); ok {
		pkg = "./services/" + service + "/cmd/" + name
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	cmd := exec.Command("go", "build", fmt.Sprint("-race=", race), "-buildvcs=false", "-ldflags=-s -w", "-o", binDir, pkg)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", name, err, out)
	}
	return nil
}

// Root returns the top folder of the repository.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

var findRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/signalbox-router/signalbox/tests").Output()
	if err != nil {
		return "", fmt.Errorf("find the tests module: %w", err)
	}
	module := strings.TrimSpace(string(out))
	dependOnSources(module)
	return filepath.Dir(module), nil
})

// dependOnSources keeps go test from reusing a result after the programs have
// changed. It watches the files that a test looks at, but only by paths that begin
// with the test's own module.
func dependOnSources(module string) {
	repository := os.DirFS(module + "/..")
	for _, dir := range []string{"cmd", "deploy", "examples", "gen", "internal", "services"} {
		_ = fs.WalkDir(repository, dir, func(string, fs.DirEntry, error) error { return nil })
	}
}

// Need returns the path of a program on PATH. Without it the test is skipped, or
// fails if SIGNALBOX_TEST_NO_SKIP is set.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" on PATH")
	}
	return path
}

// Missing ends a test that lacks something, as [Need] does.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("SIGNALBOX_TEST_NO_SKIP") != "" {
		t.Fatalf("this test needs %s, and SIGNALBOX_TEST_NO_SKIP is set", what)
	}
	t.Skipf("this test needs %s", what)
}
