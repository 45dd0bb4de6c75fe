package rpc

import (
	"sync"
	"time"
)

// inbox starts a handler for each packet in order, at most maxRunning at once.
// Packets wait as they were sent, still compressed, so that the limit on the
// queue is a limit on memory. An idle inbox has no goroutine.
type inbox struct {
	conn       *Conn
	handle     func(Packet)
	maxRunning int
	moved      chan struct{} // signalled when a packet leaves the queue

	mu      sync.Mutex
	queue   []Packet
	size    int
	running int

	stuck bool // the last put gave up; only the reader uses it
}

func newInbox(c *Conn, maxRunning int, handle func(Packet)) *inbox {
	return &inbox{conn: c, handle: handle, maxRunning: maxRunning, moved: make(chan struct{}, 1)}
}

// put reports whether p was taken. While a full queue keeps moving, put waits,
// which slows the sender down. It does not wait on one that has stopped, since
// the responses and heartbeats behind p must be read too.
func (in *inbox) put(p Packet) bool {
	for !in.tryPut(p) {
		if in.stuck {
			return false
		}
		select {
		case <-in.moved:
		case <-time.After(in.conn.opts.grace()):
			in.stuck = true
		case <-in.conn.Done():
			return false
		}
	}
	in.stuck = false
	return true
}

func (in *inbox) tryPut(p Packet) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case in.running < in.maxRunning:
		in.running++
		in.start(p)
	case fits(in.size, p.Body, in.conn.opts.MaxQueue):
		in.queue = append(in.queue, p)
		in.size += cost(p.Body)
	default:
		return false
	}
	return true
}

func (in *inbox) start(p Packet) {
	in.conn.running.Go(func() {
		defer in.next()
		in.handle(p)
	})
}

// next gives the place of a finished handler to the oldest waiting packet.
func (in *inbox) next() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.queue) == 0 {
		in.running--
		in.queue = nil
		return
	}
	p := in.queue[0]
	in.queue[0] = Packet{}
	in.queue = in.queue[1:]
	in.size -= cost(p.Body)
	signal(in.moved)
	in.start(p)
}

func cost(data []byte) int { return len(data) + packetOverhead }

// fits reports whether a queue that holds size bytes has room for data.
func fits(size int, data []byte, limit int) bool {
	return size == 0 || cost(data) <= limit-size
}

func signal(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
