package wasm

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

// client is a framework.Client whose game runs in an instance. Its methods can
// return no error, so they panic, which a ClientDriver recovers as it does a
// compiled-in client's panic.
type client struct {
	ownedInstance
	ctx      *framework.ClientContext
	done     bool // the guest has had its OnExit, or has failed
	version2 bool // a guest of version 1 cannot read a dismissal
}

func (m *Module) newClient(env framework.Env, op abi.Call) (framework.Client, error) {
	t, err := m.newOwnedInstance(env, op)
	if err != nil {
		return nil, err
	}
	return &client{ownedInstance: t, version2: m.game.Features != 0}, nil
}

func (c *client) OnEnter(ctx *framework.ClientContext) {
	c.ctx, c.streams[abi.StreamPublic] = ctx, ctx.Rand()
	c.setEnv(framework.Env{Assets: ctx.Assets(), Logger: ctx.Logger()})
	w := c.start(abi.CallEnter)
	w.Varint32(int32(ctx.Self()))
	w.BlobFunc(protocol.Roster{Players: ctx.Players()}.Append)
	c.finish()
}

func (c *client) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryStandIns && !c.version2 {
		return // such a module may not be able to decode it
	}
	c.start(abi.CallDeliver).BlobFunc(d.AppendFrame)
	c.finish()
}

func (c *client) OnUpdate(dt time.Duration) {
	c.start(abi.CallUpdate).Varint64(int64(dt))
	c.finish()
}

func (c *client) OnExit(r framework.Result) {
	if r.Dismissal != nil && c.version2 {
		c.OnMessage(framework.Delivery{Kind: framework.DeliveryDismissal, Dismissal: r.Dismissal})
	}
	c.OnMessage(framework.Delivery{Kind: framework.DeliveryResult, Result: &r})
}

func (c *client) start(op abi.Call) *protocol.Writer {
	w := c.begin(op)
	w.Uvarint32(c.ctx.LastSeq())
	return w
}

// finish makes the call, and does through the context what the guest's client
// did. As outside a sandbox, commands made before a panic still count.
func (c *client) finish() {
	if c.done {
		return
	}
	c.done = true
	r, outcome := c.call()
	if outcome != nil && (c.failure != nil || r.Remaining() == 0) {
		panic(outcome)
	}
	for n := r.Count(4); n > 0; n-- {
		send := c.ctx.Send
		if r.Bool() {
			send = c.ctx.Call
		}
		m := framework.Message{Opcode: r.Uint16(), Payload: r.Blob()}
		if r.Err() != nil {
			break
		}
		// The guest has told its client that this went out, so it cannot go on.
		if _, err := send(m); err != nil && !errors.Is(err, framework.ErrOver) {
			panic(fmt.Errorf("sending a command: %w", err))
		}
	}
	exited := r.Bool()
	if err := cmp.Or(c.end(r), outcome); err != nil {
		panic(err)
	}
	c.done = exited
	if exited {
		c.ctx.Exit()
	}
}
