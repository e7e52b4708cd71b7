package deploy_test

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// A container is one replica, as an engine would be told to run it.
type container struct {
	service string
	// env is NAME=value, and the last of a name wins.
	argv, env []string
	// mounts lead from its folders to this machine's.
	mounts map[string]string

	// ports lead from those that it listens on to loopback addresses.
	ports map[string]string
	// root stands for its read-only file system.
	root   string
	daemon *suite.Daemon
}

// A stage runs containers as plain processes. It changes only the addresses and paths in
// their settings, and fails the test at one that would lead nowhere in the deployment.
type stage struct {
	containers []*container
	// named returns the containers that a host name leads to.
	named func(host string) []*container
	// servers lead from the host:port of Ollama and PostgreSQL to the test's own.
	servers map[string]string
	// bin is the folder of the programs; empty is the suite's build.
	bin string
}

var (
	setting   = regexp.MustCompile(`^([\w-]+=)?(.*)$`)
	hostPort  = regexp.MustCompile(`^([a-z][\w.-]*)?:(\d+)$`)
	listening = regexp.MustCompile(`msg=listening .*http=(\S+) grpc=(\S+) `)
	refused   = regexp.MustCompile(`(?m)^(Error|signalbox|env|panic): `)
)

// start runs routers last, once the addresses of the others are known.
func (s *stage) start(t *testing.T) {
	t.Helper()
	for _, routers := range []bool{false, true} {
		wave := slices.DeleteFunc(slices.Clone(s.containers), func(c *container) bool { return (c.service == "router") != routers })
		for _, c := range wave {
			c.ports, c.root = map[string]string{}, t.TempDir()
			c.daemon = suite.StartDaemon(t, "env", s.command(t, c, c.argv)...)
		}
		for _, c := range wave {
			c.awaitPorts(t)
		}
	}
}

func (c *container) awaitPorts(t *testing.T) {
	t.Helper()
	var bound []string
	suite.Eventually(t, c.service+" to listen", func() bool {
		logs := c.daemon.Logs()
		if refused.MatchString(logs) {
			t.Fatalf("%s did not start", c.service)
		}
		bound = listening.FindStringSubmatch(logs)
		return bound != nil
	})
	settings := strings.Join(slices.Concat(c.env, c.argv), " ")
	for i, protocol := range []string{"http", "grpc"} {
		// Only an address without a host can be reached from outside a container.
		given := regexp.MustCompile(`(?i)(?:--|SIGNALBOX_)`+protocol+`[= ](\S+)`).FindAllStringSubmatch(settings, -1)
		if len(given) == 0 || !strings.HasPrefix(given[len(given)-1][1], ":") {
			t.Fatalf("%s does not open its %s port to others: %q", c.service, protocol, given)
		}
		c.ports[given[len(given)-1][1][1:]] = bound[i+1]
	}
}

// command returns the arguments with which env(1) runs a command in a container.
func (s *stage) command(t *testing.T, c *container, argv []string) []string {
	t.Helper()
	// A setting that is missing must not fall back on a port that something else may have.
	nowhere := suite.DeadEnd(t)
	words := []string{
		"HOME=" + c.root, "SIGNALBOX_HTTP=127.0.0.1:0", "SIGNALBOX_GRPC=127.0.0.1:0",
		"SIGNALBOX_INTENT=" + nowhere, "SIGNALBOX_SCORER=" + nowhere, "SIGNALBOX_TOKENS=" + nowhere,
	}
	for _, word := range slices.Concat(c.env, argv) {
		parts := setting.FindStringSubmatch(word)
		words = append(words, parts[1]+s.translate(t, c, parts[2]))
	}
	if program := &words[len(words)-len(argv)]; s.bin == "" {
		*program = suite.Program(t, *program)
	} else {
		*program = s.bin + "/" + *program
	}
	return words
}

func (s *stage) translate(t *testing.T, c *container, value string) string {
	t.Helper()
	if strings.HasPrefix(value, "/") {
		return c.path(value)
	}
	if strings.Contains(value, "://") {
		u := must(url.Parse(value))(t)
		if u.Host = s.servers[u.Host]; u.Host == "" {
			t.Fatalf("%s: no server is at %s", c.service, value)
		}
		return u.String()
	}
	target := hostPort.FindStringSubmatch(value)
	if target == nil {
		return value
	}
	if target[1] == "" {
		return cmp.Or(c.ports[target[2]], "127.0.0.1:0")
	}
	var addrs []string
	for _, replica := range s.named(target[1]) {
		addrs = append(addrs, replica.ports[target[2]])
	}
	if len(addrs) == 0 || slices.Contains(addrs, "") {
		t.Fatalf("%s: nothing listens at %s", c.service, value)
	}
	return strings.Join(addrs, ",")
}

func (s *stage) of(service string) []*container {
	return slices.DeleteFunc(slices.Clone(s.containers), func(c *container) bool { return c.service != service })
}

func (c *container) path(inside string) string {
	for target, dir := range c.mounts {
		if strings.HasPrefix(inside+"/", target+"/") {
			return dir + strings.TrimPrefix(inside, target)
		}
	}
	return c.root + inside
}

func (c *container) variable(name string) (value string) {
	for _, entry := range c.env {
		if v, ok := strings.CutPrefix(entry, name+"="); ok {
			value = v
		}
	}
	return value
}

func (c *container) client(t *testing.T, port, key string) *suite.Client {
	t.Helper()
	if c.ports[port] == "" {
		t.Fatalf("%s does not listen on %q", c.service, port)
	}
	client := &suite.Client{URL: "http://" + c.ports[port], Key: key, HTTP: &http.Client{Timeout: time.Minute, Transport: new(http.Transport)}}
	t.Cleanup(client.HTTP.CloseIdleConnections)
	return client.In(t)
}

func (c *container) checkRootIsUntouched(t *testing.T) {
	t.Helper()
	if written := must(os.ReadDir(c.root))(t); len(written) > 0 {
		t.Errorf("%s wrote %v outside its volumes", c.service, written)
	}
}
