package guess

import (
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

type bot struct {
	ctx       *framework.ClientContext
	myTurn    bool
	low, high uint8
}

func (b *bot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *bot) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryView {
		r := protocol.NewReader(d.Payload)
		b.myTurn, b.low, b.high = r.Bool(), r.Uint8(), r.Uint8()
	}
}

func (b *bot) OnUpdate(time.Duration) {
	if b.myTurn {
		n := rng.Between(b.ctx.Rand(), b.low, b.high)
		_, err := b.ctx.Call(framework.Message{Opcode: 1, Payload: []byte{n}})
		b.myTurn = err != nil
	}
}

func (*bot) OnExit(framework.Result) {}
