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
	"github.com/minigame/minigame/protocol"
)

var newDiary = protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1}

func TestPrivateRoom(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{}, diaryGame(4))
		first, ann, bob, watcher := r.greet("first"), r.greet("ann"), r.greet("bob"), r.greet("")
		create := newDiary
		create.Params = map[string]string{"topic": "cats"}
		first.send(create)
		code := next[protocol.Waiting](first).Code
		ann.send(protocol.Join{Mode: protocol.JoinCode, Code: " " + strings.ToLower(code) + "\n", Private: []byte("a deck")})
		equal(t, "owner", next[protocol.Waiting](ann).Owner, false)
		bob.send(protocol.Join{Mode: protocol.JoinCode, Code: code, Params: map[string]string{"topic": "dogs"}})
		equal(t, "names", fmt.Sprint(next[protocol.Waiting](bob).Names), "[first ann bob]")
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: code})
		equal(t, "taken", next[protocol.Waiting](watcher).Taken, 3)
		bob.send(protocol.Begin{})
		bob.refused(protocol.CodeOutOfPlace)

		pass(time.Hour)
		ann.rest()
		first.drop()
		equal(t, "owner", next[protocol.Waiting](ann).Owner, true)
		ann.send(protocol.Begin{})
		equal(t, "view", ann.enter(), "1 brings a deck;topic cats;")
		equal(t, "players", len(ann.Players), 4)
		equal(t, "code", ann.Code, code)
		watcher.enter()
		equal(t, "what a spectator is told", fmt.Sprint(watcher.Self, watcher.Token, watcher.Code), "0")
		equal(t, "code", watcher.call(opSay, "psst").Code, protocol.CodeOutOfPlace)

		late := r.greet("late")
		late.send(protocol.Join{Mode: protocol.JoinCode, Code: code})
		late.refused(protocol.CodeRoomFull)
		late.send(protocol.Join{Mode: protocol.JoinCode, Code: ann.RoomID})
		late.refused(protocol.CodeNoRoom)
	})
}

func TestCreatorIsToldOfBadParams(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(2)
		game.CheckParams = func(map[string]string) error { return errors.New("no such topic") }
		r := serve(t, host.Options{}, game)
		p := r.greet("ann")
		p.send(newDiary)
		contains(t, p.refused(protocol.CodeInvalid), "no such topic")
		equal(t, "what the host holds", r.Residue(), 0)
	})
}

func TestGameWithoutBotsWaitsForItsFewestPlayers(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(3)
		game.NewBot, game.MinPlayers = nil, 2
		r := serve(t, host.Options{}, game)
		a, b := r.greet("ann"), r.greet("bob")
		a.send(newDiary)
		next[protocol.Waiting](a)
		a.send(protocol.Begin{})
		contains(t, a.refused(protocol.CodeOutOfPlace), "needs 2 players")
		a.send(protocol.Leave{})
		a.send(anyDiary)
		pass(time.Minute)
		equal(t, "waiting", r.Stats().Waiting, 1)
		b.send(anyDiary)
		a.enter()
		equal(t, "players", len(a.Players), 2)
		b.drop()
		pass(time.Minute)
		equal(t, "diary", a.diary(), "2 dropped;")
	})
}

func TestBotReplacesAPlayerWhoLeaves(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		b.send(protocol.Leave{})
		next[protocol.Leave](b)
		pass(time.Second)
		equal(t, "diary", a.diary(), "2 left;2 taken over;2 says beep;")
		b.hearsNothing()
		b.send(protocol.Resume{Token: b.Token})
		b.refused(protocol.CodeNoSeat)
	})
}

func TestLateJoin(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(2)
		game.LateJoin = true
		opts := host.Options{DataDir: t.TempDir()}
		r := serve(t, opts, game)
		a, b := r.pair()
		b.send(protocol.Leave{})
		synctest.Wait()
		c := r.greet("cat")
		c.send(anyDiary)
		equal(t, "view", c.enter(), "2 left;3 joined;")
		equal(t, "roster", await[protocol.Roster](a).Players[2].Name, "cat")

		must(t, r.Close())
		r = serve(t, opts, game)
		a, _ = r.resume(a)
		c, _ = r.resume(c)
		equal(t, "id", c.Self, 3)
		c.send(protocol.Leave{})
		synctest.Wait()
		d, request := r.greet("dan"), anyDiary
		request.Private = []byte("unwelcome")
		d.send(request)
		next[protocol.Waiting](d)
		if d.enter(); d.RoomID == a.RoomID {
			t.Fatal("the game's refusal was ignored")
		}
	})
}

