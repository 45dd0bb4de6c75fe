package host_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/protocol"
)

// cashRoom returns a host with a data folder, at whose table Ann has bought in.
func cashRoom(t *testing.T) (*bank, host.Options, *rig, *peer) {
	b := newBank(t)
	opts := b.options()
	opts.DataDir = t.TempDir()
	r := serve(t, opts, cashGame())
	ann := r.sit("ann")
	b.heard("started, seated ann, ask ann buys 100")
	return b, opts, r, ann
}

func (r *rig) restart(opts host.Options, games ...framework.Game) *rig {
	r.t.Helper()
	r.kill()
	return serveOn(r.t, r.disk.Restart(), opts, games...)
}

func TestNoticesTellOfARoomFromStartToRecording(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, opts, r, ann := cashRoom(t)
		bob := r.sit("bob")
		b.heard("seated bob, ask bob buys 100")
		bob.call(cashtable.OpStandUp, "")
		bob.dismissed(framework.SeatFreed, cashtable.CodeStoodUp)
		b.heard("ask bob takes 100, seat ended bob freed")
		must(t, r.Abort(t.Context(), ann.RoomID, "closing time"))
		b.heard("ended, recorded")
		equal(t, "the recording was read", b.tables[ann.RoomID].recorded, true)
		pass(5 * time.Minute)
		equal(t, "what is left", fmt.Sprint(files(t, opts.DataDir, "rooms"), r.Residue(), r.Stats().NoticesPending), "[] 0 0")
	})
}

func TestAnEndedRoomsNoticesNeedNoGame(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, opts, r, ann := cashRoom(t)
		b.setTrouble(func(context.Context, host.Notice, bool) error { return errors.New("the database is down") })
		must(t, r.Abort(t.Context(), ann.RoomID, "closing time"))
		pass(time.Second)
		r = r.restart(opts, diaryGame(2))
		b.setTrouble(nil)
		pass(10 * time.Minute)
		b.heard("ended, recorded")
		contains(t, r.log.String(), `level=WARN msg="the room has ended, but`)
		equal(t, "what is left", fmt.Sprint(files(t, opts.DataDir, "rooms"), r.Residue()), "[] 0")
	})
}

func TestANoticeIsRepeatedWithBackoffAndHoldsUpTheNext(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, _, r, ann := cashRoom(t)
		var calls atomic.Int32
		b.setTrouble(func(_ context.Context, n host.Notice, _ bool) error {
			if equal(t, "the notice that is tried", n.Number, 4); calls.Add(1) == 2 {
				panic(framework.Refuse(1, "the driver has a bug")) // which is no answer
			}
			return errors.New("the database is down")
		})
		ann.call(cashtable.OpRebuy, "")
		r.sit("bob")
		pass(time.Minute)
		equal(t, "calls in a minute", fmt.Sprint(calls.Load(), r.Stats().NoticeFailures, r.Stats().NoticesPending), "12 12 3")
		contains(t, r.log.String(), "the database is down", "the driver has a bug")
		b.setTrouble(nil)
		pass(10 * time.Second)
		b.heard("ask ann buys 100, seated bob, ask bob buys 100")
		contains(t, r.stateOf(ann.RoomID), "200")
	})
}

func TestARefusalIsAFinalAnswer(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, _, r, _ := cashRoom(t)
		b.won["bob"] = -credit
		r.sit("bob").dismissed(framework.SeatFreed, codeNoChips)
		b.heard("seated bob, ask bob buys 100, ask bob takes 0, seat ended bob freed")
	})
}

func TestANoticeWaitsUntilItsStepIsStored(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, opts, r, ann := cashRoom(t)
		r.disk.SetHook(func(op, path string) error {
			if op == "write" && strings.HasSuffix(path, ".mgr") {
				return errors.New("the disk is full")
			}
			return nil
		})
		ann.command(true, cashtable.OpRebuy, "")
		pass(time.Minute)
		b.heard("")
		// The notice was stored, and its step never will be.
		r = r.restart(opts, cashGame())
		b.heard("")
		r.sit("ann")
		b.heard("started, seated ann, ask ann buys 100")
		must(t, r.Abort(t.Context(), ann.RoomID, ""))
		b.heard("ended, recorded")
	})
}

func TestAReplyReachesTheGameOnceWhereverTheHostDies(t *testing.T) {
	for calls := range 16 {
		bubble(t, func(t *testing.T) {
			b, opts, r, ann := cashRoom(t)
			var count atomic.Int32
			files := r.disk
			files.SetHook(func(string, string) error {
				if int(count.Add(1)) > calls {
					files.Kill()
					return errors.New("dead")
				}
				return nil
			})
			ann.command(true, cashtable.OpRebuy, "")
			pass(time.Millisecond)
			r = r.restart(opts, cashGame())
			pass(time.Second)
			must(t, r.Abort(t.Context(), ann.RoomID, ""))
			pass(time.Second)
			equal(t, fmt.Sprint("after ", calls, " calls"), fmt.Sprint(b.tables[ann.RoomID].end, b.won["ann"]), "ended 0")
			if lines := strings.Join(b.lines, ", "); lines != "ask ann buys 100, ended, recorded" && lines != "ended, recorded" {
				t.Error(lines)
			}
		})
	}
}

