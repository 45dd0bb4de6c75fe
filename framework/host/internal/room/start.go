package room

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/protocol"
)

// Info is host.RoomInfo.
type Info struct {
	ID, Code    string
	Game        message.Game
	ContentHash string
	Seats       []Seat
	Params      map[string]string
	Recording   string
	Err         error
}

// Seat is host.Seat.
type Seat struct {
	framework.Player
	User, Token string
	Private     []byte
}

func (r *room) info(outcome store.Outcome) Info {
	info := Info{ID: r.id, Code: r.code, Game: r.key, Params: maps.Clone(r.params), Err: r.fault}
	if r.game != nil {
		info.ContentHash = r.game.ContentHash
	}
	for _, s := range r.seats {
		info.Seats = append(info.Seats, Seat{Player: s.Player, User: s.user})
	}
	if r.stored != nil {
		info.Recording = r.stored.Location(outcome)
	}
	return info
}

// Start makes a room for the people of an assignment, and fills it with bots.
func (m *Manager) Start(a message.Assignment) *framework.Refusal {
	r, refusal := m.newRoom(a.Game)
	if refusal != nil {
		return refusal
	}
	r.code, r.public, r.params = a.Code, a.Code == "", a.Params
	r.players = make([]framework.Player, 0, len(a.Players))
	for i := range a.Players {
		s := seatFor(&a.Players[i], framework.PlayerID(i+1))
		r.addSeat(s)
		r.register(s)
	}
	seats := r.game.MaxPlayers
	if r.game.LateJoin {
		seats = r.game.MinPlayers // a match full of bots could never be joined
	}
	for id := framework.PlayerID(-1); r.game.NewBot != nil && len(r.seats) < seats; id-- {
		r.addSeat(newSeat(id, "", ""))
	}
	for _, t := range a.Spectators {
		r.spectators = append(r.spectators, t.Peer)
	}
	r.list()
	m.launch(r, r.start)
	return nil
}

// Invite is host.Host.StartRoom.
func (m *Manager) Invite(ctx context.Context, game message.Game, seats []Seat, params map[string]string) (Info, error) {
	if m.open.Err() != nil {
		return Info{}, message.ErrClosed
	}
	lease, err := m.cfg.Catalog.Acquire(ctx, game, "")
	if err != nil {
		return Info{}, err
	}
	defer lease.Release()
	if err := checkSeats(seats, lease.Game()); err != nil {
		return Info{}, err
	}
	r, refusal := m.newRoom(game)
	if refusal != nil {
		return Info{}, errorFor(refusal)
	}
	r.params = maps.Clone(params)
	r.invite(seats)
	r.list()
	var info Info
	started := make(chan error, 1)
	m.launch(r, func() {
		r.start()
		info = r.info(store.Complete)
		for i, s := range r.seats {
			info.Seats[i].Token = s.token
		}
		r.reply(started, r.fault)
		r.submit()
	})
	if err := <-started; err != nil {
		return Info{}, err
	}
	return info, nil
}

func checkSeats(seats []Seat, game *framework.Game) error {
	for _, s := range seats {
		if refusal := message.CheckName(s.Name); refusal != nil {
			return fmt.Errorf("%w: %s", framework.ErrInvalid, refusal.Text)
		}
		if s.IsAI && game.NewBot == nil {
			return fmt.Errorf("%w: game %q has no bot", framework.ErrInvalid, game.ID)
		}
	}
	return nil
}

func errorFor(refusal *framework.Refusal) error {
	switch refusal.Code {
	case protocol.CodeBusy:
		return fmt.Errorf("%w: %s", message.ErrBusy, refusal.Text)
	case protocol.CodeUnknownGame:
		return fmt.Errorf("%w: %s", message.ErrUnknownGame, refusal.Text)
	}
	return message.ErrClosed
}

func (r *room) invite(seats []Seat) {
	var people, bots framework.PlayerID
	for _, want := range seats {
		var s *seat
		if want.IsAI {
			bots--
			s = newSeat(bots, want.Name, "")
		} else {
			people++
			s = newSeat(people, want.Name, want.User)
			s.token, s.invitation, s.reserved = rand.Text(), new(invitation), s.user != ""
			r.heldUntil = time.Now().Add(r.cfg.Grace)
		}
		s.private = slices.Clone(want.Private)
		r.addSeat(s)
		r.register(s)
		if s.reserved {
			r.cfg.Directory.Reserved.Put(r.reservation(s))
		}
	}
}

// start takes a new match through its first step.
func (r *room) start() {
	if err := r.create(); err != nil {
		r.fail(err)
		report.Failure(r.log, "the room could not start", err)
		return
	}
	r.cfg.Counts.Started.Add(1)
	r.log.Info("room started", "content", r.game.ContentHash, "seats", len(r.seats))
	report.CallHook(r.log, "OnStart", func() { r.cfg.OnStart(r.info(store.Complete)) })
	for step := range r.match.Advance(0) {
		if r.record(step) {
			r.welcomeAll(step)
		}
		break
	}
	r.setClock()
	r.updateDeadlines()
	r.submit()
}

// welcomeAll lets everyone in, with the outputs of the first step.
func (r *room) welcomeAll(step *framework.Step) {
	sizes := outputSizes(step)
	var turnedAway []*seat
	for _, s := range r.seats {
		switch {
		case s.IsAI && r.heldUntil.IsZero():
			r.startBot(s, 0)
		case s.peer != nil && !r.welcome(s.peer, s, sizes[s.ID]):
			s.peer = nil
			turnedAway = append(turnedAway, s)
		}
	}
	r.spectators = slices.DeleteFunc(r.spectators, func(peer message.Peer) bool { return !r.welcome(peer, nil, sizes[0]) })
	r.send(step)
	for _, s := range turnedAway {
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
	notes := store.Notes{Game: r.key, Code: r.code, Public: r.public}
	for _, s := range r.seats {
		notes.Seats = append(notes.Seats, r.noteOf(s))
	}
	return notes
}
