package main

import (
	"fmt"
	"time"

	"github.com/minigame/minigame/internal/worldbench"
)

func worldSuite(b *bench) error {
	scale := 1
	if b.quick {
		scale = 10
	}
	sized := func(actors int) worldbench.Config {
		actors /= scale
		return worldbench.Config{Actors: actors, Projectiles: 5 * actors, Buffs: 2 * actors}
	}
	usual, giant := sized(1000), sized(1000)
	giant.Giant = true

	configs := []worldbench.Config{usual, sized(100), sized(10_000), giant}
	sides := make([]side, len(configs))
	for i, config := range configs {
		battle, err := worldbench.New(config)
		if err != nil {
			return err
		}
		sides[i] = func(n int) {
			for range n {
				_, err := battle.Step()
				must(err)
			}
		}
	}

	c := b.race(21, 150*time.Millisecond, sides...)
	for i, config := range configs {
		fmt.Fprintf(b.out, "%10v  %d actors, %d projectiles, %d buffs, giant: %v\n", c[i], config.Actors, config.Projectiles, config.Buffs, config.Giant)
	}
	b.atMost("tick, allocations", c[0].allocs, 0)
	b.atMost("tick / that of a tenth of the size", c[0].over(c[1]), 12)
	b.atMost("tick of ten times the size / tick", c[2].over(c[0]), 15)
	b.atMost("tick with an actor of radius 20 / tick", c[3].over(c[0]), 1.3)
	return nil
}
