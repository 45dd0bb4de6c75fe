package host

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// session is one connection. Its one lasting goroutine reads; the courier writes.
type session struct {
	host     *Host
	conn     transport.Conn
	limiter  *rate.Limiter
	opened   time.Time
	heard    atomic.Int64 // when the peer last showed life, as a time since opened
	requests atomic.Int32 // that are still inside a hook or a load

	// The reader sets these before it makes any request.
	login            *Login // nil once let in
	addr, name, user string

	mu       sync.Mutex
	greeted  bool
	ticket   *ticket // the request under way, or the place in a room
	finished *ticket // of a room that has ended, until the client shows that it knows
	watchdog *time.Timer
	outbox
}

func newSession(h *Host, conn transport.Conn, login *Login) *session {
	return &session{
		host: h, conn: conn, login: login, addr: login.Addr, opened: time.Now(),
		limiter: rate.NewLimiter(rate.Limit(h.limits.FrameRate), h.limits.FrameBurst),
	}
}

func refuse(code int32, format string, args ...any) *framework.Refusal {
	return &framework.Refusal{Code: code, Text: fmt.Sprintf(format, args...)}
}

func errorMessage(r *framework.Refusal) protocol.Error {
	return protocol.Error{Code: r.Code, Message: r.Text}
}

func (s *session) run() {
	h := s.host
	s.mu.Lock()
	s.watchdog = time.AfterFunc(h.limits.Silence/pingsPerSilence, s.watch)
	s.mu.Unlock()
	for {
		f, err := s.conn.ReadFrame(h.limits.FrameBytes)
		if err != nil && !errors.Is(err, protocol.ErrMalformed) {
			break
		}
		if !s.ending.Load() {
			s.receive(f, err)
		}
	}
	s.mu.Lock()
	s.closed = true
	s.ending.Store(true)
	s.watchdog.Stop()
	if s.alarm != nil {
		s.alarm.Stop()
	}
	s.mu.Unlock()
	_ = s.conn.Close() // the peer is gone either way
	h.mu.Lock()
	delete(h.sessions, s)
	h.mu.Unlock()
	h.vacate(s, framework.Dropped)
}

// pingsPerSilence gives a quiet peer two thirds of the limit to answer a ping.
const pingsPerSilence = 3

// watch pings a quiet peer, and gives up on a silent one.
func (s *session) watch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	limit := s.host.limits.Silence
	quiet := time.Since(s.opened) - time.Duration(s.heard.Load())
	if quiet >= limit {
		s.cut("silence")
		return
	}
	s.watchdog.Reset(min(limit/pingsPerSilence, limit-quiet))
	pinger, ok := s.conn.(interface{ Ping(context.Context) error })
	if !ok || quiet < limit/pingsPerSilence/2 {
		return
	}
	s.host.tasks.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), limit-quiet)
		defer cancel()
		if pinger.Ping(ctx) == nil {
			s.heard.Store(int64(time.Since(s.opened)))
		}
	})
}

func (s *session) receive(f protocol.Frame, err error) {
	h, now := s.host, time.Now()
	s.heard.Store(int64(now.Sub(s.opened)))
	h.counts.framesIn.Add(1)
	switch {
	case !s.limiter.AllowN(now, 1):
		s.expel(refuse(protocol.CodeTooFast, "more than %d frames a second", h.limits.FrameRate))
		return
	case errors.Is(err, protocol.ErrFrameTooLarge):
		s.expel(refuse(protocol.CodeTooLarge, "a frame may have a payload of %d bytes", h.limits.FrameBytes))
		return
	case err == nil && s.login != nil:
		err = s.open(f)
	case err == nil:
		err = s.handle(f)
	}
	if errors.Is(err, protocol.ErrMalformed) {
		s.refuse(refuse(protocol.CodeMalformed, "%v", err))
	}
}

func (s *session) handle(f protocol.Frame) error {
	if in, err := framework.DecodeCommand(f); err == nil {
		s.command(in)
		return nil
	}
	m, err := protocol.DecodeControl(f)
	switch m := m.(type) {
	case protocol.Heartbeat:
		s.send(m)
	case protocol.MatchRequest:
		s.requestMatch(m)
	case protocol.Hello:
		s.refuse(refuse(protocol.CodeOutOfPlace, "Hello must be the first frame"))
	case protocol.Join, protocol.Resume, protocol.Begin, protocol.Leave:
		s.request(m)
	}
	return err
}