func TestTheEndListsTheRepliesThatTheGameNeverGot(t *testing.T) {
	for want, end := range map[string]func(r *rig, opts host.Options, id string){
		"ended without 2, recorded": func(r *rig, _ host.Options, id string) { must(r.t, r.Abort(r.t.Context(), id, "")) },
		"lost without 2, recorded": func(r *rig, _ host.Options, id string) {
			contains(r.t, r.Signal(r.t.Context(), id, framework.Message{Opcode: cashtable.OpFail}).Error(), "collapsed")
		},
		"lost without 2": func(r *rig, opts host.Options, id string) {
			r.kill()
			must(r.t, os.WriteFile(filepath.Join(opts.DataDir, "running", id+".mgr"), []byte("this is no recording"), 0o600))
			serveOn(r.t, r.disk.Restart(), opts, cashGame())
		},
	} {
		bubble(t, func(t *testing.T) {
			b, opts, r, ann := cashRoom(t)
			b.goDown()
			ann.call(cashtable.OpRebuy, "")
			end(r, opts, ann.RoomID)
			b.setTrouble(nil)
			pass(time.Minute)
			b.heard("ask ann buys 100, " + want)
		})
	}
}

func TestNoticesOutliveTheirRoomAndHostsWithoutTheHookOrTheGame(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, opts, r, ann := cashRoom(t)
		b.goDown()
		ann.send(protocol.Leave{})
		pass(10 * time.Minute)
		r = r.restart(host.Options{DataDir: opts.DataDir, Limits: host.Limits{RecordingBytes: 1}}, cashGame())
		pass(10 * time.Minute)
		contains(t, r.log.String(), "wait for a host that has OnNotice")
		must(t, r.Shutdown(t.Context()))
		b.setTrouble(nil)
		serve(t, opts)
		b.heard("ask ann takes 100, seat ended ann left, ended without 2, recorded")
		equal(t, "files left", len(files(t, opts.DataDir, "rooms")), 0)
	})
}

func TestARoomFromAHostWithoutTheHookBeginsItsNotices(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, dir := newBank(t), t.TempDir()
		r := serve(t, host.Options{DataDir: dir, Authenticate: userByName})
		r.pair()
		opts := b.options()
		opts.DataDir = dir
		r.restart(opts)
		b.heard("started, seated ann, seated bob")
	})
}

func TestARoomWhoseEndWasToldIsNotCarriedOn(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, opts, r, ann := cashRoom(t)
		r.disk.SetHook(func(op, path string) error {
			if strings.HasSuffix(path, ".mgr") {
				return errors.New("the disk is failing")
			}
			return nil
		})
		ann.command(true, cashtable.OpRebuy, strings.Repeat("so that no torn write holds a whole step", 100))
		pass(3 * time.Minute)
		b.heard("ask ann buys 100, ended without 2")
		r = r.restart(opts, cashGame())
		pass(time.Minute)
		b.heard("")
		equal(t, "rooms, and rooms set aside", fmt.Sprint(r.Stats().Rooms, r.Stats().RoomsSetAside), "0 1")
	})
}

func TestARoomIsNotFiledBeforeItsEndIsStored(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, opts, r, ann := cashRoom(t)
		r.disk.SetHook(func(_, path string) error {
			if strings.HasSuffix(path, ".notices") || strings.HasSuffix(path, ".next") {
				return errors.New("the disk is failing")
			}
			return nil
		})
		must(t, r.Abort(t.Context(), ann.RoomID, ""))
		pass(time.Minute)
		b.heard("")
		equal(t, "running", len(files(t, opts.DataDir, "running")), 1)
		r.restart(opts, cashGame())
		b.heard("ended, recorded")
	})
}

func TestAHookThatHangsStallsNoMatchAndItsBacklogIsBounded(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b := newBank(t)
		opts := b.options()
		opts.Limits.Notices, opts.Limits.Rooms, opts.Limits.Places = 4, 3, 9
		r := serve(t, opts, cashGame())
		ann, bob := r.sit("ann"), r.sit("bob")
		back := make(chan struct{})
		b.setTrouble(func(context.Context, host.Notice, bool) error { <-back; return nil })
		before := goroutines()
		for range 500 {
			equal(t, "refused", ann.call(cashtable.OpRebuy, "").Refused, false)
			pass(time.Second)
		}
		equal(t, "notices, and more goroutines", fmt.Sprint(r.Stats().NoticesPending, goroutines()-before), "10 1")
		equal(t, "open asks", strings.Count(r.stateOf(ann.RoomID), "ask "), 10)

		// His cash-out is refused, and asked again each second.
		bob.send(protocol.Leave{})
		pass(time.Minute)
		_, err := r.AddSeat(t.Context(), ann.RoomID, host.Seat{})
		equal(t, "a late join is refused as busy", errors.Is(err, host.ErrBusy), true)
		for _, name := range []string{"cy", "di"} {
			p := r.sit(name)
			equal(t, "at the same table", p.RoomID == ann.RoomID, false)
			p.send(protocol.Leave{})
			pass(time.Second)
		}
		ed := r.greet("ed")
		ed.send(anyCash)
		contains(t, ed.refused(protocol.CodeBusy), "has yet to hear")

		close(back)
		pass(time.Minute)
		equal(t, "what Bob has lost", b.won["bob"], 0)
		equal(t, "the table of the next", r.sit("ed").RoomID, ann.RoomID)
	})
}

