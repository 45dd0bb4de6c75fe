package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/terminal"
)

const (
	seats = 3
	// A clock with more time than this is no help to anyone.
	longestClock = 5 * time.Minute
)

func (p *player) isMe(s doudizhu.Seat) bool {
	players := p.ctx.Players()
	return int(s) < len(players) && players[s].ID == p.ctx.Self()
}

func (p *player) name(s doudizhu.Seat) string {
	players := p.ctx.Players()
	switch {
	case p.isMe(s):
		return "You"
	case int(s) >= len(players):
		return fmt.Sprintf("seat %d", s)
	}
	return terminal.Line(players[s].Name)
}

// does returns a seat's name with the form of a verb that fits it.
func (p *player) does(s doudizhu.Seat, mine, theirs string) string {
	if p.isMe(s) {
		return "You " + mine
	}
	return p.name(s) + " " + theirs
}

// list describes each seat.
func (p *player) list(describe func(doudizhu.Seat) string) string {
	var parts []string
	for s := range doudizhu.Seat(seats) {
		parts = append(parts, p.name(s)+": "+describe(s))
	}
	return strings.Join(parts, " | ")
}

func (p *player) showEvent(e doudizhu.Event) {
	var late string
	if e.TimedOut {
		late = ", out of time"
	}
	switch e.Kind {
	case doudizhu.EventDeal:
		what := fmt.Sprintf("Round %d.", e.Round)
		if p.view.Rounds > 0 {
			what = fmt.Sprintf("Round %d of %d.", e.Round, p.view.Rounds)
		}
		if e.Round == p.view.Round {
			what = "Nobody bid, so the cards are dealt again."
		}
		p.con.say("\n%s %s first.", what, p.does(e.Seat, "bid", "bids"))
	case doudizhu.EventBid:
		p.con.say("%s %d.", p.does(e.Seat, "bid", "bids"), e.Bid)
	case doudizhu.EventPass:
		p.con.say("%s%s.", p.does(e.Seat, "pass", "passes"), late)
	case doudizhu.EventLandlord:
		p.con.say("%s the landlord at %d, with the extra cards %v.", p.does(e.Seat, "are", "is"), e.Bid, e.Cards)
	case doudizhu.EventPlay:
		p.con.say("%s %s%s.", p.does(e.Seat, "play", "plays"), describe(e.Cards), late)
	case doudizhu.EventScore:
		stake := fmt.Sprintf("Bid %d, bombs %d", e.Bid, e.Bombs)
		if e.Spring {
			stake += ", spring"
		}
		p.con.say("%s out. %s.\n  Points      %s", p.does(e.Seat, "go", "goes"), stake,
			p.list(func(s doudizhu.Seat) string { return fmt.Sprintf("%+d", e.Points[s]) }))
	}
}

func describe(set cards.Set) string {
	play, _ := set.Play()
	return fmt.Sprintf("%v (%v)", set, play)
}

func (p *player) showHand() {
	var groups []string
	for r := cards.Three; r <= cards.BigJoker; r++ {
		if n := p.view.Hand.Count(r); n > 0 {
			groups = append(groups, strings.Repeat(r.String(), n))
		}
	}
	p.con.say("  Your hand   %s", strings.Join(groups, " "))
}

func (p *player) showTable() {
	v := &p.view
	if v.Round > 1 {
		p.con.say("  Scores      %s", p.list(func(s doudizhu.Seat) string { return fmt.Sprint(v.Scores[s]) }))
	}
	if v.Phase == doudizhu.Playing {
		p.con.say("  Cards left  %s", p.list(func(s doudizhu.Seat) string {
			if s == v.Landlord {
				return fmt.Sprintf("%d (landlord)", v.Held(s))
			}
			return fmt.Sprint(v.Held(s))
		}))
	}
	if v.Seat != doudizhu.NoSeat {
		p.showHand()
	}
	switch {
	case v.MyTurn() && v.TimeLeft <= longestClock:
		p.con.say("  Your turn (%v): %s.", v.TimeLeft.Round(time.Second), p.task())
	case v.MyTurn():
		p.con.say("  Your turn: %s.", p.task())
	case v.Phase != doudizhu.Finished:
		p.con.say("  %s is to %s.", p.name(v.Turn), p.task())
	}
}

// task says what the seat whose turn it is can do.
func (p *player) task() string {
	v := &p.view
	switch {
	case v.Phase == doudizhu.Bidding:
		return "bid " + [...]string{"1, 2 or 3", "2 or 3", "3"}[v.Bid] + ", or pass"
	case v.ToBeat == 0:
		return "lead"
	}
	return fmt.Sprintf("beat %s from %s, or pass", describe(v.ToBeat), p.name(v.Leader()))
}

func (p *player) showResult(r framework.Result) {
	p.con.say("\nFinal scores:")
	for seat, s := range r.Standings[:min(len(r.Standings), seats)] {
		p.con.say("%7d  %-9v  %s", s.Score, s.Outcome, p.name(doudizhu.Seat(seat)))
	}
}
