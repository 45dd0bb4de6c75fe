package host_test

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
)

// The commands of the diary game.
const (
	opSay    = 1 // the payload is written down, and broadcast
	opRefuse = 2
	opWin    = 3
	opPanic  = 4
	opStall  = 5  // the step takes the duration in the payload
	opCount  = 6  // adds one to the stored count
	opShout  = 7  // broadcasts as many bytes as the payload says
	opAlarm  = 8  // sets a timer for the duration in the payload
	opStore  = 9  // says the payload, and adds it to the key that its first word is
	opEject  = 10 // frees the seat of the other of two players

	codeNo = 42
)

// diary is a game whose state and view are a list of what has happened to it.
type diary struct{ text []byte }

func diaryGame(seats int) framework.Game {
	return framework.Game{
		ID: "diary", Version: 1, ContentHash: "c0ffee", MinPlayers: 1, MaxPlayers: seats,
		NewRoom: func(framework.Env) (framework.Room, error) { return &diary{}, nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &greeter{}, nil },
	}
}

func (d *diary) write(format string, args ...any) { d.text = fmt.Appendf(d.text, format+";", args...) }

func (d *diary) Start(ctx *framework.Context, cfg framework.Config) error {
	for _, s := range cfg.Seats {
		if len(s.Private) > 0 {
			d.write("%d brings %s", s.ID, s.Private)
		}
	}
	if topic := cfg.Params["topic"]; topic != "" {
		d.write("topic %s", topic)
		ctx.Broadcast(framework.Message{Opcode: opSay, Payload: []byte(topic)})
	}
	if cfg.Params["fail"] != "" {
		return fmt.Errorf("cannot start")
	}
	return nil
}

func (d *diary) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	switch in.Kind {
	case framework.InputCommand:
		return d.command(ctx, in.Player, in.Command)
	case framework.InputSignal:
		return d.command(ctx, 0, in.Signal)
	case framework.InputPresence:
		if string(in.Seat.Private) == "unwelcome" {
			return framework.Refuse(codeNo, "not you")
		}
		d.write("%d %v", in.Player, in.Presence)
	case framework.InputTimer:
		d.write("alarm at %v", ctx.Now())
	}
	return nil
}

func (d *diary) command(ctx *framework.Context, from framework.PlayerID, m framework.Message) error {
	duration, _ := time.ParseDuration(string(m.Payload))
	switch m.Opcode {
	case opSay:
		d.write("%d says %s", from, m.Payload)
		ctx.Broadcast(m)
	case opWin:
		ctx.End(framework.Result{Standings: []framework.Standing{{Player: from, Outcome: framework.Win}}, Data: d.text})
	case opPanic:
		panic("the diary is on fire")
	case opStall:
		time.Sleep(duration)
	case opCount:
		count, err := ctx.Load("count")
		if err != nil {
			return err
		}
		ctx.Save("count", append(count, 'i'))
	case opStore:
		key, _, _ := strings.Cut(string(m.Payload), " ")
		value, err := ctx.Load(key)
		if err != nil {
			return err
		}
		d.write("%d says %s", from, m.Payload)
		ctx.Save(key, append(value, m.Payload...))
	case opShout:
		n, _ := strconv.Atoi(string(m.Payload))
		ctx.Broadcast(framework.Message{Opcode: opShout, Payload: make([]byte, n)})
	case opEject:
		ctx.FreeSeat(3-from, codeNo, "out")
	case opAlarm:
		ctx.SetTimer("alarm", duration)
	default:
		return framework.Refuse(codeNo, "no")
	}
	return nil
}

func (d *diary) AppendView(dst []byte, _ framework.Viewer) []byte { return append(dst, d.text...) }

func (d *diary) AppendState(dst []byte) []byte { return append(dst, d.text...) }

func (d *diary) Restore(_ framework.Config, data []byte) error {
	d.text = bytes.Clone(data)
	return nil
}

// hooked is a diary that first shows each input to a test, which may fail it.
type hooked struct {
	diary
	before func(in framework.Input[framework.Message]) error
}

func (h *hooked) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if err := h.before(in); err != nil {
		return err
	}
	return h.diary.Handle(ctx, in)
}

func hookedGame(before func(in framework.Input[framework.Message]) error) framework.Game {
	game := diaryGame(2)
	game.NewRoom = func(framework.Env) (framework.Room, error) { return &hooked{before: before}, nil }
	return game
}

// greeter is a bot that says hello once it has a view.
type greeter struct {
	ctx     *framework.ClientContext
	greeted bool
	seen    func(framework.Delivery) // optional
}

func (g *greeter) OnEnter(ctx *framework.ClientContext) { g.ctx = ctx }

func (g *greeter) OnMessage(d framework.Delivery) {
	if g.seen != nil {
		g.seen(d)
	}
	if d.Kind == framework.DeliveryView && !g.greeted {
		_, err := g.ctx.Call(framework.Message{Opcode: opSay, Payload: []byte("beep")})
		g.greeted = err == nil
	}
}

func (*greeter) OnUpdate(time.Duration) {}

func (*greeter) OnExit(framework.Result) {}
