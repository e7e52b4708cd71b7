package router

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/forward"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/keyring"
)

// peerTime lets a request carry on within a second, even with intent and scorer both frozen.
const peerTime = 450 * time.Millisecond

// Targets are the gRPC addresses of a router's peers.
type Targets struct{ Intent, Scorer, Tokens string }

// MountApart adds a router whose peers are other processes. None has to be up yet.
func MountApart(ctx context.Context, srv *server.Server, targets Targets) (*Service, error) {
	var errs []error
	dial := func(flag, target string) *grpc.ClientConn {
		conn, err := srv.Dial(target)
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", flag, err))
		}
		return conn
	}
	intent, scorer, tokens := dial("intent", targets.Intent), dial("scorer", targets.Scorer), dial("tokens", targets.Tokens)
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	keys := keyring.New(tokens, srv.Log)
	srv.OnClose(keys.Close)
	srv.UseKeys(keys)
	s, err := Mount(ctx, srv, Options{
		Judges: func() (Classifier, Scorer) {
			return remoteIntent{intentv1.NewIntentServiceClient(intent)}, remoteScorer{scorerv1.NewScorerServiceClient(scorer)}
		},
		Knowledge: remoteKnowledge{scorerv1.NewKnowledgeServiceClient(scorer)},
		Ledger:    account.Remote(tokens),
		History:   remoteHistory(tokens),
		Rates:     remoteRates{tokensv1.NewRateServiceClient(tokens)},
	})
	if err != nil {
		return nil, err
	}
	return s, errors.Join(
		forward.Register(s.Front(), &intentv1.IntentService_ServiceDesc, intent),
		forward.Register(s.Front(), &scorerv1.ScorerService_ServiceDesc, scorer),
		forward.Register(s.Front(), &scorerv1.KnowledgeService_ServiceDesc, scorer),
		forward.Register(s.Front(), &tokensv1.UsageService_ServiceDesc, tokens),
		forward.Register(s.Front(), &tokensv1.KeyService_ServiceDesc, tokens),
	)
}

type remoteIntent struct{ client intentv1.IntentServiceClient }

func (r remoteIntent) Classify(ctx context.Context, req *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, peerTime)
	defer cancel()
	return r.client.Classify(ctx, req)
}

type remoteScorer struct{ client scorerv1.ScorerServiceClient }

func (r remoteScorer) Score(ctx context.Context, req *scorerv1.ScoreRequest) (*scorerv1.ScoreResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, peerTime)
	defer cancel()
	return r.client.Score(ctx, req)
}

type remoteRates struct{ client tokensv1.RateServiceClient }

func (r remoteRates) Draw(ctx context.Context, req *tokensv1.DrawRequest) (*tokensv1.DrawResponse, error) {
	return r.client.Draw(ctx, req)
}

// remoteKnowledge leaves the deadlines to its callers.
type remoteKnowledge struct {
	client scorerv1.KnowledgeServiceClient
}

func (r remoteKnowledge) SearchKnowledge(ctx context.Context, req *scorerv1.SearchKnowledgeRequest) (*scorerv1.SearchKnowledgeResponse, error) {
	return r.client.SearchKnowledge(ctx, req)
}

func (r remoteKnowledge) AddDocument(ctx context.Context, req *scorerv1.AddDocumentRequest) (*scorerv1.Document, error) {
	return r.client.AddDocument(ctx, req)
}

func (r remoteKnowledge) GetKnowledgeStats(ctx context.Context, req *scorerv1.GetKnowledgeStatsRequest) (*scorerv1.GetKnowledgeStatsResponse, error) {
	return r.client.GetKnowledgeStats(ctx, req)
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
