package behavior

// pool recycles objects, so that a warm world allocates nothing. It makes them
// in blocks, which keeps neighbours in a list close in memory.
type pool[T any] struct {
	free  []*T
	block []T
	made  int
}

// get returns an object that may hold what its last user left.
func (p *pool[T]) get() *T {
	if n := len(p.free); n > 0 {
		v := p.free[n-1]
		p.free = p.free[:n-1]
		return v
	}
	if len(p.block) == 0 {
		p.block = make([]T, min(max(p.made, 4), 256))
		p.made += len(p.block)
	}
	v := &p.block[0]
	p.block = p.block[1:]
	return v
}

func (p *pool[T]) put(v *T) { p.free = append(p.free, v) }
