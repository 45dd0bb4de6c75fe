package wasm

import (
	"fmt"

	"github.com/tetratelabs/wazero/experimental"
)

// linearMemory backs an instance's memory. wazero could limit that by itself, but
// would not tell that the limit is why a guest died.
type linearMemory struct {
	bytes   []byte
	limit   int
	refused bool // it was asked to pass the limit, in the present call
}

func (m *linearMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *linearMemory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		m.refused = true
		return nil
	}
	// Half as much again keeps copying linear, and covers the first growth of a Go
	// guest, which comes as it starts.
	if size > uint64(cap(m.bytes)) || m.bytes == nil {
		m.bytes = append(make([]byte, 0, min(size+size/2, uint64(m.limit))), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *linearMemory) Free() { m.bytes = nil }

// slice returns a part of the memory that the guest has named.
func (m *linearMemory) slice(at, size uint32) ([]byte, error) {
	end := uint64(at) + uint64(size)
	if end > uint64(len(m.bytes)) {
		return nil, fmt.Errorf("%d bytes at %#x lie outside its memory", size, at)
	}
	return m.bytes[at:end:end], nil
}

// mustSlice is slice for a host function, whose arguments come as 64 bits and
// whose panic traps the guest.
func (m *linearMemory) mustSlice(at, size uint64) []byte {
	b, err := m.slice(uint32(at), uint32(size))
	if err != nil {
		panic(err)
	}
	return b
}
