// Package link is the one connection between two hosts of a cluster. It carries messages
// of one Go type, calls that are answered with such a message, and the frames of
// players, all in the order in which they were sent.
//
// The stream is a series of blocks: a length of 4 bytes, and then entries. An entry is a
// player's number as a varint, and a frame. Under number 0, the frame holds the next part
// of a gob stream, so hosts ignore the fields that they do not know.
package link

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/protocol"
)

const (
	lengthSize = 4
	// maxQueuedBytes is how much may wait to be sent. A link that is further behind is closed.
	maxQueuedBytes = 256 << 20
	// maxReusedBuffer is the largest buffer that is used again.
	maxReusedBuffer = 1 << 20
	// pingsPerTimeout is how often an idle link sends an empty block.
	pingsPerTimeout = 12
	// maxPingGap is for the case that the other host has a shorter timeout, as while the lease
	// is being changed.
	maxPingGap = 250 * time.Millisecond
)

var (
	// ErrClosed fails a call that was not sent.
	ErrClosed = errors.New("the link to the other host is closed")
	// ErrInterrupted fails a call that may have arrived.
	ErrInterrupted = errors.New("the link to the other host was lost before it answered")

	errBehind = errors.New("the other host is too far behind")
)

// Handler receives what comes over a link, on the link's one goroutine. It must not block.
type Handler[M any] interface {
	// Message handles a message or a call. A call's answer may be sent later.
	Message(m *M, answer func(*M))
	// Frame does not keep f's payload.
	Frame(number uint64, f protocol.Frame)
	// Flush is called after each block of entries.
	Flush()
}

// packet is a message, a call or an answer.
type packet[M any] struct {
	Call, Answers uint64
	Body          *M
}

// Link is safe for concurrent use. Only Run blocks.
type Link[M any] struct {
	// Host is the id of the other end.
	Host int64

	conn     net.Conn
	timeout  time.Duration
	opened   time.Time
	lastRead atomic.Int64 // as a duration since opened
	wake     chan struct{}
	closed   chan struct{}

	mu       sync.Mutex
	cause    error
	out      []byte // starts with space for its length
	encoded  bytes.Buffer
	encoder  *gob.Encoder
	lastCall uint64
	calls    map[uint64]chan *M
}

// New returns a link over conn, which closes when nothing has been received for timeout. With 0
// it never does.
func New[M any](conn net.Conn, host int64, timeout time.Duration) *Link[M] {
	l := &Link[M]{
		Host: host, conn: conn, timeout: timeout, opened: time.Now(), wake: make(chan struct{}, 1), closed: make(chan struct{}),
		out: make([]byte, lengthSize), calls: map[uint64]chan *M{},
	}
	l.encoder = gob.NewEncoder(&l.encoded)
	return l
}

// Responsive reports whether the link is open, and has received something within a third of its
// timeout.
func (l *Link[M]) Responsive() bool {
	select {
	case <-l.closed:
		return false
	default:
		return l.timeout == 0 || time.Since(l.opened)-time.Duration(l.lastRead.Load()) < l.timeout/3
	}
}

// Send queues a message, and reports false if the link is closed.
func (l *Link[M]) Send(m *M) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.send(packet[M]{Body: m})
}

func (l *Link[M]) send(p packet[M]) bool {
	if l.cause != nil {
		return false
	}
	l.encoded.Reset()
	if err := l.encoder.Encode(&p); err != nil {
		l.closeLocked(err)
		return false
	}
	l.out = protocol.AppendFrame(append(l.out, 0), protocol.Frame{Payload: l.encoded.Bytes()})
	return l.wakeWriter()
}

// SendFrame queues the one frame that appendFrame adds, under a number above 0.
func (l *Link[M]) SendFrame(number uint64, appendFrame func([]byte) []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cause == nil {
		l.out = appendFrame(binary.AppendUvarint(l.out, number))
		l.wakeWriter()
	}
}

// wakeWriter is called after adding to l.out. It closes the link instead, and reports false, if
// too much is queued.
func (l *Link[M]) wakeWriter() bool {
	if len(l.out) > maxQueuedBytes {
		l.closeLocked(errBehind)
		return false
	}
	select {
	case l.wake <- struct{}{}:
	default:
	}
	return true
}

// StartCall queues a call, and returns a function that waits for the answer. That must be called
// once.
func (l *Link[M]) StartCall(m *M) func(context.Context) (*M, error) {
	answer := make(chan *M, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastCall++
	number := l.lastCall
	if !l.send(packet[M]{Call: number, Body: m}) {
		return func(context.Context) (*M, error) { return nil, ErrClosed }
	}
	l.calls[number] = answer
	return func(ctx context.Context) (*M, error) {
		defer l.takeCall(number)
		return l.await(ctx, answer)
	}
}

func (l *Link[M]) await(ctx context.Context, answer <-chan *M) (*M, error) {
	var err error
	select {
	case m := <-answer:
		return m, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-l.closed:
		err = ErrInterrupted
	}
	select {
	case m := <-answer:
		return m, nil
	default:
		return nil, err
	}
}

func (l *Link[M]) takeCall(number uint64) chan *M {
	l.mu.Lock()
	defer l.mu.Unlock()
	answer := l.calls[number]
	delete(l.calls, number)
	return answer
}

// Close drops what is queued. The first cause is the one that Run returns.
func (l *Link[M]) Close(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closeLocked(cause)
}

func (l *Link[M]) closeLocked(cause error) {
	if l.cause == nil {
		l.cause, l.out = cause, nil
		close(l.closed)
		_ = l.conn.Close() // the cause matters more
	}
}

// Run serves the link until it is closed, and returns why it was.
func (l *Link[M]) Run(h Handler[M]) error {
	var writing sync.WaitGroup
	writing.Go(func() { l.Close(l.write()) })
	l.Close(l.read(h))
	writing.Wait()
	return l.cause
}

func (l *Link[M]) write() error {
	var ping <-chan time.Time
	if l.timeout > 0 {
		ticker := time.NewTicker(min(l.timeout/pingsPerTimeout, maxPingGap))
		defer ticker.Stop()
		ping = ticker.C
	}
	block := make([]byte, lengthSize)
	for {
		pinging := false
		select {
		case <-l.wake:
		case <-ping:
			pinging = true
		case <-l.closed:
			return ErrClosed
		}
		l.mu.Lock()
		if l.cause == nil {
			block, l.out = l.out, block
		}
		l.mu.Unlock()
		if len(block) == lengthSize && !pinging {
			continue
		}
		binary.LittleEndian.PutUint32(block, uint32(len(block)-lengthSize))
		if _, err := l.conn.Write(block); err != nil {
			return fmt.Errorf("writing: %w", err)
		}
		block = block[:lengthSize]
		if cap(block) > maxReusedBuffer {
			block = make([]byte, lengthSize)
		}
	}
}
