// Package lag makes a listener's connections as slow as a bad network's.
package lag

import (
	"bytes"
	"math/rand/v2"
	"net"
	"time"
)

// maxInFlight is how many reads may be on their way in one direction before the sender has to wait.
const maxInFlight = 1024

// Network is what is added to a round trip: Latency, give or take Jitter. Each direction has half.
type Network struct{ Latency, Jitter time.Duration }

// Listen returns l behind the network.
func (n Network) Listen(l net.Listener) net.Listener {
	if n == (Network{}) {
		return l
	}
	return listener{l, n}
}

type listener struct {
	net.Listener
	network Network
}

func (l listener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe() // which has deadlines, as an HTTP server needs
	go l.network.copyDelayed(socket, far)
	go l.network.copyDelayed(far, socket)
	return conn{near, socket}, nil
}

type conn struct {
	net.Conn
	socket net.Conn
}

func (c conn) LocalAddr() net.Addr  { return c.socket.LocalAddr() }
func (c conn) RemoteAddr() net.Addr { return c.socket.RemoteAddr() }

// chunk is the bytes of one read, and when to deliver them.
type chunk struct {
	data []byte
	due  time.Time
}

// copyDelayed copies in order, as TCP does: a chunk that is late holds up those behind it.
func (n Network) copyDelayed(to, from net.Conn) {
	chunks := make(chan chunk, maxInFlight)
	go func() {
		defer close(chunks)
		for buf, err := make([]byte, 16<<10), error(nil); err == nil; {
			var size int
			size, err = from.Read(buf)
			chunks <- chunk{bytes.Clone(buf[:size]), time.Now().Add((n.Latency - n.Jitter + rand.N(2*n.Jitter+1)) / 2)}
		}
	}()
	for p := range chunks {
		time.Sleep(time.Until(p.due))
		if len(p.data) > 0 {
			_, _ = to.Write(p.data) // the opposite direction sees the failure too, and closes the connection
		}
	}
	_ = to.Close() // it may be closed already
}
