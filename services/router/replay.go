package router

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/replay"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// History is the tokens service's HistoryService, as a direct call.
type History = replay.History

func (s *Service) mountReplay(history History) {
	inForce := func() (*config.Config, *upstream.Fleet) {
		e := s.pipeline.Current()
		return e.Config, e.Fleet
	}
	service := &replay.Service{InForce: inForce, History: history, Keys: s.srv.Keys()}
	s.srv.RegisterService(wrapped(&routerv1.ReplayService_ServiceDesc, front{s}.flushBefore), service)
}

func remoteHistory(conn grpc.ClientConnInterface) History {
	return func(ctx context.Context, req *tokensv1.ReadHistoryRequest, take func(*tokensv1.ReadHistoryResponse) error) error {
		stream, err := tokensv1.NewHistoryServiceClient(conn).ReadHistory(ctx, req)
		for err == nil {
			var page *tokensv1.ReadHistoryResponse
			if page, err = stream.Recv(); err == nil {
				err = take(page)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if st := status.Convert(err); st.Code() == codes.Unavailable {
			return status.Errorf(codes.Unavailable, "the tokens service is not available: %s", st.Message())
		}
		return err
	}
}
