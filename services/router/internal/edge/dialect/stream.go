package dialect

import (
	"net/http"
	"sync"
	"time"

	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
)

const (
	// keepAlivePause is how often a stream is checked for silence. The first keep-alive
	// commits the reply to a 200, so a quick failure still gets its real status.
	keepAlivePause = 10 * time.Second
	// mostStalls is how many checks in a row may find the same write blocked.
	mostStalls = int(capacity.StallTime / keepAlivePause)
)

// A sink writes one streamed reply, and keeps it alive while the model is silent.
type sink struct {
	x      *Exchange
	format StreamWriter
	// planned names the first target, for headers that have to go before any answers.
	planned string

	// pulse orders the checks among themselves, and with the end.
	pulse  sync.Mutex
	timer  *time.Timer
	stalls int
	ended  bool

	mu                         sync.Mutex
	out                        []byte
	opened, provisional, begun bool
	relayed, wrote             bool
}

func (x *Exchange) stream(run *pipeline.Run, format StreamWriter) *llm.Error {
	s := &sink{x: x, format: format, planned: run.FirstTarget().Name, out: x.Encoder.Bytes()}
	s.pulse.Lock()
	s.timer = time.AfterFunc(keepAlivePause, s.check)
	s.pulse.Unlock()
	defer s.stopChecks() // also after a panic, when the writer is no longer ours
	result := run.Answer(x.Request.Context(), s)
	s.stopChecks()
	defer func() { x.Encoder.SetBytes(s.out[:0]) }()
	if !s.opened && !s.begun {
		if x.describe(result); result.Err != nil {
			return result.Err
		}
	}
	s.end(result)
	return nil
}

func (s *sink) end(result *pipeline.Result) {
	switch {
	case result.Err != nil:
		s.out = s.format.Fail(s.out, result.Err)
	case result.Refused():
		if !s.begun {
			s.out = s.format.Begin(s.out, &result.Reply.Outcome)
		}
		s.out = s.format.Piece(s.out, &result.Reply.Pieces[0])
		fallthrough
	case !s.relayed:
		s.out = s.format.End(s.out, &result.Reply.Outcome)
	}
	if len(s.out) > neverBlocks { // the checks have stopped
		s.x.w = capacity.Impatient{ResponseWriter: s.x.w}
	}
	_ = s.send() // a caller who has left needs no ending
	if s.provisional {
		header.OfResult(result, func(name, value string) { s.x.set(http.TrailerPrefix+name, value) })
	}
}

// Begin implements [pipeline.Sink].
func (s *sink) Begin(result *pipeline.Result) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.x.describe(result)
	if s.begun, s.relayed = true, result.Relayed; s.relayed {
		s.format.Relay(&result.Reply.Outcome)
	} else {
		s.out = s.format.Begin(s.out, &result.Reply.Outcome)
	}
	return nil
}

// Frames implements [pipeline.Sink].
func (s *sink) Frames(frames []llm.Frame, last bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range frames {
		if s.relayed {
			s.out = s.format.Frame(s.out, &frames[i])
			continue
		}
		for j := range frames[i].Pieces {
			s.out = s.format.Piece(s.out, &frames[i].Pieces[j])
		}
	}
	if last { // they go out with the ending, in one write
		return nil
	}
	return s.flush()
}

func (s *sink) send() error {
	if !s.opened {
		s.opened = true
		s.x.set("Content-Type", s.format.ContentType())
		s.x.set("Cache-Control", "no-cache")
		s.x.set("X-Accel-Buffering", "no") // nginx would hold the stream back
	}
	_, err := s.x.w.Write(s.out)
	s.out, s.wrote = s.out[:0], true
	return err
}

func (s *sink) flush() error {
	if err := s.send(); err != nil {
		return err
	}
	return http.NewResponseController(s.x.w).Flush()
}

// check sends a keep-alive after a silence, and cuts off a caller who has stopped reading.
func (s *sink) check() {
	s.pulse.Lock()
	defer s.pulse.Unlock()
	if s.ended {
		return
	}
	defer s.timer.Reset(keepAlivePause)
	control := http.NewResponseController(s.x.w)
	if !s.mu.TryLock() {
		if s.stalls++; s.stalls >= mostStalls {
			_ = control.SetWriteDeadline(time.Now())
		}
		return
	}
	defer s.mu.Unlock()
	if s.stalls = 0; !s.wrote {
		if !s.opened && !s.begun {
			s.provisional = true
			s.x.set(header.Model, header.Printable(s.planned))
		}
		s.out = s.format.KeepAlive(s.out)
		// No later check could free this write. A failed one ends the request's context.
		_ = control.SetWriteDeadline(time.Now().Add(capacity.StallTime))
		_ = s.flush()
		_ = control.SetWriteDeadline(time.Time{})
	}
	s.wrote = false
}

func (s *sink) stopChecks() {
	s.pulse.Lock()
	defer s.pulse.Unlock()
	s.ended = true
	s.timer.Stop()
}
