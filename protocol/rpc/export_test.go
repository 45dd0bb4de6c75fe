package rpc

// SetLastSeq makes the next call on c take the number after seq.
func (c *Conn) SetLastSeq(seq uint32) {
	c.calls.mu.Lock()
	defer c.calls.mu.Unlock()
	c.calls.lastSeq = seq
}
