//minigame:deterministic
package order

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"
)

type (
	team struct{ last string }
	unit struct {
		hp   int
		team *team
	}
	world struct {
		log  []string
		next int
	}
)

func (w *world) emit(s string) { w.log = append(w.log, s) }
func (w *world) id() int       { w.next++; return w.next }
func (u *unit) hurt()          { u.hp-- }
func (u *unit) claim(s string) { u.team.last = s }
func (u *unit) alive() bool    { return u.hp > 0 }

func effects(m map[string]int, units map[string]*unit, w *world, f func(string), out map[int]string, ch chan int) {
	for k := range m { // want `^range over a map runs in random order; range over slices.Sorted`
		w.emit(k)
	}
	for k := range m { // want `map`
		f(k)
	}
	for k := range m { // want `map`
		m[k] = w.id()
	}
	for k, v := range m { // want `map`
		out[v] = k
	}
	for k, v := range m { // want `map`
		m[k] = m["a"] + v
	}
	for k := range m { // want `map`
		m[k+"x"] = 1
	}
	for k := range m { // want `map`
		delete(m, k+"x")
	}
	for _, v := range m { // want `map`
		ch <- v
	}
	for k, u := range units { // want `map`
		u.team.last = k
	}
	for k, u := range units { // want `map`
		u.claim(k)
	}
	for k := range m { // want `map`
		p := w
		p.log[0] = k
	}
}

func (w *world) peek() int { return w.next }

func entries(m map[string]int, units map[string]*unit, w *world) {
	for _, u := range units { // want `map`
		u.hurt()
		break
	}
	for _, u := range units { // want `map`
		u.hp -= units["boss"].hp
	}
	for k := range units { // want `map`
		units[k].team.last = k
	}
	for k, u := range units { // want `map`
		t := u.team
		t.last = k
	}
	for k := range m { // want `map`
		w.next++
		m[k] = w.peek()
	}
}

func sums(m map[string]int) (text string, total float32, n, hash int) {
	for k := range m { // want `map`
		text += k
	}
	for _, v := range m { // want `map`
		total += float32(v)
	}
	for _, v := range m { // want `map`
		hash = hash*31 + v
	}
	for _, v := range m { // want `map`
		hash *= 31
		hash += v
	}
	for _, v := range m { // want `map`
		n++
		hash += n * v
	}
	for k, v := range m { // want `map`
		if v > n {
			n, text = v, k
		}
	}
	for _, v := range m { // want `map`
		n += v
		if v == 0 {
			break
		}
	}
	for _, v := range m { // want `map`
		if v > 0 {
			n = 1
		} else {
			n = 2
		}
	}
	for text = range m { // want `map`
	}
	return
}

func first[M ~map[string]int](m M) (string, bool) {
	for k := range m { // want `map`
		return k, true
	}
	for _, v := range m { // want `map`
		if v > 0 {
			return "", true
		} else if v < 0 {
			return "", false
		}
	}
	return "", false
}

func unsorted(m map[string]int, w *world, sometimes bool) []string {
	var a, b, c, d []string
	for k := range m { // want `map`
		a = append(a, k)
	}
	for k := range m { // want `map`
		b = append(b, k)
	}
	w.emit(b[0])
	slices.Sort(b)
	for k := range m { // want `map`
		c = append(c, k)
	}
	if sometimes {
		slices.Sort(c)
	}
	for k := range m { // want `map`
		d = append(d, k)
	}
	slices.SortStableFunc(d, func(x, y string) int { return cmp.Compare(m[x], m[y]) })
	return a
}

func iterators(m map[string]int, s *sync.Map, w *world) any {
	for k := range maps.Keys(m) { // want `maps.Keys gives map order`
		w.emit(k)
	}
	s.Range(nil)                             // want `sync.Map.Range`
	reflect.ValueOf(m).MapKeys()             // want `MapKeys`
	_ = maps.All(m)                          // want `maps.All`
	values := slices.Collect(maps.Values(m)) // want `maps.Values`
	return values
}
