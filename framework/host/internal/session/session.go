package session

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// session is one connection. Its one lasting goroutine reads; the writer pool writes.
type session struct {
	server     *Server
	conn       transport.Conn
	opened     time.Time
	lastActive atomic.Int64 // when the peer last sent a frame or a pong, as a time since opened
	requests   atomic.Int32 // that are still inside a hook or a load
	admission

	// These belong to the reader, which sets them before it makes any request.
	refused                   bool   // the host was full, so whatever it sends is ignored
	login                     *Login // nil once let in
	addr, name, user, account string
	frames, backlog           quota.Bucket

	mu        sync.Mutex
	saidHello bool
	takes     protocol.Extras
	ticket    *ticket // the request under way, or the place in a room
	finished  *ticket // of a room that has ended, until the client shows that it knows
	watchdog
	outbox
}

func newSession(srv *Server, conn transport.Conn, login *Login) *session {
	s := &session{server: srv, conn: conn, login: login, addr: login.Addr, opened: time.Now()}
	s.frames.Level(srv.cfg.Frames, s.opened) // the allowance grows from now
	return s
}

func (s *session) run() {
	cfg := &s.server.cfg
	s.mu.Lock()
	s.checkSilenceIn(cfg.Silence / pingsPerSilence)
	s.mu.Unlock()
	for {
		f, err := s.conn.ReadFrame(cfg.FrameBytes)
		if err != nil && !errors.Is(err, protocol.ErrMalformed) {
			break
		}
		if !s.ending.Load() && !s.refused {
			s.receive(f, err)
		}
	}
	s.mu.Lock()
	s.closed = true
	s.ending.Store(true)
	s.timer.Stop()
	s.mu.Unlock()
	_ = s.conn.Close() // the peer is gone either way
	s.server.remove(s)
	cfg.Quota.Disconnect(s.account)
	s.detach(framework.Dropped)
}

// catchUpSpeed is how many times faster than the frame rate a backlog is read.
const catchUpSpeed = 2

// spreadBacklog holds back the frames that are past a connection's first burst.
// All that a stalled link has saved up would otherwise flood the other players.
func (s *session) spreadBacklog(now time.Time) {
	frames := s.server.cfg.Frames
	pace := quota.Rate{PerSecond: catchUpSpeed * frames.PerSecond, Start: frames.Start, Max: frames.Start}
	missing := 1 - s.backlog.Level(pace, now)
	s.backlog.Add(-1)
	if missing > 0 {
		time.Sleep(time.Duration(missing / pace.PerSecond * float64(time.Second)))
	}
}

func (s *session) receive(f protocol.Frame, err error) {
	cfg, now := &s.server.cfg, time.Now()
	s.lastActive.Store(int64(now.Sub(s.opened)))
	cfg.Counts.FramesIn.Add(1)
	switch {
	case !s.frames.Take(cfg.Frames, now):
		s.expel(message.Refuse(protocol.CodeTooFast, "more than %.0f frames a second", cfg.Frames.PerSecond))
		return
	case errors.Is(err, protocol.ErrFrameTooLarge):
		s.expel(message.Refuse(protocol.CodeTooLarge, "a frame may have a payload of %d bytes", cfg.FrameBytes))
		return
	}
	s.spreadBacklog(now)
	if err == nil && s.login != nil {
		err = s.logIn(f)
	} else if err == nil {
		err = s.handle(f)
	}
	if errors.Is(err, protocol.ErrMalformed) {
		s.refuse(message.Refuse(protocol.CodeMalformed, "%v", err))
	}
}

// logIn takes the first frame, which decides what kind of client this is.
func (s *session) logIn(f protocol.Frame) error {
	cfg, login := &s.server.cfg, s.login
	saidHello := f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpHello
	if saidHello {
		var hello protocol.Hello
		if err := hello.Decode(f.Payload); err != nil {
			return err
		}
		s.mu.Lock()
		s.saidHello, s.takes = true, hello.Takes
		s.mu.Unlock()
		if hello.Version < 1 {
			s.hangUp(message.Refuse(protocol.CodeVersion, "this host speaks session protocol %d", protocol.SessionVersion))
			return nil
		}
		login.Name, login.Credentials = hello.Name, slices.Clone(hello.Credentials)
	}
	s.server.setIdle(s, true)
	if refusal := s.authenticate(login); refusal != nil {
		s.hangUp(refusal)
		return nil
	}
	account, refusal := cfg.Quota.Connect(login.User, login.Addr)
	if refusal != nil {
		s.reportLimit(account, refusal)
		s.hangUp(refusal)
		return nil
	}
	s.login, s.name, s.user, s.account = nil, strings.TrimSpace(login.Name), login.User, account
	if !saidHello {
		return s.handle(f)
	}
	s.send(protocol.Welcome{
		Version: protocol.SessionVersion, Name: s.name,
		SilenceMs:  uint32(min(cfg.Silence.Milliseconds(), math.MaxUint32)),
		MaxPayload: uint32(min(cfg.FrameBytes, math.MaxInt32)),
		FrameRate:  uint32(min(cfg.Frames.PerSecond, math.MaxInt32)),
		FrameBurst: uint32(min(cfg.Frames.Start, math.MaxInt32)),
	})
	return nil
}

func (s *session) reportLimit(account string, refusal *framework.Refusal) {
	cfg := &s.server.cfg
	cfg.Counts.Limited.Add(1)
	cfg.Log.Warn("a client is over a limit", "account", account, "addr", s.addr, "cause", refusal.Text)
}

// authenticate checks the name before the hook, which can then trust it, and
// after, as the hook may take one from elsewhere.
func (s *session) authenticate(login *Login) *framework.Refusal {
	if refusal := message.CheckName(login.Name); refusal != nil {
		return refusal
	}
	if refusal := s.server.cfg.Authenticate(s.server.ctx, login); refusal != nil {
		return refusal
	}
	return message.CheckName(login.Name)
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
		s.refuse(message.Refuse(protocol.CodeOutOfPlace, "Hello must be the first frame"))
	case protocol.Join, protocol.Resume, protocol.Begin, protocol.Enqueue, protocol.Leave:
		s.request(m)
	}
	return err
}

var refusalSpectator = message.Refuse(protocol.CodeOutOfPlace, "a spectator cannot send commands")

// command passes a command to the room that the client is in as it arrives.
func (s *session) command(c protocol.Command) {
	s.mu.Lock()
	t := s.ticket
	playing := t != nil && t.room != nil
	s.mu.Unlock()
	if !playing {
		return
	}
	if t.seat == 0 {
		t.answer(c.Seq, refusalSpectator)
		return
	}
	c.Payload = slices.Clone(c.Payload)
	if errors.Is(t.room.Command(t, t.seat, c), message.ErrBusy) {
		s.server.cfg.Counts.InboxFull.Add(1)
		t.answer(c.Seq, message.RoomBusy)
	}
}
