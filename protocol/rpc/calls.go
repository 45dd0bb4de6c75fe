package rpc

import "sync"

// callTable matches responses to the calls that wait for them.
type callTable struct {
	mu      sync.Mutex
	lastSeq uint32
	waiting map[uint32]chan Packet
}

// begin reserves a seq until end is called with it.
func (t *callTable) begin() (seq uint32, answer <-chan Packet) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting == nil {
		t.waiting = make(map[uint32]chan Packet)
	}
	// After a wrap, a slow call may still hold the next number.
	for t.lastSeq++; t.waiting[t.lastSeq] != nil; {
		t.lastSeq++
	}
	ch := make(chan Packet, 1)
	t.waiting[t.lastSeq] = ch
	return t.lastSeq, ch
}

func (t *callTable) end(seq uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.waiting, seq)
}

// resolve hands p to its call, and drops a late or repeated response.
func (t *callTable) resolve(p Packet) {
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case t.waiting[p.Seq] <- p:
	default:
	}
}
