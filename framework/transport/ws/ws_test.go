//go:build !js

package ws_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t testing.TB, opts ws.AcceptOptions) (string, <-chan transport.Conn) {
	accepted := make(chan transport.Conn, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := ws.Accept(w, r, opts); err == nil {
			accepted <- conn
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, accepted
}

// connect returns our accepting end, and the library's own at the other.
func connect(t testing.TB) (transport.Conn, *websocket.Conn) {
	url, accepted := listen(t, ws.AcceptOptions{})
	peer, _, err := websocket.Dial(t.Context(), url, nil) //nolint:bodyclose // the library closes it
	must(t, err)
	conn := <-accepted
	t.Cleanup(func() { conn.Close(); peer.CloseNow() })
	return conn, peer
}

func frame(size int) []byte {
	return protocol.AppendFrame(nil, protocol.Frame{Channel: 1, Payload: make([]byte, size)})
}

func TestReadingGoesOnAfterABadMessage(t *testing.T) {
	const limit = 64 << 10 // above the library's own
	conn, peer := connect(t)
	go func() {
		_ = peer.Write(t.Context(), websocket.MessageText, frame(1))
		for _, message := range [][]byte{
			append(frame(1), frame(2)...), nil, append(frame(3), frame(9)[:6]...), frame(limit), frame(limit + 1), frame(4 * limit), frame(4),
		} {
			_ = peer.Write(t.Context(), websocket.MessageBinary, message) // a failure shows in what is read
		}
	}()
	const malformed, tooLarge = -1, -2
	for i, want := range []int{malformed, 1, 2, malformed, 3, malformed, limit, tooLarge, tooLarge, 4} {
		f, err := conn.ReadFrame(limit)
		got := len(f.Payload)
		switch {
		case errors.Is(err, protocol.ErrFrameTooLarge):
			got = tooLarge
		case errors.Is(err, protocol.ErrMalformed):
			got = malformed
		default:
			must(t, err)
		}
		if got != want {
			t.Fatalf("read %d: got %d, want %d", i, got, want)
		}
	}
}

func TestPingAndGoodbye(t *testing.T) {
	conn, peer := connect(t)
	ended := make(chan error)
	go func() { _, _ = conn.ReadFrame(1) }() // pongs are found by reading
	go func() { _, _, err := peer.Read(t.Context()); ended <- err }()
	must(t, conn.(interface{ Ping(context.Context) error }).Ping(t.Context()))
	_ = conn.(interface{ CloseWrite() error }).CloseWrite() // the peer's view is what counts
	if err := <-ended; websocket.CloseStatus(err) != websocket.StatusNormalClosure {
		t.Fatal(err)
	}
	if conn.WriteFrames(frame(1)) == nil {
		t.Error("a message followed the close")
	}
}

func TestMessagesOfEverySizeArriveBetweenPings(t *testing.T) {
	conn, peer := connect(t)
	peer.SetReadLimit(-1)
	go func() { _, _ = conn.ReadFrame(1) }()
	go func() {
		for conn.(interface{ Ping(context.Context) error }).Ping(t.Context()) == nil {
			continue
		}
	}()
	// Around each form of the length, and around the buffer's size.
	sizes := slices.Repeat([]int{0, 1, 125, 126, 127, 16<<10 - 5, 16<<10 - 4, 16<<10 - 3, 65535, 65536, 1 << 20}, 5)
	message := func(size int) []byte { return bytes.Repeat([]byte{byte(size)}, size) }
	go func() {
		for _, size := range sizes {
			_ = conn.WriteFrames(message(size)) // a failure shows in what is read
		}
	}()
	for _, size := range sizes {
		kind, got, err := peer.Read(t.Context())
		if err != nil || kind != websocket.MessageBinary || !bytes.Equal(got, message(size)) {
			t.Fatalf("sent %d bytes, and got %d of kind %v: %v", size, len(got), kind, err)
		}
	}
}

func TestOrigins(t *testing.T) {
	url, accepted := listen(t, ws.AcceptOptions{Origins: []string{"*.example.com"}})
	for origin, allowed := range map[string]bool{"": true, url: true, "https://play.example.com": true, "https://example.org": false, "null": false} {
		conn, err := ws.Dialer(url, ws.DialOptions{Header: http.Header{"Origin": {origin}}})(t.Context())
		if (err == nil) != allowed {
			t.Fatalf("origin %q: %v", origin, err)
		}
		if allowed {
			conn.Close()
			(<-accepted).Close()
		}
	}
}

func FuzzMessage(f *testing.F) {
	const limit = 300
	conn, peer := connect(f)
	marker := protocol.AppendFrame(nil, protocol.Frame{Channel: 200, Payload: []byte("the end of one input")})
	f.Add(append(frame(1), frame(200)...))
	f.Add(frame(limit + 1))
	f.Fuzz(func(t *testing.T, message []byte) {
		if len(message) > 4096 || bytes.Contains(message, marker[4:]) {
			return
		}
		must(t, peer.Write(context.Background(), websocket.MessageBinary, message))
		must(t, peer.Write(context.Background(), websocket.MessageBinary, marker))
		for {
			f, err := conn.ReadFrame(limit)
			if !errors.Is(err, protocol.ErrMalformed) {
				must(t, err)
			}
			if bytes.Equal(protocol.AppendFrame(nil, f), marker) {
				return
			}
			if len(f.Payload) > limit || !bytes.Contains(message, f.Payload) {
				t.Fatalf("read %v", f)
			}
		}
	})
}
