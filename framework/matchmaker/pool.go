package matchmaker

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// entry is a ticket in the pool.
type entry struct {
	rating, size int32
	age          int32 // 0 for the oldest
	index        int32 // in the pool's entries
	// Once it is matched, these lead toward the nearest entries that are not.
	below, above int32
	matched      bool
}

// pool is the tickets of a round, by size, then by rating, then by age.
type pool struct {
	entries    []entry
	indexByAge []int32 // of the entries, by age
	sizes      []span  // the entries of each size
	found      []*entry
}

type span struct{ start, end int32 }

func newPool(tickets []Ticket, byAge []int32) *pool {
	p := &pool{entries: make([]entry, len(tickets)), indexByAge: make([]int32, len(tickets))}
	// Sorting plain numbers is several times as fast as sorting entries.
	bySize := map[int][]uint64{}
	var sizes []int
	for age, i := range byAge {
		t := &tickets[i]
		if bySize[t.size()] == nil {
			sizes = append(sizes, t.size())
		}
		bySize[t.size()] = append(bySize[t.size()], uint64(int64(t.Rating)-math.MinInt32)<<32|uint64(age))
	}
	slices.Sort(sizes)
	var index int32
	for _, size := range sizes {
		keys := bySize[size]
		slices.Sort(keys)
		p.sizes = append(p.sizes, span{index, index + int32(len(keys))})
		for _, key := range keys {
			age := int32(uint32(key))
			p.entries[index] = entry{rating: int32(int64(key>>32) + math.MinInt32), size: int32(size), age: age, index: index}
			p.indexByAge[age] = index
			index++
		}
	}
	return p
}

// byAge returns nil for a ticket that has been matched.
func (p *pool) byAge(age int) *entry {
	if e := &p.entries[p.indexByAge[age]]; !e.matched {
		return e
	}
	return nil
}

func (p *pool) remove(e *entry) { e.matched, e.below, e.above = true, e.index-1, e.index+1 }

// skipMatched returns the first index from i on, upward or downward, whose entry is
// not matched, or an index outside the pool. It compresses the path for the next call.
func (p *pool) skipMatched(i int32, upward bool) int32 {
	link := func(i int32) *int32 {
		if upward {
			return &p.entries[i].above
		}
		return &p.entries[i].below
	}
	end := i
	for end >= 0 && int(end) < len(p.entries) && p.entries[end].matched {
		end = *link(end)
	}
	for i != end {
		next := link(i)
		i, *next = *next, end
	}
	return end
}

// candidates returns anchor and then the entries within width of it, nearest first. Of
// each size it takes only as many as one match could use.
func (p *pool) candidates(anchor *entry, width int64, seats int) []*entry {
	distance := func(e *entry) int64 { d := int64(e.rating) - int64(anchor.rating); return max(d, -d) }
	nearer := func(a, b *entry) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a.age, b.age)) }
	p.found = append(p.found[:0], anchor)
	for _, s := range p.sizes {
		within := func(i int32) *entry {
			if i < s.start || i >= s.end || distance(&p.entries[i]) > width {
				return nil
			}
			return &p.entries[i]
		}
		up := s.start + int32(sort.Search(int(s.end-s.start), func(i int) bool { return p.entries[int(s.start)+i].rating >= anchor.rating }))
		down := up - 1
		for wanted := (int32(seats) - anchor.size) / p.entries[s.start].size; wanted > 0; {
			up, down = p.skipMatched(up, true), p.skipMatched(down, false)
			next := within(up)
			if lower := within(down); lower != nil && (next == nil || nearer(lower, next) < 0) {
				next, down = lower, down-1
			} else if next == nil {
				break
			} else {
				up++
			}
			if next != anchor {
				p.found, wanted = append(p.found, next), wanted-1
			}
		}
	}
	if len(p.sizes) > 1 {
		slices.SortStableFunc(p.found[1:], nearer)
	}
	return p.found
}
