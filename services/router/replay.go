package router

import (
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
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
