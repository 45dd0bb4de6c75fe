package combat_test

import (
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/behavior/geom"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// survivors returns a hero between two walls, with 500 monsters closing in.
func survivors() *combat.Battle {
	catalog, err := behavior.LoadCatalogFS(os.DirFS("testdata/survivors"), "survivors")
	check(err)
	b, err := combat.New(combat.Options{Catalogs: []*behavior.Catalog{catalog}, Walls: []behavior.Wall{
		{From: geom.Vec3{X: 2, Z: -4}, To: geom.Vec3{X: 2, Z: 4}},
		{From: geom.Vec3{X: -5, Z: 3}, To: geom.Vec3{X: 2, Z: 4}},
	}})
	check(err)
	check(b.Add(combat.Unit{
		Actor: behavior.Actor{ID: 1, Catalog: "survivors", Team: 1, Radius: 0.4},
		HP:    500, Speed: 3, Buffs: []string{"wand", "blades", "hunger"},
	}))
	for i := range 500 {
		place := geom.Vec3{X: float32(10 + i/25)}.Rotate(float32(i * 43))
		check(b.Add(combat.Unit{
			Actor: behavior.Actor{ID: behavior.ActorID(2 + i), Catalog: "survivors", Team: 2, Position: place, Radius: 0.3},
			HP:    20, Speed: 2, Chase: 1, Attack: "bite", Vanishes: true,
		}))
	}
	return b
}

func Example() {
	b, kills := survivors(), 0
	for b.HP(1) > 0 && b.World().Now() < 15*time.Second {
		direction := geom.Vec3{X: 0.3}.Rotate(float32(b.World().Now() / (10 * time.Millisecond))) // a player's stick
		check(b.Steer(1, direction.X, direction.Z))
		b.Tick(50 * time.Millisecond)
		for _, e := range b.DrainEvents(nil) {
			if e.Kind == behavior.ActorKilled && e.Source == 1 {
				kills++
			}
		}
	}
	fmt.Printf("%d kills, %.0f hit points left\n", kills, b.HP(1))
	// Output: 216 kills, 500 hit points left
}

func buildTurret(b *combat.Battle, e behavior.Event) {
	if builder, ok := b.World().Actor(e.Source); ok && e.Name == "turret" {
		id := 1000 + behavior.ActorID(e.Instance) // clear of the game's other ids
		check(b.Add(combat.Unit{
			Actor: behavior.Actor{ID: id, Catalog: e.Catalog, Team: builder.Team, Position: e.Point, Radius: 0.4},
			HP:    e.Value, Buffs: []string{"wand"}, Anchored: true, Vanishes: true,
		}))
	}
}

// follow brings a client's world up to a server's message: its events, its actors
// by id, and its clock.
func follow(client *behavior.World, message []byte, actors []behavior.Actor, now time.Duration) error {
	events, err := behavior.DecodeEvents(nil, message)
	for _, a := range actors { // first all who are new or have moved, still alive
		old, known := client.Actor(a.ID)
		a.Dead = a.Dead && old.Dead // a death is applied after the events
		if err == nil && known {
			err = client.UpdateActor(a)
		} else if err == nil {
			err = client.AddActor(a)
		}
	}
	for i := 0; i < len(events) && err == nil; i++ {
		err = client.Mirror(events[i])
	}
	client.Tick(now - client.Now())
	for _, a := range client.Actors(nil) { // then the dead, and those who are gone
		i, found := slices.BinarySearchFunc(actors, a.ID, func(a behavior.Actor, id behavior.ActorID) int { return int(a.ID) - int(id) })
		if !found {
			client.RemoveActor(a.ID)
		} else if err == nil {
			err = client.UpdateActor(actors[i])
		}
	}
	return err
}
