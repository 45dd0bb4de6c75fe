package cluster

import (
	"slices"
	"sync"

	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// guests finds the tickets that a host holds. Its zero value is empty, and its lock is
// taken after a guest's.
type guests struct {
	mu        sync.RWMutex
	byAddress map[address]*guest
	// These two have the guests that reclaim, until they have entered a room.
	reclaimers map[directory.Reservation][]*guest
	reclaims   map[*guest]directory.Reservation
}

type address struct {
	link   *mesh.Link
	number uint64
}

func (all *guests) add(g *guest) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byAddress == nil {
		all.byAddress, all.reclaimers, all.reclaims = map[address]*guest{}, map[directory.Reservation][]*guest{}, map[*guest]directory.Reservation{}
	}
	all.byAddress[address{g.link, g.number}] = g
}

func (all *guests) remove(g *guest) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if at := (address{g.link, g.number}); all.byAddress[at] == g {
		delete(all.byAddress, at)
	}
	all.dropReclaimerLocked(g)
}

func (all *guests) find(l *mesh.Link, number uint64) *guest {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return all.byAddress[address{l, number}]
}

func (all *guests) of(l *mesh.Link) (found []*guest) {
	all.mu.RLock()
	defer all.mu.RUnlock()
	for at, g := range all.byAddress {
		if at.link == l {
			found = append(found, g)
		}
	}
	return found
}

// addReclaimer returns those that came before g.
func (all *guests) addReclaimer(g *guest, user string, game message.Game) []*guest {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byAddress[address{g.link, g.number}] != g {
		return nil
	}
	all.dropReclaimerLocked(g)
	of := directory.Reservation{User: user, Game: game}
	earlier := slices.Clone(all.reclaimers[of])
	all.reclaimers[of], all.reclaims[g] = append(all.reclaimers[of], g), of
	return earlier
}

func (all *guests) reclaimersOf(of directory.Reservation) []*guest {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return slices.Clone(all.reclaimers[of])
}

func (all *guests) dropReclaimer(g *guest) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.dropReclaimerLocked(g)
}

func (all *guests) dropReclaimerLocked(g *guest) {
	of, listed := all.reclaims[g]
	if !listed {
		return
	}
	delete(all.reclaims, g)
	if all.reclaimers[of] = slices.DeleteFunc(all.reclaimers[of], func(other *guest) bool { return other == g }); len(all.reclaimers[of]) == 0 {
		delete(all.reclaimers, of)
	}
}

func (all *guests) count() int {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return len(all.byAddress) + len(all.reclaimers) + len(all.reclaims)
}
