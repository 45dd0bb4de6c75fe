package host_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

func TestQueueCountsDownFromItsOldest(t *testing.T) {
	bubble(t, func(t *testing.T) {
		botless := diaryGame(3)
		botless.ID, botless.NewBot, botless.MinPlayers = "botless", nil, 2
		r := serve(t, host.Options{}, diaryGame(3), botless)
		var got []uint32
		for _, game := range []string{"diary", "botless", "diary", "botless"} {
			p := r.greet("")
			p.send(protocol.Join{GameID: game, Version: 1})
			got = append(got, next[protocol.Waiting](p).StartsInMs)
			pass(time.Second)
		}
		equal(t, "countdowns", fmt.Sprint(got), "[10000 0 8000 8000]")
	})
}

func TestPartysCountdownFollowsTheQueue(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(5)
		game.NewBot, game.MinPlayers = nil, 2
		r := serve(t, host.Options{Queues: []host.Queue{{Name: "q", GameID: "diary", MaxParty: 2}}, Admit: func(_ context.Context, req *host.Request) error {
			req.Queue = "q"
			return nil
		}}, game)
		alone, owner := r.greet("ann"), r.greet("bob")
		alone.send(anyDiary)
		owner.send(newDiary)
		pass(2 * time.Second)
		latest := func() (status protocol.Waiting) {
			frames, _ := owner.rest()
			must(t, status.Decode(frames[len(frames)-1].Payload))
			return status
		}
		owner.send(protocol.Enqueue{})
		equal(t, "with another", latest().StartsInMs, 8000)
		alone.send(protocol.Leave{})
		equal(t, "alone", latest().StartsInMs, 0)
	})
}
