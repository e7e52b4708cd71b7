package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// prepareExample runs a build step from the repository's root.
func prepareExample(t *testing.T, env string, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = suite.Root(t), append(os.Environ(), env)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func pythonWith(t *testing.T, module string) string {
	t.Helper()
	python := suite.Need(t, "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import "+module).Run() != nil {
		suite.Missing(t, "a python3 that can import "+module)
	}
	return python
}

func TestExamples(t *testing.T) {
	t.Parallel()
	examples, key := filepath.Join(suite.Root(t), "examples"), strings.Repeat("admin-", 8)
	goExample := func(name string) func(*testing.T) suite.Command {
		return func(t *testing.T) suite.Command {
			program := filepath.Join(t.TempDir(), name)
			prepareExample(t, "GOFLAGS=-buildvcs=false", "go", "build", "-o", program, "./examples/go/"+name)
			return suite.Command{Path: program}
		}
	}
	rig := startKinds(t, kindsOptions{env: []string{"SIGNALBOX_ADMIN_KEY=" + key}})
	for name, prepare := range map[string]func(*testing.T) suite.Command{
		"Go with gRPC":         goExample("grpc"),
		"Go with OpenAI's SDK": goExample("openai"),
		"Python with Anthropic's SDK": func(t *testing.T) suite.Command {
			return suite.Command{Path: pythonWith(t, "anthropic"), Args: []string{filepath.Join(examples, "python/ask_anthropic.py")}}
		},
		"Python with gRPC": func(t *testing.T) suite.Command {
			python, client := pythonWith(t, "grpc_tools"), t.TempDir()
			prepareExample(t, "PYTHON="+python, filepath.Join(examples, "python/generate.sh"), client)
			return suite.Command{Path: python, Args: []string{filepath.Join(examples, "python/ask_grpc.py")}, Env: []string{"PYTHONPATH=" + client}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			command, ollama := prepare(t), rig.fakes[fake.Ollama]
			command.Args = append(command.Args, wirePrompt)
			command.Env = append(command.Env, "SIGNALBOX_URL="+rig.URL, "SIGNALBOX_ADDR="+rig.GRPCAddr, "SIGNALBOX_KEY="+key)
			ollama.Always(fake.Reply{})
			if out := command.Run(t).Want(0).Stdout; out != fake.DefaultText+"\nanswered by ollama\n" || latestCall(ollama).LastUserText() != wirePrompt {
				t.Errorf("it printed %q", out)
			}
			ollama.Always(fake.Reply{Fault: fake.ServerError})
			if result := command.Run(t).Want(1); result.Stdout != "" {
				t.Errorf("with no model to answer, it printed %q", result.Stdout)
			}
		})
	}
}
