//go:build unix

package browsertest

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"
)

// relay stands for the network between a page and its server.
type relay struct {
	address string

	mu      sync.Mutex
	toPage  []net.Conn
	toServe []net.Conn
}

func newRelay(t *testing.T, server string) *relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &relay{address: "http://" + listener.Addr().String()}
	t.Cleanup(func() { listener.Close(); r.cut() })
	go func() {
		for {
			page, err := listener.Accept()
			if err != nil {
				return
			}
			host, err := net.Dial("tcp", strings.TrimPrefix(server, "http://"))
			if err != nil {
				page.Close()
				continue
			}
			r.mu.Lock()
			r.toPage, r.toServe = append(r.toPage, page), append(r.toServe, host)
			r.mu.Unlock()
			go io.Copy(page, host) //nolint:errcheck // it is there to be broken
			go io.Copy(host, page) //nolint:errcheck // likewise
		}
	}()
	return r
}

// silence lets nothing more through the present connections, and does not tell the page.
func (r *relay) silence() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.toServe {
		c.Close()
	}
}

func (r *relay) cut() {
	r.silence()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.toPage {
		c.Close()
	}
}
