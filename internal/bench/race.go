package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"
)

// bench is one run: where it reports, and how its targets went.
type bench struct {
	out         io.Writer
	quick       bool
	met, missed int
}

// side does its work n times.
type side func(n int)

// cost is that of doing a side's work once.
type cost struct {
	ns, allocs float64
	rounds     []float64 // the ns of each
}

// over returns c's time divided by d's, as the median of the rounds of one race.
func (c cost) over(d cost) float64 {
	ratios := make([]float64, len(c.rounds))
	for i := range ratios {
		ratios[i] = c.rounds[i] / d.rounds[i]
	}
	return quantile(ratios, 0.5)
}

func (c cost) String() string {
	switch {
	case c.ns >= 1e6:
		return fmt.Sprintf("%.2f ms", c.ns/1e6)
	case c.ns >= 1e3:
		return fmt.Sprintf("%.2f µs", c.ns/1e3)
	}
	return fmt.Sprintf("%.1f ns", c.ns)
}

// race times the sides in turns of about the given length, round after round, so
// that a machine which changes speed treats them alike. It returns each side's
// median turn.
func (b *bench) race(rounds int, turn time.Duration, sides ...side) []cost {
	if b.quick {
		rounds, turn = 1, 0
	}
	runtime.GC()
	counts := make([]int, len(sides))
	for i, s := range sides {
		n := 1
		for ; ; n *= 2 {
			if took := measure(s, n).ns * float64(n); took >= float64(turn)/8 {
				counts[i] = max(1, int(float64(n)*float64(turn)/max(took, 1)))
				break
			}
		}
	}
	times, allocs := make([][]float64, len(sides)), make([][]float64, len(sides))
	order := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		// In a fixed order, each garbage collection could fall in the same side's turn.
		for _, i := range order.Perm(len(sides)) {
			c := measure(sides[i], counts[i])
			times[i], allocs[i] = append(times[i], c.ns), append(allocs[i], c.allocs)
		}
	}
	costs := make([]cost, len(sides))
	for i := range costs {
		costs[i] = cost{quantile(times[i], 0.5), quantile(allocs[i], 0.5), times[i]}
	}
	return costs
}

func measure(s side, n int) cost {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	began := time.Now()
	s(n)
	took := time.Since(began)
	runtime.ReadMemStats(&after)
	// Like package testing, this rounds allocations down, which drops the runtime's own.
	return cost{ns: float64(took) / float64(n), allocs: float64((after.Mallocs - before.Mallocs) / uint64(n))}
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

func (b *bench) atLeast(what string, got, target float64) {
	b.judge(what, got, "at least", target, got >= target)
}

func (b *bench) atMost(what string, got, target float64) {
	b.judge(what, got, "at most", target, got <= target)
}

func (b *bench) judge(what string, got float64, bound string, target float64, met bool) {
	verdict := "met"
	if met {
		b.met++
	} else {
		verdict = "MISSED"
		b.missed++
	}
	fmt.Fprintf(b.out, "  %-58s %8.2f   %s %.4g: %s\n", what, got, bound, target, verdict)
}

// must is for timed work, which has been checked once before it is timed.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
