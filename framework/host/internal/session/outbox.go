package session

import (
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const (
	// linger is how long a peer has to close its end after the host's last words.
	linger            = time.Second
	briefLinger       = 5 * time.Millisecond
	pooledBufferBytes = 64 << 10
)

// outbox is the sending half of a session, under that session's lock.
type outbox struct {
	pending  *[]byte     // frames; nil when there are none, so an idle connection holds no buffer
	skimmed  int         // bytes that were pending after skipStaleViews last looked
	inFlight int         // bytes being written
	flushing bool        // someone has the duty of handing the session to the courier
	ending   atomic.Bool // nothing more is queued or heeded
	hurried  bool        // no deadline is longer than briefLinger
	closed   bool
	// superseded is set when a Unity client has made a request since the frames in flight were taken.
	superseded atomic.Bool
}

// buffer returns the pending frames, to append to before calling queued. The
// caller holds s.mu.
func (s *session) buffer() *[]byte {
	if s.pending == nil {
		if s.pending, _ = s.server.courier.buffers.Get().(*[]byte); s.pending == nil {
			s.pending = new([]byte)
		}
	}
	return s.pending
}

// queued reports whether the caller, who holds s.mu, must hand s to the courier.
func (s *session) queued() bool {
	if s.pending != nil && len(*s.pending)+s.inFlight > s.server.cfg.OutboxBytes {
		s.cut("too much is waiting to be sent")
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
	if *buf = protocol.AppendControl(*buf, m); s.queued() {
		s.server.courier.take(s)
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

// hangUp ends the connection after what is queued and, unless it is nil, why.
func (s *session) hangUp(why *framework.Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hangUpLocked(why)
}

func (s *session) hangUpLocked(why *framework.Refusal) {
	if why != nil {
		s.writeFinalError(why)
	}
	if !s.ending.Swap(true) && s.queued() {
		s.server.courier.take(s)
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
	s.hurried = true
	if !s.closed {
		s.setWriteDeadline(briefLinger)
	}
}

// cut ends the connection at once, and logs the cause if there is one. The
// caller holds s.mu.
func (s *session) cut(cause string) {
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
		_ = s.conn.Close() // the reader finds out, and tidies up
	})
}

// flush writes until nothing is pending. Only the courier calls it.
func (s *session) flush() {
	srv := s.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.pending != nil && !s.closed {
		buf, batch := s.pending, s.greeted
		s.pending, s.skimmed, s.inFlight = nil, 0, len(*buf)
		s.superseded.Store(false)
		s.setWriteDeadline(srv.cfg.Write)
		s.mu.Unlock()
		err := s.transmit(*buf, batch)
		if *buf = (*buf)[:0]; cap(*buf) <= pooledBufferBytes {
			srv.courier.buffers.Put(buf)
		}
		s.mu.Lock()
		if s.inFlight, s.deadline = 0, 0; err != nil {
			s.cut("")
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
		s.cut("")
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
			if n = size; s.superseded.Load() && !outlivesRequest(f) {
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
