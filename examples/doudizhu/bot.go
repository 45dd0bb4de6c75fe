package doudizhu

import (
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

// A bot pauses before it moves, so that people can follow the play.
const (
	shortestPause = 300 * time.Millisecond
	longestPause  = 800 * time.Millisecond
)

// bot moves on its latest view alone, so it can take over a seat at any moment.
type bot struct {
	choose func(View) Command
	ctx    *framework.ClientContext
	view   View
	due    bool          // it has yet to move on that view
	wait   time.Duration // until it does
	seq    uint32        // of its latest command
}

func (b *bot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *bot) OnMessage(d framework.Delivery) {
	switch d.Kind {
	case framework.DeliveryView:
		v, err := DecodeView(d.Payload)
		if err != nil {
			b.ctx.Logger().Warn("cannot read a view", "error", err)
			return
		}
		// A view also comes when someone drops or returns, and is then no new turn.
		if v.Round != b.view.Round || v.Move != b.view.Move {
			b.view = v
			b.ponder()
		}
	case framework.DeliveryAnswer:
		// If the turn is still the same, the host was too busy to take the move.
		if d.Refusal != nil && d.Seq == b.seq {
			b.ponder()
		}
	}
}

func (b *bot) ponder() {
	b.due = b.view.MyTurn()
	if b.due {
		b.wait = rng.Between(b.ctx.Rand(), shortestPause, longestPause)
	}
}

func (b *bot) OnUpdate(dt time.Duration) {
	b.wait -= dt
	if b.due && b.wait <= 0 {
		var err error
		b.seq, err = b.ctx.Call(b.choose(b.view).Message())
		b.due = err != nil
	}
}

func (*bot) OnExit(framework.Result) {}
