//go:build unix

package browsertest

import (
	"errors"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
)

func TestPlayerMovesInTheFrameOfTheKeyPress(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel(), "--latency=200ms", "--jitter=20ms"))
	p.join("Ann", "fighter")
	p.awaitSeat("Ann")
	moved := eval[float64](p, `(async () => {
		const frame = () => new Promise(requestAnimationFrame); // it comes after the page's own
		await frame();
		const from = drawn.Ann.x, pressed = performance.now();
		dispatchEvent(new KeyboardEvent("keydown", {code: "KeyD"}));
		while (performance.now() < pressed + 2); // so that the clock has moved
		await frame();
		return drawn.Ann.x - from;
	})()`)
	if moved <= 0 {
		t.Fatalf("she has moved by %v pixels", moved)
	}
	p.walk("Ann", "KeyD", "x", 100)
}

// Go's prediction is checked against the rules, and the page's against Go's.
func TestPagePredictsAsGoDoes(t *testing.T) {
	t.Parallel()
	type sample struct {
		View []byte
		X, Z float64 // after five ticks
	}
	const ticks = 5
	rules := arena.Prediction()
	var samples []sample
	_, err := framework.Play(arena.Game(), framework.PlayOptions{Seed: 1, MaxTime: 20 * time.Second, OnStep: func(_ *framework.Match, step *framework.Step) error {
		for _, o := range step.Outputs {
			if o.Kind != framework.DeliveryView || o.To == 0 || o.Tick%4 != 0 {
				continue
			}
			w, err := rules.View(o.Payload, arena.Walker{})
			for range ticks {
				w = rules.Tick(w)
			}
			if samples = append(samples, sample{View: o.Clone().Payload, X: rules.Position(w).X, Z: rules.Position(w).Z}); err != nil {
				return err
			}
		}
		return nil
	}})
	if err != nil && !errors.Is(err, framework.ErrUnfinished) {
		t.Fatal(err)
	}
	p := open(t, serve(t, duel()))
	// The two may round a half centimetre each in its own way, in each tick.
	worst := eval[float64](p, `import("./walker.js").then(({walking}) => Math.max(...%s.map(({View, X, Z}) => {
		let w = walking.view(Uint8Array.from(atob(View), (c) => c.charCodeAt(0)), null);
		for (let i = 0; i < %s; i++) w = walking.tick(w);
		return Math.max(Math.abs(w.x - X), Math.abs(w.z - Z));
	})))`, samples, ticks)
	if len(samples) < 500 || worst > 0.01*ticks+1e-4 {
		t.Fatalf("over %d views, they differ by up to %v m", len(samples), worst)
	}
}
