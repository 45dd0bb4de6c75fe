package main

import (
	"cmp"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/terminal"
)

// player is the person at the terminal, as a framework.Client.
type player struct {
	con       *console
	connected func() bool

	ctx          *framework.ClientContext
	view         doudizhu.View // of round 0 until the first has come
	dealt        bool          // a deal has been announced, and its view is still to come
	sent         bool          // a move awaits its answer
	disconnected bool          // the player has been told that the connection is lost
	leaving      bool
}

func (p *player) OnEnter(ctx *framework.ClientContext) {
	p.ctx = ctx
	p.con.say("Dou Dizhu: %s, %s and %s. Type help at any time.", p.name(0), p.name(1), p.name(2))
}

func (p *player) OnMessage(d framework.Delivery) {
	var err error
	switch d.Kind {
	case framework.DeliveryEvent:
		var e doudizhu.Event
		if e, err = doudizhu.DecodeEvent(d.Message); err == nil {
			p.dealt = p.dealt || e.Kind == doudizhu.EventDeal
			p.showEvent(e)
		}
	case framework.DeliveryView:
		var v doudizhu.View
		if v, err = doudizhu.DecodeView(d.Payload); err == nil {
			p.applyView(v)
		}
	case framework.DeliveryAnswer:
		// An accepted move stays sent until the view that follows, or the next
		// line would be read against the old one.
		if d.Refusal != nil {
			p.sent = false
			p.con.say("Refused: %s.", terminal.Line(d.Refusal.Text))
		}
	}
	if err != nil {
		p.con.say("Cannot read a message from the server: %v.", err)
	}
}

func (p *player) applyView(v doudizhu.View) {
	before, dealt := p.view, p.dealt
	p.view, p.dealt = v, false
	if v.Round == before.Round && v.Move == before.Move {
		return // someone dropped or returned
	}
	p.sent = false
	// After a reconnection, or for a late spectator, events are missing.
	missed := !dealt && (v.Round != before.Round || v.Move != before.Move+1)
	if v.MyTurn() || missed {
		p.showTable()
	} else if dealt && v.Seat != doudizhu.NoSeat {
		p.showHand()
	}
}

func (p *player) OnUpdate(dt time.Duration) {
	p.view.TimeLeft = max(p.view.TimeLeft-dt, 0)
	if connected := p.connected(); connected == p.disconnected {
		p.disconnected = !connected
		if p.disconnected {
			p.con.say("The connection is lost. Trying to get it back...")
		} else {
			p.con.say("Connected again.")
		}
	}
	// The bound keeps an endless script from starving the match.
	for range 16 {
		asked := p.view.MyTurn() && !p.sent
		if p.leaving || p.view.Round == 0 {
			return
		} else if asked {
			p.con.prompt()
		}
		select {
		case line, open := <-p.con.linesIf(asked):
			p.runCommand(p.con.take(line, open))
		default:
			return
		}
	}
}

func (p *player) runCommand(text string) {
	switch text {
	case "":
	case "quit":
		p.leaving = true
		p.ctx.Exit()
	case "help":
		p.con.say("%s", help)
	case "table":
		p.showTable()
	case "hint":
		if p.view.MyTurn() {
			p.con.say("Hint: %v", doudizhu.Suggest(p.view))
		} else {
			p.con.say("It is not your turn.")
		}
	default:
		c, err := readMove(text, p.view)
		if err == nil {
			_, err = p.ctx.Call(c.Message())
		}
		if err != nil {
			p.con.say("Refused: %v.", err)
		} else {
			p.sent = true
		}
	}
}

func (p *player) OnExit(r framework.Result) {
	if d := r.Dismissal; d != nil {
		p.con.say("The server has ended your seat: %s.", terminal.Line(cmp.Or(d.Text, d.Reason.String())))
		return
	}
	if r.Reason == framework.EndExited {
		p.con.say("You have left the table.")
		return
	}
	p.showResult(r)
}
