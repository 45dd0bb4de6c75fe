package rpc_test

import (
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/rpc"
)

// serveTCP returns the loopback address of s, and a function that stops it.
func serveTCP(tb testing.TB, s *rpc.Server) (addr string, stop func() error) {
	ln := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(tb.Context())
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, ln) }()
	return ln.Addr().String(), func() error {
		cancel()
		return <-served
	}
}

func TestServeOverTCP(t *testing.T) {
	reported, entered := make(chan error, 10), make(chan struct{})
	var returned atomic.Bool
	addr, stop := serveTCP(t, newServer(func(ctx context.Context, c *rpc.Conn, n *note) (*note, error) {
		if n.N >= 0 {
			return n, nil
		}
		close(entered)
		defer returned.Store(true)
		return untilClosed(ctx, c, n)
	}, rpc.Options{OnError: func(_ *rpc.Conn, err error) { reported <- err }}))

	garbage := must(net.Dial("tcp", addr))
	defer garbage.Close()
	must(garbage.Write([]byte{7}))
	wantErr(t, <-reported, protocol.ErrMalformed)

	c := rpc.NewClient(must(net.Dial("tcp", addr)), nil, rpc.Options{})
	defer c.Close()
	if got := c.RemoteAddr().String(); got != addr {
		t.Errorf("RemoteAddr is %s, want %s", got, addr)
	}
	callMany(t, c, 1000, "").Wait()

	waiting := make(chan error)
	go func() {
		_, err := tested.Call(t.Context(), c, &note{N: -1})
		waiting <- err
	}()
	<-entered
	if err := stop(); err != nil || !returned.Load() || len(reported) > 0 {
		t.Errorf("Serve returned %v; handler returned: %v; %d more faults", err, returned.Load(), len(reported))
	}
	wantErr(t, <-waiting, rpc.ErrClosed)
}

// failingListener fails with each of its errors in turn.
type failingListener struct {
	net.Listener
	errs   []error
	closed bool
}

func (l *failingListener) Accept() (net.Conn, error) {
	err := l.errs[0]
	l.errs = l.errs[1:]
	return nil, err
}

func (l *failingListener) Close() error {
	l.closed = true
	return nil
}

type outOfFiles struct{ error }

func (outOfFiles) Temporary() bool { return true }
func (outOfFiles) Timeout() bool   { return false }

func TestServeOutlastsOnlyPassingFailures(t *testing.T) {
	for _, final := range []error{net.ErrClosed, os.ErrDeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			ln := &failingListener{errs: []error{outOfFiles{}, outOfFiles{}, final}}
			if err := rpc.NewServer(nil, rpc.Options{}).Serve(t.Context(), ln); !errors.Is(err, final) || !ln.closed {
				t.Errorf("Serve returned %v; closed: %v", err, ln.closed)
			}
		})
	}
}

func TestHandlersSeeTheValuesOfServeConn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type userKey struct{}
		s := newServer(func(ctx context.Context, _ *rpc.Conn, _ *note) (*note, error) {
			return &note{Text: ctx.Value(userKey{}).(string)}, nil
		}, rpc.Options{})
		near, far := net.Pipe()
		go s.ServeConn(context.WithValue(t.Context(), userKey{}, "ada"), far) //nolint:errcheck // the call shows a failure
		if got := must(tested.Call(t.Context(), rpc.NewClient(near, nil, rpc.Options{}), nil)); got.Text != "ada" {
			t.Errorf("got %+v", got)
		}
	})
}

// FuzzRequest checks that any body, with any flags, gets one response with a
// code, and that nothing but a success or a refusal comes of it.
func FuzzRequest(f *testing.F) {
	f.Add([]byte(`{"n":1,"text":"a"}`), false, false)
	f.Add(must(rpc.Gzip{}.Compress([]byte(`{"n":1}`))), true, false)
	f.Add([]byte("short"), true, true)
	f.Fuzz(func(t *testing.T, body []byte, compressed, encrypted bool) {
		if len(body) > rpc.MaxBody {
			t.Skip()
		}
		nc, served := dial(t, newServer(func(context.Context, *rpc.Conn, *note) (*note, error) { return nil, nil },
			rpc.Options{Compressor: rpc.Gzip{}, MaxInflated: 1 << 16}))
		req := request(tested, 9, string(body))
		req.Compressed, req.Encrypted = compressed, encrypted
		resp := raw(nc).ask(req)
		if resp.Compressed {
			resp.Body = must(rpc.Gzip{}.Decompress(resp.Body, 1<<16))
		}
		if code := codeOf(resp.Body); resp.Seq != 9 || code != 0 && code != rpc.CodeBadRequest && code != rpc.CodeTooLarge {
			t.Errorf("seq %d: %s", resp.Seq, resp.Body)
		}
		nc.Close()
		noError(<-served)
	})
}

func BenchmarkCall(b *testing.B) {
	addr, stop := serveTCP(b, newServer(echoNote, rpc.Options{}))
	c := rpc.NewClient(must(net.Dial("tcp", addr)), nil, rpc.Options{})
	b.ReportAllocs()
	for b.Loop() {
		must(echo.Call(b.Context(), c, &note{N: 1, Text: "hello"}))
	}
	noError(errors.Join(c.Close(), stop()))
}
