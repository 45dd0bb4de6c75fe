package host

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const (
	// linger is how long a peer has to close its end after the host's last words.
	linger            = time.Second
	pooledBufferBytes = 64 << 10
)

// outbox is the sending half of a session, under that session's lock.
type outbox struct {
	pending  *[]byte       // frames; nil when there are none, so an idle connection holds no buffer
	inFlight int           // bytes being written
	flushing bool          // someone has the duty of handing the session to the courier
	deadline time.Duration // of the write under way, as a time since opened; else 0
	alarm    *time.Timer   // rings at or before the deadline
	alarmAt  time.Duration // 0 once it has rung
	ending   atomic.Bool   // nothing more is queued or heeded
	closed   bool
}

// buffer returns the pending frames, to append to before calling queued. The
// caller holds s.mu.
func (s *session) buffer() *[]byte {
	if s.pending == nil {
		if s.pending, _ = s.host.courier.buffers.Get().(*[]byte); s.pending == nil {
			s.pending = new([]byte)
		}
	}
	return s.pending
}

// queued reports whether the caller, who holds s.mu, must hand s to the courier.
func (s *session) queued() bool {
	if s.pending != nil && len(*s.pending)+s.inFlight > s.host.limits.OutboxBytes {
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
		s.host.courier.take(s)
	}
}

func (s *session) send(m protocol.Control) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(m)
}

func (s *session) refuse(r *framework.Refusal) { s.send(errorMessage(r)) }

// hangUp ends the connection after what is queued and, unless it is nil, why.
func (s *session) hangUp(why *framework.Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if why != nil {
		s.write(errorMessage(why))
	}
	if !s.ending.Swap(true) && s.queued() {
		s.host.courier.take(s)
	}
}

// expel hangs up on a connection that has passed a limit.
func (s *session) expel(why *framework.Refusal) {
	s.host.counts.expelled.Add(1)
	s.host.log.Info("connection closed", "addr", s.addr, "cause", why.Text)
	s.hangUp(why)
}

// cut ends the connection at once. The caller holds s.mu.
func (s *session) cut(cause string) {
	if s.closed {
		return
	}
	s.closed, s.pending = true, nil
	news := !s.ending.Swap(true) && cause != ""
	// Closing TLS can block, and the caller may be a room.
	s.host.tasks.Go(func() {
		if news {
			s.host.counts.expelled.Add(1)
			s.host.log.Info("connection closed", "addr", s.addr, "cause", cause)
		}
		_ = s.conn.Close() // the reader finds out, and tidies up
	})
}

// allow cuts the connection after d, unless the deadline is cleared. Setting a
// timer for each write would be a twentieth of a busy host's work, so an alarm
// that rings early is left to set itself again. The caller holds s.mu.
func (s *session) allow(d time.Duration) {
	s.deadline = time.Since(s.opened) + d
	switch {
	case s.alarm == nil:
		s.alarm = time.AfterFunc(d, s.ring)
	case s.alarmAt == 0 || s.alarmAt > s.deadline:
		s.alarm.Reset(d)
	default:
		return
	}
	s.alarmAt = s.deadline
}

func (s *session) ring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alarmAt = 0
	switch left := s.deadline - time.Since(s.opened); {
	case s.deadline == 0 || s.closed:
	case left > 0:
		s.allow(left)
	default:
		s.cut("a write was blocked")
	}
}

// flush writes until nothing is pending. Only the courier calls it.
func (s *session) flush() {
	h := s.host
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.pending != nil && !s.closed {
		buf, batch := s.pending, s.greeted
		s.pending, s.inFlight = nil, len(*buf)
		s.allow(h.limits.Write)
		s.mu.Unlock()
		err := s.transmit(*buf, batch)
		if *buf = (*buf)[:0]; cap(*buf) <= pooledBufferBytes {
			h.courier.buffers.Put(buf)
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
	s.allow(linger)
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
			var err error
			if _, n, err = protocol.DecodeFrame(frames); err != nil {
				return err
			}
		}
		if err := s.conn.WriteFrames(frames[:n]); err != nil {
			return err
		}
		s.host.counts.messagesOut.Add(1)
		s.host.counts.bytesOut.Add(int64(n))
		frames = frames[n:]
	}
	return nil
}

// courier writes for every session, so that none needs a goroutine to wait with,
// and a room's whole tick costs one hand-over. Any write may block, so a worker
// first makes sure that a spare is on its way for the sessions behind. Mostly
// the spare finds them done, and ends.
type courier struct {
	tasks   *sync.WaitGroup
	buffers sync.Pool

	mu    sync.Mutex
	queue []*session
	next  int
	spare bool // a worker has been started, and has not yet looked at the queue
}

func (c *courier) take(sessions ...*session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next > len(c.queue)/2 {
		n := copy(c.queue, c.queue[c.next:])
		clear(c.queue[n:])
		c.queue, c.next = c.queue[:n], 0
	}
	c.queue = append(c.queue, sessions...)
	c.hire()
}

func (c *courier) hire() {
	if !c.spare && c.next < len(c.queue) {
		c.spare = true
		c.tasks.Go(c.work)
	}
}

func (c *courier) work() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.spare = false; c.next < len(c.queue); {
		s := c.queue[c.next]
		c.queue[c.next] = nil
		c.next++
		c.hire()
		c.mu.Unlock()
		s.flush()
		c.mu.Lock()
	}
}
