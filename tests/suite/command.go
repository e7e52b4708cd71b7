package suite

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A Command is a program to run to its end, in the same bare environment as a system.
type Command struct {
	// Path is the program; empty is the signalbox command.
	Path  string
	Args  []string
	Env   []string
	Stdin string
	// Dir is the working folder; empty is a temporary one.
	Dir string
}

// A Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string

	t       testing.TB
	command string
}

// Run runs the command. Unless Env says otherwise, SIGNALBOX_ADDR and OLLAMA_HOST
// lead to a [DeadEnd].
func (c Command) Run(t testing.TB) *Result {
	t.Helper()
	if c.Path == "" {
		c.Path = Program(t, "signalbox")
	}
	if c.Dir == "" {
		c.Dir = t.TempDir()
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = append(isolatedEnv(t), c.Env...), c.Dir, childAttributes()
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil || crashed.MatchString(stderr.String()) {
		t.Fatalf("%s: %v\n%s%s", cmd, err, &stdout, &stderr)
	}
	return &Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(), t: t, command: cmd.String()}
}

// Command returns a signalbox command that reaches the client's process with its key.
func (c *Client) Command(args ...string) Command {
	return Command{Args: args, Env: slices.Concat(c.env, []string{"SIGNALBOX_ADMIN_KEY=", "SIGNALBOX_ADDR=" + c.Target(), "SIGNALBOX_KEY=" + c.Key})}
}

// CLI runs a [Client.Command].
func (c *Client) CLI(args ...string) *Result {
	c.t.Helper()
	return c.Command(args...).Run(c.t)
}

// Want ends the test unless the command exited with this code.
func (r *Result) Want(code int) *Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("%s: exit code %d, want %d\n%s%s", r.command, r.Code, code, r.Stdout, r.Stderr)
	}
	return r
}

// Get returns a part of JSON output, as [Reply.Get] does.
func (r *Result) Get(path string) gjson.Result { return gjson.Get(r.Stdout, path) }
