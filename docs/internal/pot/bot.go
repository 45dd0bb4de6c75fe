package pot

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

type bot struct {
	ctx   *framework.ClientContext
	table Table // the latest view, until the bot has acted on it
}

func (b *bot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *bot) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryView {
		if err := b.table.Decode(d.Payload); err != nil {
			b.ctx.Logger().Warn("cannot read a view", "error", err)
		}
	}
}

func (b *bot) OnUpdate(time.Duration) {
	seats := b.table.Seats
	b.table = Table{}
	if !slices.ContainsFunc(seats, func(s Seat) bool { return s.Here }) {
		return // nobody to play with
	}
	for _, s := range seats {
		if s.Player == b.ctx.Self() && !s.Waiting && s.Bet == 0 {
			action := Bet
			if s.Chips < stake {
				action = BuyIn
			}
			_, _ = b.ctx.Call(framework.MessageOf(action)) // the next view brings another chance
		}
	}
}

func (*bot) OnExit(framework.Result) {}
