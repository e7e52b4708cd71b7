package suite

import (
	"net"
	"os"
	"strings"
	"testing"
	"time"
)

// patience bounds every wait. It is long, because it is only ever spent on a failure.
const patience = time.Minute

// isolatedEnv has no keys or proxies, and replaces each default address that a
// program would otherwise try.
func isolatedEnv(t testing.TB) []string {
	t.Helper()
	nowhere := DeadEnd(t)
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + os.TempDir(),
		"OLLAMA_HOST=http://" + nowhere, "SIGNALBOX_ADDR=" + nowhere,
	}
}

// lookup returns a variable's value; as in a process, the last one wins.
func lookup(env []string, name string) (value string) {
	for _, entry := range env {
		if v, ok := strings.CutPrefix(entry, name+"="); ok {
			value = v
		}
	}
	return value
}

// DeadEnd returns a loopback host:port that hangs up on every caller. Unlike a
// closed port, it cannot pass to another server during the test.
func DeadEnd(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			conn.Close()
		}
	}()
	return l.Addr().String()
}

// Eventually waits for a condition, and fails the test if it does not come true.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	if !eventually(condition) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func eventually(condition func() bool) bool {
	deadline := time.Now().Add(patience)
	for pause := 2 * time.Millisecond; !condition(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
