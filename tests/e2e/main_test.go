// Package e2e_test drives the built programs from outside, as their users do.
package e2e_test

import (
	"testing"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// adminEnv starts a system that asks for keys.
const adminEnv = "SIGNALBOX_ADMIN_KEY=an-admin-key-for-tests"

func TestMain(m *testing.M) { suite.Main(m) }
