// Package proxytest is a TCP proxy on loopback that tests can break. It stands for a network,
// or for a load balancer.
package proxytest

import (
	"io"
	"net"
	"sync"
	"testing"
	"time"
)

// Proxy takes each connection to the next of its targets that accepts it.
type Proxy struct {
	// Addr is where it listens.
	Addr string

	mu      sync.Mutex
	changed *sync.Cond
	targets []string
	next    int
	stalled bool
	delay   time.Duration
	swallow int // connections to come that get no answer
	conns   map[net.Conn]*end
}

// end is one of the two connections that a proxied one is made of.
type end struct {
	client bool
	deaf   bool // nothing more is passed to it, not even a closing
}

// New returns a proxy that ends with the test.
func New(t testing.TB, targets ...string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Addr: listener.Addr().String(), targets: targets, conns: map[net.Conn]*end{}}
	p.changed = sync.NewCond(&p.mu)
	t.Cleanup(func() {
		_ = listener.Close() // it was only accepted from
		p.Cut()
		p.Stall(false)
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go p.serve(conn)
		}
	}()
	return p
}

// SetTargets is for the connections that follow. With none, they are refused.
func (p *Proxy) SetTargets(targets ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.targets = targets
}

// Stall holds back all bytes and all news of a closing, or lets them go on.
func (p *Proxy) Stall(stalled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = stalled
	p.changed.Broadcast()
}

// Delay holds each piece of data back for so long, in each direction.
func (p *Proxy) Delay(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delay = d
}

// Silence lets nothing more through the present connections, and tells neither side.
func (p *Proxy) Silence() { p.deafen(true) }

// LoseReplies is Silence for the direction toward the clients alone.
func (p *Proxy) LoseReplies() { p.deafen(false) }

func (p *Proxy) deafen(targetsToo bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.conns {
		e.deaf = e.deaf || e.client || targetsToo
	}
}

// SwallowNext accepts the next connection, and never answers it.
func (p *Proxy) SwallowNext() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.swallow++
}

// Cut closes the present connections.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.conns {
		_ = conn.Close() // it is there to be broken
	}
	clear(p.conns)
}

func (p *Proxy) serve(near net.Conn) {
	p.mu.Lock()
	p.next++
	first, targets, swallowed := p.next, p.targets, p.swallow > 0
	if swallowed {
		p.swallow--
		p.conns[near], targets = &end{client: true}, nil
	}
	p.mu.Unlock()
	if swallowed {
		_, _ = io.Copy(io.Discard, near) // until the client gives up
	}
	for i := range targets {
		if far, err := net.Dial("tcp", targets[(first+i)%len(targets)]); err == nil {
			client, target := &end{client: true}, new(end)
			p.mu.Lock()
			p.conns[near], p.conns[far] = client, target
			p.mu.Unlock()
			go p.copy(near, far, client)
			p.copy(far, near, target)
			return
		}
	}
	_ = near.Close() // which is the refusal
}

func (p *Proxy) copy(to, from net.Conn, receiver *end) {
	buf, deaf := make([]byte, 16<<10), false
	for err := error(nil); err == nil; {
		var n int
		n, err = from.Read(buf)
		p.mu.Lock()
		for p.stalled {
			p.changed.Wait()
		}
		delay := p.delay
		deaf = receiver.deaf
		p.mu.Unlock()
		if n > 0 && !deaf {
			time.Sleep(delay)
			_, err = to.Write(buf[:n])
		}
	}
	if deaf {
		return // Cut closes it
	}
	_ = to.Close() // the other direction then ends, and closes from
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, to)
}
