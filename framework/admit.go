package framework

import "fmt"

// admit checks an input from outside, and returns it with only the fields of
// its kind. A recording keeps no others, so the game must not see any.
func (m *Match) admit(in *Input[Message]) (Input[Message], error) {
	switch in.Kind {
	case InputCommand:
		return m.admitCommand(in)
	case InputPresence:
		return m.admitPresence(in)
	case InputSignal:
		return Input[Message]{Kind: InputSignal, Signal: in.Signal}, checkPayload(in.Signal)
	case InputReply:
		return m.admitReply(in.Reply)
	case InputDrain:
		if !m.game.Features.Has(FeatureDrain) {
			return Input[Message]{}, fmt.Errorf("%w: the Features of %q lack FeatureDrain", ErrInvalid, m.game.ID)
		}
		return Input[Message]{Kind: InputDrain, Remaining: max(in.Remaining, 0)}, nil
	}
	return Input[Message]{}, fmt.Errorf("%w: Apply takes a command, a presence, a signal, a reply or a drain, not %v", ErrInvalid, in.Kind)
}

func (m *Match) admitCommand(in *Input[Message]) (out Input[Message], err error) {
	i, seated := m.ctx.seatOf[in.Player]
	if !seated {
		return out, errNoSeat(in.Player)
	}
	p := &m.ctx.members[i]
	byBot := in.ByBot || p.IsAI
	switch {
	case p.Presence == Left:
		return out, errLeft(p.ID)
	case byBot != p.playedByBot():
		return out, fmt.Errorf("%w: a command with ByBot %t for player %d, who has %v", ErrInvalid, byBot, p.ID, p.Presence)
	case in.Seq != 0 && in.Seq <= *m.lastSeq(i):
		return out, fmt.Errorf("%w: number %d of player %d", ErrDuplicate, in.Seq, p.ID)
	}
	out = Input[Message]{Kind: InputCommand, Player: p.ID, Command: in.Command, Seq: in.Seq, Call: in.Call, ByBot: byBot}
	return out, checkPayload(in.Command)
}

func (m *Match) admitPresence(in *Input[Message]) (Input[Message], error) {
	if in.Presence == Joined {
		return Input[Message]{Kind: InputPresence, Player: in.Seat.ID, Presence: Joined, Seat: in.Seat}, m.checkJoin(in.Seat)
	}
	out := Input[Message]{Kind: InputPresence, Player: in.Player, Presence: in.Presence}
	i, seated := m.ctx.seatOf[in.Player]
	switch {
	case !seated:
		return out, errNoSeat(in.Player)
	case in.Presence < Joined || in.Presence > TakenOver:
		return out, fmt.Errorf("%w: presence %v", ErrInvalid, in.Presence)
	case m.ctx.members[i].Presence != Left:
		return out, nil
	case in.Presence == TakenOver && !m.ctx.members[i].Freed && !m.game.Features.Has(FeatureForgetLeavers):
		return out, m.checkRoomForOne()
	}
	return out, errLeft(in.Player)
}

func (m *Match) checkJoin(s Seat) error {
	_, taken := m.ctx.seatOf[s.ID]
	switch {
	case !m.game.LateJoin:
		return fmt.Errorf("%w: %q takes no late joiners", ErrInvalid, m.game.ID)
	case taken:
		return fmt.Errorf("%w: player %d has, or had, a seat already", ErrInvalid, s.ID)
	case m.game.Features.Has(FeatureForgetLeavers) && s.ID >= m.lowestID && s.ID <= m.highestID:
		return fmt.Errorf("%w: a forgotten player may have had the id %d; take one from NextID", ErrInvalid, s.ID)
	case len(m.ctx.members) >= maxSeats:
		return fmt.Errorf("%w: %w", ErrInvalid, errLimit("seats in one match", maxSeats))
	}
	if err := s.validate(); err != nil {
		return err
	}
	// A late seat is saved with the state, so together they share its limit.
	size := len(s.Private)
	for i := range m.ctx.members {
		if m.records[i].late {
			size += len(m.ctx.members[i].Private)
		}
	}
	if size > maxStepBytes {
		return fmt.Errorf("%w: %w", ErrInvalid, errLimit("private bytes of late joiners", maxStepBytes))
	}
	return m.checkRoomForOne()
}

func (m *Match) checkRoomForOne() error {
	playing := 0
	for _, p := range m.ctx.members {
		if p.Presence != Left {
			playing++
		}
	}
	if playing >= m.game.MaxPlayers {
		return fmt.Errorf("%w: the match is full, with %d players", ErrInvalid, playing)
	}
	return nil
}

func checkPayload(m Message) error {
	if len(m.Payload) > maxPayloadBytes {
		return fmt.Errorf("%w: %w", ErrInvalid, errLimit("bytes in a message", maxPayloadBytes))
	}
	return nil
}

func errNoSeat(id PlayerID) error { return fmt.Errorf("%w: player %d has no seat", ErrInvalid, id) }

func errLeft(id PlayerID) error { return fmt.Errorf("%w: player %d has left", ErrInvalid, id) }
