package wasm

import (
	"fmt"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/rng"
)

// room is a framework.Room whose game runs in an instance.
type room struct {
	ownedInstance
	scene abi.Scene // as the guest knows it
}

func (m *Module) newRoom(env framework.Env) (framework.Room, error) {
	t, err := m.newOwnedInstance(env, abi.CallNewRoom)
	if err != nil {
		return nil, err
	}
	return &room{ownedInstance: t, scene: abi.Scene{Features: m.game.Features}}, nil
}

func (r *room) Start(ctx *framework.Context, cfg framework.Config) error {
	w := r.begin(abi.CallStart)
	r.scene.Write(w, ctx)
	abi.WriteConfig(w, cfg)
	return r.play(ctx)
}

func (r *room) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	w := r.begin(abi.CallHandle)
	r.scene.Write(w, ctx)
	codec.WriteInput(w, &in)
	return r.play(ctx)
}

// play makes a call that may draw and load through ctx, and applies its effects.
func (r *room) play(ctx *framework.Context) error {
	r.step, r.streams = ctx, [...]rng.Source{abi.StreamPublic: ctx.Rand(), abi.StreamSecret: ctx.Secret()}
	reply, err := r.call()
	r.step, r.streams = nil, [2]rng.Source{}
	if err != nil {
		return err
	}
	r.scene.ApplyEffects(reply, ctx)
	return r.end(reply)
}

func (r *room) AppendView(dst []byte, v framework.Viewer) []byte {
	w := r.begin(abi.CallView)
	w.Varint32(int32(v.Player))
	w.Varint64(int64(v.Now))
	return r.appendReply(dst)
}

func (r *room) AppendState(dst []byte) []byte {
	r.begin(abi.CallState)
	return r.appendReply(dst)
}

// appendReply panics on a failure, as its callers can return none. A Match
// recovers that as it does a compiled-in game's panic.
func (r *room) appendReply(dst []byte) []byte {
	reply, err := r.call()
	if err != nil {
		panic(err)
	}
	return append(dst, r.replyBytes[reply.Offset():]...)
}

func (r *room) Restore(cfg framework.Config, data []byte) error {
	w := r.begin(abi.CallRestore)
	abi.WriteConfig(w, cfg)
	w.Blob(data)
	return r.callForOutcome()
}

// StateText is what a Match prints for a game without a printer of states.
func (r *room) StateText() string {
	r.begin(abi.CallStateText)
	text, err := r.callForText()
	if err != nil {
		return fmt.Sprintf("(%v)\n", err)
	}
	return text
}
