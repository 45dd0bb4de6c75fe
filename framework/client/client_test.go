package client_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/protocol"
)

func TestLifeOfAMatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		match, p := s.enter(entered)
		_, err := s.conn.Join(t.Context(), client.Request{NewClient: p.new})
		is(t, err, framework.ErrInvalid)
		p.call("a")
		must(t, match.Pump(time.Second))
		equal(t, "sent", s.heard(), "1:a")
		s.out <- protocol.AppendFrame(protocol.AppendFrame(nil, protocol.Frame{Opcode: protocol.OpView, Payload: []byte{0x80}}), protocol.Frame{Opcode: 999})
		s.send(protocol.Answer{Seq: 1}, protocol.Result{}, protocol.View{})
		result, err := match.Run(t.Context())
		must(t, err)
		equal(t, "reason", result.Reason, framework.EndFinished)
		must(t, match.Close())
		equal(t, "callbacks", p.saw(), "update 1s, answer 1, exit finished")
		equal(t, "sent", s.heard(), "Leave")
		_, err = p.ctx.Send(framework.Message{})
		is(t, err, framework.ErrOver)
		is(t, match.Pump(0), framework.ErrOver)
		time.Sleep(time.Second)
		equal(t, "status", s.conn.Status(), client.Status{Connected: true, RTT: latency})
	})
}

func TestCallsAreSentAgainAndSendsAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		match, p := s.enter(entered)
		p.call("answered")
		p.call("lost")
		p.send("lost")
		must(t, pump(match))
		s.send(protocol.Answer{Seq: 1, Refused: true, Code: 9})
		synctest.Wait()
		s.cut()
		p.send("offline")
		p.call("offline")
		must(t, pump(match))
		equal(t, "sent", s.heard(), "resume T")

		again := entered
		again.LastSeq, again.Players = 2, []protocol.Player{{ID: 1}, {ID: 2}}
		s.send(again, protocol.View{Seq: 2})
		equal(t, "sent", s.heard(), "2:lost, 5:offline")
		s.send(protocol.Answer{Seq: 1, Refused: true, Code: 9}, protocol.Answer{Seq: 2}, protocol.Answer{Seq: 2})
		must(t, pump(match))
		equal(t, "callbacks", p.saw(), "answer 1 code 9, roster 0, view 2, answer 2")
		equal(t, "reconnects", s.conn.Status().Reconnects, 1)
	})
}

func TestCallsAreSentAgainOldestFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		match, p := s.enter(entered)
		var window []string
		for i := range 66 { // of which two wait behind the rest
			p.call("")
			window = append(window, fmt.Sprint(i+1, ":"))
		}
		must(t, pump(match))
		s.heard()
		s.cut()
		s.send(entered)
		equal(t, "sent", s.heard(), "resume T, "+strings.Join(window[:64], ", "))
	})
}

func TestBurstIsPacedAndArrivesWhole(t *testing.T) {
	for _, told := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s := dial(t, client.Options{})
			match, p := s.enter(entered)
			if s.tellsRate.Store(told); told {
				s.cut()
			} else {
				s.send(protocol.Error{Code: protocol.CodeTooFast})
				s.line = <-s.links
			}
			s.send(entered)
			time.Sleep(time.Second)
			for range 300 {
				p.send("")
			}
			must(t, pump(match))
			var sent []int
			for range 3 {
				sent = append(sent, strings.Count(s.heard(), ":"))
				time.Sleep(time.Second)
			}
			equal(t, "commands in each second", fmt.Sprint(sent), "[120 118 62]")
		})
	}
}

func TestPlaceThatWasNotKeptIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		go func() {
			<-s.frames
			s.send(protocol.Waiting{Code: "C", Token: "W"})
			synctest.Wait()
			s.cut()
			heard := s.heard()
			s.send(protocol.Error{Code: protocol.CodeUnavailable})
			s.line = <-s.links
			s.send(protocol.Error{Code: protocol.CodeNoSeat})
			if heard += "; " + s.heard(); heard != "resume W; resume W, join 2 C" {
				t.Errorf("it sent %q", heard)
			}
			s.send(entered)
		}()
		_, err := s.conn.Join(t.Context(), client.Request{Join: protocol.Join{Mode: protocol.JoinCreate}, NewClient: new(spy).new})
		must(t, err)
	})
}

func TestLimitsOnCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		match, p := s.enter(entered)
		p.call(strings.Repeat("x", 100))
		for range 65 {
			p.call("")
		}
		must(t, pump(match))
		equal(t, "calls in flight", strings.Count(s.heard(), ":"), 64)
		s.send(protocol.Answer{Seq: 2})
		equal(t, "sent", s.heard(), "66:")
		for range 1025 {
			p.call("")
			must(t, match.Pump(0))
		}
		must(t, pump(match))
		equal(t, "callbacks", p.saw(), fmt.Sprintf("answer 1 code %d, answer 2, answer 1091 code %d", protocol.CodeTooLarge, protocol.CodeBusy))
	})
}

