package host_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

func TestOneHostOnADatabaseRestarts(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	first := f.add()
	a, _ := first.pair()
	a.quietly(opSay, "before")
	must(t, first.Close())
	second := f.add()
	a, view := second.resume(a)
	contains(t, view, "1 says before")
	// The other player has not come back.
	eventually(t, "the game hears of that", func() bool { return strings.Contains(a.diary(), "2 dropped") })
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	wantError(t, second.Shutdown(ctx), context.DeadlineExceeded)
	equal(t, "the end", framework.EndReason(await[protocol.Result](a).Reason), framework.EndAborted)
}

func TestADeployOfANewVersion(t *testing.T) {
	var warnings atomic.Int32
	version := func(n int32) framework.Game {
		game := hookedGame(func(in framework.Input[framework.Message]) error {
			if in.Kind == framework.InputDrain {
				warnings.Add(n)
			}
			return nil
		})
		game.Version, game.Features = n, framework.FeatureDrain
		return game
	}
	f := newFleet(t, longLease, host.Options{})
	old := f.add(version(1), version(2))
	first, _ := old.pair()
	second, _ := old.pairFor(protocol.Join{GameID: "diary", Version: 2})
	fresh := f.add(version(2), version(3))
	third, _ := old.pairFor(protocol.Join{GameID: "diary", Version: 3})

	stopped := make(chan error)
	go func() { stopped <- old.Shutdown(t.Context()) }()
	eventually(t, "only the old version is left", func() bool { return old.Stats().Rooms == 1 && fresh.Stats().Rooms == 2 && warnings.Load() > 0 })
	for _, p := range []*peer{first, second, third} {
		p.quietly(opSay, "still playing")
	}
	late := fresh.greet("dan")
	late.send(anyDiary)
	late.refused(protocol.CodeUnavailable)
	first, _ = fresh.resume(first)
	first.call(opWin, "")
	must(t, <-stopped)
	await[protocol.Result](first)
	equal(t, "warnings, aborts and hand-overs", fmt.Sprint(warnings.Load(), old.Stats().RoomsAborted, old.Stats().RoomsHandedOver), "1 0 1")
	late.send(anyDiary)
	late.refused(protocol.CodeUnknownGame)
}

func TestARoomThatNoHostCanRunWaitsAndCanBeAborted(t *testing.T) {
	lost := make(chan host.RoomInfo, 2)
	f := newFleet(t, testLease, host.Options{OnEnd: func(room host.RoomInfo, _ framework.Result) { lost <- room }})
	old := f.add()
	kept, _ := old.pair()
	aborted, _ := old.pair()
	must(t, old.Close())
	other := f.add(cashGame())
	ctx, cancel := context.WithTimeout(t.Context(), 700*time.Millisecond)
	defer cancel()
	wantError(t, other.Signal(ctx, kept.RoomID, say("")), context.DeadlineExceeded)
	eventually(t, "both count as stranded", func() bool { return other.Stats().RoomsStranded == 2 })
	contains(t, other.log.String(), `space" room=`+kept.RoomID)
	must(t, other.Abort(t.Context(), aborted.RoomID, "its game has gone"))
	if room := <-lost; room.ID != aborted.RoomID || room.Err == nil || errors.Is(room.Err, host.ErrUncertain) {
		t.Errorf("%+v", room)
	}
	must(t, other.AddGame(diaryGame(2), nil))
	kept, _ = other.resume(kept)
	kept.quietly(opSay, "back")
}

// loadWhile returns a Load of the diary that fails unless it is working.
func loadWhile(working *atomic.Bool, game framework.Game) func(context.Context, string, int32) (framework.Game, func(), error) {
	return func(context.Context, string, int32) (framework.Game, func(), error) {
		if !working.Load() {
			return framework.Game{}, nil, errors.New("no such bundle")
		}
		return game, nil, nil
	}
}

