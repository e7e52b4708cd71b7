package suite

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// A Daemon is one run of a program in the background.
type Daemon struct {
	cmd    *exec.Cmd
	output syncBuffer
	exited chan struct{}
}

// StartDaemon runs a server from PATH, such as Prometheus, until the test ends.
// It treats a missing one as [Need] does.
func StartDaemon(t testing.TB, program string, args ...string) *Daemon {
	t.Helper()
	d := launch(t, Need(t, program), args, isolatedEnv(t))
	t.Cleanup(func() {
		d.kill()
		if t.Failed() {
			d.report(t)
		}
	})
	return d
}

func launch(t testing.TB, path string, args, env []string) *Daemon {
	t.Helper()
	d := &Daemon{cmd: exec.Command(path, args...), exited: make(chan struct{})}
	d.cmd.Env, d.cmd.Dir, d.cmd.SysProcAttr = env, lookup(env, "HOME"), childAttributes()
	d.cmd.Stdout, d.cmd.Stderr = &d.output, &d.output
	if err := d.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = d.cmd.Wait()
		close(d.exited)
	}()
	return d
}

// Logs returns all that the program has printed.
func (d *Daemon) Logs() string { return d.output.String() }

// Pid returns the process's id.
func (d *Daemon) Pid() int { return d.cmd.Process.Pid }

func (d *Daemon) running() bool {
	select {
	case <-d.exited:
		return false
	default:
		return true
	}
}

func (d *Daemon) kill() {
	_ = d.cmd.Process.Signal(os.Kill)
	<-d.exited
}

func (d *Daemon) report(t testing.TB) {
	const tail = 6000
	logs := d.Logs()
	t.Logf("%s printed:\n%s", filepath.Base(d.cmd.Path), logs[max(0, len(logs)-tail):])
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
