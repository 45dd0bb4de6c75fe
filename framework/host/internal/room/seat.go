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
	account string // that the seat counts against; empty once it no longer does
	private []byte // until the match has it
	token   string // known only until a restore

	peer       message.Peer
	bot        *bot
	invitation *invitation // while the embedder's guest has not come
	takeoverAt time.Time

	answers []store.Answer // to the person's latest calls, oldest first
	budget  quota.Bucket   // of recorded bytes
	lastSeq uint32
	// owed is how many of the latest answers a person who has resumed may have
	// missed, and has not yet asked for again.
	owed int16

	presence framework.Presence
	left     bool // the person is gone for good, though a bot may play on
	reserved bool // for its user's next request of the queue
}

// invitation is what a seat has been sent before its player came.
type invitation struct {
	backlog []framework.Delivery
	bytes   int
}

func (s *seat) owedAnswers() []store.Answer { return s.answers[len(s.answers)-int(s.owed):] }

// vacate takes whoever is behind a seat out of it.
func (r *room) vacate(s *seat) {
	if s.peer != nil {
		s.peer.Replace()
	}
	r.stopBot(s)
	s.peer, s.invitation, s.takeoverAt, s.owed = nil, nil, time.Time{}, 0
}

func newSeat(id framework.PlayerID, name, user string) *seat {
	return &seat{Player: message.NewPlayer(id, name), user: user, presence: framework.Joined}
}

func seatFor(t *message.Ticket, id framework.PlayerID) *seat {
	s := newSeat(id, t.Name, t.User)
	s.account, s.private, s.peer = t.Account, t.Private, t.Peer
	s.token = t.Token
	return s
}

func (r *room) noteOf(s *seat) store.Seat {
	return store.Seat{ID: s.ID, Name: s.Name, User: s.user, Token: r.tokens[s.ID]}
}

func (r *room) addSeat(s *seat) {
	r.seats, r.players = append(r.seats, s), append(r.players, s.Player)
	r.seatOf[s.ID] = s
}

// register lets a seat be resumed, and counts it against its account.
func (r *room) register(s *seat) {
	r.listToken(store.Seat{ID: s.ID, User: s.user, Token: message.HashToken(s.token)})
	r.cfg.Quota.Hold(s.account)
}

// release frees the account and the reservation of a seat that is done with.
func (r *room) release(s *seat) {
	r.cfg.Quota.Release(s.account)
	s.account = ""
	r.unreserve(s)
}

func (r *room) unreserve(s *seat) {
	if s.reserved {
		s.reserved = false
		r.cfg.Directory.Reserved.Remove(r.reservation(s))
	}
}

func (r *room) reservation(s *seat) (directory.Reservation, directory.Seat) {
	return directory.Reservation{User: s.user, Game: r.key}, directory.Seat{Room: r, Player: s.ID, User: s.user}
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

// open reports whether a Resume's token still opens its seat.
func (all tokens) open(req *message.Request) bool {
	hash, listed := all[req.Seat]
	return listed && hash == message.HashToken(req.Ticket.Token)
}

// track keeps what the host must know of a step, live or read from a recording.
func (r *room) track(step *framework.Step) {
	in := &step.Input
	if step.Result != nil {
		r.result = step.Result
	}
	s := r.seatOf[in.Player]
	switch {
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
		s.answers = append(s.answers, store.Answer{Seq: in.Seq, Refusal: step.Refusal})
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
