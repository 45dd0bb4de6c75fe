package gametest

import (
	"fmt"

	"github.com/minigame/minigame/framework"
)

// Ledger tells [Check] how to count the chips of a game that asks its server for buy-ins and
// payouts. The table starts with none. A buy-in reaches it with the reply that accepts it. A
// payout leaves it with the ask, and comes back if that is refused. Check fails unless Held
// agrees with that count after every step, and Paid at the end.
//
// Asks that are still open at the end are the server's to settle: it returns a buy-in, and pays
// a payout, so neither belongs in the result. All three functions are required, and must change
// no argument.
type Ledger[S any] struct {
	_ struct{}

	// Moved returns the chips that an ask brings to the table if the server accepts it: above 0
	// for a buy-in, below 0 for a payout, and 0 for any other ask. It is called when the ask is
	// made, with a zero reply, and again with the reply that accepts it.
	Moved func(ask framework.Ask, reply framework.Message) int64
	// Held returns the chips on the table: stacks, pots and any rake, but none that the game has
	// asked the server to pay out.
	Held func(state S) int64
	// Paid returns the chips that the server hands out for a result, to players and to the house.
	Paid func(result framework.Result) int64
}

// books counts the chips of one match.
type books struct {
	in, out int64
	payouts map[uint64]int64 // the part of out that has had no reply, by ask
}

func (b *books) enter(step *framework.Step, moved func(framework.Ask, framework.Message) int64) {
	if r := step.Input.Reply; r != nil {
		b.out -= b.payouts[r.Ask.Number]
		delete(b.payouts, r.Ask.Number)
		if r.Refusal == nil {
			chips := moved(r.Ask, r.Message)
			b.in += max(chips, 0)
			b.out += max(-chips, 0)
		}
	}
	for _, ask := range step.Asks {
		if chips := -moved(ask, framework.Message{}); chips > 0 {
			b.out += chips
			b.payouts[ask.Number] = chips
		}
	}
}

func (t *trial[S]) checkLedger(step *framework.Step) error {
	ledger := t.opts.Ledger
	if ledger == nil {
		return nil
	}
	result, over := t.live.Result()
	var got int64
	if err := framework.Guard(func() error {
		t.books.enter(step, ledger.Moved)
		if over {
			got = ledger.Paid(result)
		} else {
			got = ledger.Held(*framework.StateOf[S](t.live.Match))
		}
		return nil
	}); err != nil {
		return &fault{headline: "Options.Ledger failed: " + err.Error(), detail: stackOf(err)}
	}
	t.chipsMoved = t.chipsMoved || t.books.in > 0
	want := t.books.in - t.books.out
	if got == want {
		return nil
	}
	what, fix := "the table holds", "take chips off the table in the step that asks to pay them, and ask once."
	switch reply := step.Input.Reply; {
	case over:
		what, fix = "the result pays", "at InputEnd, which also comes on an abort, put all that is on the table into the result, and nothing that an open ask moves."
	case reply != nil && reply.Refusal != nil:
		fix = "a refused ask has moved nothing. Credit no buy-in for it, and ask for a payout again."
	case reply != nil:
		fix = "an accepted ask has moved its chips. Credit a buy-in once or, if its player has left, ask to pay it back."
	}
	return &fault{
		headline: fmt.Sprintf("Chips are not conserved: %s %d, and should have %d.", what, got, want),
		detail: fmt.Sprintf("Buy-ins have brought %d, and payouts have taken %d, with those that await a reply.\nThis step's outputs:\n%sThe state:\n%s",
			t.books.in, t.books.out, outputsText(t.game, step), t.live.StateText()),
		fix: fix,
	}
}
