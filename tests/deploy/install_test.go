package deploy_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// shell keeps the test's variables, for the sake of Go's caches.
func shell(t *testing.T, dir, script string, env ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// checkInstalled follows the README, in a folder that holds nothing of the checkout.
func checkInstalled(t *testing.T, bin string) {
	t.Helper()
	p := newProviders(t)
	c := &container{service: "signalbox", argv: []string{"signalbox", "serve", "--http", ":8470", "--grpc", ":8471"}, env: []string{"OLLAMA_HOST=http://ollama:11434"}}
	s := &stage{containers: []*container{c}, servers: map[string]string{"ollama:11434": p.ollamaAddr()}, bin: bin}
	s.start(t)
	checkLocalJob(t, c.client(t, "8470", ""), 0)
	ask := suite.Command{Path: filepath.Join(bin, "signalbox"), Args: []string{"ask", "list the pods"}, Env: []string{"SIGNALBOX_ADDR=" + c.ports["8471"]}}
	if out := ask.Run(t).Want(0).Stdout; !strings.Contains(out, fake.DefaultText) {
		t.Errorf("signalbox ask printed %q", out)
	}
}

func TestUnpackedArchiveAnswers(t *testing.T) {
	suite.Need(t, "make")
	dist := t.TempDir()
	shell(t, filepath.Dir(source(t, "Makefile")), `make dist VERSION=v1.2.3 DIST="$out" PLATFORMS=`+runtime.GOOS+"/"+runtime.GOARCH, "out="+dist)
	name := "signalbox_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(read(t, filepath.Join(dist, name+".tar.gz")))), name)
	if got := read(t, filepath.Join(dist, "SHA256SUMS")); got != want {
		t.Errorf("SHA256SUMS is %q, want %q", got, want)
	}
	shell(t, dist, "tar -xzf "+name+".tar.gz; test -s "+name+"/LICENSE")
	checkPrograms(t, filepath.Join(dist, name), "v1.2.3")
	checkInstalled(t, filepath.Join(dist, name))
}

// It sees only what is committed, which is how it finds a file that was never added.
func TestInstallFromACloneAnswers(t *testing.T) {
	suite.Need(t, "git")
	if _, err := os.Stat(filepath.Join(suite.Root(t), ".git")); err != nil {
		t.Skip("this copy of the source is not a git repository")
	}
	dir := t.TempDir()
	// With the release's flags, the build shares its compiled packages.
	shell(t, dir, `git clone --quiet --depth 1 "file://$root" clone; cd clone; go install -trimpath ./cmd/signalbox; rm -rf ../clone`,
		"root="+suite.Root(t), "GOBIN="+dir, "CGO_ENABLED=0")
	checkInstalled(t, dir)
}

func TestEachServiceBuildsWithoutTheWorkspace(t *testing.T) {
	for _, service := range services {
		t.Run(service, func(t *testing.T) {
			dir := t.TempDir()
			for _, name := range []string{"gen", "internal", "services/" + service} {
				copyInto(t, dir, name)
			}
			shell(t, filepath.Join(dir, "services", service), "go build -trimpath ./...", "GOWORK=off", "CGO_ENABLED=0")
		})
	}
}
