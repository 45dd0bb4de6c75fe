package session

import (
	"context"
	"time"
)

// watchdog ends a connection that is silent, or whose write is blocked. It is under
// the session's lock, and its times count from when the session was opened.
type watchdog struct {
	deadline  time.Duration // of the write under way; else 0
	silenceAt time.Duration // of the next look at the peer's silence
	alarm     *time.Timer   // rings at or before both
	alarmAt   time.Duration // 0 once it has rung
}

// setWriteDeadline cuts the connection after d, unless the deadline is cleared.
func (s *session) setWriteDeadline(d time.Duration) {
	if s.hurried {
		d = min(d, briefLinger)
	}
	s.deadline = time.Since(s.opened) + d
	s.ringBy(s.deadline)
}

func (s *session) checkSilenceIn(d time.Duration) {
	s.silenceAt = time.Since(s.opened) + d
	s.ringBy(s.silenceAt)
}

// ringBy leaves an alarm that rings early to set itself again. Setting a timer for
// each write would be a twentieth of a busy host's work.
func (s *session) ringBy(at time.Duration) {
	switch {
	case s.alarm == nil:
		s.alarm = time.AfterFunc(at-time.Since(s.opened), s.ring)
	case s.alarmAt == 0 || s.alarmAt > at:
		s.alarm.Reset(at - time.Since(s.opened))
	default:
		return
	}
	s.alarmAt = at
}

func (s *session) ring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alarmAt = 0
	now := time.Since(s.opened)
	if s.deadline != 0 && now >= s.deadline {
		s.cut("a write was blocked")
	}
	if !s.closed && s.silenceAt != 0 && now >= s.silenceAt {
		s.checkSilence()
	}
	for _, at := range [...]time.Duration{s.deadline, s.silenceAt} {
		if at != 0 && !s.closed {
			s.ringBy(at)
		}
	}
}

// pingsPerSilence gives a quiet peer two thirds of the limit to answer a ping.
const pingsPerSilence = 3

// checkSilence pings a quiet peer, and gives up on a silent one.
func (s *session) checkSilence() {
	limit := s.server.cfg.Silence
	quiet := time.Since(s.opened) - time.Duration(s.heard.Load())
	if quiet >= limit {
		s.cut("silence")
		return
	}
	s.checkSilenceIn(min(limit/pingsPerSilence, limit-quiet))
	pinger, ok := s.conn.(interface{ Ping(context.Context) error })
	if !ok || quiet < limit/pingsPerSilence/2 {
		return
	}
	s.server.tasks.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), limit-quiet)
		defer cancel()
		if pinger.Ping(ctx) == nil {
			s.heard.Store(int64(time.Since(s.opened)))
		}
	})
}
