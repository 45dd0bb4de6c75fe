package host_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

func TestLimitInboundFrame(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, _ := r.pair()
		a.write(protocol.AppendFrame(nil, protocol.Frame{Channel: 1, Opcode: opRefuse, Payload: make([]byte, 64<<10)}))
		equal(t, "code", await[protocol.Answer](a).Code, codeNo)
		a.write(protocol.AppendFrame(nil, protocol.Frame{Channel: 1, Opcode: opRefuse, Payload: make([]byte, 64<<10+1)}))
		a.refused(protocol.CodeTooLarge)
		equal(t, "open", a.open(), false)
		r.resume(a)
	})
}

func TestLimitFrameRate(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{}).connect()
		beat := func(n int) {
			for i := range n {
				p.send(protocol.Heartbeat{ClientTimeMs: int64(i)})
				equal(t, "echo", next[protocol.Heartbeat](p).ClientTimeMs, int64(i))
			}
		}
		beat(240)
		pass(time.Second)
		beat(120)
		p.send(protocol.Heartbeat{})
		p.refused(protocol.CodeTooFast)
		equal(t, "open", p.open(), false)
	})
}

func TestLimitOutbox(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(2)
		game.Views = framework.ViewsOnRequest
		r := serve(t, host.Options{}, game)
		a, _ := r.pair()
		synctest.Wait() // until no write is under way, as that counts too
		const header = 6
		a.command(false, opShout, fmt.Sprint(1<<20-header))
		equal(t, "payload", len(a.frame().Payload), 1<<20-header)
		synctest.Wait()
		a.command(false, opShout, fmt.Sprint(1<<20-header+1))
		equal(t, "open", a.open(), false)
		contains(t, r.log.String(), "too much is waiting")
		r.resume(a)
	})
}

func TestLimitInbox(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Limits: host.Limits{FrameBurst: 2000}})
		a, b := r.pair()
		b.command(false, opStall, "1s")
		synctest.Wait()
		for range 1024 {
			a.command(true, opRefuse, "")
		}
		a.hearsNothing()
		a.command(false, opSay, "one too many")
		equal(t, "answer", next[protocol.Answer](a), protocol.Answer{Seq: 1025, Refused: true, Code: protocol.CodeBusy, Text: "the room has too much to do"})
		// The other player and the server still have their shares.
		b.command(false, opSay, "mine")
		signals := make(chan error, 129)
		for range cap(signals) {
			go func() { signals <- r.Signal(t.Context(), a.RoomID, framework.Message{Opcode: opStall}) }()
		}
		if err := <-signals; !errors.Is(err, host.ErrBusy) {
			t.Fatal(err)
		}
		synctest.Wait()
		b.drop() // which must not be lost
		for seq := range uint32(1024) {
			equal(t, "answer", await[protocol.Answer](a), protocol.Answer{Seq: seq + 1, Refused: true, Code: codeNo, Text: "no"})
		}
		equal(t, "diary", a.diary(), "2 says mine;2 dropped;")
		for range cap(signals) - 1 {
			must(t, <-signals)
		}
	})
}

func TestLimitSilence(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		a.quiet()
		pass(4 * time.Second)
		a.call(opSay, "last words")
		pass(30*time.Second - 1)
		equal(t, "open", a.open(), true)
		pass(1)
		equal(t, "open", a.open(), false)
		equal(t, "the one with heartbeats is open", b.open(), true)
		r.resume(a)
	})
}

// pinged is a transport whose peer answers pings for a while.
type pinged struct {
	transport.Conn
	until time.Time
}

func (p pinged) Ping(ctx context.Context) error {
	if time.Now().After(p.until) {
		<-ctx.Done()
	}
	return ctx.Err()
}

func TestPongsCountAsLife(t *testing.T) {
	bubble(t, func(t *testing.T) {
		near, far := transport.Pipe()
		serve(t, host.Options{}).ServeConn(pinged{far, time.Now().Add(5 * time.Minute)})
		p := newPeer(t, near)
		p.quiet()
		pass(5 * time.Minute)
		equal(t, "open", p.open(), true)
		pass(30 * time.Second)
		equal(t, "open", p.open(), false)
	})
}

func TestLimitBlockedWrite(t *testing.T) {
	// The limit counts from the blocked write, however long ago the last good one was.
	for _, gap := range []time.Duration{0, 2 * time.Second, 5 * time.Second, 7 * time.Second} {
		bubble(t, func(t *testing.T) {
			r := serve(t, host.Options{})
			a, b := r.pair()
			synctest.Wait()
			close(b.deaf)
			a.call(opSay, "read")
			pass(gap)
			a.call(opSay, "unread")
			pass(5*time.Second - 1)
			equal(t, "connections", r.Stats().Connections, 2)
			pass(1)
			equal(t, "connections", r.Stats().Connections, 1)
			r.resume(b)
		})
	}
}

