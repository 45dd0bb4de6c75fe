package main

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/rng"
)

func recordingSuite(b *bench) error {
	length := time.Hour
	if b.quick {
		length = 5 * time.Minute
	}
	short, err := playBrawl(length / 20)
	if err != nil {
		return err
	}
	long, err := playBrawl(length)
	if err != nil {
		return err
	}
	game := arena.Game()

	c := b.race(21, 100*time.Millisecond,
		repeat(func() error { return short.verify(game) }),
		repeat(func() error { return short.step(game, framework.MatchOptions{SkipHashes: true}) }))
	fmt.Fprintf(b.out, "%v of a ten-player arena, %d steps: verify %v, step without hashes %v\n", short.length, short.steps, c[0], c[1])
	b.atMost("verify / step", c[0].over(c[1]), 2)

	// A playback learns where the keyframes are as it goes, so the worst seek is its first, to the end.
	warm, err := long.seek(game, long.length)
	if err != nil {
		return err
	}
	if end, err := warm.Match().AppendState(nil); err != nil || !bytes.Equal(end, long.end) {
		return errors.Join(err, errors.New("a seek to the end gives another match than playing did"))
	}
	places := rng.New(1)
	c = b.race(7, 100*time.Millisecond,
		repeat(func() error { return long.verify(game) }),
		repeat(func() error {
			p, err := long.seek(game, long.length-time.Second)
			if err != nil {
				return err
			}
			return p.Close()
		}),
		repeat(func() error { return warm.SeekTime(rng.Between(places, 0, long.length)) }))
	fmt.Fprintf(b.out, "%v, %d steps, %.1f MB: replay %v, open and seek to the last second %v, a later seek %v\n",
		long.length, long.steps, float64(len(long.recording))/1e6, c[0], c[1], c[2])
	b.atLeast("first seek, times as fast as replaying", c[0].over(c[1]), 50)
	b.atLeast("later seek, times as fast as replaying", c[0].over(c[2]), 50)

	heldShort, errShort := short.held(game)
	heldLong, errLong := long.held(game)
	fmt.Fprintf(b.out, "a playback at the end holds %.0f KiB for %v, and %.0f KiB for %v\n", heldShort/1024, short.length, heldLong/1024, long.length)
	return errors.Join(errShort, errLong, warm.Close())
}

func (b *brawl) verify(game framework.Game) error {
	summary, err := replay.Verify(game, bytes.NewReader(b.recording))
	if err == nil && summary.Steps != b.steps {
		err = fmt.Errorf("verified %d steps of %d", summary.Steps, b.steps)
	}
	return err
}

func (b *brawl) seek(game framework.Game, to time.Duration) (*replay.Playback, error) {
	p, err := replay.NewPlayback(game, bytes.NewReader(b.recording), replay.PlaybackOptions{})
	if err != nil {
		return nil, err
	}
	return p, p.SeekTime(to)
}

// held returns the bytes of heap that a playback keeps after a seek to the end.
func (b *brawl) held(game framework.Game) (float64, error) {
	before := liveHeap()
	p, err := b.seek(game, b.length)
	if err != nil {
		return 0, err
	}
	held := liveHeap() - before
	runtime.KeepAlive(b)
	return held, p.Close()
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only retires what is in pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
