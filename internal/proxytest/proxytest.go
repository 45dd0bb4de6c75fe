// Package proxytest is a TCP proxy on loopback that tests can break. It stands for a network,
// or for a load balancer.
package proxytest

import (
	"net"
	"sync"
	"testing"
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
	conns   map[net.Conn]bool
}

// New returns a proxy that ends with the test.
func New(t testing.TB, targets ...string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Addr: listener.Addr().String(), targets: targets, conns: map[net.Conn]bool{}}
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
	first, targets := p.next, p.targets
	p.mu.Unlock()
	for i := range targets {
		if far, err := net.Dial("tcp", targets[(first+i)%len(targets)]); err == nil {
			p.mu.Lock()
			p.conns[near], p.conns[far] = true, true
			p.mu.Unlock()
			go p.copy(near, far)
			p.copy(far, near)
			return
		}
	}
	_ = near.Close() // which is the refusal
}

func (p *Proxy) copy(to, from net.Conn) {
	buf := make([]byte, 16<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = from.Read(buf)
		p.mu.Lock()
		for p.stalled {
			p.changed.Wait()
		}
		p.mu.Unlock()
		if n > 0 {
			_, err = to.Write(buf[:n])
		}
	}
	_ = to.Close() // the other direction then ends, and closes from
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, to)
}
