package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/rpc"
)

// callMany makes n calls at once, each of which must get its own number back.
func callMany(t *testing.T, c *rpc.Conn, n int, text string) *sync.WaitGroup {
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			if got, err := tested.Call(t.Context(), c, &note{N: i, Text: text}); err != nil || got.N != i {
				t.Errorf("call %d got %v, %v", i, got, err)
			}
		})
	}
	return &calls
}

func TestThousandCallsOutOfOrderAcrossWrap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := rawServer(t, nil, rpc.Options{})
		c.SetLastSeq(math.MaxUint32 - 500)
		calls := callMany(t, c, 1000, "")
		var requests []rpc.Packet
		seqs := make(map[uint32]bool)
		for range 1000 {
			p := server.next()
			requests, seqs[p.Seq] = append(requests, p), true
		}
		if len(seqs) != 1000 || !seqs[math.MaxUint32] || !seqs[0] || !seqs[499] {
			t.Errorf("%d distinct seqs, or no wrap among them", len(seqs))
		}
		for i := range 1000 {
			server.reflect(requests[(i*617+999)%1000])
		}
		calls.Wait()
	})
}

func TestHandlersRunConcurrentlyUpToTheLimit(t *testing.T) {
	for _, limit := range []struct{ option, want int }{{0, 64}, {1, 1}, {1000, 1000}} {
		synctest.Test(t, func(t *testing.T) {
			started, release := make(chan int, 1000), make(chan struct{})
			s := newServer(func(_ context.Context, _ *rpc.Conn, n *note) (*note, error) {
				started <- n.N
				<-release
				time.Sleep(time.Duration(1000-n.N) * time.Microsecond)
				return n, nil
			}, rpc.Options{MaxCalls: limit.option})
			c := connect(t, s, nil, rpc.Options{})
			c.SetLastSeq(math.MaxUint32 - 500)
			calls := callMany(t, c, 1000, "")
			synctest.Wait()
			if len(started) != limit.want {
				t.Errorf("MaxCalls %d: %d handlers run, want %d", limit.option, len(started), limit.want)
			}
			close(release)
			calls.Wait()
		})
	}
}

func TestSeqInUseIsSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := rawServer(t, nil, rpc.Options{})
		first := callMany(t, c, 1, "")
		slow := server.next()
		c.SetLastSeq(slow.Seq - 1)
		second := callMany(t, c, 1, "")
		fast := server.next()
		if fast.Seq == slow.Seq {
			t.Fatal("two waiting calls share a seq")
		}
		server.reflect(fast)
		second.Wait()
		server.reflect(slow)
		first.Wait()
	})
}

func TestBrokenConnectionEndsEveryCall(t *testing.T) {
	for _, how := range []string{"network", "client", "server"} {
		t.Run(how, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				accepted := make(chan *rpc.Conn, 1)
				nc, served := dial(t, newServer(untilClosed, rpc.Options{
					OnConnect: func(c *rpc.Conn) { accepted <- c },
					OnError:   func(_ *rpc.Conn, err error) { t.Errorf("OnError(%v)", err) },
				}))
				c := rpc.NewClient(nc, nil, rpc.Options{})
				var calls sync.WaitGroup
				for range 1000 {
					calls.Go(func() {
						_, err := tested.Call(t.Context(), c, nil)
						wantErr(t, err, rpc.ErrClosed)
					})
				}
				synctest.Wait()
				start := time.Now()
				map[string]io.Closer{"network": nc, "client": c, "server": <-accepted}[how].Close()
				calls.Wait()
				if err := <-served; err != nil || time.Since(start) > 0 {
					t.Errorf("ServeConn returned %v after %v", err, time.Since(start))
				}
				_, err := echo.Call(t.Context(), c, nil)
				wantErr(t, err, rpc.ErrClosed)
				wantErr(t, news.Send(c, nil), rpc.ErrClosed)
			})
		})
	}
}

func TestLateAndRepeatedResponsesAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := rawServer(t, nil, rpc.Options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := tested.Call(ctx, c, &note{N: 99})
		wantErr(t, err, context.DeadlineExceeded)
		late := server.next()

		calls := callMany(t, c, 1, "")
		current := server.next()
		for _, p := range []rpc.Packet{late, current, current, late} {
			server.reflect(p)
		}
		calls.Wait()
		if c.Err() != nil {
			t.Error(c.Err())
		}
	})
}

func TestResponseJustBeforeHangUpCounts(t *testing.T) {
	for range 50 {
		synctest.Test(t, func(t *testing.T) {
			c, server := rawServer(t, nil, rpc.Options{})
			calls := callMany(t, c, 1, "")
			server.reflect(server.next())
			server.Close()
			calls.Wait()
		})
	}
}

func TestUnreadableResponses(t *testing.T) {
	for name, spoil := range map[string]func(*rpc.Packet){
		"other id":   func(p *rpc.Packet) { p.ProtoID++ },
		"not JSON":   func(p *rpc.Packet) { p.Body = []byte("\x1b[2J") },
		"null":       func(p *rpc.Packet) { p.Body = []byte("null") },
		"wrong type": func(p *rpc.Packet) { p.Body = []byte(`{"n":"x"}`) },
		"huge code":  func(p *rpc.Packet) { p.Body = []byte(`{"code":4294967296}`) },
		"compressed": func(p *rpc.Packet) { p.Compressed = true },
		"encrypted":  func(p *rpc.Packet) { p.Encrypted = true },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, server := rawServer(t, nil, rpc.Options{})
				go func() {
					p := server.next()
					spoil(&p)
					server.reflect(p)
					server.reflect(server.next())
				}()
				_, err := echo.Call(t.Context(), c, nil)
				wantErr(t, err, protocol.ErrMalformed)
				wantAlive(t, c)
			})
		})
	}
}

