package knowledge

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/scorer/internal/index"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

const (
	// patience is how long a request waits for the model. After waiting in vain, requests
	// do without it for restTime.
	patience, restTime = 5 * time.Second, 15 * time.Second
	batchSize          = 16
	// maxUnreported bounds the background calls that wait for a reply to carry them.
	maxUnreported = 1000
)

// An embedder turns passages and queries into vectors, with a model that stays local.
// A nil one has no model.
type embedder struct {
	model  *config.Model
	ollama *ollama.Watcher
	log    *slog.Logger
	// turn is held while passages are embedded, so that none is embedded twice.
	turn      chan struct{}
	failing   atomic.Bool
	restUntil atomic.Int64
	// cold asks the backfill to load the model. Ollama stops loading when a caller gives up.
	cold atomic.Bool

	mu         sync.Mutex
	unreported []*intentv1.ModelCall
}

func newEmbedder(cfg *config.Config, log *slog.Logger) *embedder {
	model := cfg.Role(config.RoleEmbedding)
	if model == nil {
		return nil
	}
	if !model.Local || model.Provider.Kind != config.KindOllama {
		log.Warn("knowledge is searched by words alone, because models.embedding is not a local Ollama model", "model", model.ID)
		return nil
	}
	return &embedder{model: model, ollama: ollama.Watch(ollama.New(model.Provider)), log: log, turn: make(chan struct{}, 1)}
}

// embed returns a vector for each text, and adds any call that it made to calls.
func (e *embedder) embed(ctx context.Context, texts []string, calls *[]*intentv1.ModelCall) ([][]int8, error) {
	start := time.Now()
	reply, err := e.ollama.Embed(ctx, e.model, texts)
	if err == nil && slices.ContainsFunc(reply.Vectors, func(v []float32) bool { return len(v) == 0 }) {
		err = errors.New("the model gave an empty vector")
	}
	if reply.Sent {
		call := &intentv1.ModelCall{
			Provider: e.model.Provider.Name, Model: e.model.ID, InputTokens: reply.InputTokens,
			Latency: durationpb.New(time.Since(start)), Failed: err != nil,
		}
		if err != nil && call.InputTokens == 0 {
			for _, text := range texts {
				call.InputTokens += int64(len(text)+3) / 4
			}
		}
		*calls = append(*calls, call)
	}
	if !errors.Is(err, context.Canceled) && !e.failing.Swap(err != nil) && err != nil {
		e.log.Warn("the embedding model gave no vectors; words alone rank what lacks them", "error", err)
	}
	if err != nil {
		return nil, err
	}
	vectors := make([][]int8, len(texts))
	for i, v := range reply.Vectors {
		vectors[i] = index.Quantise(v)
	}
	return vectors, nil
}

// embedNext embeds and stores the next passages that lack a vector, and returns them.
func (e *embedder) embedNext(ctx context.Context, s *store.Store, documentID string, after int64, limit int, calls *[]*intentv1.ModelCall) ([]store.Unembedded, error) {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	passages, err := s.Unembedded(ctx, e.model.ID, documentID, after, limit)
	if len(passages) == 0 || err != nil {
		return nil, err
	}
	texts := make([]string, len(passages))
	for i, p := range passages {
		texts[i] = p.Text
	}
	vectors, err := e.embed(ctx, texts, calls)
	if err == nil {
		err = s.PutVectors(context.WithoutCancel(ctx), e.model.ID, passages, vectors)
	}
	return passages, err
}

// forRequest gives some work with the model a bounded time, and returns the usage to report.
func (e *embedder) forRequest(ctx context.Context, work func(context.Context, *[]*intentv1.ModelCall)) *scorerv1.ModelUsage {
	if e == nil {
		return nil
	}
	usage := new(scorerv1.ModelUsage)
	if time.Now().UnixNano() >= e.restUntil.Load() {
		wait := patience
		if deadline, ok := ctx.Deadline(); ok { // a caller in a hurry still gets what words alone find
			wait = min(wait, time.Until(deadline)*2/3)
		}
		bounded, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		work(bounded, &usage.Calls)
		answered := slices.ContainsFunc(usage.Calls, func(c *intentv1.ModelCall) bool { return !c.GetFailed() })
		if bounded.Err() != nil && ctx.Err() == nil && !answered {
			e.cold.Store(true)
			if wait == patience {
				e.restUntil.Store(time.Now().Add(restTime).UnixNano())
			}
		}
	}
	usage.BackgroundCalls = e.takeUnreported()
	return usage
}

func (e *embedder) takeUnreported() (calls []*intentv1.ModelCall) {
	e.mu.Lock()
	defer e.mu.Unlock()
	calls, e.unreported = e.unreported, nil
	return calls
}

// embedDocument embeds as much of a document as time allows. The backfill does the rest.
func (e *embedder) embedDocument(ctx context.Context, s *store.Store, id string) *scorerv1.ModelUsage {
	return e.forRequest(ctx, func(ctx context.Context, calls *[]*intentv1.ModelCall) {
		for after := int64(0); ; {
			done, err := e.embedNext(ctx, s, id, after, batchSize, calls)
			if err != nil || len(done) < batchSize {
				return
			}
			after = done[len(done)-1].ID
		}
	})
}

// embedQuery returns a query's vector, or nil.
func (e *embedder) embedQuery(ctx context.Context, query string) (vector []int8, usage *scorerv1.ModelUsage) {
	usage = e.forRequest(ctx, func(ctx context.Context, calls *[]*intentv1.ModelCall) {
		if vectors, err := e.embed(ctx, []string{query}, calls); err == nil {
			vector = vectors[0]
		}
	})
	return vector, usage
}

// report keeps calls for a later reply to carry. Past the bound they are added
// together, which keeps the tokens exact.
func (e *embedder) report(calls []*intentv1.ModelCall) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, call := range calls {
		if len(e.unreported) < maxUnreported {
			e.unreported = append(e.unreported, call)
		} else {
			e.unreported[maxUnreported-1].InputTokens += call.GetInputTokens()
		}
	}
}
