package host_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// openTable starts a room of one bot, and returns the request that joins it.
func (r *rig) openTable() protocol.Join {
	r.t.Helper()
	room, err := r.StartRoom(r.t.Context(), host.RoomConfig{
		GameID: "diary", Version: 1, WithCode: true, Seats: []host.Seat{{Player: framework.Player{IsAI: true}}},
	})
	must(r.t, err)
	return protocol.Join{Mode: protocol.JoinCode, Code: room.Code}
}

func TestTakingASeatEndsAUsersOtherWait(t *testing.T) {
	for way, request := range map[string]func(r *rig) protocol.Join{
		"by code": (*rig).openTable,
		"kept for her": func(r *rig) protocol.Join {
			_, err := r.StartRoom(r.t.Context(), host.RoomConfig{GameID: "diary", Version: 1, Seats: []host.Seat{{User: "ann"}}})
			must(r.t, err)
			return anyDiary
		},
	} {
		bubble(t, func(t *testing.T) {
			r := serve(t, host.Options{Admit: reclaiming, Authenticate: userByName}, dropIn(2, 0))
			first := r.joins("ann", anyDiary)
			r.enters("ann", request(r))
			pass(time.Minute)
			equal(t, "her seats, with one "+way, len(r.Seats("ann")), 1)
			first.refused(protocol.CodeReplaced)
		})
	}
}

func TestAUserWhoJoinsTwoRoomsAtOnceGetsOneSeat(t *testing.T) {
	for private, want := range map[string]int{"": 1, "unwelcome": 0} {
		bubble(t, func(t *testing.T) {
			game := hookedGame(func(in framework.Input[framework.Message]) error {
				if in.Presence == framework.Joined {
					time.Sleep(time.Second)
				}
				return nil
			})
			game.LateJoin = true
			r := serve(t, host.Options{Admit: reclaiming, Authenticate: userByName}, game)
			first := r.openTable()
			first.Private = []byte(private)
			r.joins("ann", first)
			second := r.joins("ann", r.openTable())
			pass(5 * time.Second)
			equal(t, fmt.Sprintf("her seats, with %q", private), len(r.Seats("ann")), want)
			if want == 0 {
				contains(t, second.refused(protocol.CodeUnavailable), "ask again")
				second.send(r.openTable())
			}
			second.enter()
		})
	}
}
