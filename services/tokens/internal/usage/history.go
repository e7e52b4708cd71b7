package usage

import (
	"context"

	"google.golang.org/grpc"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// ReadHistory is HistoryService as a direct call. It shows every key's calls.
func (s *Service) ReadHistory(ctx context.Context, req *tokensv1.ReadHistoryRequest, take func(*tokensv1.ReadHistoryResponse) error) error {
	filter, err := s.span(req)
	if err != nil {
		return err
	}
	if err := s.Ledger.History(ctx, filter, take); err != nil {
		return s.failed(ctx, err)
	}
	return nil
}

// RegisterHistory adds HistoryService to a gRPC server.
func (s *Service) RegisterHistory(r grpc.ServiceRegistrar) {
	tokensv1.RegisterHistoryServiceServer(r, historyServer{service: s})
}

type historyServer struct {
	tokensv1.UnimplementedHistoryServiceServer
	service *Service
}

func (s historyServer) ReadHistory(req *tokensv1.ReadHistoryRequest, stream tokensv1.HistoryService_ReadHistoryServer) error {
	return s.service.ReadHistory(stream.Context(), req, stream.Send)
}
