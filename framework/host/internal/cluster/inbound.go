package cluster

import (
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// inbound dispatches what comes over one link. Whatever may block gets a goroutine, and all else
// is done before the next message is read.
type inbound struct {
	*term
	link      *mesh.Link
	unflushed []message.Peer
}

func (t *term) newInbound(l *mesh.Link) mesh.Handler {
	t.sendVacancies(l)
	return &inbound{term: t, link: l}
}

func (in *inbound) Message(e *mesh.Envelope, reply func(*mesh.Envelope)) {
	answer := func(a *mesh.Answer) { reply(&mesh.Envelope{Answer: a}) }
	later := func(work func() *mesh.Answer) { in.mesh.Go(func() { answer(work()) }) }
	switch {
	case e.News != nil:
		in.node.Gateway.HandleNews(in.link, e.News)
	case e.Place != nil:
		g := in.newRemotePeer(in.link, &e.Place.Ticket, e.Place)
		later(func() *mesh.Answer { return in.place(g, e.Place) })
	case e.Gone != nil:
		if g := in.peers.find(in.link, e.Gone.Number); g != nil {
			g.depart(e.Gone.How)
		}
	case e.Party != nil:
		g := in.peers.find(in.link, e.Party.Number)
		later(func() *mesh.Answer { return in.serveParty(g, e.Party) })
	case e.Withdraw != nil && e.Withdraw.RoomID == "":
		in.Router.Withdraw(e.Withdraw.Token, e.Withdraw.User)
	case e.Withdraw != nil:
		later(in.serveWithdrawal(e.Withdraw))
	case e.Start != nil:
		in.startRoom(e.Start)
	case e.Request != nil:
		in.serveRequest(e.Request)
	case e.Vacancy != nil:
		in.receiveVacancy(in.link, *e.Vacancy)
	case e.Seats != nil:
		answer(in.serveSeatQuery(e.Seats))
	case e.Order != nil:
		later(func() *mesh.Answer { return in.serveOrder(e.Order) })
	case e.Invite != nil:
		later(func() *mesh.Answer { return in.serveStartRoom(e.Invite.Plan) })
	case e.Describe != nil:
		later(func() *mesh.Answer { return in.serveDescription(e.Describe) })
	case e.Preload != nil && e.Preload.Answer:
		later(func() *mesh.Answer { return &mesh.Answer{Loaded: in.preload(*e.Preload)} })
	case e.Preload != nil:
		in.preloadSoon(*e.Preload)
	case e.Places != "":
		answer(&mesh.Answer{Places: in.roomConfig.Quota.Held(e.Places)})
	case e.Survey:
		in.mesh.SurveySoon()
	default:
		in.Flush()
		answer(nil)
	}
}

func (in *inbound) Frame(number uint64, f protocol.Frame) {
	if f.Channel != protocol.ChannelFramework || f.Opcode != protocol.OpCommand {
		if peer := in.node.Gateway.Deliver(number, f); peer != nil {
			in.unflushed = append(in.unflushed, peer)
		}
		return
	}
	var c protocol.Command
	if g := in.peers.find(in.link, number); g != nil && c.Decode(f.Payload) == nil {
		c.Payload = slices.Clone(c.Payload)
		g.command(c)
	}
}

func (in *inbound) Flush() {
	if len(in.unflushed) > 0 {
		in.node.Gateway.Flush(in.unflushed)
		clear(in.unflushed)
		in.unflushed = in.unflushed[:0]
	}
}

func (in *inbound) Closed() {
	in.dropVacancies(in.link)
	for _, g := range in.peers.of(in.link) {
		g.depart(framework.Dropped)
	}
	in.node.Gateway.LinkClosed(in.link)
}
