package wire

import (
	"cmp"
	"slices"
)

// SortedKeys returns the keys of m in rising order. It uses buf if that has the capacity.
func SortedKeys[M ~map[K]V, K cmp.Ordered, V any](buf []K, m M) []K {
	keys := slices.Grow(buf[:0], len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// SortedKeysFunc is [SortedKeys] in the order of compare, which must return 0 only
// for equal keys.
func SortedKeysFunc[M ~map[K]V, K comparable, V any](buf []K, m M, compare func(a, b K) int) []K {
	keys := slices.Grow(buf[:0], len(m))
	for key := range m { //minigame:allow they are sorted below, without ties
		keys = append(keys, key)
	}
	slices.SortFunc(keys, compare) //minigame:allow keys differ, so there are no ties
	return keys
}

// CompareBools orders false before true.
func CompareBools[T ~bool](a, b T) int {
	switch {
	case a == b:
		return 0
	case bool(a):
		return 1
	}
	return -1
}
