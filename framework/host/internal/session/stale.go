package session

import (
	"slices"

	"github.com/minigame/minigame/protocol"
)

// skipStaleViews lets a client that is far behind catch up, where it would be cut
// off: it drops each pending view that a later one replaces. It looks again only
// when the frames have doubled, which keeps its work linear. The caller holds s.mu,
// and t is the ticket of the latest frames.
func (s *session) skipStaleViews(t *ticket) {
	frames := *s.pending
	if len(frames) <= max(s.server.cfg.OutboxBytes/4, 2*s.checkedBytes) {
		return
	}
	var kept [][]byte
	var views []int // in kept, since the latest entry
	for rest := frames; len(rest) > 0; {
		f, size, err := protocol.DecodeFrame(rest)
		if err != nil {
			return // unreachable, as the host wrote these frames
		}
		switch {
		case isView(f):
			if next, nextSize, err := protocol.DecodeFrame(rest[size:]); err == nil && t.dialect.repeatsView(next) {
				size += nextSize // the two stay or go together
			}
			if f.Opcode != protocol.OpDelta { // a delta needs the views before it
				views = dropAll(kept, views)
			}
			views = append(views, len(kept))
		case f.Channel == protocol.ChannelFramework && (f.Opcode == protocol.OpEntered || f.Opcode == protocol.OpMatchFound):
			views = nil // those from here on are of another room
		}
		kept, rest = append(kept, rest[:size]), rest[size:]
	}
	if len(views) > 1 {
		latest := views[len(views)-1]
		dropAll(kept, views)
		kept[latest] = protocol.AppendControl(nil, t.deltas.last)
	}
	*s.pending = slices.Concat(kept...)
	s.checkedBytes = len(*s.pending)
}

func dropAll(frames [][]byte, indexes []int) []int {
	for _, i := range indexes {
		frames[i] = nil
	}
	return indexes[:0]
}

// isView leaves out a Unity game's own opcode for views, which an earlier room's
// game, or this one, may also use for events.
func isView(f protocol.Frame) bool {
	return f.Channel == protocol.ChannelFramework && (f.Opcode == protocol.OpView || f.Opcode == protocol.OpDelta || f.Opcode == protocol.OpSnapshot)
}
