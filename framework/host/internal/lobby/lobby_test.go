package lobby_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/message/messagetest"
	"github.com/minigame/minigame/framework/host/internal/quota"
)

type rig struct {
	*lobby.Lobby
	messagetest.FakePeer // of assignments
	directory            directory.Directory
	game                 message.Game
}

func (*rig) Check() *framework.Refusal { return nil }

func (r *rig) Start(a message.Assignment) *framework.Refusal {
	names := ""
	for _, t := range a.Players {
		names += t.Name
	}
	r.Hear("%s", names)
	return nil
}

func newRig(t *testing.T, seats int) *rig {
	r, games := new(rig), catalog.New(t.Context(), catalog.Config{})
	var game framework.Game
	game, r.game = messagetest.Game(seats)
	if err := games.Add(game, nil); err != nil {
		t.Fatal(err)
	}
	r.Lobby = lobby.New(lobby.Config{BotWait: time.Minute, KeepPlace: 10 * time.Second, Catalog: games, Directory: &r.directory, Rooms: r, Quota: quota.NewAccounts(quota.Limits{})})
	t.Cleanup(func() {
		r.Close()
		if _, leases := games.Count(); leases != 0 {
			t.Errorf("%d leases are left", leases)
		}
	})
	return r
}

func (r *rig) queue(name string) *messagetest.Peer {
	p := new(messagetest.Peer)
	r.Queue(p.Ticket(name), r.game)
	return p
}

func (r *rig) runningRoom(id string, free int) *messagetest.Room {
	room := new(messagetest.Room)
	r.Vacancy(message.Vacancy{Room: room, RoomID: id, Game: r.game, Free: free})
	return room
}

func TestPlayerWhoIsAwayIsMatchedWithNobodyAndKeepsHerTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 3)
		r.Cancel(r.queue("a"), framework.Dropped)
		r.Cancel(r.queue("x"), framework.Left)
		time.Sleep(9 * time.Second)
		r.queue("b")
		r.queue("c")
		r.Want(t, "")
		if r.Resume(new(messagetest.Peer).Ticket("x")) || !r.Resume(new(messagetest.Peer).Ticket("a")) {
			t.Fatal("the wrong place was kept")
		}
		r.Want(t, "abc")

		r.Cancel(r.queue("d"), framework.Dropped)
		time.Sleep(10 * time.Second)
		synctest.Wait()
		if _, entries := r.Count(); entries != 0 {
			t.Fatalf("%d entries are left", entries)
		}
	})
}

func TestFillingALargeGroupTakesLinearWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 2000)
		var peers []*messagetest.Peer
		for i := range 1000 {
			peers = append(peers, r.queue(fmt.Sprint(i)))
		}
		time.Sleep(time.Second)
		told := 0
		for _, p := range peers {
			lines := p.Heard()
			if told += len(lines); lines[len(lines)-1] != "waiting 1000" {
				t.Fatal(lines)
			}
		}
		if told > 3*len(peers) {
			t.Fatalf("%d messages", told)
		}
	})
}

func TestEachFreeSeatIsOfferedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 9)
		first, second := r.runningRoom("1", 2), r.runningRoom("2", 1)
		for _, name := range []string{"a", "b", "c"} {
			r.queue(name).Want(t, "")
		}
		r.queue("d").Want(t, "waiting 1")
		first.Want(t, "request 4 of a, request 4 of b")
		second.Want(t, "request 4 of c")
		r.Vacancy(message.Vacancy{Room: second, RoomID: "2", Game: r.game, Free: 1, Answered: 1})
		second.Want(t, "request 4 of d")
		r.queue("e").Want(t, "waiting 1")
	})
}

func TestRefusalsMoveARoomBackAndEndASearch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 9)
		picky, other := r.runningRoom("picky", 5), r.runningRoom("other", 5)
		r.Vacancy(message.Vacancy{RoomID: "picky", Game: r.game, Free: 5, Refused: true})
		r.queue("a")
		other.Want(t, "request 4 of a")

		p := new(messagetest.Peer)
		ticket := p.Ticket("b")
		ticket.RefusedBy = []string{"other"}
		r.Queue(ticket, r.game)
		picky.Want(t, "request 4 of b")
		ticket.RefusedBy = []string{"x", "y", "z"}
		r.Queue(ticket, r.game)
		p.Want(t, "waiting 1")
	})
}
