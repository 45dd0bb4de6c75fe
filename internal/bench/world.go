package main

import (
	"errors"
	"fmt"
	"reflect"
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
	plain := func(c worldbench.Config) worldbench.Config { c.PlainScan = true; return c }
	usual, giant, small := sized(1000), sized(1000), worldbench.Config{Actors: 10, Projectiles: 20}
	giant.Giant = true

	configs := []worldbench.Config{usual, plain(usual), small, plain(small), sized(100), sized(10_000), giant}
	battles, sides := make([]*worldbench.Battle, len(configs)), make([]side, len(configs))
	for i, config := range configs {
		battle, err := worldbench.New(config)
		if err != nil {
			return err
		}
		battles[i], sides[i] = battle, func(n int) {
			for range n {
				_, err := battle.Step()
				must(err)
			}
		}
	}
	if err := errors.Join(sameBattle(battles[0], battles[1]), sameBattle(battles[2], battles[3])); err != nil {
		return err
	}

	c := b.race(21, 150*time.Millisecond, sides...)
	for i, config := range configs {
		fmt.Fprintf(b.out, "%10v  %+v\n", c[i], config)
	}
	b.atLeast("tick, times as fast as the plain scan", c[1].over(c[0]), 15)
	b.atMost("tick, allocations", c[0].allocs, 0)
	b.atMost("tick / that of a tenth of the size", c[0].over(c[4]), 12)
	b.atMost("tick of ten times the size / tick", c[5].over(c[0]), 15)
	b.atMost("tick with an actor of radius 20 / tick", c[6].over(c[0]), 1.3)
	// Both sides run the same code in so small a world; the margin is for noise.
	b.atMost("tick of 10 actors / the plain scan's", c[2].over(c[3]), 1.02)
	return nil
}

func sameBattle(a, b *worldbench.Battle) error {
	for step := range 20 {
		want, errA := a.Step()
		got, errB := b.Step()
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		if len(want)+len(got) > 0 && !reflect.DeepEqual(want, got) {
			return fmt.Errorf("the plain scan gives other events at step %d", step)
		}
	}
	return nil
}
