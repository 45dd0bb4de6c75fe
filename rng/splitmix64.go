package rng

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/minigame/minigame/internal/preamble"
)

// gamma is the odd number nearest to 2^64 divided by the golden ratio.
const gamma = 0x9E3779B97F4A7C15

// SplitMix64 is a stream of 2^64 values with 64 bits of state. The zero value
// is the stream of seed 0, and a copy continues on its own. It is not safe for
// concurrent use.
type SplitMix64 struct {
	state uint64
}

// New returns the stream whose state is seed.
func New(seed uint64) *SplitMix64 { return &SplitMix64{state: seed} }

// State returns the state: New(r.State()) continues the stream.
func (r *SplitMix64) State() uint64 { return r.state }

// Uint64 draws the next value. It makes r a math/rand/v2 Source.
func (r *SplitMix64) Uint64() uint64 {
	r.state += gamma
	return mix(r.state)
}

// IntN draws an unbiased value in [0, n), exactly as the function [IntN] does.
// It draws even when n is 1, and panics when n <= 0.
func (r *SplitMix64) IntN(n int) int {
	bound := positive(n)
	for {
		if v := r.Uint64(); unbiased(v, bound) {
			return int(v % bound)
		}
	}
}

// Skip moves the stream on as n calls of Uint64 would, in constant time.
func (r *SplitMix64) Skip(n uint64) { r.state += n * gamma }

// Child returns a stream determined by r's present state and label, and leaves
// r as it was. Giving each subsystem a child keeps a new draw in one of them
// from shifting all the others.
func (r *SplitMix64) Child(label string) *SplitMix64 {
	// Without the complement, the empty label's state would be r's next output.
	h := mix(^r.state + gamma)
	for i := range len(label) {
		h = mix((h ^ uint64(label[i])) + gamma)
	}
	return New(h)
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// ErrBadState is matched by every failure of [SplitMix64.UnmarshalBinary].
var ErrBadState = errors.New("rng: bad saved state")

var stateFormat = preamble.Format{Magic: "SM64", Latest: 1, Malformed: ErrBadState, Newer: ErrBadState}

const stateSize = 13 // the preamble, and 8 bytes

// AppendBinary appends the state to dst, in 13 bytes. It never fails.
func (r SplitMix64) AppendBinary(dst []byte) ([]byte, error) {
	return binary.LittleEndian.AppendUint64(stateFormat.Append(dst, stateFormat.Latest), r.state), nil
}

// MarshalBinary returns the state as [SplitMix64.AppendBinary] writes it.
func (r SplitMix64) MarshalBinary() ([]byte, error) {
	return r.AppendBinary(make([]byte, 0, stateSize))
}

// UnmarshalBinary restores a marshaled state. On failure r is unchanged.
func (r *SplitMix64) UnmarshalBinary(data []byte) error {
	_, body, err := stateFormat.Read(data)
	if err != nil {
		return err
	}
	if len(data) != stateSize {
		return fmt.Errorf("%w: %d bytes, not %d", ErrBadState, len(data), stateSize)
	}
	r.state = binary.LittleEndian.Uint64(body)
	return nil
}
