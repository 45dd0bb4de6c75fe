package mesh

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"github.com/minigame/minigame/framework/host/internal/registry"
)

// Choose picks one of hosts for a name by rendezvous hashing, and returns its id, or 0 if there
// are none. Names spread evenly, and hosts that see the same candidates choose the same.
func Choose(hosts []registry.Host, name string) (id int64) {
	var best [sha256.Size]byte
	for i := range hosts {
		if score := sha256.Sum256(fmt.Append(nil, hosts[i].ID, " ", name)); bytes.Compare(score[:], best[:]) >= 0 {
			id, best = hosts[i].ID, score
		}
	}
	return id
}
