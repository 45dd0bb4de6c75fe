package cluster

import (
	"slices"
	"sync"

	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// remotePeers indexes the tickets that a host holds. Its zero value is empty. Its lock is taken
// after a remotePeer's.
type remotePeers struct {
	mu        sync.RWMutex
	byAddress map[address]*remotePeer
	// These two index the peers whose tickets have Reclaim, until they have entered a room.
	reclaimers map[directory.Reservation][]*remotePeer
	reclaims   map[*remotePeer]directory.Reservation
}

type address struct {
	link   *mesh.Link
	number uint64
}

func (all *remotePeers) add(g *remotePeer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byAddress == nil {
		all.byAddress, all.reclaimers, all.reclaims = map[address]*remotePeer{}, map[directory.Reservation][]*remotePeer{}, map[*remotePeer]directory.Reservation{}
	}
	all.byAddress[address{g.link, g.number}] = g
}

func (all *remotePeers) remove(g *remotePeer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if at := (address{g.link, g.number}); all.byAddress[at] == g {
		delete(all.byAddress, at)
	}
	all.dropReclaimerLocked(g)
}

func (all *remotePeers) find(l *mesh.Link, number uint64) *remotePeer {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return all.byAddress[address{l, number}]
}

func (all *remotePeers) of(l *mesh.Link) (found []*remotePeer) {
	all.mu.RLock()
	defer all.mu.RUnlock()
	for at, g := range all.byAddress {
		if at.link == l {
			found = append(found, g)
		}
	}
	return found
}

// addReclaimer indexes g under its user and game, and returns the peers that were there before.
func (all *remotePeers) addReclaimer(g *remotePeer, user string, game message.Game) []*remotePeer {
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

func (all *remotePeers) reclaimersOf(of directory.Reservation) []*remotePeer {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return slices.Clone(all.reclaimers[of])
}

func (all *remotePeers) dropReclaimer(g *remotePeer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.dropReclaimerLocked(g)
}

func (all *remotePeers) dropReclaimerLocked(g *remotePeer) {
	of, listed := all.reclaims[g]
	if !listed {
		return
	}
	delete(all.reclaims, g)
	all.reclaimers[of] = slices.DeleteFunc(all.reclaimers[of], func(other *remotePeer) bool { return other == g })
	if len(all.reclaimers[of]) == 0 {
		delete(all.reclaimers, of)
	}
}

func (all *remotePeers) count() int {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return len(all.byAddress) + len(all.reclaimers) + len(all.reclaims)
}
