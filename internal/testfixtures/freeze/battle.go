package main

import (
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/behavior/geom"
)

// writeBattle saves a battle among walls, with a catalog that needs version 2 of a world's formats.
func (f folder) writeBattle() {
	at := func(x, z float32) geom.Vec3 { return geom.Vec3{X: x, Z: z} }
	catalog := f.copyCatalog("ranger")
	b := must(combat.New(combat.Options{
		World: behavior.Options{Seed: 7}, Catalogs: []*behavior.Catalog{catalog}, Step: 50 * time.Millisecond,
		Walls: []behavior.Wall{{From: at(7, -5), To: at(7, 5)}, {From: at(7, 5), To: at(-3, 3)}},
	}))
	for i, u := range []combat.Unit{
		{Actor: behavior.Actor{Team: 1}, HP: 90, Speed: 1.5, Buffs: []string{"kit", "hunger"}},
		{Actor: behavior.Actor{Team: 2, Position: at(4.3, 0.3)}, HP: 47, Speed: 1.7, Buffs: []string{"kit", "ward"}, Chase: 1, Reach: 2, Attack: "beam"},
		{Actor: behavior.Actor{Team: 2, Position: at(4.9, 2.6)}, HP: 31, Speed: 2.9, Chase: 1, Vanishes: true},
		{Actor: behavior.Actor{Team: 2, Position: at(-4.1, 0.4)}, HP: 70, Anchored: true},
	} {
		u.ID, u.Catalog, u.Radius = behavior.ActorID(i+1), "ranger", 0.35
		check(b.Add(u))
	}
	check(b.Start(1, "bow", behavior.FromDirection(7, 0.3)))
	b.Tick(300 * time.Millisecond)
	check(b.Release(1, behavior.Input{}))
	b.Tick(450 * time.Millisecond)
	check(b.Start(1, "tricks", behavior.FromPoint(3.1, -0.7)))
	check(b.Steer(1, 0.2, -0.3))
	b.Tick(170 * time.Millisecond)
	events := b.DrainEvents(nil)
	f.write("battle", b.AppendState(nil))
	f.write("battle-view", b.World().AppendView(nil, behavior.ViewFilter{}))
	f.write("battle-events", behavior.AppendEvents(nil, events))

	// Its world alone, with a sweep, which a battle never leaves open.
	w := behavior.NewWorld(behavior.Options{NameCauses: true})
	check(w.RegisterCatalog(catalog))
	check(w.Restore(b.World().AppendState(nil)))
	walker, _ := w.Actor(4)
	walker.Position = at(3, 0)
	check(w.SweepActor(walker))
	f.write("battle-world", w.AppendState(nil))
	w.Tick(500 * time.Millisecond)
	f.writeEvents("battle-world.txt", w.DrainEvents(nil))

	// What happened before the save, and what must happen after it.
	b.Tick(600 * time.Millisecond)
	f.writeEvents("battle.txt", b.DrainEvents(events))
}
