package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/minigame/minigame/rng"
)

// randomSuite draws with bounds that vary, so that the compiler cannot turn a
// division into a multiplication: those of shuffling a deck, and large ones.
func randomSuite(b *bench) error {
	const draws = 54
	ours, theirs := rng.New(1), rand.New(rand.NewPCG(1, 2))
	for _, least := range []int{1, 1_000_000} {
		var total int
		sides := []side{
			func(n int) {
				sum := 0
				for range n {
					for bound := least + draws - 1; bound >= least; bound-- {
						sum += ours.IntN(bound)
					}
				}
				total = sum
			},
			func(n int) {
				sum := 0
				for range n {
					for bound := least + draws - 1; bound >= least; bound-- {
						sum += theirs.IntN(bound)
					}
				}
				total = sum
			},
		}
		const trials = 10_000
		mean := (float64(least-1) + (draws-1)/2.0) / 2
		for i, s := range sides {
			s(trials)
			if got := float64(total) / trials / draws; math.Abs(got/mean-1) > 0.01 {
				return fmt.Errorf("side %d draws %v on average, not about %v", i, got, mean)
			}
		}
		c := b.race(31, 10*time.Millisecond, sides...)
		bounds := fmt.Sprintf("IntN(%d to %d)", least, least+draws-1)
		fmt.Fprintf(b.out, "%s: SplitMix64 %.2f ns, math/rand/v2 with PCG %.2f ns: %.2f times as fast\n", bounds, c[0].ns/draws, c[1].ns/draws, c[1].over(c[0]))
	}
	return nil
}
