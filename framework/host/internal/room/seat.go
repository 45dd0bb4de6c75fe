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
	private []byte
	token   string // known only until a restore
	hash    message.TokenHash

	peer         message.Peer
	bot          *bot
	presence     framework.Presence
	left         bool // the person is gone for good, though a bot may play on
	takeoverAt   time.Time
	overflowedAt time.Time // when a resume last failed for the size of the view

	lastSeq uint32
	answers []store.Answer // to the person's latest calls, oldest first
	// owed is those of the answers that a person who has resumed may have missed,
	// and has not yet asked for again.
	owed   []store.Answer
	budget quota.Bucket // of recorded bytes

	reserved     bool // for its user's next request of the queue
	invited      bool // by the embedder, and has not come yet
	backlog      []framework.Delivery
	backlogBytes int
}

func newSeat(id framework.PlayerID, name, user string) *seat {
	return &seat{Player: message.NewPlayer(id, name), user: user, presence: framework.Joined}
}

func seatFor(t *message.Ticket, id framework.PlayerID) *seat {
	s := newSeat(id, t.Name, t.User)
	s.account, s.private, s.peer = t.Account, t.Private, t.Peer
	s.token, s.hash = t.Token, message.HashToken(t.Token)
	return s
}

func (s *seat) note() store.Seat {
	return store.Seat{ID: s.ID, Name: s.Name, User: s.user, Token: s.hash}
}

func (r *room) addSeat(s *seat) {
	r.seats, r.players = append(r.seats, s), append(r.players, s.Player)
	r.seatOf[s.ID] = s
}

// register lets a seat be resumed, and counts it against its account.
func (r *room) register(s *seat) {
	r.listToken(s.note())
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
type tokens map[framework.PlayerID]listedToken

type listedToken struct {
	hash message.TokenHash
	seat directory.Seat
}

func (r *room) listToken(s store.Seat) {
	if s.Token != (message.TokenHash{}) {
		t := listedToken{s.Token, directory.Seat{Room: r, Player: s.ID, User: s.User}}
		r.tokens[s.ID] = t
		r.cfg.Directory.Tokens.Put(t.hash, t.seat)
	}
}

func (all tokens) unlist(d *directory.Directory, id framework.PlayerID) {
	if t, listed := all[id]; listed {
		d.Tokens.Remove(t.hash, t.seat)
		delete(all, id)
	}
}

// open reports whether a Resume's token still opens its seat.
func (all tokens) open(req *message.Request) bool {
	t, listed := all[req.Seat]
	return listed && t.hash == message.HashToken(req.Ticket.Token)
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
func (s *seat) keep(d *framework.Delivery, limit int) {
	if s.backlogBytes > limit {
		return
	}
	s.backlog = append(s.backlog, d.Clone())
	s.backlogBytes += len(d.Payload) + deliveryOverhead
	if s.backlogBytes > limit {
		s.backlog = nil
	}
}
