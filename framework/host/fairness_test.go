package host_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

func TestFramesThatAStallBunchesAreTaken(t *testing.T) {
	for _, c := range []struct {
		limits       host.Limits
		stall        time.Duration
		frames, stay int
	}{
		{host.Limits{}, 5 * time.Second, 300, 1},
		{host.Limits{}, 25 * time.Second, 25 * 120, 1},
		{host.Limits{}, time.Hour, 2 * (240 + 30*120), 0},
		{host.Limits{FrameBurst: 240}, 5 * time.Second, 241, 0},
	} {
		bubble(t, func(t *testing.T) {
			r := serve(t, host.Options{Limits: c.limits})
			p := r.greet("ann")
			pass(c.stall)
			p.write([]byte(strings.Repeat(string(protocol.AppendControl(nil, protocol.Heartbeat{})), c.frames)))
			synctest.Wait()
			equal(t, fmt.Sprintf("connections after %+v", c), r.Stats().Connections, c.stay)
		})
	}
}

// sender sends a command at each update.
type sender struct {
	greeter
	refused int
}

func (s *sender) OnUpdate(time.Duration) { _, _ = s.ctx.Send(framework.Message{Opcode: opStall}) }

func (s *sender) OnMessage(d framework.Delivery) {
	if d.Refusal != nil {
		s.refused++
	}
}

func (r *rig) dialer(context.Context) (transport.Conn, error) { return r.dial(), nil }

func TestOurClientKeepsToTheFrameRate(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(1)
		game.TickRate, game.Views = 128, framework.ViewsOnRequest
		r := serve(t, host.Options{}, game)
		conn, err := client.Dial(t.Context(), r.dialer, client.Options{Games: []framework.Game{game}})
		must(t, err)
		defer conn.Close()
		s := new(sender)
		match, err := conn.Join(t.Context(), client.Request{Join: anyDiary, NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return s, nil }})
		must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		_, _ = match.Run(ctx) // it ends with ctx
		equal(t, "times expelled", r.Stats().Expelled, 0)
		if taken := int(r.Stats().FramesIn); taken < 118*120 || taken+s.refused < 128*120-30 {
			t.Fatalf("the host took %d frames, and the game was told of %d others", taken, s.refused)
		}
	})
}

func TestSeatHasABudgetOfBytes(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir})
		a, b := r.pair()
		junk := string(make([]byte, 64<<10-20))
		codes := map[int32]int{}
		for i := range 500 {
			if i%100 == 99 {
				a, _ = r.resume(a) // which gives no new budget
			}
			time.Sleep(9 * time.Millisecond)
			codes[a.call(opRefuse, junk).Code]++
		}
		equal(t, "codes", fmt.Sprint(codes), fmt.Sprint(map[int32]int{codeNo: 21, protocol.CodeBusy: 479}))
		if info, err := os.Stat(files(t, dir, "running")[0]); err != nil || info.Size() > 3<<19 {
			t.Fatalf("%d bytes on disk: %v", info.Size(), err)
		}
		equal(t, "the other seat is refused", b.call(opSay, "fine").Refused, false)
		a.seq = 0
		equal(t, "code of a call that comes again", a.call(opRefuse, junk).Code, codeNo)
	})
}

func TestOneUserCannotTakeEveryRoom(t *testing.T) {
	anonymous := func(_ context.Context, login *host.Login) error {
		if login.Addr = "[2001:db8::" + fmt.Sprint(time.Now().Nanosecond()%9999) + "]:1"; login.Name != "greedy" {
			login.Addr = "192.0.2.1"
		}
		return nil
	}
	for _, opts := range []host.Options{{Authenticate: userByName}, {Authenticate: anonymous, Limits: host.Limits{ByAddress: true}}} {
		bubble(t, func(t *testing.T) {
			opts.Limits.Rooms = 200
			r := serve(t, opts, diaryGame(1))
			for range 1000 {
				p := r.greet("greedy")
				p.send(anyDiary)
				p.frame()
				p.drop()
				pass(time.Microsecond)
			}
			equal(t, "rooms", r.Stats().Rooms, 32)
			contains(t, r.log.String(), "a client is over a limit", "32 places")
			if lines := strings.Count(r.log.String(), "over a limit"); lines > 20 {
				t.Fatalf("%d lines were logged", lines)
			}
			honest := r.greet("honest")
			honest.send(anyDiary)
			honest.enter()

			pass(2 * time.Minute)
			again := r.greet("greedy")
			again.send(anyDiary)
			again.enter()
		})
	}
}

