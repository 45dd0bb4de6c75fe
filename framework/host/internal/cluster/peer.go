package cluster

import (
	"context"
	"errors"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// remotePeer is the message.Peer of a ticket that this host holds. It sends everything to the
// ticket's gateway.
type remotePeer struct {
	term    *term
	link    *mesh.Link // to the gateway; nil if there was none, and it has ended
	gateway int64
	number  uint64
	hop     int
	// ownsLobby and last are as in mesh.Placement, on the ticket's first holder.
	ownsLobby, last bool

	mu        sync.Mutex
	ended     bool               // nothing more reaches the client
	departure framework.Presence // 0 while it is in term.peers
	room      message.JoinedRoom
	seat      framework.PlayerID
	party     message.Party      // as last recalled
	cancel    context.CancelFunc // of its hooks, while they run
}

// newRemotePeer registers a ticket that has arrived. P is nil unless it comes straight from its
// gateway.
func (t *term) newRemotePeer(l *mesh.Link, ticket *mesh.Ticket, p *mesh.Placement) *remotePeer {
	g := &remotePeer{term: t, link: l, gateway: ticket.Gateway, number: ticket.Number, hop: ticket.Hop}
	if p != nil {
		g.ownsLobby, g.last = p.OwnsLobby, p.Last
	}
	if l == nil {
		g.ended, g.departure = true, framework.Dropped
		return g
	}
	t.peers.add(g)
	// If the link has closed, its Closed may have come before add.
	if p == nil && !l.Send(g.envelope(mesh.News{Kind: mesh.Holding, Hop: g.hop})) {
		g.end(nil)
	}
	return g
}

// receiveTicket registers and unpacks a ticket that another holder has sent.
func (t *term) receiveTicket(ticket *mesh.Ticket, game message.Game) message.Ticket {
	g := t.newRemotePeer(t.mesh.Link(ticket.Gateway), ticket, nil)
	unpacked := ticket.Unpack(g)
	if unpacked.Reclaim {
		t.peers.addReclaimer(g, unpacked.User, game)
	}
	return unpacked
}

// transferTicket ends a ticket on this host, and packs it for the caller to send to another
// holder.
func transferTicket(t message.Ticket) mesh.Ticket {
	g := t.Peer.(*remotePeer)
	g.end(&mesh.News{Kind: mesh.Passed, Hop: g.hop + 1})
	return mesh.Pack(t, g.gateway, g.number, g.hop+1)
}

func (g *remotePeer) envelope(news mesh.News) *mesh.Envelope {
	news.Number = g.number
	return &mesh.Envelope{News: &news}
}

func (g *remotePeer) sendNews(news mesh.News) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended {
		g.link.Send(g.envelope(news))
	}
}

// end unregisters a ticket that its lobby or its room has let go of, and sends news unless that
// is nil.
func (g *remotePeer) end(news *mesh.News) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ended {
		return
	}
	if news != nil {
		g.link.Send(g.envelope(*news))
	}
	g.ended, g.departure = true, framework.Dropped
	g.term.peers.remove(g)
}

// depart is told that the client has Left or Dropped.
func (g *remotePeer) depart(how framework.Presence) {
	g.mu.Lock()
	if g.departure != 0 {
		g.mu.Unlock()
		return
	}
	g.ended, g.departure = true, how
	g.term.peers.remove(g)
	room, cancel := g.room, g.cancel
	g.mu.Unlock()
	if cancel != nil {
		cancel()
	}
	if room != nil {
		room.Detach(g, g.seat, how)
	} else {
		g.term.Lobby.Cancel(g, how)
	}
}

func (g *remotePeer) command(c protocol.Command) {
	g.mu.Lock()
	room, playing := g.room, g.room != nil && !g.ended
	g.mu.Unlock()
	if playing && errors.Is(room.Command(g, g.seat, c), message.ErrBusy) {
		g.term.roomConfig.Counts.InboxFull.Add(1)
		g.Deliver(&framework.Delivery{Kind: framework.DeliveryAnswer, Seq: c.Seq, Refusal: message.RoomBusy})
	}
}

func (g *remotePeer) Active() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.ended
}

func (g *remotePeer) Wait(status protocol.Waiting) {
	g.sendNews(mesh.News{Kind: mesh.Waiting, Waiting: &status})
}

func (g *remotePeer) Enter(room message.JoinedRoom, entry message.Entry) {
	g.mu.Lock()
	if g.ended {
		how := g.departure
		g.mu.Unlock()
		room.Detach(g, entry.Self, how)
		return
	}
	defer g.mu.Unlock()
	g.room, g.seat, g.party = room, entry.Self, message.Party{}
	g.term.peers.dropReclaimer(g)
	g.link.Send(g.envelope(mesh.News{Kind: mesh.Entered, Entry: &entry}))
}

// Deliver keeps the peer registered after its result, as the room must still hear of its
// departure.
func (g *remotePeer) Deliver(d *framework.Delivery) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended && g.room != nil {
		g.link.SendFrame(g.number, d.AppendFrame)
		g.ended = d.Kind == framework.DeliveryResult
	}
	return false
}

func (g *remotePeer) Fail(why *framework.Refusal) {
	if g.shouldRetry(why) {
		g.end(&mesh.News{Kind: mesh.Bounced, Refusal: why})
	} else {
		g.end(&mesh.News{Kind: mesh.Failed, Refusal: why})
	}
}

// shouldRetry reports whether the gateway should place the ticket again, because a refusal is
// temporary or applies only to this host.
func (g *remotePeer) shouldRetry(why *framework.Refusal) bool {
	switch why {
	case message.Moving, message.NotBackYet, message.SeatTaken:
		return true
	case message.Stopping, message.Retired:
		return !g.last
	}
	return false
}

func (g *remotePeer) Decline(why *framework.Refusal) {
	g.sendNews(mesh.News{Kind: mesh.Declined, Refusal: why})
}

func (g *remotePeer) Replace() { g.sendNews(mesh.News{Kind: mesh.Replaced}) }
