package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/signalbox-router/signalbox/internal/config"
)

// A length is a flag that reads a duration as a policy file does.
type length struct{ config.Duration }

func (l *length) Set(text string) error { return l.UnmarshalText([]byte(text)) }
func (*length) Type() string            { return "DURATION" }

func (l *length) String() string {
	if l.Duration == 0 {
		return ""
	}
	return l.Std().String()
}

// A moment is a flag for a date or a time, which the server reads, or for how long ago.
type moment string

func (m *moment) Set(text string) error {
	// Without a unit, a year or a date with no hyphens would pass for seconds.
	if ago := new(length); strings.Trim(text, "0123456789.") != "" && ago.Set(text) == nil {
		text = time.Now().Add(-ago.Std()).Format(time.RFC3339Nano)
	}
	*m = moment(text)
	return nil
}

func (*moment) Type() string     { return "TIME" }
func (m *moment) String() string { return string(*m) }

func declareSpan(cmd *cobra.Command, since, until *string) {
	cmd.Flags().Var((*moment)(since), "since", "start at this date, at this RFC 3339 time, or this long ago, such as 7d")
	cmd.Flags().Var((*moment)(until), "until", "end at this date, at this RFC 3339 time, or this long ago")
}
