package e2e_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A mishap befalls a process, or PostgreSQL if that is nil.
type mishap struct {
	victim *suite.Process
	freeze bool
}

// chaosRounds deals every mishap once a deck, one or two to a round.
func chaosRounds(random *rand.Rand, c *suite.Cluster, decks int) (rounds [][]mishap) {
	for range decks {
		deck := []mishap{{}}
		for _, p := range c.Processes() {
			deck = append(deck, mishap{p, false}, mishap{p, true})
		}
		random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		for len(deck) > 0 {
			n := 1
			if len(deck) > 1 && deck[0].victim != deck[1].victim && random.IntN(3) > 0 {
				n = 2
			}
			rounds, deck = append(rounds, deck[:n]), deck[n:]
		}
	}
	return rounds
}

func chaosRound(t *testing.T, c *suite.Cluster, round []mishap, lasting time.Duration) {
	for _, m := range round {
		switch {
		case m.victim == nil:
			t.Logf("crash PostgreSQL for %v", lasting)
			c.Postgres.Crash(t)
		case m.freeze:
			t.Logf("freeze %s at %s for %v", m.victim.Name, m.victim.GRPCAddr, lasting)
			m.victim.Freeze()
		default:
			t.Logf("kill %s at %s for %v", m.victim.Name, m.victim.GRPCAddr, lasting)
			m.victim.Kill()
		}
	}
	time.Sleep(lasting)
	if slices.Contains(round, mishap{}) { // first, since no store opens without it
		c.Postgres.Start(t)
	}
	for _, m := range round {
		if m.freeze {
			m.victim.Thaw()
		} else if m.victim != nil {
			m.victim.Launch()
		}
	}
}

func chaosSetting(t *testing.T, name string) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), "1"))
	if err != nil || n < 1 {
		t.Fatalf("%s must be a positive number", name)
	}
	return n
}

// TestChaos kills and freezes every process, and crashes the database, under load.
// SIGNALBOX_CHAOS_DECKS says how many times over; past one, some outages also outlast
// a lease. SIGNALBOX_CHAOS_SEED picks another order.
func TestChaos(t *testing.T) {
	decks, seed := chaosSetting(t, "SIGNALBOX_CHAOS_DECKS"), uint64(chaosSetting(t, "SIGNALBOX_CHAOS_SEED"))
	random := rand.New(rand.NewPCG(seed, 0))
	// Each round has a key whose budget can run out in it, and the provider's runs out near the end.
	providerBudget := decks * 6 * chaosKeyBudget
	r := startCluster(t, fmt.Sprint("rpm: 100000, monthly_quota: ", providerBudget))
	r.paid.Respond(func(req fake.Request) fake.Reply {
		return fake.Reply{Delay: 15 * time.Millisecond, Usage: &fake.Usage{Input: 15, Output: req.MaxTokens}}
	})
	rounds := chaosRounds(random, r.cluster, decks)
	load := new(chaosLoad)
	for i := range rounds {
		load.keys = append(load.keys, r.NewKey(fmt.Sprintf(`{"name": %q, "monthly_tokens": %d}`, chaosKey(i), chaosKeyBudget)))
	}

	var callers sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for i := range 8 {
		callers.Go(func() { load.run(ctx, r.cluster.Routers[i%2].Client, rand.New(rand.NewPCG(seed, uint64(i+1)))) })
	}
	for i, round := range rounds {
		load.round.Store(int64(i))
		enough := load.count() + 20
		suite.Eventually(t, "more answers", func() bool { return load.count() >= enough })
		lasting := time.Duration(100+random.IntN(1400)) * time.Millisecond
		if decks > 1 && random.IntN(4) == 0 {
			lasting *= 10
		}
		chaosRound(t, r.cluster, round, lasting)
	}
	stop()
	callers.Wait()
	for _, router := range r.cluster.Routers {
		suite.Eventually(t, "every part to serve again", func() bool {
			reply := router.Post("/v1/route", `{"text": "`+billingPrompt+`"}`)
			return reply.Get("intent").String() != "" && !reply.Get("local_only").Bool() && reply.Get("complexity.score").Int() == 1 &&
				router.Get("/v1/budgets").Get("budgets").Exists()
		})
	}
	r.Restart()
	load.check(t, r, providerBudget)
}
