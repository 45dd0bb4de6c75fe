package session

import (
	"github.com/minigame/minigame/protocol"
)

// skipStaleViews lets a client that is far behind catch up, where it would be cut
// off: it drops each pending view that a later one replaces. It looks again only
// when the frames have doubled, which keeps its work linear. The caller holds s.mu.
func (s *session) skipStaleViews(unity *dialect) {
	frames := *s.pending
	if len(frames) <= max(s.server.cfg.OutboxBytes/4, 2*s.skimmed) {
		return
	}
	var kept [][]byte
	latest := -1 // the view in kept that the next one would replace
	for rest := frames; len(rest) > 0; {
		f, size, err := protocol.DecodeFrame(rest)
		if err != nil {
			return // which cannot be, as the host wrote them
		}
		switch {
		case isView(f):
			if next, nextSize, err := protocol.DecodeFrame(rest[size:]); err == nil && unity.repeatsView(next) {
				size += nextSize // the two stay or go together
			}
			if latest >= 0 {
				kept[latest] = nil
			}
			latest = len(kept)
		case f.Channel == protocol.ChannelFramework && (f.Opcode == protocol.OpEntered || f.Opcode == protocol.OpMatchFound):
			latest = -1 // the views from here on are of another room
		}
		kept, rest = append(kept, rest[:size]), rest[size:]
	}
	frames = frames[:0]
	for _, frame := range kept {
		frames = append(frames, frame...)
	}
	*s.pending, s.skimmed = frames, len(frames)
}

// isView leaves out a Unity game's own opcode for views, which an earlier room's
// game, or this one, may also use for events.
func isView(f protocol.Frame) bool {
	return f.Channel == protocol.ChannelFramework && (f.Opcode == protocol.OpView || f.Opcode == protocol.OpSnapshot)
}
