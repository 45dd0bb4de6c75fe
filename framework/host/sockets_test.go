package host_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

func TestRealSockets(t *testing.T) {
	type userKey struct{}
	r := serve(t, host.Options{Authenticate: func(_ context.Context, login *host.Login) error {
		if login.Name = "by TCP"; login.HTTP != nil {
			login.Name, _ = login.HTTP.Context().Value(userKey{}).(string)
		}
		_, _, err := net.SplitHostPort(login.Addr)
		return err
	}})
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.ServeHTTP(w, req.WithContext(context.WithValue(req.Context(), userKey{}, "by middleware")))
	}))
	defer web.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	served := make(chan error)
	go func() { served <- r.Serve(listener) }()

	var peers []*peer
	for name, dial := range map[string]transport.Dialer{"by middleware": ws.Dialer(web.URL, ws.DialOptions{}), "by TCP": transport.TCP(listener.Addr().String())} {
		conn, err := dial(t.Context())
		must(t, err)
		p := newPeer(t, conn)
		p.send(protocol.Hello{Version: 1})
		equal(t, "name", next[protocol.Welcome](p).Name, name)
		p.send(anyDiary)
		peers = append(peers, p)
	}
	for _, p := range peers {
		p.enter()
	}
	for _, p := range peers {
		equal(t, "refused", p.call(opSay, string(make([]byte, 40<<10))).Refused, false)
		p.command(true, opSay, string(make([]byte, 1<<20)))
		p.refused(protocol.CodeTooLarge)
		p.drop()
	}
	if _, err := ws.Dialer(web.URL, ws.DialOptions{Header: http.Header{"Origin": {"https://example.org"}}})(t.Context()); err == nil {
		t.Fatal("another site's page was let in")
	}
	must(t, r.Close())
	if err := <-served; !errors.Is(err, host.ErrClosed) {
		t.Fatal(err)
	}
}

// Middleware that hides Hijack, and middleware that passes it on to one that does.
type (
	opaque     struct{ http.ResponseWriter }
	forwarding struct{ http.ResponseWriter }
)

func (w forwarding) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(w.ResponseWriter).Hijack()
}

func TestRefusedHandshakeNamesItsCause(t *testing.T) {
	r := serve(t, host.Options{})
	for name, c := range map[string]struct {
		wrap   func(http.ResponseWriter) http.ResponseWriter
		origin string
		status string
		logged []string
	}{
		"no hijacking":     {func(w http.ResponseWriter) http.ResponseWriter { return opaque{w} }, "", "500", []string{"host_test.opaque, cannot hijack"}},
		"none further out": {func(w http.ResponseWriter) http.ResponseWriter { return forwarding{opaque{w}} }, "", "500", []string{"host_test.forwarding, cannot hijack"}},
		"proxy":            {func(w http.ResponseWriter) http.ResponseWriter { return w }, "https://game.example", "403", []string{`Host header \"127.0.0.1:`, `Origin header \"https://game.example\" differ`}},
	} {
		served := make(chan struct{})
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			defer close(served)
			r.ServeHTTP(c.wrap(w), req)
		}))
		_, err := ws.Dialer(web.URL, ws.DialOptions{Header: http.Header{"Origin": {c.origin}}})(t.Context())
		<-served
		web.Close()
		contains(t, fmt.Sprint(name, ": ", err), "got "+c.status)
		contains(t, r.log.String(), append(c.logged, `level=WARN msg="handshake refused"`)...)
	}
}