func TestOnlyWalkingOutUsesUpRequests(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Limits: host.Limits{FrameBurst: 1000}}, diaryGame(1))
		p := r.greet("ann")
		for range 100 {
			p.send(anyDiary)
			p.enter()
			p.command(false, opWin, "")
			await[protocol.Result](p)
		}
		for range 60 {
			p.send(anyDiary)
			p.enter()
			p.send(protocol.Leave{})
			await[protocol.Leave](p)
		}
		p.send(anyDiary)
		contains(t, p.refused(protocol.CodeBusy), "60 requests")
		pass(time.Second)
		p.send(anyDiary)
		p.enter()
	})
}

func TestWrongCodesAreLimited(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Authenticate: userByName}, diaryGame(3))
		owner := r.greet("owner")
		owner.send(newDiary)
		right := protocol.Join{Mode: protocol.JoinCode, Code: next[protocol.Waiting](owner).Code}
		codes := map[int32]int{}
		for i := range 500 {
			p := r.greet("guesser")
			p.send(protocol.Join{Mode: protocol.JoinCode + protocol.JoinMode(i%2), Code: fmt.Sprint(i)})
			codes[next[protocol.Error](p).Code]++
			p.drop()
		}
		equal(t, "codes", fmt.Sprint(codes), fmt.Sprint(map[int32]int{protocol.CodeNoRoom: 20, protocol.CodeBusy: 480}))
		contains(t, r.log.String(), "user guesser", "wrong room codes")
		equal(t, "limited", r.Stats().Limited, 480)
		guesser, friend := r.greet("guesser"), r.greet("friend")
		guesser.send(right)
		guesser.refused(protocol.CodeBusy)
		friend.send(right)
		next[protocol.Waiting](friend)
	})
}

func TestIdleConnectionsMakeWay(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Limits: host.Limits{Connections: 5}})
		a, b := r.pair()
		inMenu := r.greet("in a menu")
		var mute []*peer
		for range 2 {
			near, far := transport.Pipe()
			r.ServeConn(pinged{far, time.Now().Add(24 * time.Hour)})
			p := newPeer(t, near)
			p.quiet()
			mute = append(mute, p)
		}
		pass(time.Hour)
		equal(t, "connections", r.Stats().Connections, 5)
		line := []*peer{mute[0], mute[1], inMenu}
		for i, p := range line {
			newcomer := r.greet("newcomer")
			newcomer.send(protocol.Join{Mode: protocol.JoinWatch, Code: a.RoomID})
			newcomer.enter()
			p.refused(protocol.CodeBusy)
			for j, other := range line {
				equal(t, "open", other.open(), j > i)
			}
		}
		r.connect().refused(protocol.CodeBusy)
		equal(t, "the players are connected", a.open() && b.open(), true)
	})
}

func TestRefusedLateJoinerClosesNoRoom(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(3)
		game.LateJoin, game.MinPlayers = true, 2
		r := serve(t, host.Options{}, game)
		a, _ := r.pair()
		unwelcome, request := r.greet("dan"), anyDiary
		request.Private = []byte("unwelcome")
		unwelcome.send(request)
		next[protocol.Waiting](unwelcome)
		welcome := r.greet("eve")
		welcome.send(anyDiary)
		next[protocol.Entered](welcome)
		equal(t, "diary", a.diary(), "3 joined;")
	})
}

func TestViewTooLargeForTheOutboxIsOneError(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(1)
		r := serve(t, host.Options{Limits: host.Limits{OutboxBytes: 8 << 10}}, game)
		conn, err := client.Dial(t.Context(), r.dialer, client.Options{})
		must(t, err)
		defer conn.Close()
		player := new(greeter)
		request := client.Request{Join: anyDiary, NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return player, nil }}
		wantOverflow := func(err error, rooms int64) {
			t.Helper()
			if refusal, ok := errors.AsType[*framework.Refusal](err); !ok || refusal.Code != protocol.CodeOverflow {
				t.Fatal(err)
			}
			pass(time.Minute)
			equal(t, "rooms started", r.Stats().RoomsStarted, rooms)
		}
		request.Private = make([]byte, 10<<10)
		_, err = conn.Join(t.Context(), request)
		wantOverflow(err, 1)
		equal(t, "what the host holds", r.Residue(), 0)
		contains(t, r.log.String(), "Limits.OutboxBytes")

		request.Private = nil
		match, err := conn.Join(t.Context(), request)
		must(t, err)
		room := match.Info().RoomID
		must(t, r.Signal(t.Context(), room, framework.Message{Opcode: opSay, Payload: make([]byte, 10<<10)}))
		_, err = match.Run(t.Context())
		wantOverflow(err, 2)
		watcher := r.greet("")
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: room})
		watcher.refused(protocol.CodeOverflow)
		for range 100 {
			watcher.send(protocol.Resume{Token: match.Info().Token})
			watcher.refused(protocol.CodeOverflow)
		}
		equal(t, "resumes that the room worked on", r.Stats().Resumes, 2)
	})
}

