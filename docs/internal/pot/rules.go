package pot

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

const (
	buyInChips = 100
	stake      = 10
	roundTime  = 5 * time.Second
)

// CodePaid is the code of a seat that ends because its chips are in the player's account.
const CodePaid = 1

type rules struct{ wireRules }

func (rules) Init(_ *framework.Context, cfg framework.Config) (t Table, _ []Declined, _ error) {
	for _, seat := range cfg.Seats {
		t.Seats = append(t.Seats, Seat{Player: seat.ID, Here: !seat.IsAI})
	}
	return t, nil, nil
}

func (rules) Step(ctx *framework.Context, t Table, in framework.Input[Action]) (_ Table, events []Declined, err error) {
	i := slices.IndexFunc(t.Seats, func(s Seat) bool { return s.Player == in.Player })
	switch {
	case in.Presence == framework.Joined:
		t.Seats = append(t.Seats, Seat{Player: in.Player, Here: !in.Seat.IsAI})
	case in.Presence == framework.Left && i >= 0:
		if chips := t.Seats[i].Chips; chips > 0 {
			ctx.Ask(in.Player, framework.MessageOf(Transfer{-chips}))
		}
		t.Seats = slices.Delete(t.Seats, i, i+1)
	case in.Kind == framework.InputPresence && i >= 0:
		t.Seats[i].Here = in.Presence == framework.Returned
	case in.Kind == framework.InputCommand && (i < 0 || in.ByBot && in.Player > 0): // a bot in a person's seat
		err = framework.Refuse(2, "only its own player may spend a seat's chips")
	case in.Kind == framework.InputCommand:
		err = t.act(ctx, &t.Seats[i], in.Command)
	case in.Kind == framework.InputReply:
		events, err = t.takeReply(ctx, i, in.Reply)
	case in.Kind == framework.InputTimer:
		t.draw(ctx)
	case in.Kind == framework.InputSignal, in.Kind == framework.InputEnd: // Retire is the only signal
		ctx.End(t.result())
	}
	return t, events, err
}

func (t *Table) act(ctx *framework.Context, s *Seat, action Action) error {
	switch {
	case s.Waiting || s.Bet > 0:
		return framework.Refuse(3, "wait a moment")
	case action == BuyIn:
		ctx.Ask(s.Player, framework.MessageOf(Transfer{buyInChips}))
		s.Waiting = true
	case action == CashOut:
		ctx.Ask(s.Player, framework.MessageOf(Transfer{-s.Chips}))
		s.Chips, s.Waiting = 0, true
	case s.Chips < stake:
		return framework.Refuse(4, "buy in first")
	default:
		if !slices.ContainsFunc(t.Seats, func(s Seat) bool { return s.Bet > 0 }) {
			ctx.SetTimer("draw", roundTime)
		}
		s.Chips, s.Bet, t.Pot = s.Chips-stake, stake, t.Pot+stake
	}
	return nil
}

// takeReply gets the index of the player's seat, or -1 if she has left.
func (t *Table) takeReply(ctx *framework.Context, i int, r *framework.Reply) ([]Declined, error) {
	ask, err := DecodeAsk(r.Ask.Message)
	if err != nil {
		return nil, err
	}
	switch player, payout := r.Ask.Player, ask.Chips <= 0; {
	case payout && r.Refusal != nil: // the chips are still the table's to pay
		ctx.Ask(player, r.Ask.Message)
	case payout:
		ctx.FreeSeat(player, CodePaid, "your chips are in your account")
	case i < 0 && r.Refusal == nil: // she has paid for chips, and gone
		ctx.Ask(player, framework.MessageOf(Transfer{-ask.Chips}))
	case i < 0:
	case r.Refusal != nil:
		t.Seats[i].Waiting = false
		return []Declined{{player, r.Refusal.Text}}, nil
	default:
		t.Seats[i].Waiting = false
		t.Seats[i].Chips += ask.Chips
	}
	return nil, nil
}

// draw gives the pot to one of those who have bet. If all have left, it stays for the next round.
func (t *Table) draw(ctx *framework.Context) {
	var bettors []*Seat
	for i := range t.Seats {
		if s := &t.Seats[i]; s.Bet > 0 {
			bettors, s.Bet = append(bettors, s), 0
		}
	}
	if len(bettors) > 0 {
		bettors[rng.IntN(ctx.Secret(), len(bettors))].Chips += t.Pot
		t.Pot = 0
	}
}

// result accounts for every chip on the table. Open bets go back to their players.
func (t *Table) result() (r framework.Result) {
	unclaimed := Unclaimed{t.Pot}
	for _, s := range t.Seats {
		r.Standings = append(r.Standings, framework.Standing{Player: s.Player, Score: s.Chips + s.Bet})
		unclaimed.Chips -= s.Bet
	}
	r.Data = unclaimed.Append(nil)
	return r
}
