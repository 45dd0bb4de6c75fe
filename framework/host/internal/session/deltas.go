package session

import (
	"bytes"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

// feedMemory is how many different views a feed remembers: those of a few teams and the spectators.
const feedMemory = 4

// sentState is a view's bytes as clients have them. It never changes, and equal ones of a room
// are mostly one value, so that its address can stand for its bytes.
type sentState struct{ bytes []byte }

// feed makes the deltas of one room's connections. Those that have the same last and the same
// next view share one.
type feed struct {
	roomID string
	users  int // under the lock of feeds

	mu     sync.Mutex
	recent [feedMemory]step
	oldest int
}

// step is the latest delta to one state.
type step struct {
	from, to *sentState
	delta    []byte
}

// feeds holds the feed of each room in which a connection takes deltas.
type feeds struct {
	encoders sync.Pool

	mu     sync.Mutex
	byRoom map[string]*feed
}

func (all *feeds) open(roomID string) *feed {
	all.mu.Lock()
	defer all.mu.Unlock()
	f := all.byRoom[roomID]
	if f == nil {
		f = &feed{roomID: roomID}
		all.byRoom[roomID] = f
	}
	f.users++
	return f
}

func (all *feeds) close(f *feed) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if f.users--; f.users == 0 {
		delete(all.byRoom, f.roomID)
	}
}

// Feeds returns the number of rooms for which deltas are being made.
func (srv *Server) Feeds() int {
	srv.feeds.mu.Lock()
	defer srv.feeds.mu.Unlock()
	return len(srv.feeds.byRoom)
}

// stepTo returns the step from a state, which may be nil, to these bytes. The caller holds f.mu.
func (f *feed) stepTo(from *sentState, state []byte, encoders *sync.Pool) *step {
	var s *step
	for i := range f.recent {
		if known := &f.recent[i]; known.to != nil && bytes.Equal(known.to.bytes, state) {
			s = known
			break
		}
	}
	if s == nil {
		s, f.oldest = &f.recent[f.oldest], (f.oldest+1)%feedMemory
		s.from, s.to = nil, &sentState{bytes.Clone(state)}
	}
	if from != nil && from != s.from {
		encoder, ok := encoders.Get().(*delta.Encoder)
		if !ok {
			encoder = new(delta.Encoder)
		}
		s.from, s.delta = from, encoder.Append(s.delta[:0], from.bytes, state)
		encoders.Put(encoder)
	}
	return s
}

// deltaViews is the views of a ticket whose client takes deltas. It is under the session's lock.
type deltaViews struct {
	feed  *feed
	state *sentState    // nil before the first
	last  protocol.View // whose State is that
}

// append appends a view's frame: a Delta, unless it is the first or that would be no shorter.
func (v *deltaViews) append(dst []byte, d *framework.Delivery, all *feeds) []byte {
	v.feed.mu.Lock()
	defer v.feed.mu.Unlock()
	s := v.feed.stepTo(v.state, d.Payload, &all.encoders)
	next := protocol.View{Tick: d.Tick, Time: d.Time, Seq: d.Seq, State: s.to.bytes}
	if v.state != nil && len(s.delta) < len(next.State) {
		dst = protocol.AppendControl(dst, protocol.DeltaBetween(v.last, next, s.delta))
	} else {
		dst = protocol.AppendControl(dst, next)
	}
	v.state, v.last = s.to, next
	return dst
}
