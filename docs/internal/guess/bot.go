package guess

import (
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

type bot struct {
	ctx  *framework.ClientContext
	view View
}

func (b *bot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *bot) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryView {
		if err := b.view.Decode(d.Payload); err != nil {
			b.ctx.Logger().Warn("cannot read a view", "error", err)
		}
	}
}

func (b *bot) OnUpdate(time.Duration) {
	if b.view.MyTurn {
		n := rng.Between(b.ctx.Rand(), b.view.Low, b.view.High)
		_, err := b.ctx.Call(framework.MessageOf(Guess{Number: n}))
		b.view.MyTurn = err != nil
	}
}

func (*bot) OnExit(framework.Result) {}
