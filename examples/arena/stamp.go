package arena

import (
	"bytes"

	"github.com/minigame/minigame/protocol"
)

// contentStamp returns the list of catalogs, with their fingerprints, from the world
// in a saved state. Each World event repeats those bytes.
func contentStamp(state []byte) []byte {
	const worldMagic, minCatalogSize = "MGBW", 9
	_, world, _ := bytes.Cut(state, []byte(worldMagic))
	r := protocol.NewReader(world)
	r.Uvarint32() // the format's version
	start := r.Offset()
	for range r.Count(minCatalogSize) {
		r.Text()
		r.Uint64()
	}
	if r.Err() != nil {
		return nil
	}
	return world[start:r.Offset()]
}
