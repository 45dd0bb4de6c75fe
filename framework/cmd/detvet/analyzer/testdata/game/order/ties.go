package order

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sort"

	"game/far"
)

var scores map[string]int

func byScore(a, b string) int         { return scores[a] - scores[b] }
func byScoreThenName(a, b string) int { return cmp.Or(byScore(a, b), far.ByName(a, b)) }

func by(m map[string]int) func(a, b string) int {
	return func(a, b string) int { return m[a] - m[b] }
}

func fullyBy(m map[string]int) func(a, b string) int {
	return func(a, b string) int { return cmp.Or(m[a]-m[b], cmp.Compare(a, b)) }
}

func rank(names []string)      { slices.SortStableFunc(names, byScore) }
func rankFully(names []string) { slices.SortStableFunc(names, byScoreThenName) }

func tidySometimes(names []string) {
	if len(names) > 9 {
		slices.Sort(names)
	}
}

type (
	shortest []string
	alphabet []string
)

func (s shortest) Len() int           { return len(s) }
func (s shortest) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s shortest) Less(i, j int) bool { return len(s[i]) < len(s[j]) }
func (s alphabet) Len() int           { return len(s) }
func (s alphabet) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s alphabet) Less(i, j int) bool { return s[i] < s[j] }

func comparisons(m map[string]int, wide map[int64]bool, unread func(a, b string) int) {
	slices.SortedStableFunc(maps.Keys(m), byScore)                                                          // want `maps.Keys gives map order`
	slices.SortedStableFunc(maps.Keys(m), far.ByLength)                                                     // want `map order`
	slices.SortedStableFunc(maps.Keys(m), by(m))                                                            // want `map order`
	slices.SortedStableFunc(maps.Keys(m), unread)                                                           // want `map order`
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int { return byScore(a, b) })                   // want `map order`
	slices.SortedStableFunc(maps.Keys(m), func(a, b string) int { return cmp.Compare(a, a) })               // want `map order`
	slices.SortedStableFunc(maps.Keys(wide), func(a, b int64) int { return cmp.Compare(int8(a), int8(b)) }) // want `map order`
	a := slices.Collect(maps.Keys(m))                                                                       // want `map order`
	rank(a)
	b := slices.Collect(maps.Keys(m)) // want `map order`
	sort.Stable(shortest(b))
	c := slices.Collect(maps.Keys(m)) // want `map order`
	tidySometimes(c)

	slices.SortedStableFunc(maps.Keys(m), byScoreThenName)
	slices.SortedStableFunc(maps.Keys(m), far.ByName)
	slices.SortedStableFunc(maps.Keys(m), fullyBy(m))
	slices.SortedStableFunc(maps.Keys(m), cmp.Compare)
	d := slices.Collect(maps.Keys(m))
	rankFully(d)
	e := slices.Collect(maps.Keys(m))
	sort.Stable(sort.Reverse(alphabet(e)))
	f := slices.Collect(maps.Keys(m))
	sort.SliceStable(f, func(i, j int) bool { return f[i] < f[j] })
}

type (
	cell   struct{ x, y int }
	player struct {
		ID, score int
		nick      string
	}
	entry struct {
		name  string
		score int
	}
)

func structs(board map[cell]bool, players map[string]*player, m map[string]int, p *player) {
	slices.SortedStableFunc(maps.Keys(board), func(a, b cell) int { return a.x - b.x })                // want `map order`
	slices.SortedStableFunc(maps.Values(players), func(a, b *player) int { return a.score - b.score }) // want `map order`
	var top, all []entry
	for name, score := range m { // want `random order; the sort at ties.go:\d+ is not seen to break every tie`
		top = append(top, entry{name, score})
	}
	slices.SortStableFunc(top, func(a, b entry) int { return a.score - b.score })

	slices.SortedStableFunc(maps.Keys(board), func(a, b cell) int { return cmp.Or(a.x-b.x, a.y-b.y) })
	slices.SortedStableFunc(maps.Values(map[int]*player{}), func(a, b *player) int { return cmp.Or(a.score-b.score, a.ID-b.ID) })
	players[p.nick] = p
	slices.SortedStableFunc(maps.Values(players), func(a, b *player) int { return cmp.Compare(a.nick, b.nick) })
	for name, score := range m {
		all = append(all, entry{name, score})
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
}

func (w *world) heard(s string) bool { w.emit(s); return true }
func isEmpty(s string) bool          { return s == "" }

func otherWaysOut(m map[string]int, w *world, prefix []string, paths map[string][]string, seq func(func(int) bool), early bool) (names []string) {
	for k := range m { // want `map`
		slices.ContainsFunc([]string{k}, w.heard)
	}
	for k := range m { // want `map`
		for n := range seq {
			m[k] = n
		}
	}
	for k := range m { // want `map`
		paths[k] = append(prefix, k)
	}
	for k := range m { // want `map`
		w.log = append(w.log, k)
	}
	w.peek()
	slices.Sort(w.log)
	reflect.ValueOf(m).Seq2() // want `map order`

	for k := range m {
		slices.ContainsFunc([]string{k}, isEmpty)
		paths[k] = append(slices.Clip(prefix), k)
	}

	for k := range m { // want `map`
		names = append(names, k)
	}
	if early {
		return
	}
	slices.Sort(names)
	return
}