func TestHowAMatchIsLost(t *testing.T) {
	for name, c := range map[string]struct {
		lose  func(*stage)
		check func(*testing.T, error)
	}{
		"replaced": {
			func(s *stage) {
				s.send(protocol.Error{Code: protocol.CodeReplaced})
				synctest.Wait()
				s.cut()
				equal(s.t, "sent", s.heard(), "")
			},
			func(t *testing.T, err error) { refused(t, err, protocol.CodeReplaced) },
		},
		"seat gone": {
			func(s *stage) { s.cut(); s.send(protocol.Error{Code: protocol.CodeNoSeat}) },
			func(t *testing.T, err error) { refused(t, err, protocol.CodeNoSeat) },
		},
		"denied on return": {
			func(s *stage) { s.refuse.Store(protocol.CodeDenied); s.far.Close() },
			func(t *testing.T, err error) { is(t, err, client.ErrClosed); refused(t, err, protocol.CodeDenied) },
		},
		"closed": {
			func(s *stage) { s.conn.Close(); equal(s.t, "sent", s.heard(), "") },
			func(t *testing.T, err error) { is(t, err, client.ErrClosed) },
		},
		"panic": {
			func(s *stage) { s.send(protocol.View{State: []byte("panic")}) },
			func(t *testing.T, err error) {
				if p, ok := errors.AsType[*framework.PanicError](err); !ok || p.Text != "bad frame of mind" {
					t.Fatal(err)
				}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := dial(t, client.Options{})
				match, p := s.enter(entered)
				c.lose(s)
				result, err := match.Run(t.Context())
				c.check(t, err)
				equal(t, "reason", result.Reason, framework.EndExited)
				equal(t, "calls of OnExit", strings.Count(p.saw(), "exit exited"), 1)
			})
		})
	}
}

func TestReconnectBacksOffAndGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		match, _ := s.enter(entered)
		s.refuse.Store(protocol.CodeBusy)
		time.AfterFunc(time.Minute, func() { s.down.Store(true) })
		s.far.Close()
		began := time.Now()
		_, err := match.Run(t.Context())
		is(t, err, client.ErrClosed)
		equal(t, "time", time.Since(began), 2*time.Minute)
		if n := s.dials.Load(); n < 40 || n > 90 || !strings.Contains(err.Error(), "the host is down") {
			t.Fatalf("%d dials: %v", n, err)
		}
	})
}

func TestSilentHostIsDialedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		watching := entered
		watching.Self, watching.Token = 0, ""
		s.enter(watching)
		time.Sleep(time.Hour)
		equal(t, "dials", s.dials.Load(), 1)
		s.silent.Store(true)
		began := time.Now()
		s.line = <-s.links
		if took := time.Since(began); took < 6*time.Second || took > 8200*time.Millisecond {
			t.Fatalf("after %v", took)
		}
		equal(t, "sent", s.heard(), "join 3 R")
	})
}

func TestCancelledJoinIsNotMistakenForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, p := dial(t, client.Options{}), new(spy)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := s.conn.Join(ctx, client.Request{NewClient: p.new})
		is(t, err, context.DeadlineExceeded)
		equal(t, "sent", s.heard(), "join 0 , Leave")
		second := entered
		second.RoomID = "second"
		time.AfterFunc(time.Second, func() { s.send(entered, protocol.Result{}, protocol.Leave{}, second) })
		match, err := s.conn.Join(t.Context(), client.Request{NewClient: p.new})
		must(t, err)
		equal(t, "room", match.Info().RoomID, "second")
	})
}

func TestGameIsLoadedWhileWaitingAndReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loaded, released int
		p := new(spy)
		s := dial(t, client.Options{Load: func(_ context.Context, id string, version int32) (framework.Game, func(), error) {
			if id != "g" {
				return framework.Game{}, nil, context.Canceled
			}
			loaded++
			newClient := func(framework.Env) (framework.Client, error) { return p, nil }
			return framework.Game{ID: id, Version: version, NewClient: newClient}, func() { released++ }, nil
		}})
		_, err := s.conn.Join(t.Context(), client.Request{Join: protocol.Join{GameID: "missing", Version: 1}})
		is(t, err, context.Canceled)
		equal(t, "sent", s.heard(), "")

		go func() {
			<-s.frames
			s.send(protocol.Waiting{GameID: "g", Version: 1, Code: "C"})
			synctest.Wait()
			if loaded != 1 || s.conn.Begin() == nil {
				t.Error("the game was not loaded, or a guest could begin")
			}
			s.cut()
			if got := s.heard(); got != "join 2 C" {
				t.Errorf("after reconnecting it sent %q", got)
			}
			s.send(entered, protocol.Result{})
		}()
		match, err := s.conn.Join(t.Context(), client.Request{Join: protocol.Join{Mode: protocol.JoinCode, Code: "C"}})
		must(t, err)
		equal(t, "released", released, 0)
		_, err = match.Run(t.Context())
		must(t, err)
		equal(t, "loaded and released", fmt.Sprint(loaded, released, p.calls), "1 1 [enter exit finished]")
	})
}

func TestGameThatIsNotPumpedHoldsUpTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := dial(t, client.Options{})
		match, p := s.enter(entered)
		for range 20 {
			s.send(protocol.View{State: make([]byte, 1<<20)})
		}
		for total := 0; total < 20; {
			must(t, pump(match))
			n := strings.Count(p.saw(), "view")
			if total += n; n == 0 || n > 5 {
				t.Fatalf("%d MiB in one pump", n)
			}
		}
	})
}

// FuzzHost has a client take any bytes from its host.
func FuzzHost(f *testing.F) {
	var data []byte
	for _, m := range []protocol.Control{protocol.Answer{Seq: 1}, entered, protocol.Roster{}, protocol.Waiting{}, protocol.Leave{}, protocol.Error{Code: -112}, protocol.Result{}} {
		data = protocol.AppendControl(data, m)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		synctest.Test(t, func(t *testing.T) {
			s := dial(t, client.Options{})
			match, p := s.enter(entered)
			p.call("a")
			must(t, pump(match))
			s.out <- data
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, _ = match.Run(ctx) // any error is fair
			equal(t, "calls of OnExit", strings.Count(p.saw(), "exit "), 1)
		})
	})
}
