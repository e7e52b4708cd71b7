package suite

import (
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

// Database returns the variable that puts a system's stores in a storage's PostgreSQL, if it has one.
func Database(storage config.Storage) string { return "SIGNALBOX_DATABASE=" + string(storage.URL) }

// A Cluster runs apart, with two routers and two tokens services on a PostgreSQL of its own.
// Both routers call both tokens services. Router and Tokens are the first of each.
type Cluster struct {
	*System
	Routers, TokenServices []*Process
	Postgres               *databasetest.Server
}

// StartCluster is [Start] for a cluster.
func StartCluster(t testing.TB, policy string, env ...string) *Cluster {
	t.Helper()
	c := &Cluster{Postgres: databasetest.NewServer(t), System: &System{Topology: Apart, PolicyFile: WriteFile(t, "models.yaml", policy)}}
	c.env = append(append(isolatedEnv(t), Database(c.Postgres.NewDatabase(t))), env...)
	c.Intent, c.Scorer = c.newProcess(t, "signalbox-intent"), c.newProcess(t, "signalbox-scorer")
	c.TokenServices = []*Process{c.newProcess(t, "signalbox-tokens"), c.newProcess(t, "signalbox-tokens")}
	for _, p := range c.processes {
		p.Start()
	}
	tokens := c.TokenServices[0].Target() + "," + c.TokenServices[1].Target()
	for range 2 {
		p := c.newProcess(t, "signalbox-router", "--intent", c.Intent.Target(), "--scorer", c.Scorer.Target(), "--tokens", tokens)
		p.Start()
		c.Routers = append(c.Routers, p)
	}
	c.Tokens, c.Router, c.Client = c.TokenServices[0], c.Routers[0], c.Routers[0].Client
	return c
}
