package order

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"sort"
	"strings"
)

func branchesThatTie(m map[string]int, numbers map[int]bool, fair bool) {
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int { // want `map order.*the sort at branches.go`
		if fair {
			return cmp.Compare(a, b)
		}
		return m[a] - m[b]
	})
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int { // want `map order`
		if m[a] == m[b] {
			return 0
		}
		return cmp.Compare(a, b)
	})
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int { // want `map order`
		a, b = a[:1], b[:1]
		return cmp.Compare(a, b)
	})
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int { // want `map order`
		c := cmp.Compare(a, b)
		c = m[a] - m[b]
		return c
	})
	slices.SortedStableFunc(maps.Keys(numbers), func(a, b int) int { return (a - b) / 10 })             // want `map order`
	slices.SortedStableFunc(maps.Keys(map[[2]int]bool{}), func(a, b [2]int) int { return a[0] - b[0] }) // want `map order`
	k := slices.Collect(maps.Keys(m))                                                                   // want `map order`
	sort.SliceStable(k, func(i, j int) bool { return m[k[i]] > m[k[j]] && k[i] < k[j] })
}

func branchesThatDoNot(m map[string]int, alive map[string]bool, sizes map[string]*big.Int, down bool) {
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int {
		if x, y := m[a], m[b]; x != y {
			return y - x
		}
		return -strings.Compare(a, b)
	})
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int {
		if down {
			a, b = b, a
		}
		c := sizes[a].Cmp(sizes[b])
		if c == 0 {
			c = cmp.Compare(a, b)
		}
		return c
	})
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int {
		switch {
		case a < b:
			return -1
		case a > b:
			return 1
		default:
			return 0
		}
	})
	k := slices.Collect(maps.Keys(m))
	sort.SliceStable(k, func(i, j int) bool { return m[k[i]] > m[k[j]] || m[k[i]] == m[k[j]] && k[i] < k[j] })
	l := slices.Collect(maps.Keys(m))
	sort.SliceStable(l, func(i, j int) bool {
		if alive[l[i]] != alive[l[j]] {
			return alive[l[i]]
		}
		if c := sizes[l[i]].Cmp(sizes[l[j]]); c != 0 {
			return c == -1
		}
		if down {
			return l[i] > l[j]
		}
		return l[i] < l[j]
	})
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int {
		for i := range min(len(a), len(b)) {
			if a[i] != b[i] {
				return int(b[i]) - int(a[i])
			}
		}
		return cmp.Compare(a, b)
	})
	loose := slices.Collect(maps.Keys(m))
	sort.SliceStable(loose, func(i, j int) bool { return loose[i] <= loose[j] })
	slices.SortedStableFunc(maps.Keys(map[[2]int]bool{}), func(a, b [2]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	twice := slices.Collect(maps.Keys(m))
	slices.SortStableFunc(twice, byScore)
	slices.Sort(twice)
}

type (
	tileID int
	tile   struct {
		ID    tileID
		owner int
	}
	piece struct{ ID, owner int }
)

func (t tile) String() string { return "tile" }

func newPiece(owner int) *piece { return &piece{owner: owner} }

func identities(set map[tile]bool, byOwner map[int]tile, byID map[tileID]tile, slots map[int]piece, made map[int]*piece, n int) {
	slots[n] = piece{ID: 7}
	type card struct{ ID, owner int }
	pile := map[int]card{1: {7, 3}, 2: {7, 4}}
	slices.SortedStableFunc(maps.Values(pile), func(a, b card) int { return a.ID - b.ID }) // want `map order`
	made[n] = &piece{owner: n}
	made[n+1] = newPiece(n + 1)
	for k, p := range made {
		made[k] = p
	}
	byID[tileID(n)] = tile{}
	slices.SortedStableFunc(maps.Keys(set), func(a, b tile) int { return strings.Compare(a.String(), b.String()) }) // want `map order`
	slices.SortedStableFunc(maps.Keys(set), func(a, b tile) int { return int(a.ID - b.ID) })                        // want `map order`
	slices.SortedStableFunc(maps.Values(byOwner), func(a, b tile) int { return int(a.ID - b.ID) })                  // want `map order`
	slices.SortedStableFunc(maps.Values(slots), func(a, b piece) int { return a.ID - b.ID })                        // want `map order`
	slices.SortedStableFunc(maps.Values(made), func(a, b *piece) int { return a.ID - b.ID })                        // want `map order`

	slices.SortedStableFunc(maps.Values(byID), func(a, b tile) int { return int(a.ID - b.ID) })
	slices.SortedStableFunc(maps.Values(made), func(a, b *piece) int { return a.owner - b.owner })
	var rows []piece
	for _, p := range made {
		rows = append(rows, piece{ID: p.owner})
	}
	slices.SortStableFunc(rows, func(a, b piece) int { return a.ID - b.ID })
}

func callbacks(m map[string]int, w *world) (gone []string, n int) {
	maps.DeleteFunc(m, func(string, int) bool { return len(m) > 3 })          // want `^maps.DeleteFunc calls its function in random order`
	maps.DeleteFunc(m, func(k string, _ int) bool { w.emit(k); return true }) // want `random order`
	maps.EqualFunc(m, m, func(a, b int) bool { n++; return a == b })          // want `maps.EqualFunc`
	for range m {                                                             // want `map`
		m[strings.Repeat("a", n)] = 1
		n++
	}

	maps.DeleteFunc(m, func(k string, v int) bool { n++; return m[k] == v })
	maps.EqualFunc(m, m, func(a, b int) bool { return a == b })
	maps.DeleteFunc(m, func(k string, _ int) bool { gone = append(gone, k); return true })
	slices.Sort(gone)
	return gone, n
}