func TestLimitBotWaitAndGrace(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{}, diaryGame(3))
		began := time.Now()
		a, b := r.greet("ann"), r.greet("")
		a.send(anyDiary)
		pass(4 * time.Second)
		b.send(anyDiary)
		a.enter()
		equal(t, "wait", time.Since(began), 10*time.Second)
		equal(t, "players", fmt.Sprint(a.Players), "[{1 ann false} {2 player 2 false} {-1 bot 1 true}]")
		b.drop()
		pass(15*time.Second - 1)
		equal(t, "takeovers", r.Stats().Takeovers, 0)
		pass(1)
		equal(t, "takeovers", r.Stats().Takeovers, 1)
	})
}

func TestLimitRoomWithNoPerson(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		watcher := r.greet("")
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: a.RoomID})
		a.drop()
		pass(10 * time.Minute)
		b.drop()
		began := time.Now()
		equal(t, "reason", framework.EndReason(await[protocol.Result](watcher).Reason), framework.EndAborted)
		equal(t, "time", time.Since(began), 2*time.Minute)
	})
}

func TestLimitConnectionsRoomsAndSpectators(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Limits: host.Limits{Connections: 4, Rooms: 1, Spectators: 1}})
		a, _ := r.pair()
		c, d, extra := r.greet("c"), r.greet("d"), r.connect()
		contains(t, extra.refused(protocol.CodeBusy), "4 connections")
		equal(t, "open", extra.open(), false)
		c.send(anyDiary)
		contains(t, c.refused(protocol.CodeBusy), "1 rooms")
		c.send(protocol.Join{Mode: protocol.JoinWatch, Code: a.RoomID})
		c.enter()
		d.send(protocol.Join{Mode: protocol.JoinWatch, Code: a.RoomID})
		d.refused(protocol.CodeRoomFull)

		a.call(opWin, "")
		d.drop()
		synctest.Wait()
		e := r.greet("e")
		e.send(anyDiary)
		e.enter()
	})
}

func TestNegativeLimitIsRefused(t *testing.T) {
	_, err := host.New(t.Context(), host.Options{Limits: host.Limits{Grace: -time.Second}})
	if !errors.Is(err, framework.ErrInvalid) || !strings.Contains(err.Error(), "Limits.Grace") {
		t.Fatal(err)
	}
}

func TestNames(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		for _, name := range []string{"<img src=x onerror=alert(1)>", "地主", "👩\u200d🚀", strings.Repeat("x", 64)} {
			p := r.connect()
			p.send(protocol.Hello{Version: 7, Name: " " + name + "\r\n"})
			equal(t, "welcome", next[protocol.Welcome](p), protocol.Welcome{Version: 1, Name: name, SilenceMs: 30_000, MaxPayload: 64 << 10, FrameRate: 120, FrameBurst: 240})
		}
		for _, name := range []string{strings.Repeat("x", 65), "a\nb", "\x1b[2J", "\xff", "a\u202eb", "a\u2028b"} {
			p := r.connect()
			p.send(protocol.Hello{Version: 1, Name: name})
			p.refused(protocol.CodeInvalid)
			equal(t, "open", p.open(), false)
		}
	})
}

func TestLimitsOfARequest(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{}).greet("ann")
		request := func(private, params int) protocol.Join {
			m := protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1, Private: make([]byte, private), Params: map[string]string{}}
			for i := range params {
				m.Params[fmt.Sprint(i)] = ""
			}
			return m
		}
		for _, m := range []protocol.Join{request(16<<10+1, 0), request(0, 65), {Mode: 5}} {
			p.send(m)
			p.refused(protocol.CodeInvalid)
		}
		p.send(request(16<<10, 64))
		next[protocol.Waiting](p)
	})
}

func TestCancelledRequestsCannotPileUpInAHook(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{Admit: func(context.Context, *host.Request) error { time.Sleep(time.Second); return nil }}).greet("ann")
		for range 4 {
			p.send(anyDiary)
			p.send(protocol.Leave{})
			next[protocol.Leave](p)
		}
		p.send(anyDiary)
		p.refused(protocol.CodeBusy)
		pass(time.Second)
		p.hearsNothing()
	})
}
