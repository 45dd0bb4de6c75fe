package main

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/internal/bench/games"
	"github.com/minigame/minigame/internal/bench/peers/pb"
	"github.com/minigame/minigame/internal/bench/peers/tuple"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// holdem returns a table of six after the flop.
func holdem() games.Table {
	r := rng.New(1)
	deck := make([]games.Card, 52)
	for i := range deck {
		deck[i] = games.Card(i)
	}
	rng.Shuffle(r, deck)
	t := games.Table{Hand: 41, Button: 2, Turn: 4, Deadline: 23 * time.Minute, Board: deck[12:15], Deck: deck[15:], Pots: []int64{1800, 450}}
	for i := range 6 {
		t.Seats = append(t.Seats, games.Seat{
			Player: protocol.PlayerID(i + 1), Name: fmt.Sprint("player ", i+1), Stack: rng.Between[int64](r, 500, 30_000), Bet: int64(i%3) * 200,
			First: deck[2*i], Second: deck[2*i+1], Folded: i == 3, Acted: i < 4,
		})
	}
	return t
}

// pelletField returns a field of 50 cells and 500 pellets.
func pelletField() games.Field {
	r, f := rng.New(1), games.Field{Tick: 1200}
	place := func() float32 { return float32(rng.Between(r, 1, 200_000)) / 100 }
	for i := range uint32(550) {
		e := games.Entity{ID: 1 + 3*i, Kind: 2, X: place(), Y: place(), Mass: 1}
		if i < 50 {
			e.Kind, e.Mass = 1, rng.Between[uint32](r, 10, 2000)
		}
		f.Entities = append(f.Entities, e)
	}
	return f
}

// wiregenSuite times generated codecs beside the peers, and beside the same codecs by hand.
func wiregenSuite(b *bench) error {
	raise, table, field := games.Raise{Hand: 41, Amount: 400}, holdem(), pelletField()
	fmt.Fprintf(b.out, "%-28s %12s %12s %12s %12s\n", "", "wiregen", codecNames[1], codecNames[2], "by hand")
	for _, row := range []struct {
		generated, byHand message
		target            float64
	}{
		{sample[tuple.Raise, pb.Raise](raise), sample[tuple.Raise, pb.Raise](games.RaiseByHand(raise)), 1},
		{sample[tuple.Table, pb.Table](table), sample[tuple.Table, pb.Table](games.TableByHand(table)), 1.3},
		{sample[tuple.Field, pb.Field](field), sample[tuple.Field, pb.Field](games.FieldByHand(field)), 1.3},
	} {
		m := row.generated
		if err := errors.Join(m.err, row.byHand.err); err != nil {
			return err
		}
		codecs := [...]codec{m.codecs[0], m.codecs[1], m.codecs[2], row.byHand.codecs[0]}
		encoded := func(i int) []byte { return codecs[i].encode(newBuffer()) }
		if !bytes.Equal(encoded(0), encoded(3)) {
			return fmt.Errorf("%s has other bytes by hand", m.name)
		}
		for j, job := range jobs[:2] {
			var sides []side
			for _, c := range codecs {
				sides = append(sides, job.side(c))
			}
			costs, name := b.race(301, time.Millisecond, sides...), m.name+" "+job.name
			fmt.Fprintf(b.out, "%-28s %12v %12v %12v %12v\n", name, costs[0], costs[1], costs[2], costs[3])
			b.atLeast(name+", times as fast as the faster peer", min(costs[1].over(costs[0]), costs[2].over(costs[0])), row.target)
			b.atMost(name+", time / that by hand", costs[0].over(costs[3]), 1.1)
			if j == 0 {
				b.atMost(name+", allocations", costs[0].allocs, 0)
			}
		}
		fmt.Fprintf(b.out, "%-28s %12d %12d %12d %12d\n", m.name+" bytes", len(encoded(0)), len(encoded(1)), len(encoded(2)), len(encoded(3)))
		b.atMost(m.name+" bytes / the smaller peer's", float64(len(encoded(0)))/float64(min(len(encoded(1)), len(encoded(2)))), 1)
	}
	return nil
}
