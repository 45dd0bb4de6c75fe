package session

import (
	"bytes"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

func TestConnectionsWithEqualViewsShareThem(t *testing.T) {
	all := &deltaCaches{byRoom: map[string]*deltaCache{}}
	// More kinds of view than a cache holds, for two connections each.
	const kinds = cachedViews + 2
	var conns [2 * kinds]deltaViews
	var have [2 * kinds][]byte
	for i := range conns {
		conns[i].cache = all.open("room")
	}
	for tick := range 5 {
		for i := range conns {
			view := []byte(strings.Repeat("the floor, ", 9) + string(rune('a'+i/2)) + strings.Repeat("!", tick))
			f, _, _ := protocol.DecodeFrame(conns[i].append(nil, &framework.Delivery{Message: framework.Message{Payload: view}}, all))
			m, _ := protocol.DecodeControl(f)
			if d, ok := m.(protocol.Delta); ok {
				have[i], _ = delta.Apply(nil, have[i], d.State, 1000)
			} else if tick == 0 {
				have[i] = m.(protocol.View).State
			}
			if !bytes.Equal(have[i], view) || i%2 == 1 && conns[i].state != conns[i-1].state {
				t.Fatalf("at tick %d, connection %d has %q, or a copy of its own", tick, i, have[i])
			}
		}
	}
	for i := range conns {
		all.close(conns[i].cache)
	}
	if len(all.byRoom) != 0 {
		t.Fatal("the cache outlives its connections")
	}
}