func TestOurClientThatMadeWayStaysAwayUntilItAsks(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var logins atomic.Int32
		r := serve(t, host.Options{Limits: host.Limits{Connections: 20}, Authenticate: func(context.Context, *host.Login) error { logins.Add(1); return nil }})
		var clients []*client.Conn
		for range 20 {
			c, err := client.Dial(t.Context(), r.dialer, client.Options{})
			must(t, err)
			defer c.Close()
			clients = append(clients, c)
		}
		pass(time.Minute)
		r.greet("first").send(anyDiary)
		pass(5 * time.Second)
		equal(t, "logins", logins.Load(), 21)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, _ = clients[0].Join(ctx, client.Request{Join: protocol.Join{Mode: protocol.JoinCode}})
		equal(t, "logins, once the one that made way asks for a match", logins.Load(), 22)
	})
}

func TestOneClientCannotTakeEveryLoad(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Authenticate: userByName, Load: func(ctx context.Context, id string, _ int32) (framework.Game, func(), error) {
			if id == "diary" {
				return diaryGame(2), nil, nil
			}
			time.Sleep(2 * time.Second)
			return framework.Game{}, nil, errors.New("not found")
		}})
		eve := r.greet("eve")
		for i := range 16 {
			eve.send(protocol.Join{GameID: fmt.Sprint("g", i), Version: 1})
			synctest.Wait()
			eve.send(protocol.Leave{})
			synctest.Wait()
		}
		ann := r.greet("ann")
		ann.send(anyDiary)
		next[protocol.Waiting](ann)
	})
}

func TestKeptPlacesAndConnectionsCountAgainstAUser(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Authenticate: userByName, Limits: host.Limits{Places: 10}})
		for range 10 {
			p := r.greet("eve")
			p.send(newDiary)
			next[protocol.Waiting](p)
			p.drop()
			synctest.Wait()
		}
		p := r.greet("eve")
		p.send(newDiary)
		contains(t, p.refused(protocol.CodeBusy), "10 places")
		for range 19 {
			r.greet("eve")
		}
		extra := r.connect()
		extra.send(protocol.Hello{Version: 1, Name: "eve"})
		contains(t, extra.refused(protocol.CodeBusy), "20 connections")
		p.drop()
		synctest.Wait()
		r.greet("eve")
	})
}

func TestNewcomersDoNotDisplaceEachOther(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Limits: host.Limits{Connections: 10}})
		for range 10 {
			r.greet("idle")
		}
		pass(time.Hour)
		a := r.connect()
		pass(20 * time.Millisecond)
		r.connect()
		pass(20 * time.Millisecond)
		a.send(protocol.Hello{Version: 1})
		next[protocol.Welcome](a)
	})
}

// narrow is a link that takes a megabyte a second.
type narrow struct{ transport.Conn }

func (n narrow) WriteFrames(frames []byte) error {
	time.Sleep(time.Duration(len(frames)) * time.Microsecond)
	return n.Conn.WriteFrames(frames)
}

func TestBacklogOfOnePlayerCutsNobodyOff(t *testing.T) {
	for name, c := range map[string]struct{ view, event, commands int }{
		"large views": {16 << 10, 0, 300},
		"many events": {0, 2 << 10, 3000},
	} {
		bubble(t, func(t *testing.T) {
			r := serve(t, host.Options{})
			var players []*peer
			for range 2 {
				near, far := transport.Pipe()
				r.ServeConn(narrow{far})
				p := newPeer(t, near)
				p.send(protocol.Hello{Version: 1})
				p.send(anyDiary)
				players = append(players, p)
			}
			a := players[0]
			a.enter()
			a.call(opSay, strings.Repeat("x", c.view))
			pass(29 * time.Second)
			for range c.commands {
				a.command(false, opShout, fmt.Sprint(c.event))
			}
			a.command(false, opSay, "the end")
			pass(5 * time.Second)
			for _, p := range players {
				frames, open := p.rest()
				events := 0
				for _, f := range frames {
					if f.Channel == protocol.ChannelGame && f.Opcode == opShout {
						events++
					}
				}
				equal(t, name+": open, and events", fmt.Sprint(open, events), fmt.Sprint(true, c.commands))
				contains(t, string(frames[len(frames)-1].Payload), "the end;")
			}
		})
	}
}

func TestUnityClientIsToldOfAFrameThatIsTooLarge(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{}, diaryGame(1)).connect()
		p.send(protocol.MatchRequest{GameID: "diary", Version: 1})
		next[protocol.MatchFound](p)
		p.send(protocol.GameInput{GameOpcode: opShout, Payload: []byte("2000000")})
		p.refused(protocol.CodeOverflow)
	})
}
