package room

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/protocol"
)

// Start makes a room for the people of an assignment, and fills it with bots.
func (m *Manager) Start(a message.Assignment) *framework.Refusal {
	r, refusal := m.newRoom(a.Game)
	if refusal != nil {
		return refusal
	}
	r.code, r.public, r.queue, r.params, r.lasting = a.Code, a.Code == "", a.Queue, a.Params, a.Lasting
	teams := a.Teams
	if teams == nil {
		teams = []message.Team{{Seats: r.game.MaxPlayers, People: len(a.Players)}}
		if r.game.LateJoin {
			teams[0].Seats = r.game.MinPlayers // a match full of bots could never be joined
		}
	}
	r.players = make([]framework.Player, 0, len(a.Players))
	var people, bots framework.PlayerID
	var ratings int64
	for _, team := range teams {
		for range team.People {
			t := &a.Players[people]
			people, ratings = people+1, ratings+int64(t.Rating)
			s := seatFor(t, people)
			r.addSeat(s)
			r.register(s)
			r.countWait(t)
		}
		for i := team.People; i < team.Seats && r.game.NewBot != nil; i++ {
			bots--
			r.addSeat(newSeat(bots, "", ""))
		}
	}
	r.rating, r.fromLobby = int32(ratings/int64(people)), true
	for _, t := range a.Spectators {
		if len(r.spectators) < r.cfg.Spectators { // several parties may each bring as many
			r.spectators = append(r.spectators, t.Peer)
		} else {
			t.Peer.Fail(message.RoomFull)
		}
	}
	r.publish()
	r.list()
	m.launch(r, r.start)
	return nil
}

// countWait is told that a ticket has got its seat.
func (r *room) countWait(t *message.Ticket) {
	if !t.Since.IsZero() {
		r.cfg.Counts.Waits(report.Key{Game: r.key.ID, Version: r.key.Version, Queue: r.queue}).Add(time.Since(t.Since))
	}
}

// start takes a new match through its first step.
func (r *room) start() {
	if err := r.create(); err != nil {
		r.fail(err)
		report.Failure(r.log, "the room could not start", err)
		return
	}
	r.stats.Started.Add(1)
	r.openNotices()
	r.log.Info("room started", "content", r.game.ContentHash, "seats", len(r.seats))
	if r.cfg.OnStart != nil {
		report.CallHook(r.log, "OnStart", func() { r.cfg.OnStart(r.info(store.Complete)) })
	}
	for step := range r.match.Advance(0) {
		if r.record(step) {
			r.welcomeAll(step)
		}
		break
	}
	r.setClock()
	r.updateDeadlines()
	r.finishBatch()
}

// welcomeAll lets everyone in, with the outputs of the first step.
func (r *room) welcomeAll(step *framework.Step) {
	sizes := outputSizes(step)
	for _, d := range step.Dismissed {
		if s := r.seatOf[d.Player]; s.peer != nil {
			r.refuse(s.peer, &framework.Refusal{Code: cmp.Or(d.Code, protocol.CodeDismissed), Text: d.Text})
			s.peer = nil
		}
	}
	var overflowed []*seat
	for _, s := range r.seats {
		switch {
		case s.left:
		case s.IsAI && r.heldUntil.IsZero():
			r.startBot(s, 0)
		case s.peer != nil && !r.welcome(s.peer, s, sizes[s.ID]):
			s.peer = nil
			overflowed = append(overflowed, s)
		}
	}
	r.spectators = slices.DeleteFunc(r.spectators, func(peer message.Peer) bool { return !r.welcome(peer, nil, sizes[0]) })
	r.send(step)
	for _, s := range overflowed {
		r.leave(s)
	}
}

func (r *room) create() error {
	cfg := framework.Config{Params: r.params}
	for _, s := range r.seats {
		cfg.Seats = append(cfg.Seats, framework.Seat{Player: s.Player, Private: s.private})
		s.private = nil
	}
	var seed [8]byte
	_, _ = rand.Read(seed[:]) // it never fails
	_, _ = rand.Read(cfg.Secret[:])
	cfg.Seed = binary.LittleEndian.Uint64(seed[:])
	match, err := framework.NewMatch(*r.game, cfg, framework.MatchOptions{Load: r.load, Logger: r.log, SkipHashes: r.cfg.Store == nil})
	if err != nil {
		return err
	}
	if r.cfg.Store != nil {
		if r.stored, err = r.cfg.Store.Create(r.id, r.notes()); err != nil {
			r.cfg.Counts.DiskErrors.Add(1)
			return errors.Join(err, match.Close())
		}
		r.recorder = replay.NewRecorder(recordWriter{r}, replay.RecorderOptions{})
	}
	r.match = match
	return nil
}

// notes returns the room and its seats, for the store.
func (r *room) notes() store.Notes {
	notes := store.Notes{Game: r.key, Code: r.code, Public: r.public, Queue: r.queue, Rating: r.rating, FromLobby: r.fromLobby, Lasting: r.lasting}
	for _, s := range r.seats {
		notes.Seats = append(notes.Seats, r.storedSeat(s))
	}
	return notes
}
