package gametest_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/protocol"
)

type chipBug int

const (
	noChipBug chipBug = iota
	payoutAskedTwice
	refusedPayoutDropped
	refusedBuyInCredited
	lateBuyInKept
	resultWithoutStacks
	leaverUnpaid
	askCreditedNotReply
)

// chipRules is a table at which players only buy in and leave. It has the cash table's messages.
type chipRules struct{ bug chipBug }

func chipGame(bug chipBug) framework.Game {
	return framework.Game{
		ID: "chips", Version: 1, MinPlayers: 2, MaxPlayers: 4, LateJoin: true, Features: framework.FeatureAsk,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(chipRules{bug}), nil },
	}
}

func (chipRules) Init(ctx *framework.Context, cfg framework.Config) (s cashtable.State, _ []byte, _ error) {
	for _, seat := range cfg.Seats {
		s = buyIn(ctx, s, seat.ID)
	}
	return s, nil, nil
}

func buyIn(ctx *framework.Context, s cashtable.State, id framework.PlayerID) cashtable.State {
	ctx.Ask(id, cashtable.Chips(cashtable.OpBuyIn, 100))
	return append(s, cashtable.Stack{Player: id})
}

func (r chipRules) Step(ctx *framework.Context, s cashtable.State, in framework.Input[byte]) (cashtable.State, []byte, error) {
	i := slices.IndexFunc(s, func(stack cashtable.Stack) bool { return stack.Player == in.Player })
	switch {
	case in.Presence == framework.Joined:
		s = buyIn(ctx, s, in.Player)
	case in.Presence == framework.Left && i >= 0:
		payout := cashtable.Chips(cashtable.OpCashOut, s[i].Chips)
		if r.bug != leaverUnpaid {
			ctx.Ask(in.Player, payout)
		}
		if r.bug == payoutAskedTwice {
			ctx.Ask(in.Player, payout)
		}
		s = slices.Delete(s, i, i+1)
	case in.Kind == framework.InputReply:
		r.takeReply(ctx, s, i, in.Reply)
	case in.Kind == framework.InputEnd && r.bug != resultWithoutStacks:
		var result framework.Result
		for _, stack := range s {
			result.Standings = append(result.Standings, framework.Standing{Player: stack.Player, Score: stack.Chips})
		}
		ctx.End(result)
	}
	return s, nil, nil
}

func (r chipRules) takeReply(ctx *framework.Context, s cashtable.State, i int, reply *framework.Reply) {
	asked, granted := cashtable.Amount(reply.Ask.Message), cashtable.Amount(reply.Message)
	switch refused := reply.Refusal != nil; {
	case reply.Ask.Opcode == cashtable.OpCashOut:
		if refused && r.bug != refusedPayoutDropped {
			ctx.Ask(reply.Ask.Player, reply.Ask.Message)
		}
	case i >= 0 && (refused && r.bug == refusedBuyInCredited || !refused && r.bug == askCreditedNotReply):
		s[i].Chips += asked
	case refused:
	case i >= 0:
		s[i].Chips += granted
	case r.bug != lateBuyInKept:
		ctx.Ask(reply.Ask.Player, cashtable.Chips(cashtable.OpCashOut, granted))
	}
}

func (chipRules) DecodeCommand(framework.Message) (byte, error) {
	return 0, errors.New("there are no commands")
}

func (chipRules) EncodeEvent(cashtable.State, byte, framework.Viewer) (framework.Message, bool) {
	return framework.Message{}, false
}

func (chipRules) AppendView(dst []byte, _ cashtable.State, _ framework.Viewer) []byte { return dst }

func (chipRules) AppendState(dst []byte, s cashtable.State) []byte {
	w := protocol.NewWriter(dst)
	w.Count(len(s))
	for _, stack := range s {
		w.Varint32(int32(stack.Player))
		w.Varint64(stack.Chips)
	}
	return w.Bytes()
}

func (chipRules) DecodeState(_ framework.Config, data []byte) (cashtable.State, error) {
	return cashtable.Decode(data)
}

// chipOptions has a server that grants only half of each buy-in.
func chipOptions() gametest.Options[cashtable.State] {
	return gametest.Options[cashtable.State]{
		Endless: true, MaxTime: 5 * time.Second,
		Reply: func(ask framework.Ask) (framework.Message, error) {
			return cashtable.Chips(ask.Opcode, cashtable.Amount(ask.Message)/2), nil
		},
		Ledger: &gametest.Ledger[cashtable.State]{
			Moved: func(ask framework.Ask, reply framework.Message) int64 {
				if ask.Opcode == cashtable.OpCashOut {
					return -cashtable.Amount(ask.Message)
				}
				return cashtable.Amount(reply)
			},
			Held: func(s cashtable.State) (chips int64) {
				for _, stack := range s {
					chips += stack.Chips
				}
				return chips
			},
			Paid: func(r framework.Result) (chips int64) {
				for _, standing := range r.Standings {
					chips += standing.Score
				}
				return chips
			},
		},
	}
}

func TestLedgerPassesSoundTables(t *testing.T) {
	gametest.Check(t, chipGame(noChipBug), chipOptions())
	gametest.Check(t, cashtable.Game(), chipOptions())
}

func TestLedgerCatchesEachBugUnderEverySeed(t *testing.T) {
	for name, c := range map[string]struct {
		bug  chipBug
		want []string
	}{
		"payout asked twice":      {payoutAskedTwice, []string{"the table holds", "ask once"}},
		"refused payout dropped":  {refusedPayoutDropped, []string{"the table holds", "ask for a payout again"}},
		"refused buy-in credited": {refusedBuyInCredited, []string{"the table holds", "Credit no buy-in"}},
		"late buy-in kept":        {lateBuyInKept, []string{"the table holds", "pay it back"}},
		"result without stacks":   {resultWithoutStacks, []string{"the result pays 0", "InputEnd"}},
		"leaver unpaid":           {leaverUnpaid, []string{"the table holds", "asks to pay them"}},
		"more than was granted":   {askCreditedNotReply, []string{"the table holds 100, and should have 50"}},
	} {
		t.Run(name, func(t *testing.T) {
			underEachSeed(t, func(int) {
				got := complaint(t, func(tb testing.TB) { gametest.Check(tb, chipGame(c.bug), chipOptions()) })
				wantAll(t, got, append(c.want, "Chips are not conserved")...)
			})
		})
	}
}

func TestMistakesInALedger(t *testing.T) {
	t.Chdir(t.TempDir())
	setFlag(t, "rapid.shrinktime", "0s")
	type options = gametest.Options[cashtable.State]
	for want, spoil := range map[string]func(*options){
		"needs all of Moved, Held and Paid": func(o *options) { o.Ledger.Paid = nil },
		"Options.Ledger failed":             func(o *options) { o.Ledger.Held = func(s cashtable.State) int64 { return s[99].Chips } },
		"never counted a buy-in": func(o *options) {
			o.Reply = func(framework.Ask) (framework.Message, error) { return framework.Message{}, nil }
		},
	} {
		opts := chipOptions()
		spoil(&opts)
		wantAll(t, complaint(t, func(tb testing.TB) { gametest.Check(tb, chipGame(noChipBug), opts) }), want)
	}
}
