package cluster

import (
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

const (
	// chosenHostLead is how long only the host that mesh.Choose picks may adopt a room.
	chosenHostLead = 500 * time.Millisecond
	// batchSize is how many rooms are claimed, or handed over, at once. Each batch waits for the
	// one before, so a room's pause does not grow with the number of rooms.
	batchSize = 64
)

// orphans is the rooms that no host has, as this one sees them.
type orphans struct {
	mu        sync.Mutex
	since     map[string]time.Time
	claiming  map[string]bool // from before their claims until they are listed
	adoptions int             // under way
	adoptable int             // rooms that some host could adopt
	stranded  map[string]bool // running rooms that no host could adopt for a whole lease
}

func (o *orphans) isClaiming(id string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.claiming[id]
}

// Stranded returns how many of the cluster's rooms no host can adopt.
func (n *Node) Stranded() int {
	o := &n.term.Load().orphans
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.stranded)
}

// adoptOrphans claims this host's share of the rooms, and any that the chosen host has not
// claimed in time.
func (t *term) adoptOrphans(rooms []registry.Room) {
	o, now, status := &t.orphans, time.Now(), t.node.status()
	o.mu.Lock()
	defer o.mu.Unlock()
	since, adopters := map[string]time.Time{}, map[message.Game][]registry.Host{}
	var mine []string
	stranded := map[string]bool{}
	o.adoptable = 0
	for _, r := range rooms {
		since[r.ID] = o.since[r.ID]
		if since[r.ID].IsZero() {
			since[r.ID] = now
		}
		if _, known := adopters[r.Game]; !known {
			adopters[r.Game] = t.adopters(r.Game)
			if status.Loads && status.HasSpace() && !status.Has(r.Game) {
				t.preloadSoon(mesh.Preload{Game: r.Game, ForOldRooms: true})
			}
		}
		o.adoptable += min(len(adopters[r.Game]), 1)
		if !r.Finished && len(adopters[r.Game]) == 0 && now.Sub(since[r.ID]) > t.node.opts.Lease {
			stranded[r.ID] = true
			if !o.stranded[r.ID] {
				t.node.log.Error("the room waits for a host that has its game, and space", "room", r.ID, "game", r.Game.ID, "version", r.Game.Version)
			}
		}
		// Any host can deliver the notices of a room that has ended, or set aside one whose game
		// is unknown.
		canAdopt := status.HasSpace() && status.Has(r.Game) && status.Rooms+len(mine) < status.MaxRooms || (r.Finished || r.Game.ID == "") && !status.Gateway && !status.Draining
		if canAdopt && (now.Sub(since[r.ID]) >= chosenHostLead || mesh.Choose(adopters[r.Game], r.ID) == t.mesh.ID()) {
			mine = append(mine, r.ID)
		}
	}
	o.since, o.stranded = since, stranded
	if o.adoptions == 0 && len(mine) > 0 {
		t.claim(mine[:min(len(mine), 4*batchSize)])
	}
}

// claim adopts rooms in the background. The caller holds the orphans' lock.
func (t *term) claim(ids []string) {
	o := &t.orphans
	if o.claiming == nil {
		o.claiming = map[string]bool{}
	}
	for _, id := range ids {
		o.claiming[id] = true
	}
	o.adoptions++
	t.mesh.Go(func() {
		t.Rooms.Adopt(ids, func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			for _, id := range ids {
				delete(o.claiming, id)
			}
		})
		o.mu.Lock()
		defer o.mu.Unlock()
		o.adoptions--
		t.mesh.SurveySoon()
	})
}

// adopters returns the hosts that would adopt a room of a game now.
func (t *term) adopters(game message.Game) []registry.Host {
	return t.mesh.ResponsiveHosts(func(h *registry.Host) bool { return h.HasSpace() && h.Has(game) })
}
