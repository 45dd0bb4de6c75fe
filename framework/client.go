package framework

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// Client is a game as one player runs it. A bot is a Client too, so it sees
// only what its seat sees. Its methods are called from one goroutine at a time.
type Client interface {
	// OnEnter comes first, and hands over a context to keep. A view always
	// follows, after the events of the step that seated the player. The match may
	// be well under way, so a client must be able to start from a view alone.
	OnEnter(ctx *ClientContext)
	// OnMessage brings an event, a view, an answer or a roster. The payload is
	// valid only during the call.
	OnMessage(d Delivery)
	// OnUpdate tells that time has passed.
	OnUpdate(dt time.Duration)
	// OnExit comes last, exactly once.
	OnExit(r Result)
}

// ClientConfig is where a client finds itself.
type ClientConfig struct {
	_       struct{}
	Self    PlayerID // 0 for a spectator
	Players []Player
	LastSeq uint32     // of the seat's last command, when the match is under way
	Rand    rng.Source // nil gives the stream of seed 0
	Env     Env
}

// ClientContext is all that a [Client] may use and do. It belongs to the
// goroutine that calls the client.
type ClientContext struct {
	cfg    ClientConfig
	outbox []protocol.Command
	exited bool
}

// Self returns the client's own id, which is 0 for a spectator.
func (c *ClientContext) Self() PlayerID { return c.cfg.Self }

// Players returns a new slice of everyone who has had a seat, and is not forgotten.
func (c *ClientContext) Players() []Player { return slices.Clone(c.cfg.Players) }

// Rand returns a stream of the client's own.
func (c *ClientContext) Rand() rng.Source { return c.cfg.Rand }

// Assets returns the game's files.
func (c *ClientContext) Assets() fs.FS { return c.cfg.Env.Assets }

// Logger returns the client's logger.
func (c *ClientContext) Logger() *slog.Logger { return c.cfg.Env.Logger }

// LastSeq returns the number of the seat's latest command. A view with a lower
// Seq does not include that command yet.
func (c *ClientContext) LastSeq() uint32 { return c.cfg.LastSeq }

// Send sends a copy of m as a command, and returns its number. It is answered
// only if refused, and may be lost with the connection. After an exit the error
// is [ErrOver].
func (c *ClientContext) Send(m Message) (seq uint32, err error) { return c.queue(m, false) }

// Call is [ClientContext.Send] for a command that is always answered, and that
// applies exactly once across a reconnection.
func (c *ClientContext) Call(m Message) (seq uint32, err error) { return c.queue(m, true) }

func (c *ClientContext) queue(m Message, call bool) (uint32, error) {
	switch {
	case c.exited:
		return 0, ErrOver
	case c.cfg.Self == 0:
		return 0, fmt.Errorf("%w: a spectator cannot send commands", ErrInvalid)
	case len(c.outbox) >= maxUnsent:
		return 0, errLimit("commands waiting to be sent", maxUnsent)
	case c.cfg.LastSeq == math.MaxUint32:
		return 0, fmt.Errorf("%w: the seat has used up its command numbers", ErrLimit)
	}
	if err := checkPayload(m); err != nil {
		return 0, err
	}
	c.cfg.LastSeq++
	c.outbox = append(c.outbox, protocol.Command{Seq: c.cfg.LastSeq, Call: call, GameOpcode: m.Opcode, Payload: cloneOrNil(m.Payload)})
	return c.cfg.LastSeq, nil
}

// Exit leaves the match. OnExit follows, with the reason EndExited, when the
// present callback returns.
func (c *ClientContext) Exit() { c.exited = true }

// ClientDriver is to a [Client] what [Match] is to a room: it calls the client
// in the promised order, and hands back its commands. A panic in the client
// comes back as a [*PanicError], and the client has then exited. It is not safe
// for concurrent use.
type ClientDriver struct {
	client        Client
	ctx           ClientContext
	entered, done bool
	dismissal     *Dismissal
}

// NewClientDriver returns a driver for client. Whichever of its methods first
// calls the client calls OnEnter before. The caller closes it.
func NewClientDriver(client Client, cfg ClientConfig) *ClientDriver {
	cfg.Players, cfg.Env = slices.Clone(cfg.Players), cfg.Env.orDefaults()
	if cfg.Rand == nil {
		cfg.Rand = rng.New(0)
	}
	return &ClientDriver{client: client, ctx: ClientContext{cfg: cfg}}
}

// Deliver passes d to OnMessage or, if it is the result, to OnExit.
func (d *ClientDriver) Deliver(delivery Delivery) error {
	switch delivery.Kind {
	case DeliveryResult:
		result := delivery.Result.clone()
		result.Dismissal = cmp.Or(result.Dismissal, d.dismissal)
		return errors.Join(d.call(func() {}), d.exit(result))
	case DeliveryDismissal:
		d.dismissal = new(*delivery.Dismissal)
		return nil
	case DeliveryRoster:
		d.ctx.cfg.Players = slices.Clone(delivery.Players)
	case DeliveryView:
		d.ctx.cfg.LastSeq = max(d.ctx.cfg.LastSeq, delivery.Seq)
	}
	return d.call(func() { d.client.OnMessage(delivery) })
}

// Update calls OnUpdate.
func (d *ClientDriver) Update(dt time.Duration) error {
	return d.call(func() { d.client.OnUpdate(dt) })
}

// Drain appends the commands made since the last call to dst, oldest first.
// They are the caller's.
func (d *ClientDriver) Drain(dst []protocol.Command) []protocol.Command {
	dst = append(dst, d.ctx.outbox...)
	d.ctx.outbox = d.ctx.outbox[:0]
	return dst
}

// Done reports whether the client has exited. Nothing reaches it after that.
func (d *ClientDriver) Done() bool { return d.done }

// Close calls OnExit, with the reason EndExited, if the client has entered and
// not exited. It then closes the client, if that is an io.Closer.
func (d *ClientDriver) Close() error {
	return errors.Join(d.exit(Result{Reason: EndExited}), closeIfCloser(d.client))
}

func (d *ClientDriver) call(callback func()) error {
	if d.done {
		return nil
	}
	err := Guard(func() error {
		if !d.entered {
			d.entered = true
			d.client.OnEnter(&d.ctx)
		}
		if !d.ctx.exited {
			callback()
		}
		return nil
	})
	if err != nil || d.ctx.exited {
		return errors.Join(err, d.exit(Result{Reason: EndExited}))
	}
	return nil
}

func (d *ClientDriver) exit(r Result) error {
	due := d.entered && !d.done
	d.done, d.ctx.exited = true, true
	if !due {
		return nil
	}
	return Guard(func() error { d.client.OnExit(r); return nil })
}
