package framework

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// Printer turns a game's bytes into text for people. Every function is
// optional: tools fall back on hex or, for a state behind [Adapt], on its
// fields. Put one fact on each line of a state or view, so that differences
// read well. Write a player as "player 7", and tools put the name beside it.
type Printer struct {
	_              struct{}
	State          func(env Env, cfg Config, state []byte) (string, error)
	View           func(env Env, view []byte) (string, error)
	Command, Event func(m Message) (string, error)
	// Ask, Reply and Signal print what passes between a game and its server.
	Ask, Reply, Signal func(m Message) (string, error)
	// EventJSON gives an event's fields as one JSON object, for tools that export
	// events.
	EventJSON func(m Message) (string, error)
	// SeatsFromZero says that these texts also call a player "seat 0", "seat 1" and
	// so on, in the order of [Match.Players]. Tools then add that player's id and name.
	SeatsFromZero bool
}

// ViewText returns a view of g as text.
func (g Game) ViewText(view []byte) string {
	if g.Text.View == nil {
		return hex.Dump(view)
	}
	return printOrHex(view, func() (string, error) { return g.Text.View(g.Env(nil), view) })
}

// EventText returns an event of g as one line.
func (g Game) EventText(m Message) string { return messageText(g.Text.Event, m) }

// AskText returns an ask of g as one line.
func (g Game) AskText(a Ask) string {
	return fmt.Sprintf("ask %d about player %d: %s", a.Number, a.Player, messageText(g.Text.Ask, a.Message))
}

// InputText returns an input of g as one line.
func (g Game) InputText(in Input[Message]) string {
	switch in.Kind {
	case InputCommand:
		return fmt.Sprintf("player %d: %s", in.Player, messageText(g.Text.Command, in.Command))
	case InputTick:
		return fmt.Sprintf("tick %d", in.Tick)
	case InputTimer:
		return fmt.Sprintf("timer %q", in.Timer) //minigame:allow only people read it
	case InputPresence:
		return fmt.Sprintf("player %d %v", in.Player, in.Presence)
	case InputSignal:
		return "signal " + messageText(g.Text.Signal, in.Signal)
	case InputReply:
		if r := in.Reply; r != nil && r.Refusal != nil {
			return fmt.Sprintf("ask %d %v", r.Ask.Number, r.Refusal)
		} else if r != nil {
			return fmt.Sprintf("reply to ask %d: %s", r.Ask.Number, messageText(g.Text.Reply, r.Message))
		}
	case InputDrain:
		return fmt.Sprintf("drain, with %v left", in.Remaining)
	case InputEnd:
		return fmt.Sprintf("abort %q", in.Cause) //minigame:allow only people read it
	}
	return in.Kind.String()
}

// StateText returns everything that m would save, as text: the clock, the
// streams, the seats, the timers, the result, and then the room. It shows what
// players must not see.
func (m *Match) StateText() string {
	var b strings.Builder
	fmt.Fprintf(&b, "time: %v\ntick: %d\npublic stream: %016x\nsecret draws: %d\n", m.ctx.now, m.tick, m.rand.State(), m.secret.drawn)
	for i, p := range m.ctx.members {
		fmt.Fprintf(&b, "player %d %q: %v, last command %d\n", p.ID, p.Name, p.Presence, *m.lastSeq(i)) //minigame:allow only people read it
	}
	for _, a := range m.openAsks {
		b.WriteString(m.game.AskText(a) + "\n")
	}
	for _, t := range m.ctx.timers {
		fmt.Fprintf(&b, "timer %q: due at %v\n", t.Key, t.Due) //minigame:allow only people read it
	}
	if r := m.ctx.result; r != nil {
		fmt.Fprintf(&b, "result: %v [%x]\n", r.Reason, r.Data)
		for _, s := range r.Standings {
			fmt.Fprintf(&b, "result of player %d: %v, score %d, role %q\n", s.Player, s.Outcome, s.Score, s.Role) //minigame:allow only people read it
		}
	}
	if m.hasRoomState() {
		b.WriteString(m.roomText())
	}
	return b.String()
}

func (m *Match) roomText() string {
	var state []byte
	if err := Guard(func() error { state = m.room.AppendState(nil); return nil }); err != nil {
		return fmt.Sprintf("(%v)\n", err)
	}
	if m.game.Text.State != nil {
		return printOrHex(state, func() (string, error) { return m.game.Text.State(m.game.Env(nil), m.cfg.forGame(), state) })
	}
	if a, ok := m.room.(interface{ StateText() string }); ok {
		return a.StateText()
	}
	return hex.Dump(state)
}

// printOrHex shows the bytes when a game cannot print them: that is when someone
// most needs to see them.
func printOrHex(data []byte, printer func() (string, error)) string {
	var text string
	if err := Guard(func() (err error) { text, err = printer(); return err }); err != nil {
		return fmt.Sprintf("(%v)\n%s", err, hex.Dump(data))
	}
	return text
}

func messageText(printer func(Message) (string, error), m Message) string {
	var text string
	if printer != nil && Guard(func() (err error) { text, err = printer(m); return err }) == nil {
		return text
	}
	const shown = 64
	if len(m.Payload) > shown {
		return fmt.Sprintf("0x%04x [%x... %d bytes]", m.Opcode, m.Payload[:shown], len(m.Payload))
	}
	return fmt.Sprintf("0x%04x [%x]", m.Opcode, m.Payload)
}
