package framework

import (
	"slices"
)

// SeatEnd says why a seat ended while its match went on.
type SeatEnd uint8

// The reasons for the end of a seat.
const (
	SeatLeft    SeatEnd = 1 // the player gave it up
	SeatKicked  SeatEnd = 2 // by the embedding server
	SeatFreed   SeatEnd = 3 // by the game
	SeatVacated SeatEnd = 4 // the player was away for too long
)

// String returns the reason's name, such as "kicked".
func (e SeatEnd) String() string { return enumName(e, "", "left", "kicked", "freed", "vacated") }

// Dismissal tells why a player's seat has ended.
type Dismissal struct {
	_      struct{}
	Player PlayerID
	Reason SeatEnd
	Code   int32  // the game's or the server's own; 0 for none
	Text   string // for people
}

// FreeSeat ends a player's seat for good, once this input is accepted. The player gets this input's
// events and then a [Dismissal] with the code and the text. Within the same step the game gets
// their InputPresence with Left, as for anyone who leaves. No bot takes the seat over.
//
// In Init it turns the player away: they never enter, and no input follows. It does
// nothing for a player without a seat, or once the match has a result. It panics
// without [FeatureFreeSeats].
func (c *Context) FreeSeat(id PlayerID, code int32, text string) {
	c.requireFeature(FeatureFreeSeats, "FeatureFreeSeats")
	i, seated := c.seatOf[id]
	if seated && !c.members[i].Freed && !slices.ContainsFunc(c.freed, func(d Dismissal) bool { return d.Player == id }) {
		c.freed = append(c.freed, Dismissal{Player: id, Reason: SeatFreed, Code: code, Text: truncateText(text)})
	}
}

// NextID returns the id for the next person or bot who joins late. No player of
// the match has had it.
func (m *Match) NextID(bot bool) PlayerID {
	if bot {
		return m.lowestID - 1
	}
	return m.highestID + 1
}

func (m *Match) seat(s Seat, late bool) {
	s.Private = cloneOrNil(s.Private)
	m.ctx.seat(Member{Seat: s, Presence: Joined})
	m.records = append(m.records, seatRecord{late: late})
}

// reserveID keeps an id from being used again, even once its seat is forgotten.
func (m *Match) reserveID(id PlayerID) {
	m.lowestID, m.highestID = min(m.lowestID, id), max(m.highestID, id)
}

func (m *Match) unseatLast() {
	c, last := m.ctx, len(m.records)-1
	delete(c.seatOf, c.members[last].ID)
	c.members, m.records = c.members[:last], m.records[:last]
}

func (m *Match) setSeats(members []Member, records []seatRecord) {
	c := m.ctx
	c.members, m.records = members, records
	clear(c.seatOf)
	for i := range members {
		c.seatOf[members[i].ID] = i
	}
}

func (m *Match) sendRoster() {
	c := m.ctx
	roster := make([]Player, len(c.members))
	for i, p := range c.members {
		roster[i] = p.Player
	}
	for id := range c.audience {
		c.emit(id, DeliveryRoster).Players = roster
	}
}

// endFreedSeats ends the seats that the game has freed, including any that it frees while it
// handles those departures.
func (m *Match) endFreedSeats() error {
	c := m.ctx
	for next := 0; next < len(c.freed) && c.result == nil; next++ {
		m.undo.saveSeats(m)
		d := c.freed[next]
		p := &c.members[c.seatOf[d.Player]]
		p.Freed = true
		if p.Presence == Left {
			continue
		}
		p.Presence = Left
		m.step.Dismissed = append(m.step.Dismissed, d)
		if m.step.Input.Kind == InputStart {
			continue
		}
		if _, err := m.handle(&Input[Message]{Kind: InputPresence, Player: d.Player, Presence: Left}); err != nil {
			return err
		}
	}
	return nil
}

// sendDismissals sends the last deliveries to each player whose seat was freed.
func (m *Match) sendDismissals() {
	for i := range m.step.Dismissed {
		for _, d := range m.step.Dismissed[i].Deliveries() {
			m.ctx.emit(m.step.Dismissed[i].Player, d.Kind).Delivery = d
		}
	}
}

// Deliveries returns the two deliveries that tell a player of d: the dismissal, and a
// result with the reason EndExited, which is all that an older client understands.
func (d Dismissal) Deliveries() [2]Delivery {
	return [2]Delivery{{Kind: DeliveryDismissal, Dismissal: &d}, {Kind: DeliveryResult, Result: &Result{Reason: EndExited}}}
}

// forgetLeavers removes the players who have left, unless an open ask is about them.
func (m *Match) forgetLeavers() {
	c := m.ctx
	if !c.features.Has(FeatureForgetLeavers) || c.result != nil || !slices.ContainsFunc(c.members, func(p Member) bool { return p.Presence == Left }) {
		return
	}
	askedAbout := make(map[PlayerID]bool, len(m.openAsks))
	for i := range m.openAsks {
		askedAbout[m.openAsks[i].Player] = true
	}
	members, records := make([]Member, 0, len(c.members)), make([]seatRecord, 0, len(c.members))
	for i, p := range c.members {
		if p.Presence == Left && !askedAbout[p.ID] {
			m.step.Forgotten = append(m.step.Forgotten, p.ID)
		} else {
			members, records = append(members, p), append(records, m.records[i])
		}
	}
	if len(m.step.Forgotten) > 0 {
		m.undo.saveSeats(m)
		m.setSeats(members, records)
		m.sendRoster()
	}
}
