package pgstore

import (
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// seatChanges is what the table of seats needs to follow a room's notes, by column.
type seatChanges struct {
	players, removed []int32
	tokens, users    [][]byte
	reserved         []bool
}

// setNotes replaces the notes that the log remembers.
func (l *roomLog) setNotes(notes store.Notes) seatChanges {
	changes := diffSeats(l.notes.Seats, notes.Seats)
	l.notes = notes
	l.notes.Seats = slices.Clone(notes.Seats)
	return changes
}

func diffSeats(from, to []store.Seat) (c seatChanges) {
	old := map[framework.PlayerID]store.Seat{}
	for _, s := range from {
		old[s.ID] = s
	}
	for _, s := range to {
		if was, known := old[s.ID]; was != s && (known || s.User != "" || tokenHash(s.Token) != nil) {
			c.players, c.reserved = append(c.players, int32(s.ID)), append(c.reserved, s.Reserved)
			c.tokens, c.users = append(c.tokens, tokenHash(s.Token)), append(c.users, userHash(s.User))
		}
		delete(old, s.ID)
	}
	for id := range old {
		c.removed = append(c.removed, int32(id))
	}
	return c
}

func (c *seatChanges) write(b *batch, room string) {
	if len(c.removed) > 0 {
		b.add(`DELETE FROM seats WHERE room = $1 AND player = ANY($2)`, room, c.removed)
	}
	if len(c.players) > 0 {
		b.add(`INSERT INTO seats SELECT $1, * FROM unnest($2::integer[], $3::bytea[], $4::bytea[], $5::boolean[])
			ON CONFLICT (room, player) DO UPDATE SET token = excluded.token, user_hash = excluded.user_hash, reserved = excluded.reserved`,
			room, c.players, c.tokens, c.users, c.reserved)
	}
}
