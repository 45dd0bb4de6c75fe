package session

import (
	"context"
	"time"
)

// watchdog ends a connection that is silent, or whose write is blocked. It is under
// the session's lock, and its times count from when the session was opened.
type watchdog struct {
	deadline  time.Duration // of the write under way; else 0
	silenceAt time.Duration // of the next check for silence
	timer     *time.Timer   // fires at or before both
	timerAt   time.Duration // 0 once it has fired
}

// setWriteDeadline cuts the connection after d, unless the deadline is cleared.
func (s *session) setWriteDeadline(d time.Duration) {
	if s.closingSoon {
		d = min(d, briefLinger)
	}
	s.deadline = time.Since(s.opened) + d
	s.setTimerBy(s.deadline)
}

func (s *session) checkSilenceIn(d time.Duration) {
	s.silenceAt = time.Since(s.opened) + d
	s.setTimerBy(s.silenceAt)
}

// setTimerBy makes the timer fire no later than at. One that fires early sets itself again.
// Setting a timer for
// each write would be a twentieth of a busy host's work.
func (s *session) setTimerBy(at time.Duration) {
	switch {
	case s.timer == nil:
		s.timer = time.AfterFunc(at-time.Since(s.opened), s.onTimer)
	case s.timerAt == 0 || s.timerAt > at:
		s.timer.Reset(at - time.Since(s.opened))
	default:
		return
	}
	s.timerAt = at
}

func (s *session) onTimer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timerAt = 0
	now := time.Since(s.opened)
	if s.deadline != 0 && now >= s.deadline {
		s.closeNow("a write was blocked")
	}
	if !s.closed && s.silenceAt != 0 && now >= s.silenceAt {
		s.checkSilence()
	}
	for _, at := range [...]time.Duration{s.deadline, s.silenceAt} {
		if at != 0 && !s.closed {
			s.setTimerBy(at)
		}
	}
}

// pingsPerSilence gives a quiet peer two thirds of the limit to answer a ping.
const pingsPerSilence = 3

// checkSilence pings a quiet peer, and gives up on a silent one.
func (s *session) checkSilence() {
	limit := s.server.cfg.Silence
	quiet := time.Since(s.opened) - time.Duration(s.lastActive.Load())
	if quiet >= limit {
		s.closeNow("silence")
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
			s.lastActive.Store(int64(time.Since(s.opened)))
		}
	})
}
