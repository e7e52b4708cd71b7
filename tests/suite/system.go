// Package suite runs the real Signalbox programs for end-to-end tests.
//
//	func TestAnswers(t *testing.T) {
//		suite.Both(t, func(t *testing.T, topology suite.Topology) {
//			ollama := fake.New(t, fake.Ollama, fake.Options{})
//			sys := suite.Start(t, topology, "providers: {ollama: {base_url: '"+ollama.URL+"'}}", "NAME=value")
//
//			reply := sys.Post("/v1/generate", `{"prompt": "list the pods"}`).Want(200)
//			text := reply.Get("text").String()
//			totals := sys.AwaitUsage(1)
//			out := sys.CLI("ask", "list the pods").Want(0).Stdout
//			router := routerv1.NewRouterServiceClient(sys.Conn())
//			caller := sys.As(sys.NewKey(`{"name": "ci"}`)) // with SIGNALBOX_ADMIN_KEY among the variables
//
//			sys.Tokens.Kill() // in one process, that is all four services
//			sys.Tokens.Restart()
//		})
//	}
//
// The test binary's TestMain must call [Main]. Programs listen on free loopback
// ports, keep their data in temporary folders, and inherit no variable from the
// test. A policy must give every cloud provider a base_url. A test fails if a
// program panics or exits unasked, and a test that fails prints the logs.
package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

// A Topology is a way to deploy the four services.
type Topology string

// The topologies.
const (
	OneProcess Topology = "one process"
	Apart      Topology = "apart"
)

// Both runs a test in each topology.
func Both(t *testing.T, test func(*testing.T, Topology)) {
	t.Helper()
	for _, topology := range []Topology{OneProcess, Apart} {
		t.Run(string(topology), func(t *testing.T) { test(t, topology) })
	}
}

// A System is a running Signalbox. Its [Client] talks to the router, as the
// holder of SIGNALBOX_ADMIN_KEY if that was set.
type System struct {
	*Client
	Topology Topology
	// In one process, these four are the same.
	Router, Intent, Scorer, Tokens *Process
	// PolicyFile is empty under the built-in policy.
	PolicyFile string

	env       []string
	processes []*Process
}

// Start runs a system until the test ends, and waits until it is ready. The
// policy is YAML or JSON; empty means the built-in one. Variables are NAME=value.
// The stores are in SQLite, unless the test was given SIGNALBOX_TEST_POSTGRES.
func Start(t testing.TB, topology Topology, policy string, env ...string) *System {
	t.Helper()
	s := &System{Topology: topology, env: isolatedEnv(t)}
	if os.Getenv("SIGNALBOX_TEST_POSTGRES") != "" {
		s.env = append(s.env, Database(databasetest.Postgres(t)))
	}
	s.env = append(s.env, env...)
	if policy != "" {
		s.PolicyFile = WriteFile(t, "models.yaml", policy)
	}
	if topology == OneProcess {
		s.Router = s.newProcess(t, "signalbox", "serve")
		s.Intent, s.Scorer, s.Tokens = s.Router, s.Router, s.Router
		s.Router.Start()
	} else {
		s.Intent, s.Scorer, s.Tokens = s.newProcess(t, "signalbox-intent"), s.newProcess(t, "signalbox-scorer"), s.newProcess(t, "signalbox-tokens")
		for _, p := range s.processes {
			p.Start()
		}
		s.Router = s.startRouter(t)
	}
	s.Client = s.Router.Client
	return s
}

// AddRouter starts another replica of the router, in a system that runs apart.
func (s *System) AddRouter() *Process {
	s.t.Helper()
	if s.Topology != Apart {
		s.t.Fatal("only a system that runs apart can have a second router")
	}
	return s.startRouter(s.t)
}

func (s *System) startRouter(t testing.TB) *Process {
	t.Helper()
	p := s.newProcess(t, "signalbox-router", "--intent", s.Intent.Target(), "--scorer", s.Scorer.Target(), "--tokens", s.Tokens.Target())
	p.Start()
	return p
}

func (s *System) newProcess(t testing.TB, program string, args ...string) *Process {
	t.Helper()
	if s.PolicyFile != "" {
		args = append(args, "--config", s.PolicyFile)
	}
	p := newProcess(t, program, args, s.env)
	s.processes = append(s.processes, p)
	return p
}

// Processes returns each process once, routers last.
func (s *System) Processes() []*Process { return slices.Clone(s.processes) }

// Stop ends every process with SIGTERM, routers first, so that all is flushed.
func (s *System) Stop() {
	s.t.Helper()
	for _, p := range slices.Backward(s.processes) {
		p.Stop()
	}
}

// Restart stops every process, and starts it again with the same ports and data.
func (s *System) Restart() {
	s.t.Helper()
	s.Stop()
	for _, p := range s.processes {
		p.Start()
	}
}

// Logs returns all that the processes have printed, across restarts.
func (s *System) Logs() string {
	var all strings.Builder
	for _, p := range s.processes {
		all.WriteString(p.Logs())
	}
	return all.String()
}

// WriteFile puts a file in a temporary folder, and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
