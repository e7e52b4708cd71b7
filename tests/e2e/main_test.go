// Package e2e_test drives the built programs from outside, as their users do.
package e2e_test

import (
	"flag"
	"testing"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// adminEnv starts a system that asks for keys.
const adminEnv = "SIGNALBOX_ADMIN_KEY=an-admin-key-for-tests"

func TestMain(m *testing.M) {
	// These tests mostly wait for other processes, so more of them run at once than there
	// are cores. The command line is read later, and wins.
	_ = flag.Set("test.parallel", "4")
	suite.Main(m)
}
