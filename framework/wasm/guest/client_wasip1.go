package guest

import (
	"io"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

// client runs the game's client under a driver that mirrors the host's.
type client struct {
	game     framework.Client
	driver   *framework.ClientDriver
	ctx      *framework.ClientContext
	muted    bool
	commands []protocol.Command
}

func (c *client) open(newClient func(framework.Env) (framework.Client, error)) (err error) {
	c.game, err = newClient(instance.env)
	instance.closer, _ = c.game.(io.Closer)
	return err
}

func (c *client) serve(op abi.Call, r *protocol.Reader) {
	lastSeq := r.Uvarint32()
	if op == abi.CallEnter {
		c.settle(c.enter(lastSeq, r))
		return
	}
	// Code around the client, such as its user interface, may send commands too.
	if lastSeq > c.ctx.LastSeq() {
		_ = c.skipTo(lastSeq) // none of the game runs, so nothing can fail
	}
	if op == abi.CallUpdate {
		c.settle(c.driver.Update(time.Duration(r.Varint64())))
		return
	}
	frame, _, err := protocol.DecodeFrame(r.Blob())
	var d framework.Delivery
	if err == nil {
		d, err = framework.DecodeDelivery(frame)
	}
	if err == nil {
		err = c.driver.Deliver(d)
	}
	c.settle(err)
}

func (c *client) enter(lastSeq uint32, r *protocol.Reader) error {
	self := framework.PlayerID(r.Varint32())
	var roster protocol.Roster
	err := roster.Decode(r.Blob())
	c.driver = framework.NewClientDriver(c, framework.ClientConfig{
		Self: self, Players: roster.Players, LastSeq: lastSeq, Rand: stream(abi.StreamPublic), Env: instance.env,
	})
	if err != nil {
		return err
	}
	return c.skipTo(lastSeq)
}

// skipTo gives the driver a view that the game does not see. The driver then
// enters, if it has not, and numbers commands from seq on.
func (c *client) skipTo(seq uint32) error {
	c.muted = true
	defer func() { c.muted = false }()
	return c.driver.Deliver(framework.Delivery{Kind: framework.DeliveryView, Seq: seq})
}

func (c *client) settle(err error) {
	w := begin(err)
	c.commands = c.driver.Drain(c.commands[:0])
	w.Count(len(c.commands))
	for _, command := range c.commands {
		w.Bool(command.Call)
		w.Uint16(command.GameOpcode)
		w.Blob(command.Payload)
	}
	w.Bool(c.driver.Done())
}

func (c *client) OnEnter(ctx *framework.ClientContext) {
	c.ctx = ctx
	c.game.OnEnter(ctx)
}

func (c *client) OnMessage(d framework.Delivery) {
	if !c.muted {
		c.game.OnMessage(d)
	}
}

func (c *client) OnUpdate(dt time.Duration) { c.game.OnUpdate(dt) }

func (c *client) OnExit(r framework.Result) { c.game.OnExit(r) }
