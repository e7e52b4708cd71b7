package suite

import (
	"net"
	"slices"
)

// AddReplica starts a copy of an inner service, with the same store. Given another
// loopback IP, it listens there on the same gRPC port, as replicas behind one name do.
func (s *System) AddReplica(of *Process, ip string) *Process {
	t := s.t
	t.Helper()
	p := s.newProcess(t, of.Name)
	p.DataDir = of.DataDir
	if ip != "" {
		_, port, _ := net.SplitHostPort(of.GRPCAddr)
		p.GRPCAddr = net.JoinHostPort(ip, port)
		l, err := net.Listen("tcp", p.GRPCAddr)
		if err != nil {
			t.Skipf("this test needs to listen on %s: %v", p.GRPCAddr, err)
		}
		l.Close()
	}
	// It must stop after the routers.
	s.processes = slices.Insert(s.processes[:len(s.processes)-1], 0, p)
	p.Start()
	return p
}