func TestBotsLeaveSeatsForLateJoiners(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(4)
		game.MinPlayers, game.LateJoin = 2, true
		r := serve(t, host.Options{}, game)
		a, b := r.greet("ann"), r.greet("bob")
		a.send(anyDiary)
		a.enter()
		synctest.Wait()
		b.send(anyDiary)
		b.enter()
		equal(t, "room", b.RoomID, a.RoomID)
		equal(t, "players", fmt.Sprint(b.Players), "[{1 ann false} {-1 bot 1 true} {2 bob false}]")
	})
}

func TestHooksDecideWhoPlays(t *testing.T) {
	bubble(t, func(t *testing.T) {
		rooms := make(chan host.RoomInfo, 1)
		r := serve(t, host.Options{
			Authenticate: func(_ context.Context, login *host.Login) error {
				switch login.User = string(login.Credentials); login.User {
				case "":
					return errors.New("database password hunter2 was rejected")
				case "banned":
					return framework.Refuse(7, "banned until May")
				case "bug":
					panic(framework.Refuse(9, "oops")) // which is no answer
				}
				login.Name = "Sir " + login.Name
				return nil
			},
			Admit: func(_ context.Context, req *host.Request) error {
				if string(req.Private) == "cheat" {
					return framework.Refuse(8, "not your deck")
				}
				req.Private, req.Params = []byte(req.User+"'s deck"), map[string]string{"topic": "ours"}
				return nil
			},
			OnStart: func(room host.RoomInfo) { rooms <- room },
			OnEnd:   func(host.RoomInfo, framework.Result) { panic("oops") },
		}, diaryGame(1))
		login := func(credentials string) *peer {
			p := r.connect()
			p.send(protocol.Hello{Version: 1, Name: "Ann", Credentials: []byte(credentials)})
			return p
		}
		equal(t, "text", login("").refused(protocol.CodeDenied), "not allowed")
		equal(t, "text", login("banned").refused(7), "banned until May")
		login("bug").refused(protocol.CodeUnavailable)
		unity := r.connect()
		unity.send(protocol.MatchRequest{GameID: "diary", Version: 1})
		unity.refused(protocol.CodeDenied)
		equal(t, "open", unity.open(), false)

		p, request := login("u1"), newDiary
		equal(t, "name", next[protocol.Welcome](p).Name, "Sir Ann")
		request.Private = []byte("cheat")
		p.send(request)
		p.refused(8)
		p.send(newDiary)
		equal(t, "view", p.enter(), "1 brings u1's deck;topic ours;")
		room := <-rooms
		equal(t, "seat", room.Seats[0].User+room.Seats[0].Token+" "+room.ContentHash, "u1 c0ffee")

		other := login("u2")
		other.send(protocol.Resume{Token: p.Token})
		other.refused(protocol.CodeNoSeat)
		p.call(opWin, "")
		await[protocol.Result](p)
	})
}

func TestUnityClient(t *testing.T) {
	bubble(t, func(t *testing.T) {
		other := diaryGame(2)
		other.ID, other.ViewOpcode, other.RefusalOpcode = "other", 100, 101
		r := serve(t, host.Options{}, diaryGame(2), other)
		p := r.connect()
		p.send(protocol.MatchRequest{GameID: "diary", Version: 2})
		p.refused(protocol.CodeUnknownGame)
		p.send(anyDiary)
		p.refused(protocol.CodeOutOfPlace)
		p.send(protocol.MatchRequest{GameID: "other", Version: 1})
		pass(time.Second)
		began := time.Now()
		for range 2 {
			p.send(protocol.MatchRequest{GameID: "diary", Version: 1})
			p.send(protocol.GameInput{GameOpcode: opSay, Payload: []byte("early")})
			pass(time.Second)
		}
		room := next[protocol.MatchFound](p).RoomID
		equal(t, "wait", time.Since(began), 10*time.Second)
		equal(t, "view", string(next[protocol.Snapshot](p).State), "")
		p.send(protocol.GameInput{GameOpcode: opRefuse})
		p.refused(codeNo)
		must(t, r.Abort(t.Context(), room, "testing"))
		await[protocol.RoomEnd](p)

		p.send(protocol.MatchRequest{GameID: "other", Version: 1})
		next[protocol.MatchFound](p)
		equal(t, "view", p.frame().String(), "game 0x0064 []")
		p.send(protocol.GameInput{GameOpcode: opRefuse})
		equal(t, "refusal", p.frame().String(), "game 0x0065 [54026e6f]")
	})
}

