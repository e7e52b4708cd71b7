package server

import (
	"context"
	"io"
	"log/slog"
	"os"
	"regexp"
	"strings"

	"google.golang.org/grpc/grpclog"
)

// gRPC's logger is one for the process, and must be set before any use of gRPC.
func init() {
	if os.Getenv("GRPC_GO_LOG_SEVERITY_LEVEL") == "" {
		grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, libraryErrors{}))
	}
}

// libraryErrors puts the errors of gRPC and its gateway in the program's own log.
type libraryErrors struct{}

// callerLeft is what the gateway says when a reply has no one to read it.
var callerLeft = regexp.MustCompile(`^Failed to (send|flush|write|notify) `)

func (libraryErrors) Write(line []byte) (int, error) {
	_, text, _ := strings.Cut(string(line), ": ") // after the time and the severity
	level := slog.LevelError
	if callerLeft.MatchString(text) {
		level = slog.LevelDebug
	}
	slog.Log(context.Background(), level, "gRPC reported an error", "error", strings.TrimSpace(text))
	return len(line), nil
}
