package session

import (
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const (
	// linger is how long a peer has to close its end after the host's last frame.
	linger            = time.Second
	briefLinger       = 5 * time.Millisecond
	pooledBufferBytes = 64 << 10
)

// outbox is the sending half of a session, under that session's lock.
type outbox struct {
	pending      *[]byte     // frames; nil when there are none, so an idle connection holds no buffer
	checkedBytes int         // bytes that were pending after skipStaleViews last looked
	inFlight     int         // bytes being written
	flushing     bool        // the session is in the writer pool's queue, or about to be
	ending       atomic.Bool // no more frames are queued or handled
	closingSoon  bool        // no deadline is longer than briefLinger
	closed       bool
	// superseded is set when a Unity client has made a request since the frames in flight were taken.
	superseded atomic.Bool
}

// buffer returns the pending frames, to append to before calling needsWriter. The
// caller holds s.mu.
func (s *session) buffer() *[]byte {
	if s.pending == nil {
		s.pending, _ = s.server.writers.buffers.Get().(*[]byte)
		if s.pending == nil {
			s.pending = new([]byte)
		}
	}
	return s.pending
}

// needsWriter reports whether the caller, who holds s.mu, must hand s to the writer pool. It closes a
// connection whose outbox is over its limit.
func (s *session) needsWriter() bool {
	if s.pending != nil && len(*s.pending)+s.inFlight > s.server.cfg.OutboxBytes {
		s.closeNow("too much is waiting to be sent")
		return false
	}
	due := !s.flushing
	s.flushing = true
	return due
}

// write sends m. The caller holds s.mu.
func (s *session) write(m protocol.Control) {
	if s.ending.Load() {
		return
	}
	buf := s.buffer()
	*buf = protocol.AppendControl(*buf, m)
	if s.needsWriter() {
		s.server.writers.schedule(s)
	}
}

func (s *session) send(m protocol.Control) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(m)
}

func errorMessage(r *framework.Refusal) protocol.Error {
	return protocol.Error{Code: r.Code, Message: r.Text}
}

func (s *session) refuse(r *framework.Refusal) { s.send(errorMessage(r)) }

// hangUp sends what is queued, then the error why unless that is nil, and closes the connection.
func (s *session) hangUp(why *framework.Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hangUpLocked(why)
}

func (s *session) hangUpLocked(why *framework.Refusal) {
	if why != nil {
		s.writeFinalError(why)
	}
	if !s.ending.Swap(true) && s.needsWriter() {
		s.server.writers.schedule(s)
	}
}

// expel hangs up on a connection that has passed a limit.
func (s *session) expel(why *framework.Refusal) {
	s.reportExpelled(why.Text)
	s.hangUp(why)
}

func (s *session) reportExpelled(cause string) {
	s.server.cfg.Counts.Expelled.Add(1)
	s.server.cfg.Log.Info("connection closed", "addr", s.addr, "cause", cause)
}

// closeSoon gives a connection that is ending just the time to write what a
// socket takes without waiting.
func (s *session) closeSoon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closingSoon = true
	if !s.closed {
		s.setWriteDeadline(briefLinger)
	}
}

// closeNow ends the connection at once, and logs the cause if there is one. The
// caller holds s.mu.
func (s *session) closeNow(cause string) {
	if s.closed {
		return
	}
	s.closed, s.pending = true, nil
	expelled := !s.ending.Swap(true) && cause != ""
	// Closing TLS can block, and the caller may be a room.
	s.server.tasks.Go(func() {
		if expelled {
			s.reportExpelled(cause)
		}
		_ = s.conn.Close() // the reader's next read fails, and it cleans up
	})
}

// flush writes until nothing is pending. Only the writer pool calls it.
func (s *session) flush() {
	srv := s.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.pending != nil && !s.closed {
		buf, batch := s.pending, s.saidHello
		s.pending, s.checkedBytes, s.inFlight = nil, 0, len(*buf)
		s.superseded.Store(false)
		s.setWriteDeadline(srv.cfg.Write)
		s.mu.Unlock()
		err := s.transmit(*buf, batch)
		*buf = (*buf)[:0]
		if cap(*buf) <= pooledBufferBytes {
			srv.writers.buffers.Put(buf)
		}
		s.mu.Lock()
		s.inFlight, s.deadline = 0, 0
		if err != nil {
			s.closeNow("")
		}
	}
	if s.closed || !s.ending.Load() {
		s.flushing = false
		return
	}
	s.setWriteDeadline(linger)
	half, ok := s.conn.(interface{ CloseWrite() error })
	s.mu.Unlock()
	ok = ok && half.CloseWrite() == nil
	s.mu.Lock()
	if !ok {
		s.closeNow("")
	}
}

// transmit writes frames as one message or, for a Unity client, as one each.
func (s *session) transmit(frames []byte, batch bool) error {
	for len(frames) > 0 {
		n := len(frames)
		if !batch {
			f, size, err := protocol.DecodeFrame(frames)
			if err != nil {
				return err
			}
			n = size
			if s.superseded.Load() && !keptAcrossRequests(f) {
				frames = frames[n:]
				continue
			}
		}
		if err := s.conn.WriteFrames(frames[:n]); err != nil {
			return err
		}
		s.server.cfg.Counts.MessagesOut.Add(1)
		s.server.cfg.Counts.BytesOut.Add(int64(n))
		frames = frames[n:]
	}
	return nil
}
