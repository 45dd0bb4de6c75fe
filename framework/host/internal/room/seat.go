package room

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/protocol"
)

// keptAnswers is how many of a seat's latest calls can be answered again.
const keptAnswers = 128

// seat is a player of a room, and whoever is behind that player now: a peer, a
// bot or nobody.
type seat struct {
	framework.Player
	user    string
	account string // the quota that the seat counts against; empty once it no longer does
	private []byte // until the match has it
	token   string // known only until a restore

	party       string            // the code of the private room that its person came with
	partyParams map[string]string // that room's; known only until a restore

	peer       message.Peer
	bot        *bot
	invitation *invitation // while the embedder's guest has not come
	awaySince  time.Time   // zero unless its person has dropped

	answers []store.Answer // to the person's latest calls, oldest first
	budget  quota.Bucket   // of recorded bytes
	lastSeq uint32
	// missedAnswers is how many of the latest answers a person who has resumed may have
	// missed, and has not yet asked for again.
	missedAnswers int16

	presence       framework.Presence
	left           bool              // the person is gone for good, though a bot may play on
	why            framework.SeatEnd // why the seat ends; set just before that step
	reserved       bool              // for its user's next request of the queue
	listed         bool              // in the directory, under its user
	rematchOffered bool              // its party has been offered a rematch
	expected       bool              // its person was there before the room moved, and the game has not heard otherwise
	awaitsBot      bool              // a bot takes over when its person has been away for long enough
}

// invitation is what a seat has been sent before its player came.
type invitation struct {
	backlog []framework.Delivery
	bytes   int
}

func (s *seat) answersToResend() []store.Answer {
	return s.answers[len(s.answers)-int(s.missedAnswers):]
}

// clearOccupant disconnects a seat's peer, or stops its bot.
func (r *room) clearOccupant(s *seat) {
	if s.peer != nil {
		s.peer.Replace()
	}
	r.stopBot(s)
	s.peer, s.invitation, s.awaySince, s.awaitsBot, s.missedAnswers = nil, nil, time.Time{}, false, 0
	s.expected = false
}

func newSeat(id framework.PlayerID, name, user string) *seat {
	return &seat{Player: message.NewPlayer(id, name), user: user, presence: framework.Joined}
}

func seatFor(t *message.Ticket, id framework.PlayerID) *seat {
	s := newSeat(id, t.Name, t.User)
	s.account, s.private, s.peer = t.Account, t.Private, t.Peer
	s.token, s.party, s.partyParams = t.Token, t.Party, t.PartyParams
	return s
}

func (r *room) storedSeat(s *seat) store.Seat {
	return store.Seat{ID: s.ID, Name: s.Name, User: s.user, Token: r.tokens[s.ID], Party: s.party, Reserved: s.reserved}
}

func (r *room) addSeat(s *seat) {
	r.seats, r.players = append(r.seats, s), append(r.players, s.Player)
	r.seatOf[s.ID] = s
}

// register lets a seat be resumed, and counts it against its account.
func (r *room) register(s *seat) {
	r.listToken(store.Seat{ID: s.ID, User: s.user, Token: message.HashToken(s.token)})
	r.countSeat(s)
	if s.reserved {
		r.cfg.Directory.Reserved.Put(r.reservation(s.ID, s.user))
	}
}

func (r *room) countSeat(s *seat) {
	r.cfg.Quota.Hold(s.account)
	r.cfg.Directory.Users.Add(s.user, r.userSeat(s.ID))
	s.listed = s.user != ""
}

func (r *room) userSeat(id framework.PlayerID) directory.UserSeat {
	return directory.UserSeat{Room: r, Player: id, Game: r.key}
}

// release frees the account and the reservation of a seat that has ended.
func (r *room) release(s *seat) {
	r.cfg.Quota.Release(s.account)
	s.account = ""
	r.unreserve(s)
	if s.listed {
		s.listed = false
		r.cfg.Directory.Users.Remove(s.user, r.userSeat(s.ID))
	}
}

func (r *room) unreserve(s *seat) {
	if s.reserved {
		s.reserved = false
		r.cfg.Directory.Reserved.Remove(r.reservation(s.ID, s.user))
	}
}

func (r *room) reservation(id framework.PlayerID, user string) (directory.Reservation, directory.Seat) {
	return directory.Reservation{User: user, Game: r.key}, directory.Seat{Room: r, Player: id, User: user}
}

// tokens is what a room has put in the directory, for each seat.
type tokens map[framework.PlayerID]message.TokenHash

func (r *room) listToken(s store.Seat) {
	if s.Token != (message.TokenHash{}) {
		r.tokens[s.ID] = s.Token
		r.cfg.Directory.Tokens.Put(s.Token, directory.Seat{Room: r, Player: s.ID, User: s.User})
	}
}

func (all tokens) unlist(d *directory.Directory, id framework.PlayerID) {
	if hash, listed := all[id]; listed {
		d.Tokens.Delete(hash)
		delete(all, id)
	}
}

// valid reports whether a Resume's token is still valid for its seat.
func (all tokens) valid(req *message.Request) bool {
	hash, listed := all[req.Seat]
	return listed && hash == message.HashToken(req.Ticket.Token)
}

// track keeps what the host must know of a step, live or read from a recording.
func (r *room) track(step *framework.Step) {
	in := &step.Input
	if step.Result != nil {
		r.result, r.gameFailed = step.Result, step.Failure != nil
	}
	r.trackInput(in, step.Refusal)
	r.trackDismissed(step)
}

func (r *room) trackInput(in *input, refusal *framework.Refusal) {
	switch s := r.seatOf[in.Player]; {
	case s == nil:
	case in.Kind == framework.InputPresence:
		s.presence, s.left = in.Presence, s.left || in.Presence == framework.Left
	case in.Kind == framework.InputCommand && !in.ByBot && in.Seq != 0:
		s.lastSeq = in.Seq
		if !in.Call {
			return
		}
		if len(s.answers) >= keptAnswers {
			s.answers = s.answers[1:]
		}
		s.answers = append(s.answers, store.Answer{Seq: in.Seq, Refusal: refusal})
	}
}

func (r *room) trackDismissed(step *framework.Step) {
	for _, d := range step.Dismissed {
		s := r.seatOf[d.Player]
		s.presence, s.left = framework.Left, true
	}
}

// forget drops the seats that the match has forgotten. Others may be reading the old
// lists.
func (r *room) forget(ids []framework.PlayerID) {
	if len(ids) == 0 {
		return
	}
	for _, id := range ids {
		delete(r.seatOf, id)
		delete(r.overflowedAt, id)
	}
	seats := r.seats
	r.seats, r.players = nil, nil
	for _, s := range seats {
		if r.seatOf[s.ID] != nil {
			r.addSeat(s)
		}
	}
}

// answerTo returns the refusal, or nil, for a call that has come again.
func (s *seat) answerTo(seq uint32) *framework.Refusal {
	if i := slices.IndexFunc(s.answers, func(a store.Answer) bool { return a.Seq == seq }); i >= 0 {
		return s.answers[i].Refusal
	}
	return message.Refuse(protocol.CodeStale, "command %d came after command %d", seq, s.lastSeq)
}

// deliveryOverhead is about the size of a Delivery without its payload.
const deliveryOverhead = 128

// keep holds d for an invited player. Past the limit they start from a view.
func (i *invitation) keep(d *framework.Delivery, limit int) {
	if i.bytes > limit {
		return
	}
	i.backlog = append(i.backlog, d.Clone())
	i.bytes += len(d.Payload) + deliveryOverhead
	if i.bytes > limit {
		i.backlog = nil
	}
}
