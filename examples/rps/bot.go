package rps

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

// bot throws at random, which no strategy beats, after a pause for thought.
type bot struct {
	ctx   *framework.ClientContext
	round uint8         // the latest that it has seen
	due   bool          // it has yet to throw in that round
	wait  time.Duration // until it does
}

func (b *bot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *bot) OnMessage(d framework.Delivery) {
	if d.Kind != framework.DeliveryView {
		return
	}
	var view sight
	err := view.Decode(d.Payload)
	seat := slices.IndexFunc(b.ctx.Players(), func(p framework.Player) bool { return p.ID == b.ctx.Self() })
	if err != nil || seat < 0 || view.Round == b.round {
		return
	}
	b.round, b.due = view.Round, view.Hands[seat] == NoHand
	b.wait = rng.Between(b.ctx.Rand(), 200*time.Millisecond, time.Second)
}

func (b *bot) OnUpdate(dt time.Duration) {
	b.wait -= dt
	if b.due && b.wait <= 0 {
		_, err := b.ctx.Call(framework.MessageOf(Throw{Round: b.round, Hand: rng.Between(b.ctx.Rand(), Rock, Scissors)}))
		b.due = err != nil
	}
}

func (*bot) OnExit(framework.Result) {}
