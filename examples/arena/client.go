package arena

import (
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
)

// Client is the part of a front end that does not draw. The NewClient of [Game]
// returns a *Client. It keeps the latest view, and a presentation world that
// follows the server's. Use it only from the goroutine that drives it.
type Client struct {
	// Show, if set, is called with each event of the presentation world: those of
	// the server, and the animations and prefabs that go with them.
	Show func(behavior.Event)

	ctx    *framework.ClientContext
	view   View
	world  *behavior.World
	synced bool  // the world was loaded, and has missed nothing since
	tick   int64 // up to which it has run
	events []behavior.Event
}

func newClient(c *content) (framework.Client, error) {
	world, err := c.newWorld(behavior.Options{Mode: behavior.ClientPresentation})
	if err != nil {
		return nil, err
	}
	return &Client{world: world, view: View{Seat: -1}}, nil
}

// View returns the latest view, which the next one overwrites.
func (c *Client) View() *View { return &c.view }

// World returns the presentation world, for reading. The actor of seat n has the
// id n+1. It reports false while the client is waiting for the server's world.
func (c *Client) World() (*behavior.World, bool) { return c.world, c.synced }

// Move has the player walk along (x, z), each from -1 to 1, until the next Move.
func (c *Client) Move(x, z float32) error {
	return send(c.ctx, Command{Kind: opMove, Vector: geom.Vec3{X: x, Z: z}})
}

// Cast uses the skill in a slot, counted from 1, aimed at the point (x, z).
func (c *Client) Cast(slot uint8, x, z float32) error {
	return send(c.ctx, Command{Kind: opCast, Slot: slot, Vector: geom.Vec3{X: x, Z: z}})
}

func send(ctx *framework.ClientContext, c Command) error {
	_, err := ctx.Send(c.message())
	return err
}

// OnEnter asks for the server's world.
func (c *Client) OnEnter(ctx *framework.ClientContext) {
	c.ctx = ctx
	c.askForWorld()
}

// askForWorld marks the client as out of sync until the world comes. Spectators get it
// without asking.
func (c *Client) askForWorld() {
	c.synced = false
	if c.ctx.Self() != 0 {
		_, _ = c.ctx.Call(Command{Kind: opFollow}.message()) // fails only after an exit
	}
}

// OnMessage takes in a view, the server's world or its events.
func (c *Client) OnMessage(d framework.Delivery) {
	var err error
	switch {
	case d.Kind == framework.DeliveryView:
		err = c.applyView(d)
	case d.Kind != framework.DeliveryEvent:
	case d.Opcode == opWorld && (!c.synced || c.ctx.Self() != 0):
		err = c.world.LoadView(d.Payload)
		c.synced, c.tick = err == nil, ticksIn(c.world.Now())
	case d.Opcode == opEvents && c.synced:
		err = c.mirror(d.Payload)
	}
	if err != nil {
		c.ctx.Logger().Error("cannot follow the server", "error", err)
		// Asking again after a world that did not load would never end.
		if c.synced {
			c.askForWorld()
		}
	}
	c.events = c.world.DrainEvents(c.events[:0])
	if c.Show != nil {
		for _, e := range c.events {
			c.Show(e)
		}
	}
}

func (c *Client) mirror(batch []byte) (err error) {
	c.events, err = behavior.DecodeEvents(c.events[:0], batch)
	for i := 0; i < len(c.events) && err == nil; i++ {
		err = c.world.Mirror(c.events[i])
	}
	return err
}

// applyView ends the world's tick and then moves its actors, as the server did.
func (c *Client) applyView(d framework.Delivery) error {
	if err := c.view.Decode(d.Payload); err != nil || !c.synced {
		return err
	}
	if d.Tick != c.tick && d.Tick != c.tick+1 {
		c.askForWorld()
		return nil
	}
	c.tick = d.Tick
	c.world.Tick(time.Duration(d.Tick)*tickLength - c.world.Now())
	for seat, a := range c.view.Actors {
		err := c.world.UpdateActor(behavior.Actor{
			ID: behavior.ActorID(seat + 1), Catalog: a.Class.String(), Team: int32(a.Team), Dead: !a.Alive,
			Position: a.Position, Forward: geom.Vec3{X: 1}.Rotate(a.Facing), Radius: bodyRadius,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// OnUpdate does nothing. The world keeps the server's ticks, so that it steers
// alike, and a renderer interpolates between them.
func (*Client) OnUpdate(time.Duration) {}

// OnExit does nothing.
func (*Client) OnExit(framework.Result) {}
