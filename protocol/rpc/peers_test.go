package rpc_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"testing"

	"github.com/minigame/minigame/protocol/rpc"
)

// Most tests run in a synctest bubble over net.Pipe. Time there is virtual, and
// a test fails if any goroutine outlives it.

type note struct {
	N    int    `json:"n,omitempty"`
	Text string `json:"text,omitempty"`
}

const (
	echo   rpc.Method[note, note] = 1
	tested rpc.Method[note, note] = 2
	news   rpc.Topic[note]        = 3
)

type handler = func(context.Context, *rpc.Conn, *note) (*note, error)

func must[T any](v T, err error) T {
	noError(err)
	return v
}

func noError(err error) {
	if err != nil {
		panic(err)
	}
}

func wantErr(t *testing.T, err error, targets ...error) {
	t.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			t.Errorf("error %v does not match %v", err, target)
		}
	}
}

func wantCode(t *testing.T, err error, code int32) {
	t.Helper()
	if failure, ok := errors.AsType[*rpc.Error](err); !ok || failure.Code != code {
		t.Errorf("got %v, want code %d", err, code)
	}
}

func wantAlive(t *testing.T, c *rpc.Conn) {
	t.Helper()
	if got, err := echo.Call(t.Context(), c, &note{N: 7}); err != nil || got.N != 7 {
		t.Errorf("echo gave %v, %v", got, err)
	}
}

func echoNote(_ context.Context, _ *rpc.Conn, n *note) (*note, error) { return n, nil }

func untilClosed(ctx context.Context, _ *rpc.Conn, _ *note) (*note, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// newServer serves echo, and h as the method under test.
func newServer(h handler, opts rpc.Options) *rpc.Server {
	var mux rpc.Mux
	noError(errors.Join(echo.Handle(&mux, echoNote), tested.Handle(&mux, h)))
	return rpc.NewServer(&mux, opts)
}

func onNews(h func(context.Context, *rpc.Conn, *note)) *rpc.Mux {
	var mux rpc.Mux
	noError(news.Handle(&mux, h))
	return &mux
}

// dial returns the client's end of a pipe to s, and what ServeConn will return.
func dial(t *testing.T, s *rpc.Server) (net.Conn, <-chan error) {
	near, far := net.Pipe()
	served := make(chan error, 1)
	go func() { served <- s.ServeConn(context.WithoutCancel(t.Context()), far) }()
	t.Cleanup(func() { near.Close() })
	return near, served
}

func connect(t *testing.T, s *rpc.Server, mux *rpc.Mux, opts rpc.Options) *rpc.Conn {
	nc, _ := dial(t, s)
	return rpc.NewClient(nc, mux, opts)
}

// rawPeer is an end of a connection that the test drives packet by packet.
type rawPeer struct {
	net.Conn
	packets *rpc.PacketReader
}

func raw(nc net.Conn) rawPeer { return rawPeer{nc, rpc.NewPacketReader(nc)} }

// rawServer returns a client whose server the test plays.
func rawServer(t *testing.T, mux *rpc.Mux, opts rpc.Options) (*rpc.Conn, rawPeer) {
	near, far := net.Pipe()
	t.Cleanup(func() { far.Close() })
	return rpc.NewClient(near, mux, opts), raw(far)
}

func (r rawPeer) send(p rpc.Packet) error {
	_, err := r.Write(must(rpc.AppendPacket(nil, p)))
	return err
}

func (r rawPeer) next() rpc.Packet {
	p := must(r.packets.Next())
	p.Body = bytes.Clone(p.Body)
	return p
}

func (r rawPeer) ask(p rpc.Packet) rpc.Packet {
	noError(r.send(p))
	return r.next()
}

// reflect answers a request with its own body.
func (r rawPeer) reflect(req rpc.Packet) {
	req.Type = rpc.Response
	noError(r.send(req))
}

func request(m rpc.Method[note, note], seq uint32, body string) rpc.Packet {
	return rpc.Packet{Type: rpc.Request, Seq: seq, ProtoID: uint32(m), Body: []byte(body)}
}

func codeOf(body []byte) int32 {
	code, _, err := rpc.JSON{}.Status(body)
	return must(code, err)
}
