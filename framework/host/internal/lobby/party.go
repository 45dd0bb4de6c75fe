package lobby

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

var refusalNotPartyOwner = message.Refuse(protocol.CodeOutOfPlace, "only the owner of a private room can send it to a queue")

// PartyChanged refuses to send a party that is no longer as it was recalled.
var PartyChanged = message.Refuse(protocol.CodeOutOfPlace, "the party has changed meanwhile")

func (l *Lobby) ownedBy(peer message.Peer) *privateRoom {
	if m := l.members[peer]; m != nil && m.room != nil && m.room.isOwner(m) {
		return m.room
	}
	return nil
}

// Recall takes the private room that peer owns out of any queue, and returns its players. A
// party that an earlier call returned can no longer be enqueued.
func (l *Lobby) Recall(peer message.Peer) (message.Party, *framework.Refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.ownedBy(peer)
	if g == nil {
		return message.Party{}, refusalNotPartyOwner
	}
	wasQueued := g.entry != nil
	g.leaveQueue()
	if wasQueued {
		g.updateAll()
	}
	return message.Party{Game: g.game, Tickets: tickets(g.players), Changes: g.changes}, nil
}

// EnqueueParty puts a party in the queue that its tickets name, with their ratings and their
// private bytes.
func (l *Lobby) EnqueueParty(p message.Party) *framework.Refusal {
	l.mu.Lock()
	defer l.mu.Unlock()
	g, name := l.ownedBy(p.Tickets[0].Peer), p.Tickets[0].Queue
	if g == nil || g.changes != p.Changes {
		return PartyChanged
	}
	config := l.cfg.Queues[name]
	largest := config.MaxParty
	if len(config.Teams) > 0 {
		largest = min(largest, slices.Max(config.Teams))
	}
	switch {
	case config.MaxParty == 0:
		return message.Refuse(protocol.CodeDenied, "that queue takes no parties")
	case len(g.players) > largest:
		return message.Refuse(protocol.CodeInvalid, "that queue takes parties of up to %d", largest)
	}
	q, refusal := l.queueFor(queueKey{g.game, name})
	if refusal != nil {
		return refusal
	}
	e := &entry{queue: q, members: slices.Clone(g.players), party: g, since: time.Now()}
	var ratings int64
	for _, t := range p.Tickets {
		e.private, ratings = append(e.private, t.Private), ratings+int64(t.Rating)
	}
	e.rating, g.entry = int32(ratings/int64(len(p.Tickets))), e
	g.changes++
	g.updateAllNow()
	q.add(e)
	return nil
}

// leaveQueue must be called before any change to the room's players.
func (g *privateRoom) leaveQueue() {
	g.changes++
	if g.entry != nil {
		g.entry.queue.remove(g.entry)
	}
}
