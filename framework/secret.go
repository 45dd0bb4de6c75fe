package framework

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// secretBlock is how many values come from one ChaCha8 key.
const secretBlock = 1024

// secretStream is ChaCha8 in blocks: block b is keyed with the SHA-256 of the
// secret and b. Its whole state is then a count of draws, which is cheap to
// hash, to take back and to restore, and owes nothing to how Go marshals a
// generator.
type secretStream struct {
	key   [32]byte
	drawn uint64

	chacha rand.ChaCha8
	at     uint64 // the draw that chacha gives next; 0 before the first
}

func (s *secretStream) Uint64() uint64 {
	if s.at != s.drawn || s.drawn%secretBlock == 0 {
		var seed [40]byte
		binary.LittleEndian.PutUint64(seed[copy(seed[:], s.key[:]):], s.drawn/secretBlock)
		s.chacha.Seed(sha256.Sum256(seed[:]))
		for range s.drawn % secretBlock {
			s.chacha.Uint64()
		}
	}
	s.drawn++
	s.at = s.drawn
	return s.chacha.Uint64()
}
