package server

import (
	"strings"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// An error travels in a header. A client that finds one too large drops the connection,
// with everyone else's calls on it.
const (
	longestStatus  = 32 << 10
	longestMessage = 2 << 10
)

func brief(err error) error {
	if err == nil {
		return nil
	}
	st, ok := status.FromError(err)
	if !ok || proto.Size(st.Proto()) <= longestStatus {
		return err
	}
	message := st.Message()
	return status.Error(st.Code(), strings.ToValidUTF8(message[:min(len(message), longestMessage)], "")+"...")
}
