package router

import (
	"context"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/chat"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/learn"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/rpc"
)

// Knowledge is what a router asks of the KnowledgeService, for the caller in each context.
type Knowledge interface {
	ground.Searcher
	learn.Store
}

func mountChat(ctx context.Context, srv *server.Server, db *database.DB, p *pipeline.Pipeline, knowledge Knowledge) *chat.Service {
	learner := learn.New(ctx, p, knowledge)
	srv.OnClose(learner.Close)
	conversations := chat.New(ctx, chat.Options{
		DB: db, Asker: &ground.Asker{Pipeline: p, Knowledge: knowledge}, Learner: learner, Log: srv.Log,
		Retention: func() time.Duration { return srv.Policy().Chat.Retention.Std() },
	})
	srv.OnClose(conversations.Close)
	routerv1.RegisterChatServiceServer(srv, &rpc.Chat{Service: conversations})
	return conversations
}
