// Command bench measures Signalbox's CPU per request beside a plain Go reverse
// proxy's. It reads /proc, and so needs Linux.
//
//	make bench BENCHFLAGS="-run 'small|agent' -rounds 5 -seed 7"
//
// Signalbox runs with default settings, a caller's key, budgets and the model
// "auto". A figure counts only if every reply was right, every prompt arrived
// whole and the ledger has every call; work put off until after a reply counts too.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"
)

var (
	bin         = flag.String("bin", "bin", "the `folder` with the five programs")
	only        = flag.String("run", "", "measure only the rows that match this `regexp`")
	rounds      = flag.Int("rounds", 3, "interleaved rounds; the table has their medians")
	duration    = flag.Duration("time", 1500*time.Millisecond, "how long each program is under load in a round")
	connections = flag.Int("c", 32, "concurrent callers")
	seed        = flag.Uint64("seed", 1, "the seed of the prompts")
	profiles    = flag.String("profiles", "", "write a CPU profile of each row to this `folder`")
	bare        = flag.Bool("bare", false, "be the bare gRPC server; bench starts one itself")
	proxyTo     = flag.String("proxy", "", "be the plain proxy to this loopback `port`; bench starts one itself")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *proxyTo != "" {
		log.Fatal(serveProxy(*proxyTo))
	}
	if *bare {
		log.Fatal(serveBare())
	}
	chosen, err := choose()
	if err != nil {
		log.Fatal(err)
	}
	if *profiles != "" {
		if err := os.MkdirAll(*profiles, 0o755); err != nil {
			log.Fatal(err)
		}
	}
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		for _, r := range chosen {
			r.failed = r.failed || !within(r.name, r.measure)
		}
	}
	printReport(os.Stdout, chosen)
	if slices.ContainsFunc(chosen, func(r *row) bool { return r.failed }) {
		os.Exit(1)
	}
}

func choose() ([]*row, error) {
	if *rounds < 1 || *connections < 1 || *duration <= 0 {
		return nil, fmt.Errorf("-rounds, -c and -time must be above zero")
	}
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	chosen := slices.DeleteFunc(rows(), func(r *row) bool { return !pattern.MatchString(r.name) || r.postgres && !hasPostgres() })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no row matches -run %q", *only)
	}
	dir, err := filepath.Abs(*bin)
	if err != nil {
		return nil, err
	}
	return chosen, os.Setenv("SIGNALBOX_TEST_BIN", dir)
}

var hasPostgres = sync.OnceValue(func() bool {
	_, err := exec.LookPath("initdb")
	if err != nil {
		log.Print("PostgreSQL is not on PATH, so its rows are left out")
	}
	return err == nil
})
