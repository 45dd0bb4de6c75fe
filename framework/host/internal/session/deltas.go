package session

import (
	"bytes"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

// cachedViews is how many different views a room's cache holds: those of a few teams and the spectators.
const cachedViews = 4

// sentState is a view's bytes as clients have them. It never changes. Connections that were sent
// the same view mostly share one, so that comparing pointers can replace comparing bytes.
type sentState struct{ bytes []byte }

// deltaCache makes the deltas of one room's connections. Those that have the same last and the same
// next view share one.
type deltaCache struct {
	roomID string
	users  int // under the lock of deltaCaches

	mu     sync.Mutex
	recent [cachedViews]cachedDelta
	oldest int
}

// cachedDelta is the latest delta to one state.
type cachedDelta struct {
	from, to *sentState
	delta    []byte
}

// deltaCaches holds the cache of each room in which a connection takes deltas.
type deltaCaches struct {
	encoders sync.Pool

	mu     sync.Mutex
	byRoom map[string]*deltaCache
}

func (all *deltaCaches) open(roomID string) *deltaCache {
	all.mu.Lock()
	defer all.mu.Unlock()
	f := all.byRoom[roomID]
	if f == nil {
		f = &deltaCache{roomID: roomID}
		all.byRoom[roomID] = f
	}
	f.users++
	return f
}

func (all *deltaCaches) close(f *deltaCache) {
	all.mu.Lock()
	defer all.mu.Unlock()
	f.users--
	if f.users == 0 {
		delete(all.byRoom, f.roomID)
	}
}

// Feeds returns the number of rooms for which deltas are being made.
func (srv *Server) Feeds() int {
	srv.deltaCaches.mu.Lock()
	defer srv.deltaCaches.mu.Unlock()
	return len(srv.deltaCaches.byRoom)
}

// deltaTo returns the delta from a state, which may be nil, to these bytes. The caller holds f.mu.
func (f *deltaCache) deltaTo(from *sentState, state []byte, encoders *sync.Pool) *cachedDelta {
	var s *cachedDelta
	for i := range f.recent {
		if known := &f.recent[i]; known.to != nil && bytes.Equal(known.to.bytes, state) {
			s = known
			break
		}
	}
	if s == nil {
		s, f.oldest = &f.recent[f.oldest], (f.oldest+1)%cachedViews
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
	cache *deltaCache
	state *sentState    // nil before the first
	last  protocol.View // the last view sent; its State is state's bytes
}

// append appends a view's frame: a Delta, unless it is the first or that would be no shorter.
func (v *deltaViews) append(dst []byte, d *framework.Delivery, all *deltaCaches) []byte {
	v.cache.mu.Lock()
	defer v.cache.mu.Unlock()
	s := v.cache.deltaTo(v.state, d.Payload, &all.encoders)
	next := protocol.View{Tick: d.Tick, Time: d.Time, Seq: d.Seq, State: s.to.bytes}
	if v.state != nil && len(s.delta) < len(next.State) {
		dst = protocol.AppendControl(dst, protocol.DeltaBetween(v.last, next, s.delta))
	} else {
		dst = protocol.AppendControl(dst, next)
	}
	v.state, v.last = s.to, next
	return dst
}
