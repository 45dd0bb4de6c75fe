package gateway

import (
	"context"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

var (
	refusalNotWaiting = message.Refuse(protocol.CodeOutOfPlace, "only the owner of a private room can begin its match, or send it to a queue")
	refusalLobbyMoved = message.Refuse(protocol.CodeOutOfPlace, "the room has moved to another host; ask again")
)

// Begin forwards the call to the ticket's holder.
func (g *Gateway) Begin(peer message.Peer) (waiting bool, _ *framework.Refusal) {
	r := g.relayOf(peer)
	if r == nil {
		return false, refusalNotWaiting
	}
	switch answer := r.callHolder(mesh.PartyWish{Step: mesh.Begin}); {
	case answer != nil && answer.Waiting:
		return true, answer.Refusal
	case !r.hasLostLobby():
		return false, refusalNotWaiting
	}
	return true, refusalLobbyMoved
}

// Recall returns a placeholder for the party, which is only of use to Enqueue. The real tickets
// stay with the holder.
func (g *Gateway) Recall(peer message.Peer) (message.Party, *framework.Refusal) {
	r := g.relayOf(peer)
	if r == nil || r.hasEntered() {
		return message.Party{}, refusalNotWaiting
	}
	answer := r.callHolder(mesh.PartyWish{Step: mesh.Recall})
	if answer == nil {
		return message.Party{}, refusalLobbyMoved
	}
	return message.Party{Tickets: []message.Ticket{{Peer: peer}}, Changes: answer.Changes}, answer.Refusal
}

// Enqueue waits for the holder's Admit hook.
func (g *Gateway) Enqueue(_ context.Context, party message.Party, request string) *framework.Refusal {
	r := g.relayOf(party.Tickets[0].Peer)
	if r == nil {
		return refusalNotWaiting
	}
	answer := r.callHolder(mesh.PartyWish{Step: mesh.Enqueue, Changes: party.Changes, Queue: request})
	if answer == nil {
		return refusalLobbyMoved
	}
	return answer.Refusal
}

// callHolder returns nil if the ticket has no holder, or loses it during the call. A silent link
// closes within a lease, which bounds the wait.
func (r *relay) callHolder(request mesh.PartyWish) *mesh.Answer {
	r.mu.Lock()
	holder := r.holder
	request.Number = r.number
	r.mu.Unlock()
	answer, err := mesh.Call(r.ctx, holder, &mesh.Envelope{Party: &request})
	if err != nil {
		return nil
	}
	return answer
}

func (r *relay) hasEntered() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.entry != nil
}

func (r *relay) hasLostLobby() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.entry == nil && r.waiting != nil && !r.lostAt.IsZero()
}
