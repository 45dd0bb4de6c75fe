package room

import (
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/message/messagetest"
	"github.com/minigame/minigame/framework/host/internal/notice"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/saves"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/host/internal/store/storetest"
	"github.com/minigame/minigame/protocol"
)

// rig is a manager, and the queue that hears of it.
type rig struct {
	*Manager
	messagetest.FakePeer
	game message.Game
}

func (r *rig) Vacancy(v message.Vacancy) {
	if v.Restoring {
		r.Hear("restoring")
		return
	}
	r.Hear("free %d answered %d", v.Free, v.Answered)
}

func (r *rig) Queue(t message.Ticket, _ message.Game) { r.Hear("back comes %s", t.Name) }

func (*rig) Reserve(message.Ticket, directory.UserSeat) bool { return true }

func (*rig) Rematch(message.Rematch) {}

func newRig(t *testing.T, s store.Store) *rig {
	r, games := new(rig), catalog.New(t.Context(), catalog.Config{})
	var game framework.Game
	game, r.game = messagetest.Game(2)
	game.LateJoin = true
	r.Manager = NewManager(Config{
		Rooms: 1, Inbox: 10, OutboxBytes: 1000, SeatBytes: quota.Rate{Start: 1000, Max: 1000}, Abandon: time.Minute,
		Dispatcher: notice.NewDispatcher(t.Context(), notice.Config{}), OnEnd: func(_ message.RoomInfo, result framework.Result) { r.Hear("%v", result.Reason) },
		Store: s, Saves: saves.NewKeeper(nil), Catalog: games, Directory: new(directory.Directory),
		Quota: quota.NewAccounts(quota.Limits{}), Counts: new(report.Counters), Log: slog.New(slog.DiscardHandler),
	})
	r.Connect(r, nil)
	if err := errors.Join(games.Add(game, nil), r.Restore(t.Context())); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Stop(true) })
	return r
}

func (r *rig) start(t *testing.T) *messagetest.Peer {
	p := new(messagetest.Peer)
	if refusal := r.Start(message.Assignment{Game: r.game, Players: []message.Ticket{p.Ticket("ann")}}); refusal != nil {
		t.Fatal(refusal)
	}
	p.Want(t, "entered 1")
	r.Want(t, "free 1 answered 0")
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRoomIsHandedOverThroughAnyStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := new(storetest.Memory)
		first := newRig(t, shared)
		ann := first.start(t)
		call := protocol.Command{Seq: 1, Call: true}
		must(t, ann.Room.Command(ann, 1, call))
		ann.Want(t, "answer 1")
		first.Stop(true)
		first.Want(t, "free 0 answered 0")

		second, progress := newRig(t, shared), new(messagetest.Peer)
		seat, _ := second.cfg.Directory.Tokens.Get(message.HashToken("ann"))
		for _, token := range []string{"that of a joiner who never got this seat", "ann"} {
			must(t, seat.Room.Request(message.Request{Kind: message.Resume, Seat: seat.Player, Ticket: progress.Ticket(token)}))
		}
		must(t, seat.Room.Command(progress, 1, call))
		progress.Want(t, "failed -110, entered 1, answer 1")
		seat.Room.Detach(progress, 1, framework.Left)
		second.Want(t, "restoring, free 0 answered 0, free 1 answered 0, free 0 answered 0, aborted")
		if ids, err := shared.List(); len(ids) > 0 || err != nil {
			t.Fatal(ids, err)
		}
	})
}

func TestEveryOfferIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, new(storetest.Memory))
		room, bob, cat := r.start(t).Room, new(messagetest.Peer), new(messagetest.Peer)
		must(t, room.Request(message.Request{Kind: message.Offer, Ticket: bob.Ticket("bob")}))
		must(t, room.Request(message.Request{Kind: message.Offer, Ticket: cat.Ticket("cat")}))
		bob.Want(t, "entered 2, roster 0")
		r.Want(t, "free 0 answered 0, free 0 answered 1, free 0 answered 1, back comes cat")
		if r.Check().Code != protocol.CodeBusy {
			t.Fatal("the room is not counted")
		}
	})
}

func TestOneSenderCannotFillTheInboxWithBytes(t *testing.T) {
	b := inbox{limit: 1024}
	large, taken := event{sender: 1, command: protocol.Command{Payload: make([]byte, 64<<10)}}, 0
	for b.post(large) == nil {
		taken++
	}
	large.sender = 2
	if taken != 128 || b.post(large) != nil || b.post(event{sender: 1, kind: eventDetach}) != nil {
		t.Fatalf("%d commands were taken, or others were refused", taken)
	}
}

func TestOnlyDeathsAloneCountAgainstARoom(t *testing.T) {
	for found, want := range map[store.Trial]uint8{
		{State: store.Alone, Strikes: 2}: 3, {State: store.Shared, Strikes: 2}: 2,
		{State: store.Resting, Strikes: 2}: 1, {State: store.Resting}: 0, {State: store.Alone, Strikes: 255}: maxStrikes + 1,
	} {
		if got := newProbation(nil, found).trial.Strikes; got != want {
			t.Errorf("%+v gives %d strikes, want %d", found, got, want)
		}
	}
}
