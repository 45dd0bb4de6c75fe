// Package tally is a game for the library's own tests. It makes no sense as a
// game, but uses everything that a match offers, so its recordings hold every
// kind of input and record. Stored fixtures depend on its rules: they never change.
//
//minigame:deterministic
package tally

import (
	"errors"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// The commands, each with a payload of one byte.
const (
	OpAdd    = 1 // adds the byte, and a draw from each stream
	OpRefuse = 2 // uses the whole context, and then refuses
	OpTimer  = 3 // sets a timer that many tenths of a second ahead
	OpStore  = 4 // loads a key, and saves it one byte longer
	OpEnd    = 5
	OpPanic  = 6
)

// Game returns the game. Where it is not nil, change runs after each input that
// is accepted, as a changed rule would.
func Game(change func(ctx *framework.Context, in framework.Input[framework.Message], sum *uint64)) framework.Game {
	return framework.Game{
		ID: "tally", Version: 1, MinPlayers: 1, MaxPlayers: 4, LateJoin: true, TickRate: 3,
		NewRoom: func(framework.Env) (framework.Room, error) { return &room{change: change}, nil },
	}
}

// Config returns a config of one person and one bot.
func Config(seed uint64) framework.Config {
	return framework.Config{
		Seats: []framework.Seat{
			{Player: framework.Player{ID: 1, Name: "one"}, Private: []byte("deck")},
			{Player: framework.Player{ID: -2, Name: "two", IsAI: true}},
		},
		Params: map[string]string{"a": "1", "b": "2"}, Seed: seed, Secret: [32]byte{0: 1, 31: byte(seed)},
	}
}

// Command returns a call from a player.
func Command(player framework.PlayerID, opcode uint16, value byte) framework.Input[framework.Message] {
	return framework.Input[framework.Message]{Kind: framework.InputCommand, Player: player, Call: true, Command: framework.Message{Opcode: opcode, Payload: []byte{value}}}
}

type room struct {
	sum    uint64
	change func(*framework.Context, framework.Input[framework.Message], *uint64)
}

func (r *room) Start(_ *framework.Context, cfg framework.Config) error {
	r.sum = uint64(len(cfg.Seats[0].Private) + len(cfg.Params))
	return nil
}

func (r *room) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	added := uint64(in.Tick) + uint64(in.Elapsed) + uint64(in.Presence) + uint64(len(in.Timer)+len(in.Signal.Payload)+len(in.Seat.Private))
	if in.Kind == framework.InputCommand {
		var err error
		if added, err = r.command(ctx, in); err != nil {
			return err
		}
	}
	if r.sum = r.sum*31 + added; r.change != nil {
		r.change(ctx, in, &r.sum)
	}
	return nil
}

func (r *room) command(ctx *framework.Context, in framework.Input[framework.Message]) (uint64, error) {
	if len(in.Command.Payload) != 1 {
		return 0, framework.Refuse(1, "a command has one byte")
	}
	value := in.Command.Payload[0]
	key := string(rune('a' + value%3))
	switch in.Command.Opcode {
	case OpAdd:
		ctx.Broadcast(in.Command)
		return uint64(value) + ctx.Rand().Uint64() + ctx.Secret().Uint64(), nil
	case OpRefuse:
		_, _ = ctx.Load(key)
		ctx.Save(key, nil)
		ctx.Send(in.Player, framework.Message{Opcode: uint16(ctx.Rand().Uint64() + ctx.Secret().Uint64())})
		ctx.CancelTimer("a")
		ctx.SetTimer(key, 0)
		ctx.SendViews()
		ctx.End(framework.Result{})
	case OpTimer:
		ctx.SetTimer(key, time.Duration(value)*time.Second/10)
		return 0, nil
	case OpStore:
		stored, err := ctx.Load(key)
		if errors.Is(err, framework.ErrStorage) {
			return 1000, nil
		}
		ctx.Save(key, append(stored, value))
		return uint64(len(stored)), nil
	case OpEnd:
		ctx.End(framework.Result{Data: []byte{value}, Standings: []framework.Standing{{Player: in.Player, Outcome: framework.Win, Score: -5, Role: "ender"}}})
		return 0, nil
	case OpPanic:
		panic("as asked")
	}
	return 0, framework.Refuse(2, "no")
}

func (r *room) AppendView(dst []byte, v framework.Viewer) []byte {
	return append(dst, byte(r.sum), byte(v.Player))
}

func (r *room) AppendState(dst []byte) []byte {
	w := protocol.NewWriter(dst)
	w.Uint64(r.sum)
	return w.Bytes()
}

func (r *room) Restore(_ framework.Config, data []byte) error {
	in := protocol.NewReader(data)
	r.sum = in.Uint64()
	return in.End()
}
