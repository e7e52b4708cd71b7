package deploy_test

import (
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// An image is what the Dockerfile says.
type image struct {
	// build is the shell command of the first stage, and copies lead from the image's folders to what it makes.
	build                 string
	copies                map[string]string
	user                  string
	env, cmd, healthCheck []string
}

var instructionOptions = regexp.MustCompile(`^(--\S+\s+)*`)

func readImage(t *testing.T) image {
	t.Helper()
	i := image{copies: map[string]string{}}
	for line := range strings.Lines(strings.ReplaceAll(read(t, source(t, "Dockerfile")), "\\\n", "")) {
		instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch rest = instructionOptions.ReplaceAllString(rest, ""); instruction {
		case "RUN":
			i.build = rest
		case "COPY":
			from, to, _ := strings.Cut(rest, " ")
			i.copies[to] = strings.TrimPrefix(from, "/src/")
		case "USER":
			i.user = rest
		case "ENV":
			i.env = slices.Clip(strings.Fields(rest))
		case "HEALTHCHECK":
			i.healthCheck = texts(gjson.Parse(strings.TrimPrefix(rest, "CMD ")))
		case "CMD":
			i.cmd = texts(gjson.Parse(rest))
		}
	}
	return i
}

func (s *stage) awaitHealth(t *testing.T, c *container) {
	t.Helper()
	check := tool(t, "env", s.command(t, c, readImage(t).healthCheck)...)
	suite.Eventually(t, c.service+"'s health check", func() bool { return check.Run(t).Code == 0 })
}

// buildContext copies what .dockerignore lets in.
func buildContext(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	rules := strings.Fields(regexp.MustCompile(`(?m)^#.*`).ReplaceAllString(read(t, source(t, ".dockerignore")), ""))
	for i, rule := range rules {
		pattern, isException := strings.CutPrefix(rule, "!")
		if rules[0] != "*" || isException != (i > 0) {
			t.Fatal(".dockerignore must be * and then exceptions")
		}
		if isException {
			for _, name := range must(fs.Glob(os.DirFS(suite.Root(t)), pattern))(t) {
				copyInto(t, dir, name)
			}
		}
	}
	return dir
}

func TestDockerfilesCommandsBuildAndRun(t *testing.T) {
	suite.Need(t, "make")
	image, context := readImage(t), buildContext(t)
	shell(t, context, image.build, "VERSION=v1.2.3", "TARGETOS="+runtime.GOOS, "TARGETARCH="+runtime.GOARCH)
	bin := filepath.Join(context, image.copies["/usr/local/bin"])
	checkPrograms(t, bin, "v1.2.3")
	if uid := render(t).pod("router").Get("securityContext.runAsUser").Raw; image.user != uid+":"+uid || uid == "0" {
		t.Errorf("the image's user is %q, and the chart's is %s", image.user, uid)
	}

	p := newProviders(t)
	c := &container{
		service: "signalbox", argv: image.cmd, env: append(image.env, "SIGNALBOX_ADMIN_KEY="+adminKey, "OLLAMA_HOST=http://ollama:11434"),
		mounts: map[string]string{"/data": must(filepath.EvalSymlinks(filepath.Join(context, image.copies["/data"])))(t)},
	}
	s := &stage{containers: []*container{c}, servers: map[string]string{"ollama:11434": p.ollamaAddr()}, bin: bin}
	s.start(t)
	s.awaitHealth(t, c)
	checkLocalJob(t, c.client(t, "8470", adminKey), 0)
	c.checkRootIsUntouched(t)
}

// checkPrograms wants all five, stamped, and with no need of a C library.
func checkPrograms(t *testing.T, bin, version string) {
	t.Helper()
	for _, name := range []string{"signalbox", "signalbox-intent", "signalbox-scorer", "signalbox-tokens", "signalbox-router"} {
		path := filepath.Join(bin, name)
		if out := (suite.Command{Path: path, Args: []string{"--version"}}).Run(t).Want(0).Stdout; !strings.HasSuffix(out, " "+version+"\n") {
			t.Errorf("%s --version: %s", name, out)
		}
		if runtime.GOOS == "linux" {
			program := must(elf.Open(path))(t)
			if program.Section(".interp") != nil {
				t.Errorf("%s is not static", name)
			}
			program.Close()
		}
	}
}
