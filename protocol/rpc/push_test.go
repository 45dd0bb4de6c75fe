package rpc_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/rpc"
)

func pushOf(body string) rpc.Packet {
	return rpc.Packet{Type: rpc.Push, ProtoID: uint32(news), Body: []byte(body)}
}

func TestPushesArriveInOrderAndMayCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var want, got []int
		s := newServer(echoNote, rpc.Options{OnConnect: func(c *rpc.Conn) {
			for i := range 1000 {
				want = append(want, i)
				noError(news.Send(c, &note{N: i}))
			}
		}})
		connect(t, s, onNews(func(ctx context.Context, c *rpc.Conn, n *note) {
			got = append(got, must(echo.Call(ctx, c, n)).N)
		}), rpc.Options{})
		synctest.Wait()
		if len(got) != 1000 || !slices.Equal(got, want) {
			t.Errorf("got %v", got)
		}
	})
}

func TestPushesBeforeCloseAreDelivered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(func(_ context.Context, c *rpc.Conn, _ *note) (*note, error) {
			for i := range 3 {
				noError(news.Send(c, &note{N: i}))
			}
			return nil, c.Close()
		}, rpc.Options{})
		got := make(chan int)
		c := connect(t, s, onNews(func(_ context.Context, _ *rpc.Conn, n *note) { got <- n.N }), rpc.Options{})
		_, err := tested.Call(t.Context(), c, nil)
		wantErr(t, err, rpc.ErrClosed, io.EOF)
		if all := []int{<-got, <-got, <-got}; !slices.Equal(all, []int{0, 1, 2}) {
			t.Errorf("got %v", all)
		}
	})
}

func TestCloseDropsWaitingPushes(t *testing.T) {
	for _, peerFirst := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			handled, release := 0, make(chan struct{})
			c, server := rawServer(t, onNews(func(context.Context, *rpc.Conn, *note) {
				handled++
				<-release
			}), rpc.Options{})
			for range 3 {
				noError(server.send(pushOf("{}")))
			}
			if peerFirst {
				server.Close()
			}
			synctest.Wait()
			c.Close()
			close(release)
			synctest.Wait()
			if handled != 1 {
				t.Errorf("peer hung up first: %v; %d pushes were handled, want 1", peerFirst, handled)
			}
		})
	}
}

func TestBadPushesAreReportedAndSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reported []error
		var got []int
		_, server := rawServer(t, onNews(func(_ context.Context, _ *rpc.Conn, n *note) {
			got = append(got, 6/n.N)
		}), rpc.Options{OnError: func(_ *rpc.Conn, err error) { reported = append(reported, err) }})
		for _, p := range []rpc.Packet{{Type: rpc.Push, ProtoID: 77}, pushOf("["), pushOf(`{"n":0}`), pushOf(`{"n":2}`)} {
			noError(server.send(p))
		}
		synctest.Wait()
		if !slices.Equal(got, []int{3}) || len(reported) != 2 || !strings.Contains(reported[1].Error(), "divide by zero") {
			t.Fatalf("handled %v, reported %v", got, reported)
		}
		wantErr(t, reported[0], protocol.ErrMalformed)
	})
}

func TestSlowPushHandlerSlowsTheSender(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handled := make(chan struct{}, 100)
		_, server := rawServer(t, onNews(func(context.Context, *rpc.Conn, *note) {
			time.Sleep(50 * time.Millisecond)
			handled <- struct{}{}
		}), rpc.Options{MaxQueue: 200})
		for range 100 {
			noError(server.send(pushOf("{}")))
		}
		if len(handled) < 90 {
			t.Errorf("the sender finished when only %d were handled", len(handled))
		}
		for range 100 {
			<-handled
		}
	})
}

func TestStuckPushHandlerEndsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := rawServer(t, onNews(func(ctx context.Context, _ *rpc.Conn, _ *note) { <-ctx.Done() }), rpc.Options{MaxQueue: 3 * 66})
		for range 4 { // one runs, and three of 2 + 64 bytes wait
			noError(server.send(pushOf("{}")))
		}
		time.Sleep(5 * time.Second)
		noError(c.Err())
		noError(server.send(pushOf("{}")))
		<-c.Done()
		wantErr(t, c.Err(), rpc.ErrClosed, rpc.ErrOverflow)
	})
}