func TestARoomGoesOnlyToAHostThatHasLoadedItsGame(t *testing.T) {
	tooltest.Long(t)
	var working, warned atomic.Bool
	game := hookedGame(func(in framework.Input[framework.Message]) error {
		warned.Store(warned.Load() || in.Kind == framework.InputDrain)
		return nil
	})
	game.Features = framework.FeatureDrain
	f := newFleet(t, longLease, host.Options{})
	old := f.add(game)
	f.opts.Load = loadWhile(&working, game)
	loaders := []*member{f.add(), f.add(), f.add()}
	a, _ := loaders[0].pair()
	old.Drain(0)
	eventually(t, "the game hears that it has no heir", warned.Load)
	a.quietly(opSay, "still here")
	equal(t, "the old host's rooms", old.Stats().Rooms, 1)

	for _, m := range loaders {
		m.RetireGame("diary", 1) // whose rooms must still finish
	}
	working.Store(true)
	old.handOver()
	a.quietly(opSay, "moved")
}

func TestARetiredGameStillServesTheRoomsOfOtherHosts(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	first := f.add(diaryGame(2))
	a, _ := first.pair()
	waiting := first.greet("cy")
	waiting.send(anyDiary)
	waiting.waitingWith(1)
	first.RetireGame("diary", 1)
	equal(t, "the code for who waits", await[protocol.Error](waiting).Code, protocol.CodeUnknownGame)

	second := f.add(diaryGame(2))
	second.RetireGame("diary", 1)
	must(t, first.Close())
	a, _ = second.resume(a)
	equal(t, "games served", second.Stats().Games, 0)
	newcomer := second.greet("dee")
	newcomer.send(anyDiary)
	newcomer.refused(protocol.CodeUnknownGame)

	must(t, second.AddGame(diaryGame(2), nil))
	second.pair()
	a.quietly(opSay, "still here")
}

func TestADeadHostsGameIsLoadedForItsRooms(t *testing.T) {
	var working atomic.Bool
	working.Store(true)
	f := newFleet(t, longLease, host.Options{Load: loadWhile(&working, diaryGame(2))})
	old := f.add()
	a, _ := old.pair()
	must(t, old.Close())
	f.add().resume(a)
}

func TestADrainLeavesNoRoomWithoutAHost(t *testing.T) {
	var warned atomic.Int32
	game := hookedGame(func(in framework.Input[framework.Message]) error {
		if in.Kind == framework.InputDrain {
			warned.Add(1)
		}
		return nil
	})
	game.Features = framework.FeatureDrain
	f := newFleet(t, longLease, host.Options{})
	old := f.add(game)
	var players []*peer
	for range 6 {
		a, _ := old.pair()
		players = append(players, a)
	}
	f.opts.Limits.Rooms = 2
	heir := f.add(game)
	old.Drain(0)
	eventually(t, "the heir is full, and the others are told", func() bool { return heir.Stats().Rooms == 2 && warned.Load() == 4 })
	time.Sleep(time.Second)
	equal(t, "the rooms that stay", old.Stats().Rooms, 4)
	for _, p := range players {
		p.quietly(opSay, "still playing")
	}
}

func TestShutdownAbortsNoRoomThatIsWaitingForASavedValue(t *testing.T) {
	loading := make(chan struct{}, 9)
	game := hookedGame(func(in framework.Input[framework.Message]) error {
		if in.Command.Opcode == opCount {
			loading <- struct{}{}
		}
		return nil
	})
	f := newFleet(t, longLease, host.Options{})
	old, gate := f.add(game), f.addGateway()
	a, _ := gate.pair()
	f.add(game)
	old.toDatabase.Stall(true)
	a.command(true, opCount, "")
	<-loading
	time.AfterFunc(time.Second, func() { old.toDatabase.Stall(false) })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, old.Shutdown(ctx), context.Canceled)
	a.answered(1)
	a.quietly(opSay, "moved")
}
