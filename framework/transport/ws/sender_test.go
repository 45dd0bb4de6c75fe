//go:build !js

package ws

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
)

// tap is a socket that keeps each write apart.
type tap struct {
	net.Conn
	peer   net.Conn
	during func() // runs within each write, if set

	mu     sync.Mutex
	writes [][]byte
}

func newTap(t *testing.T) *tap {
	near, far := net.Pipe()
	t.Cleanup(func() { near.Close(); far.Close() })
	return &tap{Conn: near, peer: far}
}

func (s *tap) Write(p []byte) (int, error) {
	s.mu.Lock()
	s.writes = append(s.writes, slices.Clone(p))
	s.mu.Unlock()
	if s.during != nil {
		s.during()
	}
	return len(p), nil
}

func (s *tap) written() [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

type hijackable struct {
	http.ResponseWriter
	socket net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.socket, bufio.NewReadWriter(bufio.NewReader(h.socket), bufio.NewWriter(h.socket)), nil
}

// handshake offers what a browser does, so that a library which starts to take up
// compression by itself is found out.
func (s *tap) handshake() (http.ResponseWriter, *http.Request) {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	for name, value := range map[string]string{
		"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
		"Sec-WebSocket-Extensions": "permessage-deflate; client_max_window_bits",
	} {
		r.Header.Set(name, value)
	}
	return hijackable{httptest.NewRecorder(), s}, r
}

func (s *tap) accept(t *testing.T) accepted {
	w, r := s.handshake()
	w.Header().Set("Set-Cookie", "from=middleware")
	conn, err := Accept(w, r, AcceptOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	const want = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nSec-Websocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n" +
		"Set-Cookie: from=middleware\r\nUpgrade: websocket\r\n\r\n"
	if got := string(slices.Concat(s.written()...)); got != want {
		t.Fatalf("the handshake's answer is %q", got)
	}
	return conn.(accepted)
}

// The two tests below hold what the sender takes for granted of the library. If one
// fails after an upgrade, send messages through the library instead.

func TestMessagesAreTheBytesThatTheLibraryWouldWrite(t *testing.T) {
	ours, theirs := newTap(t), newTap(t)
	conn := ours.accept(t)
	w, r := theirs.handshake()
	library, err := websocket.Accept(w, r, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer library.CloseNow()
	for _, size := range []int{0, 125, 126, 16 << 10, 65535, 65536, 1 << 20} {
		message := bytes.Repeat([]byte("ab"), size)[:size]
		if err := errors.Join(conn.WriteFrames(message), library.Write(t.Context(), websocket.MessageBinary, message)); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(slices.Concat(ours.written()...), slices.Concat(theirs.written()...)) {
			t.Errorf("a message of %d bytes differs", size)
		}
	}
}

func TestLibraryWritesEachControlFrameWhole(t *testing.T) {
	longest := strings.Repeat("x", 125)
	fromPeer := func(first byte, payload string) func(*tap, accepted) {
		return func(s *tap, _ accepted) {
			_, _ = s.peer.Write(append([]byte{first, 0x80 | byte(len(payload)), 0, 0, 0, 0}, payload...))
		}
	}
	for name, c := range map[string]struct {
		cause func(*tap, accepted)
		first byte
	}{
		"ping":               {func(_ *tap, conn accepted) { _ = conn.Ping(context.Background()) }, 0x89},
		"pong":               {fromPeer(0x89, longest), 0x8a},
		"close":              {func(_ *tap, conn accepted) { _ = conn.CloseWrite() }, closeMessage},
		"answer to a close":  {fromPeer(closeMessage, "\x03\xe8"+longest[2:]), closeMessage},
		"close over a fault": {fromPeer(0x87, ""), closeMessage},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newTap(t)
			conn := s.accept(t)
			go func() { _, _ = conn.ReadFrame(1) }()
			go c.cause(s, conn)
			synctest.Wait()
			if writes := s.written(); len(writes) != 1 || writes[0][0] != c.first || len(writes[0]) != 2+int(writes[0][1]) {
				t.Errorf("%s: the library wrote %x", name, writes)
			}
			s.peer.Close()
		})
	}
}

func TestControlFrameWaitsForTheMessageUnderWay(t *testing.T) {
	s := newTap(t)
	out, ping, pinged := &sender{raw: s}, []byte{0x89, 0}, make(chan struct{})
	var first sync.Mutex
	s.during = func() {
		if !first.TryLock() {
			return
		}
		go func() {
			_, _ = out.Write(ping) // a tap takes everything
			close(pinged)
		}()
		select {
		case <-pinged:
		case <-time.After(100 * time.Millisecond): // it is waiting, as it should
		}
	}
	if err := out.send(make([]byte, 100<<10)); err != nil {
		t.Fatal(err)
	}
	<-pinged
	if writes := s.written(); len(writes) < 3 || !bytes.Equal(writes[len(writes)-1], ping) {
		t.Fatalf("the ping is not the last of %d writes", len(writes))
	}
}

// The socket is still open, as the peer has not answered the close.
func TestNoMessageFollowsTheCloseFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTap(t)
		conn := s.accept(t)
		go func() { _ = conn.CloseWrite() }()
		synctest.Wait()
		if err := conn.WriteFrames([]byte{1}); err == nil || len(s.written()) != 1 {
			t.Fatal("a message followed the close")
		}
	})
}
