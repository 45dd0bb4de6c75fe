package router_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/message/messagetest"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/router"
	"github.com/minigame/minigame/protocol"
)

func TestWhatLeadsToARunningRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, d := &messagetest.Room{Info: message.RoomInfo{Game: message.Game{ID: "game"}}}, new(directory.Directory)
		listing := directory.Listing{Game: message.Game{ID: "game"}, Room: room}
		d.Rooms.Put("ID", listing)
		d.Codes.Put("CODE", listing)
		d.Tokens.Put(message.HashToken("ann"), directory.Seat{Room: room, User: "u"})
		r := &router.Router{
			Directory: d, Lobby: lobby.New(lobby.Config{}), Counts: new(report.Counters),
			Admit: func(_ context.Context, join *router.Admission) *framework.Refusal {
				room.Hear("admit to %s", join.GameID)
				return nil
			},
		}
		ticket := new(messagetest.Peer).Ticket("ann")
		join := func(mode protocol.JoinMode, code string) *framework.Refusal {
			return r.Join(t.Context(), ticket, protocol.Join{Mode: mode, GameID: "forged", Code: code})
		}
		want := func(got, want *framework.Refusal, heard string) {
			t.Helper()
			if room.Want(t, heard); got != want {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		want(join(protocol.JoinCode, "CODE"), nil, "admit to game, request 3 of ann")
		want(join(protocol.JoinWatch, "ID"), nil, "admit to game, request 5 of ann")
		want(join(protocol.JoinCode, "ID"), message.NoRoom, "")
		want(r.Resume(ticket), message.NoSeat, "")
		ticket.User, room.Err = "u", message.ErrBusy
		want(r.Resume(ticket), message.RoomBusy, "request 1 of ann")
	})
}
