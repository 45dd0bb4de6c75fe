package behavior_test

import (
	"fmt"
	"log"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

const knightSkills = `{"type": "knight", "behaviors": [{
	"id": "stab", "duration": 0.5, "input": "Target", "range": 2,
	"timeline": [
		{"time": 0, "kind": "Animation", "animation": "lunge"},
		{"time": 0.22, "kind": "LogicEffect", "effectId": "wound"}
	],
	"logicEffects": [{
		"id": "wound", "shape": "Locked", "target": "HitActor",
		"effects": [{"type": "Attribute", "attribute": "hp", "value": -30}]
	}]
}]}`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// knights returns a world in which two of them face each other.
func knights(mode behavior.Mode) *behavior.World {
	catalog, err := behavior.LoadCatalog("knight", []byte(knightSkills), nil, nil)
	check(err)
	w := behavior.NewWorld(behavior.Options{Mode: mode, Seed: 1})
	check(w.RegisterCatalog(catalog))
	check(w.AddActor(behavior.Actor{ID: 1, Catalog: "knight", Team: 1, Radius: 0.3}))
	check(w.AddActor(behavior.Actor{ID: 2, Catalog: "knight", Team: 2, Radius: 0.3, Position: geom.Vec3{X: 1}}))
	return w
}

func Example() {
	w := knights(behavior.ServerLogic)
	check(w.StartBehavior(1, "stab", behavior.FromTarget(2)))
	w.Tick(time.Second)
	for _, e := range w.DrainEvents(nil) {
		fmt.Println(e.Time, e.Kind, e.ID)
	}
	// Output:
	// 0s BehaviorStarted stab
	// 220ms LogicEffectApplied wound
	// 220ms AttributeEffectRequested wound
	// 500ms BehaviorStopped stab
}

// carryOut applies requests until there are none, since a report makes more.
func carryOut(w *behavior.World, hp map[behavior.ActorID]float32) {
	for events := w.DrainEvents(nil); len(events) > 0; events = w.DrainEvents(events[:0]) {
		for _, e := range events {
			if e.Kind != behavior.AttributeEffectRequested || e.Name != "hp" || hp[e.Target] <= 0 {
				continue
			}
			lost := min(w.Absorb(e, -e.Value), hp[e.Target]) // below 0 for healing
			hp[e.Target] -= lost
			check(w.Report(e, behavior.Outcome{Damage: max(lost, 0), Killed: hp[e.Target] <= 0}))
		}
	}
}

func fight(w *behavior.World, hp map[behavior.ActorID]float32, dt time.Duration) {
	carryOut(w, hp) // what the calls since the last tick have asked for
	for paused := true; paused; {
		var advanced time.Duration
		advanced, paused = w.TickUntilRequest(dt)
		dt -= advanced
		carryOut(w, hp)
	}
}

// Both knights land a lethal blow at the same instant. The older cast goes
// first, and its victim dies before striking back.
func ExampleWorld_TickUntilRequest() {
	w := knights(behavior.ServerLogic)
	hp := map[behavior.ActorID]float32{1: 30, 2: 30}
	check(w.StartBehavior(1, "stab", behavior.FromTarget(2)))
	check(w.StartBehavior(2, "stab", behavior.FromTarget(1)))

	fight(w, hp, 250*time.Millisecond)
	fmt.Println(hp)
	// Output: map[1:30 2:0]
}

// A client joins in the middle of a cast, and then follows the server's events.
func ExampleWorld_Mirror() {
	server, client := knights(behavior.ServerLogic), knights(behavior.ClientPresentation)
	check(server.StartBehavior(1, "stab", behavior.FromTarget(2)))
	server.Tick(100 * time.Millisecond)

	server.DrainEvents(nil) // the view already holds what these did
	check(client.LoadView(server.AppendView(nil, behavior.ViewFilter{})))

	server.Tick(200 * time.Millisecond)
	message := behavior.AppendEvents(nil, server.DrainEvents(nil))

	events, err := behavior.DecodeEvents(nil, message)
	check(err)
	for _, e := range events {
		check(client.Mirror(e))
	}
	client.Tick(server.Now() - client.Now())

	for _, e := range client.DrainEvents(nil) {
		fmt.Println(e.Time, e.Kind)
	}
	// Output:
	// 0s BehaviorStarted
	// 0s TimelineAnimation
	// 220ms LogicEffectApplied
	// 220ms AttributeEffectRequested
}

func ExampleWorld_Restore() {
	w := knights(behavior.ServerLogic)
	check(w.StartBehavior(1, "stab", behavior.FromTarget(2)))
	saved := w.AppendState(nil)
	w.Tick(time.Second)
	check(w.Restore(saved))
	fmt.Println(w.Now(), w.HasActiveBehavior(1))
	// Output: 0s true
}