func TestJunkDoesNotEndAConnection(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, _ := r.pair()
		a.write(protocol.AppendFrame(protocol.AppendFrame(nil, protocol.Frame{Opcode: 999}), protocol.Frame{Channel: 9, Opcode: 1}))
		a.send(protocol.Welcome{})
		a.hearsNothing()
		a.write(protocol.AppendFrame(nil, protocol.Frame{Opcode: protocol.OpCommand, Payload: []byte{0x80}}))
		a.refused(protocol.CodeMalformed)
		a.send(protocol.Hello{Version: 1})
		a.refused(protocol.CodeOutOfPlace)
		equal(t, "diary", a.diary(), "")

		old := r.connect()
		old.send(protocol.Hello{})
		old.refused(protocol.CodeVersion)
	})
}

func TestStartRoomWaitsForItsPlayers(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Authenticate: func(_ context.Context, login *host.Login) error {
			if login.Name == "" {
				login.User = "unity"
			}
			return nil
		}}, diaryGame(3))
		room, err := r.StartRoom(t.Context(), host.RoomConfig{GameID: "diary", Version: 1, Params: map[string]string{"topic": "cup"}, Seats: []host.Seat{
			{Player: framework.Player{Name: "ann"}}, {Player: framework.Player{IsAI: true}}, {User: "unity", Private: []byte("luck")},
		}})
		must(t, err)
		must(t, r.Signal(t.Context(), room.ID, framework.Message{Opcode: opAlarm, Payload: []byte("1s")}))
		if refusal, ok := errors.AsType[*framework.Refusal](r.Signal(t.Context(), room.ID, framework.Message{Opcode: opRefuse})); !ok || refusal.Code != codeNo {
			t.Fatal(refusal)
		}
		a := r.greet("ann")
		a.send(protocol.Resume{Token: room.Seats[0].Token})
		next[protocol.Entered](a)
		equal(t, "the first step's event", string(a.frame().Payload), "cup")
		pass(14 * time.Second)
		equal(t, "diary", a.diary(), "2 brings luck;topic cup;")

		unity := r.connect()
		unity.send(protocol.MatchRequest{GameID: "diary", Version: 1})
		equal(t, "id", next[protocol.MatchFound](unity).Self, 2)
		pass(time.Second)
		equal(t, "diary", a.diary(), "2 brings luck;topic cup;-1 says beep;alarm at 1s;")
		must(t, r.Abort(t.Context(), room.ID, "done"))
		if err := r.Signal(t.Context(), room.ID, framework.Message{}); !errors.Is(err, host.ErrNoRoom) {
			t.Fatal(err)
		}
	})
}

func TestStartRoomWithoutItsPlayers(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		for want, cfg := range map[error]host.RoomConfig{
			host.ErrUnknownGame:  {GameID: "chess", Version: 1},
			framework.ErrInvalid: {GameID: "diary", Version: 1, Seats: make([]host.Seat, 3)},
		} {
			if _, err := r.StartRoom(t.Context(), cfg); !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
		}
		synctest.Wait()
		equal(t, "what the host holds", r.Residue(), 0)
		room, err := r.StartRoom(t.Context(), host.RoomConfig{GameID: "diary", Version: 1, Seats: make([]host.Seat, 1)})
		must(t, err)
		pass(16 * time.Second)
		_, view := r.resume(&peer{Entered: protocol.Entered{Token: room.Seats[0].Token}})
		equal(t, "view", view, "1 dropped;1 taken over;1 says beep;")
	})
}

func TestShutdown(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir})
		quick, _ := r.pair()
		slow, _ := r.pair()
		waiting := r.greet("waiting")
		waiting.send(anyDiary)
		next[protocol.Waiting](waiting)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		done := make(chan error)
		go func() { done <- r.Shutdown(ctx) }()
		waiting.refused(protocol.CodeUnavailable)
		waiting.send(anyDiary)
		waiting.refused(protocol.CodeUnavailable)
		quick.drop()
		quick, _ = r.resume(quick)
		quick.call(opWin, "")
		equal(t, "reason", framework.EndReason(await[protocol.Result](quick).Reason), framework.EndFinished)
		equal(t, "reason", framework.EndReason(await[protocol.Result](slow).Reason), framework.EndAborted)
		if err := <-done; !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		equal(t, "goroutines", goroutines(), 0)
		equal(t, "open", slow.open() || r.connect().open(), false)
		equal(t, "recordings", len(files(t, dir, "recordings")), 2)
		for _, path := range files(t, dir, "recordings") {
			verify(t, diaryGame(2), path)
		}
	})
}
