package background_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
)

func TestABellCutsOnePauseShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bell, start := background.NewBell(), time.Now()
		bell.Ring()
		bell.Ring()
		for _, want := range []time.Duration{0, time.Minute} {
			if lasted := background.Pause(t.Context(), time.Minute, bell); !lasted || time.Since(start) != want {
				t.Errorf("Pause() = %t after %v, want true after %v", lasted, time.Since(start), want)
			}
		}
	})
}

func TestRepeatComplainsOnceOfEachRunOfFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		first, second := errors.New("first"), errors.New("second")
		results := []error{first, first, nil, second, first, nil, context.Canceled}
		var heard []error
		background.Repeat(ctx, time.Second, nil, func(context.Context) error {
			err := results[0]
			if results = results[1:]; len(results) == 0 {
				stop()
			}
			return err
		}, func(err error) { heard = append(heard, err) })
		if !slices.Equal(heard, []error{first, second}) {
			t.Errorf("the complaints are %v", heard)
		}
	})
}
