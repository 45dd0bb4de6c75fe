package host_test

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

func TestOldConnectionEndingAfterAResumeChangesNothing(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, other := r.pair()
		// A is half open: it takes no more bytes, so it lasts until a deadline.
		a.quiet()
		close(a.deaf)
		other.call(opSay, "one")
		b, _ := r.resume(a)
		synctest.Wait()
		equal(t, "connections", r.Stats().Connections, 3)
		pass(time.Minute)
		equal(t, "connections", r.Stats().Connections, 2)
		equal(t, "diary", b.diary(), "2 says one;")
		equal(t, "takeovers", r.Stats().Takeovers, 0)
	})
}

func TestResumeWinsOverALiveConnection(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, other := r.pair()
		// While the room stalls, A's command gets into the inbox behind the resume.
		other.command(false, opStall, "1s")
		synctest.Wait()
		b := r.greet("b")
		b.send(protocol.Resume{Token: a.Token})
		synctest.Wait()
		a.command(true, opSay, "late")
		b.enter()
		a.refused(protocol.CodeReplaced)
		a.command(true, opSay, "later")
		equal(t, "A is open", a.open(), false)
		b.call(opSay, "mine")
		equal(t, "diary", b.diary(), "1 says mine;")
	})
}

func TestNothingThatAnOpponentSeesResumesASeat(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir})
		a, b := r.pair()
		a.drop()
		synctest.Wait() // or the seat may be taken over before the game hears of the drop
		for _, guess := range []string{"", b.RoomID, "1", "ann", b.RoomID + "1", strings.ToLower(a.Token), b.Token[:10]} {
			thief := r.greet("ann")
			thief.send(protocol.Resume{Token: guess})
			thief.refused(protocol.CodeNoSeat)
		}
		r.resume(a)
		seen := r.log.String() + string(protocol.AppendControl(nil, b.Entered))
		frames, _ := b.rest()
		for _, f := range frames {
			seen += string(f.Payload)
		}
		must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				var data []byte
				data, err = os.ReadFile(path)
				seen += path + string(data)
			}
			return err
		}))
		contains(t, seen, "MGREC", "MGRM", "1 returned")
		equal(t, "the token is in a frame, the log or a file", strings.Contains(seen, a.Token), false)
	})
}

func TestWrongTokenAfterADrop(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		a.drop()
		synctest.Wait()
		wrong := r.greet("ann")
		wrong.send(protocol.Resume{Token: "wrong"})
		wrong.refused(protocol.CodeNoSeat)
		wrong.send(protocol.Resume{Token: a.Token})
		equal(t, "view", wrong.enter(), "1 dropped;")

		wrong.drop()
		b.drop()
		pass(2*time.Minute - time.Second)
		late := r.greet("ann")
		late.send(protocol.Resume{Token: "wrong"})
		late.refused(protocol.CodeNoSeat)
		equal(t, "rooms", r.Stats().Rooms, 1)
		pass(time.Second)
		equal(t, "rooms", r.Stats().Rooms, 0)
		equal(t, "aborted", r.Stats().RoomsAborted, 1)
	})
}

func TestMatchThatNobodyStaysForLeavesNothing(t *testing.T) {
	for name, quit := range map[string]func(*peer){
		"dropping": (*peer).drop,
		"leaving":  func(p *peer) { p.send(protocol.Leave{}); await[protocol.Leave](p); p.drop() },
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				dir := t.TempDir()
				r := serve(t, host.Options{DataDir: dir})
				before := goroutines()
				a, b := r.pair()
				quit(a)
				quit(b)
				pass(4 * time.Minute)
				equal(t, "aborted", r.Stats().RoomsAborted, 1)
				equal(t, "what the host holds", r.Residue()+r.Stats().Connections, 0)
				equal(t, "goroutines", goroutines(), before)
				equal(t, "files of rooms", len(files(t, dir, "rooms"))+len(files(t, dir, "running")), 0)
			})
		})
	}
}

func TestDoubleRequestRacingCancelAndBotFill(t *testing.T) {
	bubble(t, func(t *testing.T) {
		const wait = 10 * time.Millisecond
		var seated, cancelled int
		people := make(chan int, 1000)
		r := serve(t, host.Options{Limits: host.Limits{BotWait: wait}, OnStart: func(room host.RoomInfo) {
			n := 0
			for _, s := range room.Seats {
				if !s.IsAI {
					n++
				}
			}
			people <- n
		}}, diaryGame(3))
		random := rand.New(rand.NewPCG(1, 1))
		for range 200 {
			p := r.greet("ann")
			p.send(anyDiary)
			p.send(anyDiary)
			time.Sleep(wait + time.Duration(random.IntN(3)-1))
			p.send(protocol.Leave{})
			pass(time.Second)
			frames, _ := p.rest()
			count := map[uint16]int{}
			for _, f := range frames {
				count[f.Opcode]++
			}
			equal(t, "refusals of the second request", count[protocol.OpError], 1)
			equal(t, "the last frame", frames[len(frames)-1].Opcode, protocol.OpLeave)
			if count[protocol.OpEntered] > 1 || len(people) > 1 {
				t.Fatalf("%d rooms, and %v", len(people), frames)
			}
			if len(people) == 1 {
				equal(t, "people in the room", <-people, 1)
				seated++
			} else {
				cancelled++
			}
			equal(t, "what the host holds", r.Residue(), 0)
			p.drop()
		}
		if seated == 0 || cancelled == 0 {
			t.Fatalf("the race went one way: %d seated, %d cancelled", seated, cancelled)
		}
	})
}

