package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/guard"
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

// open takes the first frame, which decides what kind of client this is.
func (s *session) open(f protocol.Frame) error {
	h, login := s.host, s.login
	greeted := f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpHello
	if greeted {
		var hello protocol.Hello
		if err := hello.Decode(f.Payload); err != nil {
			return err
		}
		if hello.Version < 1 {
			s.hangUp(refuse(protocol.CodeVersion, "this host speaks session protocol %d", protocol.SessionVersion))
			return nil
		}
		login.Name, login.Credentials = hello.Name, slices.Clone(hello.Credentials)
	}
	if refusal := h.authenticate(login); refusal != nil {
		s.hangUp(refusal)
		return nil
	}
	s.login, s.name, s.user = nil, strings.TrimSpace(login.Name), login.User
	if !greeted {
		return s.handle(f)
	}
	s.mu.Lock()
	s.greeted = true
	s.mu.Unlock()
	s.send(protocol.Welcome{
		Version: protocol.SessionVersion, Name: s.name,
		SilenceMs:  uint32(min(h.limits.Silence.Milliseconds(), math.MaxUint32)),
		MaxPayload: uint32(min(h.limits.FrameBytes, math.MaxInt32)),
	})
	return nil
}

// authenticate checks the name before the hook, which can then trust it, and
// after, as the hook may take one from elsewhere.
func (h *Host) authenticate(login *Login) *framework.Refusal {
	if refusal := checkName(login.Name); refusal != nil || h.opts.Authenticate == nil {
		return refusal
	}
	if refusal := h.ask(h.ctx, "Authenticate", func(ctx context.Context) error { return h.opts.Authenticate(ctx, login) }); refusal != nil {
		return refusal
	}
	return checkName(login.Name)
}

// ask calls a hook that may refuse, and returns what to tell the player.
func (h *Host) ask(ctx context.Context, name string, hook func(context.Context) error) *framework.Refusal {
	ctx, cancel := context.WithTimeout(ctx, h.limits.Silence)
	defer cancel()
	err := guard.Run(func() error { return hook(ctx) })
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*framework.Refusal](err); ok {
		return refusal
	}
	if _, ok := errors.AsType[*framework.PanicError](err); ok {
		logFailure(h.log, name+" failed", err)
	} else if ctx.Err() == nil {
		h.log.Info(name+" refused", "error", err)
		return refuse(protocol.CodeDenied, "not allowed")
	}
	return refuse(protocol.CodeUnavailable, "the server could not decide; try again")
}

func checkName(name string) *framework.Refusal {
	// These would break a line, or turn round the text that follows the name.
	unfit := func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }
	switch name = strings.TrimSpace(name); {
	case len(name) > maxNameBytes:
		return refuse(protocol.CodeInvalid, "a name may have %d bytes, not %d", maxNameBytes, len(name))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unfit):
		return refuse(protocol.CodeInvalid, "a name must be UTF-8 without control characters")
	}
	return nil
}

func (s *session) handle(f protocol.Frame) error {
	if in, err := framework.DecodeCommand(f); err == nil {
		s.command(protocol.Command{Seq: in.Seq, Call: in.Call, GameOpcode: in.Command.Opcode, Payload: in.Command.Payload})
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

// command passes a command to the room that the client is in as it arrives.
func (s *session) command(c protocol.Command) {
	s.mu.Lock()
	t := s.ticket
	playing := t != nil && t.entered
	s.mu.Unlock()
	if !playing {
		return
	}
	c.Payload = slices.Clone(c.Payload)
	if err := t.room.inbox.post(event{from: t, command: c}, false); !errors.Is(err, ErrBusy) {
		return
	}
	s.host.counts.inboxFull.Add(1)
	if s.greeted {
		t.send(protocol.Answer{Seq: c.Seq, Refused: true, Code: refusalRoomBusy.Code, Text: refusalRoomBusy.Text})
	} else {
		t.send(errorMessage(refusalRoomBusy))
	}
}
