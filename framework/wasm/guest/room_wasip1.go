package guest

import (
	"encoding/hex"
	"io"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

// room runs each step against a copy of the host's context, and reports what
// the step did to it.
type room struct {
	framework.Room
	scene abi.Scene
	ctx   *framework.Context
}

func (g *room) open(newRoom func(framework.Env) (framework.Room, error)) (err error) {
	g.ctx, g.scene.Features = framework.NewContext(framework.ContextConfig{}), instance.game.Features
	g.Room, err = newRoom(instance.env)
	instance.closer, _ = g.Room.(io.Closer)
	return err
}

func (g *room) serve(op abi.Call, r *protocol.Reader) {
	switch op {
	case abi.CallStart:
		g.enter(r)
		g.replyWithEffects(g.Start(g.ctx, abi.ReadConfig(r)))
	case abi.CallHandle:
		g.enter(r)
		in := codec.ReadInput(r)
		for _, b := range [...]*[]byte{&in.Command.Payload, &in.Signal.Payload, &in.Seat.Private} {
			*b = slices.Clip(slices.Clone(*b))
		}
		in.Reply = in.Reply.Clone()
		g.replyWithEffects(g.Handle(g.ctx, in))
	case abi.CallView:
		v := framework.Viewer{Player: framework.PlayerID(r.Varint32()), Now: time.Duration(r.Varint64())}
		replyWith(func(dst []byte) []byte { return g.AppendView(dst, v) })
	case abi.CallState:
		replyWith(g.AppendState)
	case abi.CallRestore:
		begin(g.Restore(abi.ReadConfig(r), ownBlob(r)))
	case abi.CallStateText:
		if printer, ok := g.Room.(interface{ StateText() string }); ok {
			replyText(printer.StateText(), nil)
		} else {
			replyText(hex.Dump(g.AppendState(nil)), nil)
		}
	}
}

func (g *room) enter(r *protocol.Reader) {
	s := &g.scene
	s.Read(r)
	g.ctx.Reset(framework.ContextConfig{
		Now: s.Now, Players: s.Players, Timers: s.Timers, Result: s.Result, Features: s.Features, LastAsk: s.LastAsk,
		Rand: stream(abi.StreamPublic), Secret: stream(abi.StreamSecret), Load: load, Logger: instance.env.Logger,
	})
}

func (g *room) replyWithEffects(err error) {
	if w := begin(err); err == nil {
		g.scene.WriteEffects(w, g.ctx)
	}
}
