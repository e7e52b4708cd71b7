// Package e2e_test drives the built programs from outside, as their users do.
package e2e_test

import (
	"testing"

	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestMain(m *testing.M) { suite.Main(m) }
