package behavior

import (
	"fmt"
	"time"

	"github.com/minigame/minigame/protocol"
)

// ViewFilter chooses what a client may see. A nil function keeps everything.
// The functions must not change the world.
type ViewFilter struct {
	// Actor chooses actors, each with its cast, buffs and cooldowns.
	Actor func(Actor) bool
	// Projectile chooses projectiles.
	Projectile func(Projectile) bool

	_ struct{}
}

// AppendView appends to dst what a client needs in order to show the world from
// now on: the clock, the walls and what filter keeps. It never holds the random stream or
// amounts. What is kept still gives the ids of its source and target, seen or not.
// A warm world allocates nothing if dst has room.
func (w *World) AppendView(dst []byte, filter ViewFilter) []byte {
	e := encoder{Writer: *protocol.NewWriter(dst), world: w}
	e.header(viewFormat, false)

	actors := w.viewActors[:0]
	for _, a := range w.actors {
		if filter.Actor == nil || filter.Actor(a.Actor) {
			actors = append(actors, a)
		}
	}
	e.Count(len(actors))
	for _, a := range actors {
		e.actor(a)
	}

	projectiles := w.viewProjectiles[:0]
	for _, p := range w.projectiles {
		if !p.removed && (filter.Projectile == nil || filter.Projectile(p.describe(w.now))) {
			projectiles = append(projectiles, p)
		}
	}
	e.Count(len(projectiles))
	for _, p := range projectiles {
		e.projectile(p)
	}
	w.viewActors, w.viewProjectiles = actors, projectiles
	return e.Bytes()
}

// LoadView replaces the clock and all contents of a [ClientPresentation] world
// with what a server's [World.AppendView] wrote. The world needs the server's
// catalogs. Errors are as for [World.Restore], and leave the world unchanged.
//
// Undrained events are dropped. In their place come the events that a renderer
// would have seen, with their past times: the start of each cast, buff and
// projectile, each followed by its animations and prefabs that have not run out.
func (w *World) LoadView(data []byte) error {
	if err := w.checkCanMirror(); err != nil {
		return err
	}
	d, err := w.newDecoder(data, viewFormat, "view")
	if err != nil {
		return err
	}
	d.actors(func(*actor) {})
	d.projectiles(func(*projectile) {})
	if err := d.End(); err != nil {
		return fmt.Errorf("behavior: view: %w", err)
	}
	d.next.lastKey, d.next.random = max(w.lastKey, firstOwnKey), w.random
	w.replaceState(&d.next.state)

	for _, a := range w.actors {
		if c := &a.cast; c.def != nil {
			w.emitCastStarted(c)
			w.replayVisuals(&c.timer, c.def.timed, func(at time.Duration) effectContext { return w.castContext(c, at) })
		}
		for _, b := range a.buffs {
			if e := w.emitBuff(BuffAdded, b, b.start); !b.def.Permanent {
				e.Duration = b.end - b.start
			}
			w.replayVisuals(&b.timer, b.def.timed, func(at time.Duration) effectContext { return w.buffContext(b, at) })
		}
	}
	for _, p := range w.projectiles {
		w.emitSpawned(p)
		w.replayVisuals(&p.timer, p.def.timed, func(at time.Duration) effectContext { return p.context(at, 0) })
	}
	return nil
}

// replayVisuals fires again the past entries of t that are still showing. One without a
// duration is taken to last as long as its owner.
func (w *World) replayVisuals(t *timer, entries []entryDef, contextAt func(time.Duration) effectContext) {
	for i := range entries[:t.nextEntry] {
		entry := &entries[i]
		if at := t.start + entry.Time; entry.Duration == 0 || at+entry.Duration > w.now {
			ctx := contextAt(at)
			w.fire(&ctx, entry)
		}
	}
}
