// Package console_test drives the web console in headless Chromium, against the built programs.
package console_test

import (
	"testing"

	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestMain(m *testing.M) { suite.Main(m) }
