package session

import (
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// requestMatch serves a client that has no way to cancel or to leave. While it waits,
// asking again changes nothing. Any other request takes the place of the wait or, from
// a client that has not said Hello, of the match.
func (s *session) requestMatch(m protocol.MatchRequest) {
	s.mu.Lock()
	t := s.ticket
	waiting, seated := t != nil && t.room == nil, t != nil && t.room != nil && t.seat != 0
	s.mu.Unlock()
	if waiting && t.queuedFor == (message.Game{ID: m.GameID, Version: m.Version}) {
		return
	}
	if waiting || !s.saidHello {
		s.detach(framework.Left)
	}
	if !s.saidHello {
		s.dropEarlierMatch()
	}
	s.join(protocol.Join{GameID: m.GameID, Version: m.Version}, seated)
}

// dropEarlierMatch takes back what has not been sent of the requests so far. Unity's loader
// has started its next game already, and would hand the frames to that.
func (s *session) dropEarlierMatch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ending.Load() {
		return // the final error must still go out
	}
	s.superseded.Store(true)
	if s.pending == nil {
		return
	}
	kept := (*s.pending)[:0]
	for rest := *s.pending; len(rest) > 0; {
		f, size, err := protocol.DecodeFrame(rest)
		if err != nil {
			break // unreachable, as the host wrote these frames
		}
		if keptAcrossRequests(f) {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	*s.pending, s.checkedBytes = kept, 0
}

func keptAcrossRequests(f protocol.Frame) bool {
	return f.Channel == protocol.ChannelFramework && (f.Opcode == protocol.OpHeartbeat || f.Opcode == protocol.OpError)
}

// writeFinalError sends an error that ends a request or the connection. Unity's loader drops
// every Error, and only RoomEnd gets it out of its game. The caller holds s.mu.
func (s *session) writeFinalError(why *framework.Refusal) {
	s.write(errorMessage(why))
	if !s.saidHello {
		s.write(protocol.RoomEnd{})
	}
}

func (s *session) refuseRequest(why *framework.Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writeFinalError(why)
}

// dialect is how one game speaks to a client that has not said Hello. Its Game has only
// the fields for that.
type dialect struct{ framework.Game }

func newDialect(entry message.Entry) *dialect {
	return &dialect{framework.Game{ViewOpcode: entry.ViewOpcode, RefusalOpcode: entry.RefusalOpcode, Unity: entry.Unity}}
}

func (d *dialect) bothChannels() bool { return d != nil && d.Unity&framework.UnityBothChannels != 0 }

// copies returns how often a delivery's payload is sent.
func (d *dialect) copies(delivery *framework.Delivery) int {
	if d.bothChannels() && delivery.Kind == framework.DeliveryView && d.ViewOpcode != 0 {
		return 2
	}
	return 1
}

// append appends a delivery's frames.
func (d *dialect) append(dst []byte, delivery *framework.Delivery) []byte {
	dst = delivery.AppendUnityFrame(dst, &d.Game)
	isRefusal := delivery.Kind == framework.DeliveryAnswer || delivery.Kind == framework.DeliveryDismissal
	if d.copies(delivery) == 2 || d.bothChannels() && isRefusal && d.RefusalOpcode != 0 {
		dst = delivery.AppendUnityFrame(dst, &framework.Game{ViewOpcode: d.ViewOpcode, RefusalOpcode: d.RefusalOpcode})
	}
	return dst
}

// repeatsView reports whether f, which comes right after a Snapshot, is that view again.
func (d *dialect) repeatsView(f protocol.Frame) bool {
	return d.bothChannels() && d.ViewOpcode != 0 && f.Channel == protocol.ChannelGame && f.Opcode == d.ViewOpcode
}
