package framework

import "slices"

// undo is the state that a failed step is rolled back to. How far the game got may depend on the
// machine, so none of its asks and freed seats may stay.
type undo struct {
	openAsks        []Ask
	lastAsk         uint64
	lowest, highest PlayerID
	members         []Member // nil until the step changes them
	records         []seatRecord
}

func (m *Match) beginUndo() {
	m.undo = undo{openAsks: m.openAsks, lastAsk: m.ctx.lastAsk, lowest: m.lowestID, highest: m.highestID}
}

func (u *undo) saveSeats(m *Match) {
	if u.members == nil {
		u.members, u.records = slices.Clone(m.ctx.members), slices.Clone(m.records)
	}
}

func (u *undo) restore(m *Match) {
	m.openAsks, m.ctx.lastAsk, m.lowestID, m.highestID = u.openAsks, u.lastAsk, u.lowest, u.highest
	if u.members != nil {
		m.setSeats(u.members, u.records)
	}
	m.ctx.asks, m.step.Dismissed, m.step.Forgotten = nil, nil, nil
}
