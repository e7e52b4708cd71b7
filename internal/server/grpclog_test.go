package server_test

import (
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/grpc/grpclog"
)

func TestLibrariesLogThroughTheProgram(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	grpclog.Errorf("Failed to flush response to client: %s", "broken pipe")
	grpclog.Errorf("Marshal error: %s", "no such type")
	if got := log.String(); strings.Count(got, "\n") != 1 || !strings.HasSuffix(got, `level=ERROR msg="gRPC reported an error" error="Marshal error: no such type"`+"\n") {
		t.Errorf("the log is %q", got)
	}
}
