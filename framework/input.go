package framework

import (
	"fmt"
	"time"
)

// InputKind says what happened. A game ignores kinds that it does not know.
type InputKind uint8

// The kinds of input.
const (
	// InputStart is the first step of a match. A game gets it as Init or Start.
	InputStart InputKind = 1
	// InputCommand is a command from a person or a bot.
	InputCommand InputKind = 2
	// InputTick comes TickRate times a second.
	InputTick InputKind = 3
	// InputTimer is a timer that has come due.
	InputTimer InputKind = 4
	// InputPresence is a change in who is behind a seat.
	InputPresence InputKind = 5
	// InputSignal is a message from the embedding server.
	InputSignal InputKind = 6
	// InputEnd is a game's last input, for saving and last messages. It follows the
	// input that ended the match, within the same step, or comes from
	// [Match.Abort]. It does not come after the game has failed.
	InputEnd InputKind = 7
	// InputReply is the embedding server's answer to [Context.Ask]. Refusing it
	// aborts the match.
	InputReply InputKind = 8
	// InputDrain warns a game with [FeatureDrain] that its host is about to stop.
	InputDrain InputKind = 9
)

// String returns the kind's name, such as "tick".
func (k InputKind) String() string {
	return enumName(k, "", "start", "command", "tick", "timer", "presence", "signal", "end", "reply", "drain")
}

// Presence is a change in who is behind a seat, and is that seat's status until the next change.
type Presence uint8

// The changes of presence.
const (
	Joined    Presence = 1 // was there at the start, or came late
	Dropped   Presence = 2 // lost the connection, and may return
	Returned  Presence = 3 // is back, and takes the seat from any bot
	Left      Presence = 4 // is gone for good, and is sent nothing
	TakenOver Presence = 5 // a bot plays the seat
)

// String returns the presence's name, such as "taken over".
func (p Presence) String() string {
	return enumName(p, "", "joined", "dropped", "returned", "left", "taken over")
}

// Input is one thing that happened to a match. C is the game's command type, or
// [Message] before decoding. Fields that do not belong to its Kind are zero.
type Input[C any] struct {
	_      struct{}
	Kind   InputKind
	Player PlayerID // whose command or presence it is, or whom a reply's ask was about

	Command C
	// Seq numbers a seat's commands, rising from 1. With 0 the command has no
	// number, as those of Unity clients have none.
	Seq   uint32
	Call  bool // the sender wants an answer even if the command is accepted
	ByBot bool // a bot made the command, in its own seat or one that it took over

	Tick    int64         // counts from 1
	Elapsed time.Duration // since the tick before; these add up to match time exactly

	Timer string // the timer's key

	Presence Presence
	Seat     Seat // of a player who joins late

	Signal Message

	Cause string // what was given to [Match.Abort]

	Reply *Reply

	Remaining time.Duration // until a draining host aborts the match; 0 if it has set no time
}

func withCommand[C, D any](in Input[C], command D) Input[D] {
	return Input[D]{
		Kind: in.Kind, Player: in.Player,
		Command: command, Seq: in.Seq, Call: in.Call, ByBot: in.ByBot,
		Tick: in.Tick, Elapsed: in.Elapsed, Timer: in.Timer,
		Presence: in.Presence, Seat: in.Seat, Signal: in.Signal, Cause: in.Cause,
		Reply: in.Reply, Remaining: in.Remaining,
	}
}

func enumName[T ~uint8](v T, names ...string) string {
	if int(v) < len(names) && names[v] != "" {
		return names[v]
	}
	return fmt.Sprintf("unknown(%d)", uint8(v))
}
