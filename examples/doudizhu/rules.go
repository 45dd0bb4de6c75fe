package doudizhu

import (
	"time"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

const (
	turnTimer = "turn"
	// emptySeatTime replaces the turn time for a player who has left for good,
	// so that the other two are not kept waiting.
	emptySeatTime = time.Second
)

type rules struct{}

// dealer carries out one step of a match, and collects its events.
type dealer struct {
	State
	ctx      *framework.Context
	events   []Event
	timedOut bool
}

func (rules) Init(ctx *framework.Context, cfg framework.Config) (State, []Event, error) {
	s, err := newState(cfg)
	if err != nil {
		return State{}, nil, err
	}
	d := dealer{State: s, ctx: ctx}
	d.startRound()
	d.startClock()
	return d.State, d.events, nil
}

func (rules) Step(ctx *framework.Context, s State, in framework.Input[Command]) (State, []Event, error) {
	d := dealer{State: s, ctx: ctx}
	switch {
	case in.Kind == framework.InputCommand:
		if err := s.judge(s.seatOf(in.Player), in.Command); err != nil {
			return s, nil, err
		}
		d.move(in.Command)
	case s.Phase == Finished:
	case in.Kind == framework.InputTimer:
		d.timedOut = true
		d.move(s.idleMove())
	case in.Presence == framework.Left && s.seatOf(in.Player) == s.Turn:
		d.startClock()
	case in.Kind == framework.InputEnd:
		// The match was aborted. The finished rounds are still worth reporting.
		ctx.End(s.result(framework.EndAborted))
	}
	return d.State, d.events, nil
}

// idleMove is the move of a seat whose time is up.
func (s *State) idleMove() Command {
	if s.Phase == Playing && s.ToBeat == 0 {
		return Command{Kind: Play, Cards: s.Hands[s.Turn].Lowest(1).Cards()}
	}
	return Command{Kind: Pass}
}

func (d *dealer) tell(e Event) { d.events = append(d.events, e) }

func (d *dealer) startClock() {
	wait := d.turnTime
	if p, _ := d.ctx.Player(d.players[d.Turn]); p.Presence == framework.Left {
		wait = emptySeatTime
	}
	d.deadline = d.ctx.Now() + wait
	d.ctx.SetTimer(turnTimer, wait)
}

// startRound builds a new table, so that nothing of the last round can linger.
func (d *dealer) startRound() {
	d.Table = Table{Rounds: d.Rounds, Round: d.Round + 1, Scores: d.Scores, Phase: Bidding, Landlord: NoSeat}
	d.deal()
}

func (d *dealer) deal() {
	deck := cards.Deck.Cards()
	rng.Shuffle(d.ctx.Secret(), deck)
	d.Hands = [seats]cards.Set{}
	for i, card := range deck[:seats*handSize] {
		d.Hands[i%seats] |= 1 << card
	}
	d.Deals++
	d.Turn, d.Passes = Seat(rng.IntN(d.ctx.Rand(), seats)), 0
	d.tell(Event{Kind: EventDeal, Seat: d.Turn, Round: d.Round})
}

// move makes a legal move for the seat whose turn it is.
func (d *dealer) move(c Command) {
	d.Move++
	switch c.Kind {
	case Bid:
		d.bid(c.Bid)
	case Pass:
		d.pass()
	case Play:
		set, _ := cards.SetOf(c.Cards...)
		d.play(set)
	}
	if d.Phase != Finished {
		d.startClock()
	}
}

func (d *dealer) bid(bid uint8) {
	d.tell(Event{Kind: EventBid, Seat: d.Turn, Bid: bid})
	d.Bid, d.Landlord, d.Passes, d.Turn = bid, d.Turn, 0, d.Turn.next()
	if bid == maxBid {
		d.startPlay()
	}
}

func (d *dealer) pass() {
	d.tell(Event{Kind: EventPass, Seat: d.Turn, TimedOut: d.timedOut})
	d.Passes++
	d.Turn = d.Turn.next()
	switch {
	case d.Passes == 2 && d.Phase == Playing:
		d.ToBeat, d.Passes = 0, 0
	case d.Passes == 2 && d.Bid > 0:
		d.startPlay()
	case d.Passes == seats && d.Deals < maxDeals:
		d.deal()
	case d.Passes == seats:
		// An idle table must end too. The turn is back with the first bidder.
		d.Bid, d.Landlord = 1, d.Turn
		d.startPlay()
	}
}

func (d *dealer) startPlay() {
	d.Kitty = cards.Deck &^ (d.Hands[0] | d.Hands[1] | d.Hands[2])
	d.Hands[d.Landlord] |= d.Kitty
	d.Phase, d.Turn, d.Passes = Playing, d.Landlord, 0
	d.tell(Event{Kind: EventLandlord, Seat: d.Landlord, Bid: d.Bid, Cards: d.Kitty})
}

func (d *dealer) play(set cards.Set) {
	seat := d.Turn
	d.tell(Event{Kind: EventPlay, Seat: seat, Cards: set, TimedOut: d.timedOut})
	d.Hands[seat] &^= set
	d.Played[seat] |= set
	d.Plays[seat]++
	if play, _ := set.Play(); play.IsBomb() {
		d.Bombs++
	}
	d.ToBeat, d.Passes = set, 0
	if d.Hands[seat] == 0 {
		d.endRound()
	} else {
		d.Turn = seat.next()
	}
}

func (d *dealer) endRound() {
	score := d.score()
	d.tell(score)
	for seat, points := range score.Points {
		d.Scores[seat] += points
	}
	if d.Round < d.Rounds {
		d.startRound()
		return
	}
	d.Phase, d.ToBeat, d.deadline = Finished, 0, 0
	d.ctx.End(d.result(framework.EndFinished))
}

// score settles a round in which the seat whose turn it is has just gone out.
func (t *Table) score() Event {
	e := Event{Kind: EventScore, Seat: t.Turn, Round: t.Round, Bid: t.Bid, Bombs: t.Bombs}
	gain := int64(t.Bid) << t.Bombs // the landlord's, from each peasant
	if t.Turn == t.Landlord {
		e.Spring = t.Plays[t.Landlord.next()] == 0 && t.Plays[t.Landlord.next().next()] == 0
	} else {
		e.Spring, gain = t.Plays[t.Landlord] == 1, -gain
	}
	if e.Spring {
		gain *= 2
	}
	e.Points = [seats]int64{-gain, -gain, -gain}
	e.Points[t.Landlord] = 2 * gain
	return e
}

// result counts whoever is ahead of zero as a winner. Roles change from round to
// round, so only a match of one round has them.
func (s *State) result(reason framework.EndReason) framework.Result {
	r := framework.Result{Reason: reason}
	for seat, id := range s.players {
		standing := framework.Standing{Player: id, Score: s.Scores[seat]}
		switch {
		case s.Phase != Finished:
		case standing.Score > 0:
			standing.Outcome = framework.Win
		case standing.Score < 0:
			standing.Outcome = framework.Loss
		default:
			standing.Outcome = framework.Draw
		}
		if s.Rounds == 1 && s.Phase != Bidding {
			standing.Role = s.role(Seat(seat))
		}
		r.Standings = append(r.Standings, standing)
	}
	return r
}

func (t *Table) role(s Seat) string {
	if s == t.Landlord {
		return "landlord"
	}
	return "peasant"
}
