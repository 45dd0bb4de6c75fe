// Package board is the game that every server of the host suite runs. A room's board holds
// the number of its tick, then each seat's latest input, and goes to all seats at each tick.
// colyseus/server.mjs repeats these numbers.
package board

import (
	"encoding/binary"
	"time"

	"github.com/minigame/minigame/framework"
)

// The game's size, pace and opcodes.
const (
	Seats     = 10
	TickRate  = 10
	Tick      = time.Second / TickRate
	Size      = 100 // of a board, in bytes
	InputSize = 8
	OpInput   = 2
	OpBoard   = 1

	firstInput = 4
)

// Board is a room's state, as it is sent.
type Board [Size]byte

// Advance counts a tick.
func (b *Board) Advance() {
	binary.LittleEndian.PutUint32(b[:], binary.LittleEndian.Uint32(b[:])+1)
}

// Input returns the part of b that holds a seat's latest input. Seats count from 0.
func (b *Board) Input(seat int) []byte { return b[firstInput+seat*InputSize:][:InputSize] }

// Game returns the game for our host.
func Game() framework.Game {
	return framework.Game{
		ID: "board", Version: 1, MinPlayers: Seats, MaxPlayers: Seats, TickRate: TickRate, Views: framework.ViewsOnRequest,
		NewRoom: func(framework.Env) (framework.Room, error) {
			var b Board
			return framework.Callbacks{
				OnMessage: func(_ *framework.Context, from framework.PlayerID, m framework.Message) error {
					copy(b.Input(int(from)-1), m.Payload)
					return nil
				},
				OnTick: func(ctx *framework.Context, _ time.Duration) error {
					b.Advance()
					ctx.Broadcast(framework.Message{Opcode: OpBoard, Payload: b[:]})
					return nil
				},
			}.Room(), nil
		},
	}
}

// Phase spreads any number of things evenly over a period, by the golden ratio.
func Phase(i int, period time.Duration) time.Duration {
	return time.Duration(uint64(uint32(i)*0x9E3779B9) * uint64(period) >> 32)
}