func TestEveryRequestGetsOneResponse(t *testing.T) {
	const internal = `{"code":-3,"msg":"internal error"}`
	huge := strings.Repeat("x", rpc.MaxBody)
	fail := func(err error) func() (*note, error) { return func() (*note, error) { return nil, err } }
	for _, tc := range []struct {
		name     string
		req      rpc.Packet
		handle   func() (*note, error)
		want     string // the start of the response
		reported string
	}{
		{"success", request(echo, 5, `{"n":4,"unknown":1}`), nil, `{"code":0,"msg":"","n":4}`, ""},
		{"nil response", request(tested, 5, "{}"), fail(nil), `{"code":0,"msg":""}`, ""},
		{"unknown id", request(77, 5, "{}"), nil, `{"code":-1,"msg":"unknown proto id 77"}`, ""},
		{"bad body", request(echo, 5, `{"n":`), nil, `{"code":-2,`, ""},
		{"empty body", request(echo, 5, ""), nil, `{"code":-2,`, ""},
		{"long bad body", request(echo, 5, `{"n":`+strings.Repeat("9", 65529)+"}"), nil, `{"code":-2,`, ""},
		{"own code", request(tested, 5, "{}"), fail(fmt.Errorf("wrapped: %w", &rpc.Error{Code: 9, Msg: "满"})), `{"code":9,"msg":"满"}`, ""},
		{"plain error", request(tested, 5, "{}"), fail(errors.New("secret")), internal, "secret"},
		{"error with code 0", request(tested, 5, "{}"), fail(&rpc.Error{Msg: "oops"}), internal, "oops"},
		{"nil *Error", request(tested, 5, "{}"), fail((*rpc.Error)(nil)), internal, "request 2"},
		{"panic", request(tested, 5, "{}"), func() (*note, error) { panic("boom\n") }, internal, `panic: "boom\n"`},
		{"Goexit", request(tested, 5, "{}"), func() (*note, error) { runtime.Goexit(); return nil, nil }, internal, "Goexit"},
		{"huge response", request(tested, 5, "{}"), func() (*note, error) { return &note{Text: huge}, nil }, `{"code":-4,`, "65535"},
		{"huge msg", request(tested, 5, "{}"), fail(&rpc.Error{Code: 1, Msg: huge}), `{"code":-4,`, "65535"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var reported string
				nc, _ := dial(t, newServer(
					func(context.Context, *rpc.Conn, *note) (*note, error) { return tc.handle() },
					rpc.Options{MaxCalls: 1, OnError: func(_ *rpc.Conn, err error) { reported += err.Error() }},
				))
				client := raw(nc)
				got := client.ask(tc.req)
				if got.Type != rpc.Response || got.Seq != 5 || got.ProtoID != tc.req.ProtoID || !strings.HasPrefix(string(got.Body), tc.want) {
					t.Errorf("got %v %d %d %.200s, want %s", got.Type, got.Seq, got.ProtoID, got.Body, tc.want)
				}
				synctest.Wait()
				if !strings.Contains(reported, tc.reported) || (reported == "") != (tc.reported == "") {
					t.Errorf("OnError got %q, want %q", reported, tc.reported)
				}
				if next := client.ask(request(echo, 6, "{}")); next.Seq != 6 || codeOf(next.Body) != 0 {
					t.Errorf("the next packet is %+v", next)
				}
			})
		})
	}
}

func TestSizeLimitsOfACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connect(t, newServer(echoNote, rpc.Options{}), nil, rpc.Options{})
		call := func(size int) error {
			_, err := echo.Call(t.Context(), c, &note{Text: strings.Repeat("x", size)})
			return err
		}
		longestAnswered := rpc.MaxBody - len(`{"code":0,"msg":"","text":""}`)
		longestSent := rpc.MaxBody - len(`{"text":""}`)
		noError(call(longestAnswered))
		wantCode(t, call(longestAnswered+1), rpc.CodeTooLarge)
		wantCode(t, call(longestSent), rpc.CodeTooLarge)
		wantErr(t, call(longestSent+1), rpc.ErrTooLarge)
		wantErr(t, news.Send(c, &note{Text: strings.Repeat("x", longestSent+1)}), rpc.ErrTooLarge)
		wantAlive(t, c)
	})
}

func TestIDRegisteredTwice(t *testing.T) {
	type other struct{}
	var mux rpc.Mux
	noError(echo.Handle(&mux, echoNote))
	for second, err := range map[string]error{
		"untilClosed":    echo.Handle(&mux, untilClosed),
		"rpc_test.other": rpc.Topic[other](echo).Handle(&mux, func(context.Context, *rpc.Conn, *other) {}),
	} {
		missing := func(part string) bool { return !strings.Contains(fmt.Sprint(err), part) }
		if slices.ContainsFunc([]string{"proto id 1 ", "rpc_test.note", "echoNote", second}, missing) {
			t.Errorf("%v does not name both handlers", err)
		}
	}
}