func TestAnAskThatWasToBeRefusedReachesTheServerIfTheMatchEnds(t *testing.T) {
	for _, killed := range []bool{false, true} {
		bubble(t, func(t *testing.T) {
			b := newBank(t)
			opts := b.options()
			opts.Limits.Notices, opts.DataDir = 1, t.TempDir()
			r := serve(t, opts, cashGame())
			ann, bob := r.sit("ann"), r.sit("bob")
			b.goDown()
			for range 9 {
				ann.call(cashtable.OpRebuy, "")
			}
			bob.send(protocol.Leave{})
			if pass(time.Second / 2); killed {
				r = r.restart(opts, cashGame())
			}
			must(t, r.Abort(t.Context(), ann.RoomID, ""))
			b.setTrouble(nil)
			pass(time.Minute)
			equal(t, "the end, and what each has won", fmt.Sprint(b.tables[ann.RoomID].end, b.won), "ended map[:0 ann:0 bob:0]")
		})
	}
}

func TestWithoutTheHookAsksAreRefused(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Limits: host.Limits{BotWait: 1}}, cashGame())
		r.sit("ann").dismissed(framework.SeatFreed, protocol.CodeUnavailable)
	})
}

func TestShutdownWaitsForNoticesUntilItsDeadline(t *testing.T) {
	for delay, want := range map[time.Duration]string{2 * time.Second: "<nil> 9s", time.Hour: "context deadline exceeded 11s"} {
		bubble(t, func(t *testing.T) {
			b := newBank(t)
			r := serve(t, b.options(), cashGame())
			r.sit("ann")
			b.setTrouble(func(ctx context.Context, _ host.Notice, _ bool) error {
				select {
				case <-time.After(delay):
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			began := time.Now()
			// The game ends itself when half of the time is gone.
			equal(t, "the error and the time", fmt.Sprint(r.Shutdown(ctx), time.Since(began)), want)
		})
	}
}

func TestARoomWhoseNoticesAreDamagedIsLostUnderItsOwnName(t *testing.T) {
	for _, size := range []int64{0, 20, 60} {
		bubble(t, func(t *testing.T) {
			_, opts, r, ann := cashRoom(t)
			r.kill()
			must(t, os.Truncate(filepath.Join(opts.DataDir, "rooms", ann.RoomID+".notices"), size))
			heard := make(chan string, 10)
			opts.OnNotice = func(_ context.Context, n host.Notice) (framework.Message, error) {
				heard <- fmt.Sprint(n.Kind, n.Number > 1<<62, n.Room.ID, n.Room.GameID)
				return framework.Message{}, nil
			}
			serveOn(t, r.disk.Restart(), opts, cashGame())
			equal(t, fmt.Sprint("the notice, with ", size, " bytes left"), <-heard, fmt.Sprint(host.NoticeLost, true, ann.RoomID, "cash"))
		})
	}
}

func TestTheBacklogMayBeUnlimited(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b := newBank(t)
		opts := b.options()
		opts.Limits.Notices = math.MaxInt
		serve(t, opts, cashGame()).sit("ann")
		b.heard("started, seated ann, ask ann buys 100")
	})
}

func TestTheBacklogIsBoundedInBytes(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := dropIn(2, framework.FeatureAsk)
		game.NewRoom = func(framework.Env) (framework.Room, error) { return new(bulkyAsker), nil }
		r := serve(t, host.Options{OnNotice: func(context.Context, host.Notice) (framework.Message, error) {
			return framework.Message{}, errors.New("the database is down")
		}}, game)
		ann := r.enters("ann", anyDiary)
		for range 100 {
			ann.call(opStall, "0s")
		}
		pass(time.Second)
		equal(t, "the start, the seating and 4 MiB of asks", r.Stats().NoticesPending, 2+64)
	})
}

// bulkyAsker makes the largest ask at each of a person's commands.
type bulkyAsker struct{ diary }

func (*bulkyAsker) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Kind == framework.InputCommand && !in.ByBot {
		ctx.Ask(0, framework.Message{Payload: make([]byte, 64<<10)})
	}
	return nil
}
