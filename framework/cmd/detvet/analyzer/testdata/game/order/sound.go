package order

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
)

func tidy(list []string) { sort.Strings(list) }

func collectThenSort(m map[string]int, units map[string]*unit, w *world) {
	var a, b []string
	for k, v := range m {
		if v == 0 {
			continue
		}
		a = append(a, strings.TrimSpace(k))
	}
	if len(a) == 0 {
		return
	}
	a = append(a, "last")
	slices.Sort(a)

	if w != nil {
		for k := range m {
			b = append(b, k)
		}
	}
	tidy(b)

	c, i := make([]string, len(m)), 0
	for k := range m {
		c[i] = k
		i++
	}
	sort.Strings(c)

	for k := range m {
		w.log = append(w.log, k)
	}
	slices.SortStableFunc(w.log, func(x, y string) int { return cmp.Or(m[x]-m[y], strings.Compare(x, y)) })

	keys := slices.Collect(maps.Keys(m))
	slices.Sort(keys)
	for _, k := range slices.Sorted(maps.Keys(units)) {
		w.emit(k)
	}
	maps.Insert(m, maps.All(m))
}

func anyOrder(m, other map[string]int, units map[string]*unit, set map[int]struct{}) (n, best, least int, found bool) {
	for range m {
		n++
	}
	for k, v := range m {
		twice := 2 * v
		other[k] += twice
		set[v] = struct{}{}
		n -= v
		least = min(least, v)
		if v > best {
			best = v
		}
	}
	for k, u := range units {
		u.hurt()
		if !u.alive() {
			delete(units, k)
		}
	}
	var counts [8]int
	for v := range maps.Values(m) {
		counts[v]++
	}
	for _, u := range units {
		if u.alive() {
			found = true
			break
		}
	}
	return
}

func all(m, other map[string]int) error {
	for k, v := range m {
		if w, ok := other[k]; !ok || v != w {
			return errors.New("they differ")
		}
	}
	return nil
}

type lazy struct {
	once sync.Once
	n    int
}

func (l *lazy) size() int {
	l.once.Do(func() { l.n = 1 })
	return l.n
}

func harmlessCalls(m map[string]error, l *lazy, out map[string]int) {
	for k, err := range m {
		var b strings.Builder
		b.WriteString(err.Error())
		out[k] = b.Len() + l.size()
	}
}
