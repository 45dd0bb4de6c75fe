package host

import "io"

// Residue counts all that the host holds for players and rooms.
func (h *Host) Residue() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	n := len(h.rooms) + len(h.coded) + len(h.lobbies) + len(h.ended) + len(h.tokens) + len(h.reserved) + h.waiting
	for _, v := range h.catalog.versions {
		n += v.uses + len(v.open)
	}
	return n
}

// WrapDisk puts wrap under the recordings of new rooms.
func (h *Host) WrapDisk(wrap func(io.WriterAt) io.WriterAt) { h.data.wrap = wrap }

// ParseJournal returns the size of a journal's whole entries.
func ParseJournal(data []byte) (int64, error) {
	j, err := parseJournal(data)
	return j.size, err
}