func TestFiftyJoinsOnThreeSeats(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{
			Authenticate: func(context.Context, *host.Login) error { time.Sleep(time.Second); return nil },
			Admit:        func(context.Context, *host.Request) error { time.Sleep(time.Second); return nil },
		}, diaryGame(4))
		owner := r.greet("owner")
		owner.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
		code := next[protocol.Waiting](owner).Code
		var crowd []*peer
		for range 50 {
			p := r.connect()
			p.write(protocol.AppendControl(protocol.AppendControl(nil, protocol.Hello{Version: 1}), protocol.Join{Mode: protocol.JoinCode, Code: code}))
			crowd = append(crowd, p)
		}
		pass(2 * time.Second)
		entered, full := 0, 0
		for _, p := range crowd {
			frames, _ := p.rest()
			for _, f := range frames {
				switch m, _ := protocol.DecodeControl(f); m := m.(type) {
				case protocol.Entered:
					entered++
				case protocol.Error:
					equal(t, "code", m.Code, protocol.CodeRoomFull)
					full++
				}
			}
		}
		equal(t, "entered", entered, 3)
		equal(t, "refused", full, 47)
	})
}

func TestClientThatStopsReadingHoldsNobodyUp(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		close(b.deaf)
		began := time.Now()
		for i := range 100 {
			a.call(opShout, "32768")
			// B takes one frame. It is cut off when a mebibyte more has piled up.
			if synctest.Wait(); i < 30 || i > 33 {
				equal(t, "B is connected", r.Stats().Connections == 2, i < 30)
			}
		}
		equal(t, "time taken", time.Since(began), 0)
		_, view := r.resume(b)
		equal(t, "view", view, "2 dropped;")
	})
}

func TestTwoSeatsActOnTheSameView(t *testing.T) {
	bubble(t, func(t *testing.T) {
		a, b := serve(t, host.Options{}).pair()
		go a.send(protocol.Command{Seq: 1, Call: true, GameOpcode: opSay, Payload: []byte("a")})
		equal(t, "B refused", b.call(opSay, "b").Refused, false)
		equal(t, "A refused", await[protocol.Answer](a).Refused, false)
		contains(t, b.diary(), "1 says a;", "2 says b;")
	})
}

func TestReturnAfterEveryoneDroppedGivesTheCurrentView(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		a.call(opAlarm, "5s")
		a.drop()
		pass(time.Second)
		b.drop()
		pass(30 * time.Second)
		a, view := r.resume(a)
		const missed = "1 dropped;2 dropped;alarm at 5s;1 taken over;1 says beep;2 taken over;2 says beep;"
		equal(t, "view", view, missed)
		equal(t, "the last number, which the bot's do not move", a.LastSeq, 1)
		a.call(opSay, "back")
		equal(t, "diary", a.diary(), missed+"1 returned;1 says back;")
	})
}

func TestMatchThatEndsJustAfterAResumeStillAnswers(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		a.call(opSay, "asked for again")
		a.call(opRefuse, "")
		a, _ = r.resume(a)
		a.seq = 0
		a.call(opSay, "asked for again")
		b.call(opWin, "")
		equal(t, "answer", await[protocol.Answer](a), protocol.Answer{Seq: 2, Refused: true, Code: codeNo, Text: "no"})
		next[protocol.Result](a)
	})
}

func TestCommandForAnEndedRoomNeverReachesTheNext(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		a, b := r.pair()
		b.command(false, opStall, "1s")
		b.command(false, opWin, "")
		synctest.Wait()
		a.command(true, opSay, "in the old inbox")
		await[protocol.Result](a)
		await[protocol.Result](b)
		a.command(true, opSay, "after the result")
		a.send(anyDiary)
		next[protocol.Waiting](a)
		a.command(true, opSay, "in the queue")
		synctest.Wait()
		b.send(anyDiary)
		a.enter()
		equal(t, "diary", a.diary(), "")
	})
}

func TestPanicEndsOnlyItsOwnRoom(t *testing.T) {
	bubble(t, func(t *testing.T) {
		ended := make(chan error, 2)
		r := serve(t, host.Options{DataDir: t.TempDir(), OnEnd: func(room host.RoomInfo, _ framework.Result) { ended <- room.Err }})
		a, b := r.pair()
		c, _ := r.pair()
		a.command(true, opPanic, "")
		equal(t, "reason", framework.EndReason(next[protocol.Result](b).Reason), framework.EndAborted)
		contains(t, (<-ended).Error(), "on fire")
		contains(t, r.log.String(), `msg="the game failed" room=`+a.RoomID+" game=diary version=1 seat=1 stack=")
		equal(t, "refused", c.call(opSay, "fine").Refused, false)
	})
}

func TestSlowRoomCatchesUpInBursts(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(2)
		game.TickRate = 100
		r := serve(t, host.Options{}, game)
		slow, behind := r.pair()
		other, _ := r.pair()
		slow.command(false, opStall, "3s")
		pass(time.Second)
		behind.command(true, opSay, "waiting")
		if frames, _ := other.rest(); len(frames) < 99 {
			t.Fatalf("the other room had %d ticks in a second", len(frames))
		}
		pass(2 * time.Second)
		frames, _ := behind.rest()
		ticks, beforeAnswer := 0, -1
		for _, f := range frames {
			if f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpView {
				ticks++
			} else if f.Opcode == protocol.OpAnswer {
				beforeAnswer = ticks
			}
		}
		equal(t, "ticks before the waiting command", beforeAnswer, 8)
		equal(t, "ticks made up, which span one second", ticks, 101)
		if lost := r.Stats().TimeLost; lost < 1900*time.Millisecond || lost > 2*time.Second {
			t.Fatalf("%v lost", lost)
		}
	})
}
