package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

type bareService struct {
	intentv1.UnimplementedIntentServiceServer
}

func (bareService) Classify(context.Context, *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error) {
	return &intentv1.ClassifyResponse{Intent: intentv1.Intent_QUERY}, nil
}

// serveBare prints its address, and answers unary calls with no middleware and no work.
func serveBare() error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(l.Addr())
	server := grpc.NewServer()
	intentv1.RegisterIntentServiceServer(server, bareService{})
	return server.Serve(l)
}

// startBare counts both ends of a call: the server's process, and this one.
func startBare(s *scope, prompts []prompt) subject {
	server, addr := startSelf(s, "-bare")
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { conn.Close() })
	client := intentv1.NewIntentServiceClient(conn)
	return subject{pids: []int{server, os.Getpid()}, send: func(n int) error {
		_, err := client.Classify(context.Background(), &intentv1.ClassifyRequest{Text: prompts[n%len(prompts)].question})
		return err
	}}
}

// startSelf runs this program as a server, and returns the address that it prints.
func startSelf(s *scope, args ...string) (pid int, addr string) {
	self, err := os.Executable()
	if err != nil {
		s.Fatal(err)
	}
	daemon := suite.StartDaemon(s, self, args...)
	suite.Eventually(s, "the server to listen", func() bool { return strings.HasSuffix(daemon.Logs(), "\n") })
	return daemon.Pid(), strings.TrimSpace(daemon.Logs())
}
