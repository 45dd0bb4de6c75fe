//minigame:deterministic
package sorts

import (
	"cmp"
	"slices"
	"sort"
)

func unstable(xs []int) {
	sort.Slice(xs, nil)                                   // want `^sort.Slice is an unstable sort.*use slices.SortStableFunc`
	sort.Sort(sort.IntSlice(xs))                          // want `sort.Sort is`
	slices.SortFunc(xs, cmp.Compare)                      // want `slices.SortFunc is`
	_ = slices.SortedFunc(slices.Values(xs), cmp.Compare) // want `slices.SortedFunc is`
}

func sound(xs []int) {
	slices.Sort(xs)
	sort.Ints(xs)
	sort.SliceStable(xs, nil)
	sort.Stable(sort.IntSlice(xs))
	slices.SortStableFunc(xs, cmp.Compare)
}
