package replicas

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/balancer"
)

func TestTargets(t *testing.T) {
	for target, balanced := range map[string]bool{
		"intent:8473": true, ":8473": true, "[::1]:8473": true, "dns:///intent:8473": true, "dns://10.0.0.2/intent:8473": true, "a:1, b:2": true,
		"unix:/run/intent.sock": false, "passthrough:///intent:8473": false,
	} {
		if _, opts, err := Balance(target); err != nil || (opts != nil) != balanced {
			t.Errorf("%s: %d options, %v", target, len(opts), err)
		}
	}
	for _, target := range []string{"intent", "a:1,", "dns://intent:8473", "a:1:2"} {
		if _, _, err := Balance(target); err == nil {
			t.Errorf("%s was taken for an address", target)
		}
	}
}

func TestASilentServiceIsRefusedOnceItHasBeenWaitedFor(t *testing.T) {
	for _, tt := range []struct {
		quiet, patience time.Duration
		refused         bool
	}{
		{2 * Beat, time.Millisecond, false},
		{3 * Beat, 450 * time.Millisecond, false},
		{4 * Beat, 450 * time.Millisecond, true},
		{9 * Beat, time.Minute, false},
		{10 * Beat, time.Minute, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &service{hosts: []*host{{name: "intent"}}}
			s.quiet.beats.Store(int64(tt.quiet / Beat))
			ctx, cancel := context.WithTimeout(t.Context(), tt.patience)
			defer cancel()
			if err := s.check(ctx); (err != nil) != tt.refused {
				t.Errorf("after %v of silence, a call that would wait %v gets %v", tt.quiet, tt.patience, err)
			}
		})
	}
}

type numbered struct {
	balancer.SubConn
	n int
}

func TestPicksGoToThoseWithAPulseOrElseToTheLastHeard(t *testing.T) {
	for _, tt := range []struct {
		beats []int64
		want  [3]bool
	}{{[]int64{0, 9, 2}, [3]bool{true, false, true}}, {[]int64{9, 4, 7}, [3]bool{false, true, false}}} {
		var p picker
		for i, beats := range tt.beats {
			p = append(p, choice{numbered{n: i}, new(replica)})
			p[i].quiet.beats.Store(beats)
		}
		var got [3]bool
		for range 200 {
			result, _ := p.Pick(balancer.PickInfo{})
			got[result.SubConn.(numbered).n] = true
		}
		if got != tt.want {
			t.Errorf("with silences of %v, the picks are %v", tt.beats, got)
		}
	}
}
