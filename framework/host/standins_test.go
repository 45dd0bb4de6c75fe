package host_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

func TestStandInsAreToldToThoseWhoTakeThem(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(4)
		game.LateJoin, game.MinPlayers = true, 2
		r := serve(t, host.Options{}, game)
		old, away := r.pair()
		away.drop()
		pass(time.Minute)
		latecomer, watcher := r.greetWithExtras(), r.greetWithExtras()
		latecomer.send(anyDiary)
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: old.RoomID})
		want := func(players string) {
			t.Helper()
			for _, p := range []*peer{latecomer, watcher} {
				equal(t, "stand-ins", fmt.Sprint(await[protocol.StandIns](p).Players), players)
			}
		}
		want(fmt.Sprint([]protocol.PlayerID{away.Self}))
		must(t, r.Kick(t.Context(), old.RoomID, away.Self, 0, ""))
		want("[]")
		if frames, _ := old.rest(); strings.Contains(fmt.Sprint(frames), "StandIns") {
			t.Fatal(frames)
		}
	})
}

func TestPlayerWhoReturnsAfterTheEndHearsOfHerStandIn(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		winner, away := r.pair()
		away.drop()
		pass(time.Minute)
		winner.call(opWin, "")
		back := r.greetWithExtras()
		back.send(protocol.Resume{Token: away.Token})
		equal(t, "who has returned", await[protocol.StandIns](back).Returned, away.Self)
		next[protocol.Result](back)
	})
}

func TestStandInsAreToldAnewWhenARoomMoves(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Limits: host.Limits{Grace: 100 * time.Millisecond}})
	first, gate := f.add(), f.addGateway()
	ann, bob := gate.greetWithExtras(), gate.greet("bob")
	ann.send(anyDiary)
	bob.send(anyDiary)
	bob.enter()
	bob.drop()
	told := func() int { return len(await[protocol.StandIns](ann).Players) }
	equal(t, "stand-ins", told(), 1)
	f.add()
	first.handOver()
	equal(t, "after the move, in which he might have returned", fmt.Sprint(told(), told()), "0 1")
}
