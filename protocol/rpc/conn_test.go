package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/rpc"
)

func TestHeartbeatsKeepAnIdleConnection(t *testing.T) {
	for _, beat := range []time.Duration{0, math.MaxInt64} {
		synctest.Test(t, func(t *testing.T) {
			opts := rpc.Options{Heartbeat: beat}
			c := connect(t, newServer(echoNote, opts), nil, opts)
			time.Sleep(time.Hour)
			wantAlive(t, c)
		})
	}
}

func TestHeartbeatsFlowWhileEveryHandlerIsSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(func(_ context.Context, _ *rpc.Conn, n *note) (*note, error) {
			time.Sleep(5 * time.Minute)
			return n, nil
		}, rpc.Options{MaxCalls: 2})
		callMany(t, connect(t, s, nil, rpc.Options{}), 10, "").Wait()
	})
}

func TestClientFindsADeadServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := rawServer(t, nil, rpc.Options{})
		start := time.Now()
		noError(server.send(rpc.Packet{})) // which a client must not echo
		if p := server.next(); p.Type != rpc.Heartbeat || time.Since(start) != 10*time.Second {
			t.Errorf("a %v came after %v", p.Type, time.Since(start))
		}
		go io.Copy(io.Discard, server) //nolint:errcheck // ends with the pipe
		_, err := echo.Call(t.Context(), c, nil)
		wantErr(t, err, rpc.ErrClosed, rpc.ErrTimeout)
		if time.Since(start) != 30*time.Second {
			t.Errorf("gave up after %v", time.Since(start))
		}
	})
}

func TestServerFindsADeadClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nc, served := dial(t, newServer(echoNote, rpc.Options{Heartbeat: time.Second}))
		if p := raw(nc).ask(rpc.Packet{}); p.Type != rpc.Heartbeat {
			t.Errorf("a heartbeat was answered with a %v", p.Type)
		}
		start := time.Now()
		time.Sleep(2 * time.Second)
		must(nc.Write([]byte{1})) // part of a packet is no sign of life
		wantErr(t, <-served, rpc.ErrTimeout)
		if time.Since(start) != 3*time.Second {
			t.Errorf("gave up after %v", time.Since(start))
		}
	})
}

func TestBadHeaderEndsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nc, served := dial(t, newServer(echoNote, rpc.Options{}))
		must(nc.Write([]byte("GET / HTTP/1.1\r\n")))
		wantErr(t, <-served, rpc.ErrClosed, protocol.ErrMalformed)
	})
}

func TestPanicInOnConnectEndsOnlyThatConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		boom := fmt.Errorf("boom: %w", io.EOF) // which must not pass for a peer that hung up
		_, served := dial(t, newServer(echoNote, rpc.Options{OnConnect: func(*rpc.Conn) { panic(boom) }}))
		if err := <-served; err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "boom") {
			t.Errorf("ServeConn returned %v", err)
		}
	})
}

func TestDeafPeerDelaysNoBroadcast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(echoNote, rpc.Options{MaxQueue: 10 * (64 + 1000)})
		_, deafServed := dial(t, s)
		received := 0
		healthy := connect(t, s, onNews(func(context.Context, *rpc.Conn, *note) { received++ }), rpc.Options{})
		synctest.Wait()

		start := time.Now()
		push := &note{Text: strings.Repeat("x", 1000-8-len(`{"text":""}`))}
		for sent := 1; sent <= 100; sent++ {
			noError(news.Broadcast(s, push))
			synctest.Wait()
			// One push is in a Write, and ten fill the queue.
			if dropped := len(deafServed) > 0; dropped != (sent > 11) {
				t.Fatalf("after %d pushes, dropped is %v", sent, dropped)
			}
		}
		wantErr(t, <-deafServed, rpc.ErrOverflow)
		wantAlive(t, healthy)
		if received != 100 || time.Since(start) != 0 {
			t.Errorf("the healthy client got %d pushes in %v", received, time.Since(start))
		}
	})
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestDeafCallerCostsBoundedMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var handled atomic.Int32
		s := newServer(func(_ context.Context, _ *rpc.Conn, n *note) (*note, error) {
			handled.Add(1)
			return n, nil
		}, rpc.Options{})
		before := liveHeap()
		nc, served := dial(t, s)
		go func() {
			req := request(tested, 1, `{"text":"`+strings.Repeat("x", 60_000)+`"}`)
			for i := 0; i < 10_000 && raw(nc).send(req) == nil; i++ { // 600 MB, if it were all taken
			}
		}()
		time.Sleep(20 * time.Second)
		synctest.Wait()

		held := liveHeap() - before
		t.Logf("%d requests ran, and the connection holds %.1f MiB", handled.Load(), float64(held)/(1<<20))
		if handled.Load() > 1+32+64 || held > 32<<20 {
			t.Error("that is more than a Write, the window, the handlers and the queue can hold")
		}
		start := time.Now()
		wantAlive(t, connect(t, s, nil, rpc.Options{}))
		if time.Since(start) != 0 {
			t.Errorf("another client waited %v", time.Since(start))
		}
		wantErr(t, <-served, rpc.ErrTimeout)
	})
}

func TestDeafPeerWithHeartbeatsTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nc, served := dial(t, newServer(echoNote, rpc.Options{}))
		for i := 0; i < 100 && raw(nc).send(rpc.Packet{}) == nil; i++ {
			time.Sleep(time.Second)
		}
		if err := <-served; !errors.Is(err, rpc.ErrTimeout) || !strings.Contains(err.Error(), "stopped reading") {
			t.Errorf("ServeConn returned %v", err)
		}
	})
}

func TestCallsAndCloseDoNotHangOnADeafServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := rawServer(t, nil, rpc.Options{})
		for range 100 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			_, err := echo.Call(ctx, c, nil)
			cancel()
			wantErr(t, err, context.DeadlineExceeded)
		}
		start := time.Now()
		c.Close()
		if time.Since(start) != time.Second {
			t.Errorf("Close took %v", time.Since(start))
		}
	})
}

func TestFullQueueThatMovesRefusesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(func(_ context.Context, _ *rpc.Conn, n *note) (*note, error) {
			time.Sleep(100 * time.Millisecond)
			return n, nil
		}, rpc.Options{MaxCalls: 2, MaxQueue: 1000})
		callMany(t, connect(t, s, nil, rpc.Options{}), 1000, strings.Repeat("x", 200)).Wait()
	})
}

func TestFullQueueThatIsStuckAnswersBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		nc, _ := dial(t, newServer(func(_ context.Context, _ *rpc.Conn, n *note) (*note, error) {
			<-release
			return n, nil
		}, rpc.Options{MaxCalls: 1, MaxQueue: 2 * 66}))
		client := raw(nc)
		start := time.Now()
		for seq := range uint32(6) {
			noError(client.send(request(tested, seq, "{}")))
		}
		for i, seq := range []uint32{3, 4, 5, 0, 1, 2} {
			want := rpc.CodeBusy
			if i == 3 {
				close(release)
			}
			if i >= 3 {
				want = 0
			}
			if p := client.next(); p.Seq != seq || codeOf(p.Body) != want {
				t.Errorf("response %d is seq %d %s, want seq %d code %d", i, p.Seq, p.Body, seq, want)
			}
		}
		if time.Since(start) != time.Second {
			t.Errorf("took %v, want one wait of a second", time.Since(start))
		}
	})
}

// wholePackets fails the test if a Write is not exactly one packet.
type wholePackets struct {
	net.Conn
	t *testing.T
}

func (w wholePackets) Write(data []byte) (int, error) {
	if _, n, err := rpc.DecodePacket(data); err != nil || n != len(data) {
		w.t.Errorf("a Write of %d bytes holds a packet of %d: %v", len(data), n, err)
	}
	return w.Conn.Write(data)
}

func TestOneWriteForEachPacket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		s := newServer(func(_ context.Context, c *rpc.Conn, n *note) (*note, error) { return n, news.Send(c, n) }, rpc.Options{})
		go s.ServeConn(t.Context(), wholePackets{far, t}) //nolint:errcheck // the calls show a failure
		c := rpc.NewClient(wholePackets{near, t}, nil, rpc.Options{})
		defer c.Close()
		callMany(t, c, 100, strings.Repeat("x", 5000)).Wait()
		time.Sleep(time.Minute)
	})
}
