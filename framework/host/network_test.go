package host_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// network is all that lies between the players and whichever host is up.
type network struct {
	mu    sync.Mutex
	host  *rig // nil while there is none
	wires []*wire
}

// wire is a client's end of a connection, with faults.
type wire struct {
	transport.Conn
	deaf, mute, slow atomic.Bool
	stalledUntil     atomic.Int64 // in Unix nanoseconds; what is sent until then arrives at once
	closed           chan struct{}
	arrived          chan protocol.Frame
	close            func()
}

func newWire(conn transport.Conn) *wire {
	w := &wire{Conn: conn, closed: make(chan struct{}), arrived: make(chan protocol.Frame)}
	w.close = sync.OnceFunc(func() { close(w.closed) })
	go func() {
		defer close(w.arrived)
		for {
			f, err := conn.ReadFrame(1 << 24)
			if err != nil {
				return
			}
			if w.deaf.Load() {
				continue
			}
			f.Payload = bytes.Clone(f.Payload)
			select {
			case w.arrived <- f:
			case <-w.closed:
			}
		}
	}()
	return w
}

func (w *wire) waitOutStall() { time.Sleep(time.Until(time.Unix(0, w.stalledUntil.Load()))) }

func (w *wire) ReadFrame(int) (protocol.Frame, error) {
	if w.slow.Load() {
		time.Sleep(2 * time.Second)
	}
	w.waitOutStall()
	select {
	case f, open := <-w.arrived:
		if open {
			return f, nil
		}
	case <-w.closed:
	}
	return protocol.Frame{}, io.EOF
}

func (w *wire) WriteFrames(frames []byte) error {
	if w.waitOutStall(); w.mute.Load() {
		return nil
	}
	return w.Conn.WriteFrames(frames)
}

// Close does not reach the host over a mute wire.
func (w *wire) Close() error {
	if w.close(); w.mute.Load() {
		return nil
	}
	return w.Conn.Close()
}

func (n *network) dial(context.Context) (transport.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.host == nil {
		return nil, errors.New("the host is down")
	}
	w := newWire(n.host.dial())
	n.wires = append(n.wires, w)
	return w, nil
}

// switchTo cuts every wire.
func (n *network) switchTo(r *rig) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.host = r
	for _, w := range n.wires {
		w.Conn.Close()
	}
}
