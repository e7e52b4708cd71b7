package replicas

import (
	"math/rand/v2"

	"google.golang.org/grpc/balancer"
	"google.golang.org/grpc/balancer/base"
)

func init() {
	balancer.Register(base.NewBalancerBuilder(name, pickers{}, base.Config{HealthCheck: true}))
}

type pickers struct{}

// Build implements [base.PickerBuilder].
func (pickers) Build(info base.PickerBuildInfo) balancer.Picker {
	var p picker
	for conn, about := range info.ReadySCs {
		p = append(p, choice{conn, about.Address.Attributes.Value(replicaKey{}).(*replica)})
	}
	return p
}

// A picker has the replicas that are connected and healthy.
type picker []choice

type choice struct {
	conn balancer.SubConn
	*replica
}

// Pick takes any replica that has a pulse, or else the one that was heard last. Taking
// turns would send all of one kind of call to one replica when two kinds alternate.
func (p picker) Pick(balancer.PickInfo) (balancer.PickResult, error) {
	if len(p) == 0 {
		return balancer.PickResult{}, balancer.ErrNoSubConnAvailable
	}
	start := rand.N(len(p))
	best := p[start]
	for i := 1; i < len(p) && best.quiet.length() >= doubtAfter; i++ {
		if other := p[(start+i)%len(p)]; other.quiet.length() < best.quiet.length() {
			best = other
		}
	}
	return balancer.PickResult{SubConn: best.conn}, nil
}
