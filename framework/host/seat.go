package host

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

type tokenHash [sha256.Size]byte

func hashToken(token string) tokenHash { return sha256.Sum256([]byte(token)) }

// seat is a player of a room, and whoever is behind that player now.
type seat struct {
	framework.Player
	room    *room
	user    string
	private []byte
	token   string    // empty after a restore
	hash    tokenHash // zero for a seat that cannot be resumed

	ticket     *ticket
	bot        *bot
	presence   framework.Presence
	left       bool // the person is gone for good, though a bot may play on
	takeoverAt time.Time

	lastSeq uint32
	answers []answer // to the person's latest calls, oldest first

	invited      bool // by StartRoom, and has not come yet
	backlog      []framework.Delivery
	backlogBytes int

	finalView *framework.Delivery
}

type answer struct {
	seq     uint32
	refusal *framework.Refusal
}

func seatName(name string, id framework.PlayerID) string {
	switch {
	case name != "":
		return name
	case id < 0:
		return fmt.Sprintf("bot %d", -id)
	}
	return fmt.Sprintf("player %d", id)
}

func (r *room) newSeat(id framework.PlayerID, name, user string) *seat {
	return &seat{Player: framework.Player{ID: id, Name: seatName(name, id), IsAI: id < 0}, room: r, user: user, presence: framework.Joined}
}

func (r *room) seatFor(t *ticket, id framework.PlayerID) *seat {
	s := r.newSeat(id, t.request.Name, t.request.User)
	s.private, s.ticket = t.request.Private, t
	if t.session.greeted {
		s.makeToken()
	}
	return s
}

func (s *seat) makeToken() {
	s.token = rand.Text()
	s.hash = hashToken(s.token)
}

func (r *room) addSeat(s *seat) {
	r.seats = append(r.seats, s)
	r.seatOf[s.ID] = s
}

// listToken lets a seat be resumed. The caller holds h.mu.
func (h *Host) listToken(s *seat) {
	if s.hash != (tokenHash{}) && !s.left {
		h.tokens[s.hash] = s
		s.room.holds++
	}
}

// note keeps what the host must know of a step, live or read from a recording.
func (r *room) note(step *framework.Step) {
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
		if s.lastSeq = in.Seq; !in.Call {
			return
		}
		if len(s.answers) == keptAnswers {
			s.answers = s.answers[1:]
		}
		s.answers = append(s.answers, answer{in.Seq, step.Refusal})
	}
}

// answerTo returns the refusal, or nil, for a call that has come again.
func (s *seat) answerTo(seq uint32) *framework.Refusal {
	if i := slices.IndexFunc(s.answers, func(a answer) bool { return a.seq == seq }); i >= 0 {
		return s.answers[i].refusal
	}
	return refuse(protocol.CodeStale, "command %d came after command %d", seq, s.lastSeq)
}

// deliveryOverhead is about the size of a Delivery without its payload.
const deliveryOverhead = 128

// keep holds d for an invited player. Past the limit they start from a view.
func (s *seat) keep(d *framework.Delivery, limit int) {
	if s.backlogBytes > limit {
		return
	}
	s.backlog = append(s.backlog, d.Clone())
	if s.backlogBytes += len(d.Payload) + deliveryOverhead; s.backlogBytes > limit {
		s.backlog = nil
	}
}

func (r *room) players() []framework.Player {
	players := make([]framework.Player, len(r.seats))
	for i, s := range r.seats {
		players[i] = s.Player
	}
	return players
}

// welcome tells a ticket that it is in the room, in s or, with nil, to watch.
func (r *room) welcome(t *ticket, s *seat) {
	m := protocol.Entered{RoomID: r.id, GameID: r.key.id, Version: r.key.version, Players: r.players()}
	if t.seat = s; s != nil {
		m.Code, m.Self, m.Token, m.LastSeq = r.code, s.ID, t.token, s.lastSeq
		if m.Token == "" {
			m.Token = s.token
		}
	}
	t.enter(m)
}
