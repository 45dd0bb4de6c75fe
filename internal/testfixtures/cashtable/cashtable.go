// Package cashtable is a drop-in game for tests and for the manual: players buy chips
// from the server, lose them to each other, and take the rest when they go.
//
//minigame:deterministic
package cashtable

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// The commands.
const (
	OpBet     = 1 // loses some chips to another player, or wins some
	OpRebuy   = 2
	OpStandUp = 3
	OpFail    = 4 // a signal that makes the game panic
)

// The asks. Each has an amount, as does the reply to a buy-in.
const (
	OpBuyIn   = 10
	OpCashOut = 11
)

// The codes with which a seat is freed.
const (
	CodeBust    = 1
	CodeStoodUp = 2
	CodeBarred  = 3 // for a seat whose private bytes are "barred"
)

// BuyIn is what a player asks for at a time.
const BuyIn = 100

// Game returns the game, with every feature.
func Game() framework.Game {
	return framework.Game{
		ID: "cash", Version: 1, MinPlayers: 2, MaxPlayers: 4, LateJoin: true,
		Features: framework.FeatureAsk | framework.FeatureFreeSeats | framework.FeatureForgetLeavers | framework.FeatureBotsYield | framework.FeatureDrain,
		NewRoom:  func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
		NewBot:   func(framework.Env) (framework.Client, error) { return &bot{}, nil },
	}
}

// Chips returns a message with an amount.
func Chips(opcode uint16, amount int64) framework.Message {
	return framework.Message{Opcode: opcode, Payload: binary.AppendVarint(nil, amount)}
}

// Amount reads what Chips wrote.
func Amount(m framework.Message) int64 {
	amount, _ := binary.Varint(m.Payload)
	return amount
}

// Stack is a player's chips.
type Stack struct {
	Player framework.PlayerID
	Chips  int64
}

// State has the stacks of those who are at the table.
type State []Stack

func (s State) find(id framework.PlayerID) int {
	return slices.IndexFunc(s, func(stack Stack) bool { return stack.Player == id })
}

type rules struct{}

type event = framework.Message

func (rules) Init(ctx *framework.Context, cfg framework.Config) (s State, _ []event, _ error) {
	for _, seat := range cfg.Seats {
		s = s.sitDown(ctx, seat)
	}
	return s, nil, nil
}

func (s State) sitDown(ctx *framework.Context, seat framework.Seat) State {
	if string(seat.Private) == "barred" {
		ctx.FreeSeat(seat.ID, CodeBarred, "not at this table")
		return s
	}
	ctx.Ask(seat.ID, Chips(OpBuyIn, BuyIn))
	return append(s, Stack{Player: seat.ID})
}

func (rules) Step(ctx *framework.Context, s State, in framework.Input[uint16]) (State, []event, error) {
	i := s.find(in.Player)
	switch {
	case in.Presence == framework.Joined:
		s = s.sitDown(ctx, in.Seat)
	case in.Presence == framework.Left && i >= 0:
		ctx.Ask(in.Player, Chips(OpCashOut, s[i].Chips))
		s = slices.Delete(s, i, i+1)
	case in.Kind == framework.InputReply:
		s.takeReply(ctx, i, in.Reply)
	case in.Kind == framework.InputCommand:
		return s, []event{{Opcode: in.Command}}, s.command(ctx, i, in.Command)
	case in.Kind == framework.InputSignal && in.Signal.Opcode == OpFail:
		panic("the table has collapsed")
	case in.Kind == framework.InputDrain:
		ctx.SetTimer("last hand", in.Remaining/2)
	case in.Kind == framework.InputTimer, in.Kind == framework.InputEnd:
		var result framework.Result
		for _, stack := range s {
			result.Standings = append(result.Standings, framework.Standing{Player: stack.Player, Score: stack.Chips})
		}
		ctx.End(result)
	}
	return s, nil, nil
}

// takeReply gets the place of the player's stack, or -1 if she has left.
func (s State) takeReply(ctx *framework.Context, i int, r *framework.Reply) {
	switch player := r.Ask.Player; {
	case r.Ask.Opcode == OpCashOut && r.Refusal != nil:
		ctx.Ask(player, r.Ask.Message) // the chips are still the table's to pay
	case r.Ask.Opcode == OpCashOut:
	case r.Refusal != nil && i >= 0 && s[i].Chips == 0:
		ctx.FreeSeat(player, r.Refusal.Code, r.Refusal.Text)
	case r.Refusal != nil:
	case i < 0:
		ctx.Ask(player, Chips(OpCashOut, Amount(r.Message)))
	default:
		s[i].Chips += Amount(r.Message)
	}
}

func (s State) command(ctx *framework.Context, i int, opcode uint16) error {
	switch player := s[i].Player; opcode {
	case OpRebuy:
		ctx.Ask(player, Chips(OpBuyIn, BuyIn))
	case OpStandUp:
		ctx.FreeSeat(player, CodeStoodUp, "you stood up")
	default:
		winner, loser := &s[i], &s[rng.IntN(ctx.Secret(), len(s))]
		if rng.IntN(ctx.Secret(), 2) == 0 {
			winner, loser = loser, winner
		}
		bet := min(winner.Chips, loser.Chips, BuyIn/4)
		if bet == 0 || winner == loser {
			return framework.Refuse(1, "nobody to bet with")
		}
		winner.Chips += bet
		if loser.Chips -= bet; loser.Chips == 0 {
			ctx.FreeSeat(loser.Player, CodeBust, "you are bust")
		}
	}
	return nil
}

func (rules) DecodeCommand(m framework.Message) (uint16, error) {
	if m.Opcode < OpBet || m.Opcode > OpStandUp {
		return 0, errors.New("no such command")
	}
	return m.Opcode, nil
}

func (rules) EncodeEvent(_ State, e event, _ framework.Viewer) (framework.Message, bool) {
	return e, true
}

func (r rules) AppendView(dst []byte, s State, _ framework.Viewer) []byte {
	return r.AppendState(dst, s)
}

func (rules) AppendState(dst []byte, s State) []byte {
	w := protocol.NewWriter(dst)
	w.Count(len(s))
	for _, stack := range s {
		w.Varint32(int32(stack.Player))
		w.Varint64(stack.Chips)
	}
	return w.Bytes()
}

func (rules) DecodeState(_ framework.Config, data []byte) (State, error) { return Decode(data) }

// Decode reads a state, or a view.
func Decode(data []byte) (s State, _ error) {
	r := protocol.NewReader(data)
	for range r.Count(2) {
		s = append(s, Stack{framework.PlayerID(r.Varint32()), r.Varint64()})
	}
	return s, r.End()
}

// bot mostly bets, about twice a second.
type bot struct {
	ctx *framework.ClientContext
}

func (b *bot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (*bot) OnMessage(framework.Delivery) {}

func (b *bot) OnUpdate(time.Duration) {
	m := framework.Message{Opcode: OpBet}
	switch n := rng.IntN(b.ctx.Rand(), 400); {
	case n == 0:
		m.Opcode = OpStandUp
	case n < 4:
		m.Opcode = OpRebuy
	case n >= 40:
		return
	}
	_, _ = b.ctx.Call(m) // one that is not sent is not missed
}

func (b *bot) OnExit(r framework.Result) {
	if d := r.Dismissal; d != nil {
		b.ctx.Logger().Debug("dismissed", "why", d.Text)
	}
}
