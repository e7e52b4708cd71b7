package suite

import (
	"cmp"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/signalbox-router/signalbox/internal/porttest"
)

// A Process is one program of a system, across its restarts. Its [Client] talks to
// its own ports. Control it from the test's goroutine.
type Process struct {
	*Client
	// Name is the program's, such as "signalbox-tokens".
	Name    string
	DataDir string
	// Env may be changed before a restart. The log level must stay at info or debug,
	// because the log says when it listens.
	Env []string

	path  string
	args  []string
	ports []string
	runs  []*Daemon
	// ending says that the test has asked the latest run to end.
	ending bool
}

func newProcess(t testing.TB, program string, args, env []string) *Process {
	t.Helper()
	p := &Process{
		Client: newClient(t, env), Name: program, DataDir: t.TempDir(), Env: slices.Clone(env),
		path: Program(t, program), args: args,
	}
	t.Cleanup(p.finish)
	return p
}

var (
	listening = regexp.MustCompile(`msg=listening .*http=(\S+) grpc=(\S+) tls=(\w+)\n`)
	crashed   = regexp.MustCompile(`(?m)^panic: |^fatal error: |^WARNING: DATA RACE|a handler panicked`)
)

// Start starts a process that has ended, on the same ports, and waits until it is ready.
func (p *Process) Start() {
	p.t.Helper()
	p.Launch()
	p.await("be ready", func() bool {
		reply, err := p.Try(http.MethodGet, "/readyz", nil)
		return err == nil && reply.Status == http.StatusOK
	})
}

// Launch is [Process.Start], but waits only until the process listens.
func (p *Process) Launch() {
	p.t.Helper()
	if p.Running() {
		p.t.Fatalf("%s is running already", p.Name)
	}
	if len(p.runs) == 0 {
		p.ports = []string{"--http", porttest.Reserve(p.t), "--grpc", cmp.Or(p.GRPCAddr, porttest.Reserve(p.t))}
	}
	args := slices.Concat(p.args, []string{"--data", p.DataDir}, p.ports)
	p.runs, p.ending = append(p.runs, launch(p.t, p.path, args, p.Env)), false
	var found []string
	p.await("listen", func() bool {
		found = listening.FindStringSubmatch(p.latest().Logs())
		return found != nil
	})
	if len(p.runs) == 1 {
		p.GRPCAddr, p.URL = found[2], "http://"+found[1]
		if found[3] == "true" {
			p.URL = "https://" + found[1]
		}
	}
}

func (p *Process) await(what string, condition func() bool) {
	p.t.Helper()
	if !eventually(func() bool { return !p.Running() || condition() }) || !p.Running() {
		p.t.Fatalf("%s did not %s", p.Name, what)
	}
}

func (p *Process) latest() *Daemon { return p.runs[len(p.runs)-1] }

// Running reports whether the process has started and not ended.
func (p *Process) Running() bool { return len(p.runs) > 0 && p.latest().running() }

// Pid returns the id of the latest run.
func (p *Process) Pid() int { return p.latest().Pid() }

// Signal sends a signal, and does not wait.
func (p *Process) Signal(sig os.Signal) {
	p.t.Helper()
	p.ending = p.ending || sig == syscall.SIGTERM || sig == os.Interrupt || sig == os.Kill
	if err := p.latest().cmd.Process.Signal(sig); err != nil {
		p.t.Errorf("signal %s: %v", p.Name, err)
	}
}

// Wait waits for the process to end, and returns its exit code: -1 after a kill.
func (p *Process) Wait() int {
	p.t.Helper()
	p.ending = true
	Eventually(p.t, p.Name+" to exit", func() bool { return !p.Running() })
	p.HTTP.CloseIdleConnections()
	return p.latest().cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM to a process that is running, and expects a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	if !p.Running() {
		return
	}
	p.Signal(syscall.SIGTERM)
	if code := p.Wait(); code != 0 {
		p.t.Errorf("%s exited with %d on SIGTERM", p.Name, code)
	}
}

// Kill sends SIGKILL, and waits for the process to end.
func (p *Process) Kill() {
	p.t.Helper()
	p.Signal(os.Kill)
	p.Wait()
}

// Restart is [Process.Stop] and then [Process.Start].
func (p *Process) Restart() {
	p.t.Helper()
	p.Stop()
	p.Start()
}

// SetFlag gives a flag to the process's next run.
func (p *Process) SetFlag(name, value string) { p.args = append(slices.Clip(p.args), name, value) }

// Freeze stops a process in its tracks, with its connections open, until [Process.Thaw].
func (p *Process) Freeze() {
	p.t.Helper()
	p.Signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(p.Pid(), &status, syscall.WUNTRACED, nil); err != nil {
		p.t.Errorf("freeze %s: %v", p.Name, err)
	}
}

// Thaw lets a frozen process go on.
func (p *Process) Thaw() {
	p.t.Helper()
	p.Signal(syscall.SIGCONT)
}

// Logs returns all that the process has printed, across restarts.
func (p *Process) Logs() string {
	var all strings.Builder
	for _, run := range p.runs {
		all.WriteString(run.Logs())
	}
	return all.String()
}

func (p *Process) finish() {
	if len(p.runs) == 0 {
		return
	}
	if !p.Running() && !p.ending {
		p.t.Errorf("%s ended unasked: %v", p.Name, p.latest().cmd.ProcessState)
	}
	p.latest().kill()
	logs := p.Logs()
	if at := crashed.FindStringIndex(logs); at != nil {
		p.t.Errorf("%s crashed:\n%.6000s", p.Name, logs[at[0]:])
	} else if p.t.Failed() {
		p.latest().report(p.t)
	}
}
