package behavior_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// script is a random match: calls, each followed by a wait.
type script struct {
	catalog *Catalog
	opts    Options
	actors  []Actor
	walls   []Wall
	turns   []turn
}

// turn holds a call that the world is free to refuse.
type turn struct {
	call func(*World) error
	wait time.Duration
}

func (a author) place() geom.Vec3 {
	v := at(float32(a.number(-6, 6))/2, float32(a.number(-2, 2)))
	if a.wild {
		v = v.Scale(pick[float32](a, 1, 1, 1e-3, 0.37, 100)).Add(pick(a, at(0, 0), at(0, 0), at(999_000, -999_000), at(-4096, 0)))
	}
	return v
}

func (a author) actor(id ActorID) Actor {
	radii := []float32{0.5, 0.3, 0, 1}
	if a.wild {
		radii = append(radii, 1e-30, 20, MaxCoordinate)
	}
	return Actor{ID: id, Catalog: "t", Team: int32(id % 2), Position: a.place(), Forward: a.place(), Radius: pick(a, radii...)}
}

func (a author) walls() (walls []Wall) {
	for range pick(a, 2, 0, 5, 20) {
		if s := (Wall{From: a.place(), To: a.place()}); s.From != s.To {
			walls = append(walls, s)
		}
	}
	return walls
}

func (a author) script(actors int) script {
	a.extended = a.extended || pick(a, true, true, false)
	s := script{catalog: a.book().catalog(a), opts: Options{
		Mode: pick(a, Standalone, ServerLogic, Standalone, ClientPresentation), Seed: uint64(a.number(0, 9)),
		MaxProjectiles: pick(a, 30, 4), MaxBuffsPerActor: pick(a, 5, 2),
	}}
	if a.extended {
		s.walls, s.opts.NameCauses = a.walls(), pick(a, true, false)
	}
	for id := range ActorID(actors) {
		s.actors = append(s.actors, a.actor(id+1))
	}
	for range a.number(10, 30) {
		s.turns = append(s.turns, turn{a.call(actors), pick(a, 250*ms, 0, 0, 50*ms, 100*ms, time.Second, 333_333_333)})
	}
	return s
}

func (a author) call(actors int) func(*World) error {
	id, other, spec := ActorID(a.number(1, actors)), ActorID(a.number(0, actors)), pick(a, "0", "1", "2")
	changed := a.actor(id)
	in := Input{Direction: pick(a, at(0, 0), at(1, 0), at(-1, 0), at(3, 4)), Target: other, Point: a.place(), HasPoint: pick(a, true, false)}
	edit := func(f func(*Actor)) func(*World) error {
		return func(w *World) error {
			now, _ := w.Actor(id)
			f(&now)
			return w.UpdateActor(now)
		}
	}
	start := func(w *World) error { return w.StartBehavior(id, spec, in) }
	apply := func(w *World) error { return w.ApplyBuff(id, "t", spec, other) }
	if a.extended && pick(a, false, false, true) {
		request := Event{Source: other, Target: id, Reactions: ReactionSet(pick(a, 0, 0, 1, 2, 7))}
		killed, walls, instance := pick(a, false, false, true), a.walls(), uint64(a.number(1, 20))
		report := func(w *World) error { return w.Report(request, Outcome{Damage: w.Absorb(request, 3), Killed: killed}) }
		calls := []func(*World) error{
			report,
			func(w *World) error { return w.ReleaseBehavior(id, in) },
			func(w *World) error { _, err := w.SpawnProjectile(id, "t", spec, changed.Position, in); return err },
			func(w *World) error { return w.SetWalls(walls) },
			func(w *World) error { w.RemoveProjectile(instance); return nil },
			report,
		}
		if a.homing {
			calls = slices.Insert(calls, 1, func(w *World) error { return w.SweepActor(changed) })
		}
		return pick(a, calls...)
	}
	return pick(a, start, start, apply, start, start, apply, start, start,
		func(w *World) error { return w.UpdateActor(changed) },
		edit(func(a *Actor) { a.Position.X += 0.5 }),
		edit(func(a *Actor) { a.Dead = !a.Dead }),
		edit(func(a *Actor) { a.Team++ }),
		func(w *World) error { return w.SwitchCatalog(id, "") },
		func(w *World) error { return w.SetAmount(id, "mana", 2) },
		func(w *World) error { w.StopBehavior(id, StopCancelled); return nil },
		func(w *World) error { w.RemoveBuff(id, "t", spec); return nil },
		func(w *World) error { w.RemoveActor(id); return nil },
		func(w *World) error { return w.AddActor(changed) },
		start,
	)
}

func (s script) empty(t tester) *World {
	w := NewWorld(s.opts)
	must(t, w.RegisterCatalog(s.catalog))
	return w
}

func (s script) world(t tester) *World {
	w := s.empty(t)
	must(t, w.SetWalls(s.walls))
	for _, a := range s.actors {
		must(t, w.AddActor(a))
		must(t, w.SetAmount(a.ID, "mana", 1))
	}
	return w
}

// outcome is all that a match leaves behind.
type outcome struct {
	events []Event
	state  []byte
}

// run plays the script on w. Each wait is up to pass, which returns the world to
// go on with, and drains a world that it replaces into events.
func (s script) run(w *World, pass func(w *World, dt time.Duration, events *[]Event) *World) (o outcome) {
	for _, turn := range s.turns {
		_ = turn.call(w)
		w = pass(w, turn.wait, &o.events)
		o.events = w.DrainEvents(o.events)
	}
	o.state = w.AppendState(nil)
	return o
}

func plainly(w *World, dt time.Duration, _ *[]Event) *World {
	w.Tick(dt)
	return w
}

func sameOutcome(t tester, got, want outcome) {
	t.Helper()
	sameEvents(t, got.events, want.events)
	if !slices.Equal(got.state, want.state) {
		t.Fatalf("the states differ:\n%x\n%x", got.state, want.state)
	}
}

// A property is only as good as its matches, so this checks what they reach.
func TestRandomMatchesReachEverything(t *testing.T) {
	var all []Event
	scripts := rapid.Custom(func(t *rapid.T) script { return author{T: t, homing: true}.script(4) })
	for seed := range 300 {
		s := scripts.Example(seed)
		events := s.run(s.world(t), plainly).events
		equal(t, slices.IsSorted(times(events)), true)
		all = append(all, events...)
	}
	equal(t, missing(all, ActorKilled, func(e Event) EventKind { return e.Kind }), nil)
	equal(t, missing(all, StopSpent, func(e Event) StopReason { return e.Reason }), []StopReason{StopInterrupted})
}

func TestTickLengthChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{T: t, wild: rapid.Bool().Draw(t, "wild")}
		s := a.script(4)
		s.opts.SkipMoveEvents = true
		want := s.run(s.world(t), plainly)

		// Ticks also end at each event, or a nanosecond to one side of it.
		step, shift := pick(a, 10*ms, 33*ms, 50*ms, time.Hour), pick[time.Duration](a, 0, -1, 1)
		cuts := times(want.events)
		w := s.world(t)
		if pick(a, false, true) {
			ForceIndex(w)
		}
		sameOutcome(t, s.run(w, func(w *World, dt time.Duration, _ *[]Event) *World {
			for end := w.Now() + dt; w.Now() < end; {
				next := min(end, w.Now()+step)
				if i, _ := slices.BinarySearch(cuts, w.Now()+1-shift); i < len(cuts) {
					next = min(next, cuts[i]+shift)
				}
				w.Tick(next - w.Now())
			}
			return w
		}), want)
	})
}

// pausing ticks from request to request, and calls between before each stretch.
func pausing(between func(*World, *[]Event) *World) func(*World, time.Duration, *[]Event) *World {
	return func(w *World, dt time.Duration, events *[]Event) *World {
		for paused := true; paused; {
			w = between(w, events)
			var advanced time.Duration
			advanced, paused = w.TickUntilRequest(dt)
			dt -= advanced
		}
		return w
	}
}

func TestTickingUntilRequestsEqualsTicking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := author{T: t, homing: true}.script(4)
		got := s.run(s.world(t), pausing(func(w *World, _ *[]Event) *World { return w }))
		sameOutcome(t, got, s.run(s.world(t), plainly))
	})
}

func TestRestoringAtAnyStepChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{T: t, homing: true, wild: rapid.Bool().Draw(t, "wild")}
		s, inPlace := a.script(4), pick(a, false, true)
		// The game also makes calls while a tick is paused.
		meddling := func(then func(*World) *World) outcome {
			calls := 0
			return s.run(s.world(t), pausing(func(w *World, events *[]Event) *World {
				if calls++; calls%3 == 0 && calls < 300 {
					_ = s.turns[calls%len(s.turns)].call(w)
				}
				*events = w.DrainEvents(*events)
				return then(w)
			}))
		}
		sameOutcome(t, meddling(func(w *World) *World {
			saved := w.AppendState(nil)
			if !inPlace {
				w = s.empty(t)
			}
			must(t, w.Restore(saved))
			return w
		}), meddling(func(w *World) *World { return w }))
	})
}

func TestIndexEqualsPlainScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{T: t, homing: true, wild: rapid.IntRange(0, 3).Draw(t, "wild") < 3}
		s := a.script(pick(a, 25, 8))
		s.opts.Mode = ServerLogic
		indexed, plain := s.world(t), s.world(t)
		ForceIndex(indexed)
		ForcePlain(plain)
		sameOutcome(t, s.run(indexed, plainly), s.run(plain, plainly))
	})
}

// Whole matches seldom put an actor on the very edge of a query, so this does.
func TestIndexKeepsActorsOnTheEdge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{T: t, wild: true}
		indexed, plain := NewWorld(Options{}), NewWorld(Options{})
		ForceIndex(indexed)
		ForcePlain(plain)
		var actors []Actor
		for id := range ActorID(60) {
			actor := a.actor(id + 1)
			actor.Catalog = ""
			actors = append(actors, actor)
			must(t, indexed.AddActor(actor))
			must(t, plain.AddActor(actor))
		}
		for range 60 {
			actor := &actors[a.number(0, len(actors)-1)]
			actor.Position.Z += pick[float32](a, 0, 0.1, -3)
			must(t, indexed.UpdateActor(*actor))
			must(t, plain.UpdateActor(*actor))
			area := Area{Shape: pick(a, ShapeSphere, ShapeLine), Target: TargetAll, Radius: pick[float32](a, 1, 0.1, 1e-4, 7, 500)}
			aim := pick(a, at(1, 0), at(-1, 0), at(0, 1), at(0, -1))
			origin := actor.Position.Sub(aim.Scale(area.Radius + min(actor.Radius, 20)))
			got, err := indexed.Select(nil, 1, area, origin, aim)
			want, plainErr := plain.Select(nil, 1, area, origin, aim)
			if !slices.Equal(got, want) || (err == nil) != (plainErr == nil) {
				t.Fatalf("the index selects %v (%v), and the plain scan %v (%v)", got, err, want, plainErr)
			}
		}
	})
}

func TestEventsRoundTrip(t *testing.T) {
	number := rapid.OneOf(rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32), rapid.Just(float32(math.Copysign(0, -1))))
	vec := rapid.Custom(func(t *rapid.T) geom.Vec3 {
		return geom.Vec3{X: number.Draw(t, "x"), Y: number.Draw(t, "y"), Z: number.Draw(t, "z")}
	})
	anyEvent := rapid.Custom(func(t *rapid.T) Event {
		text, small, large := rapid.String(), rapid.Int32(), rapid.Int64()
		return Event{
			Kind: EventKind(rapid.IntRange(1, int(ActorKilled)).Draw(t, "")), Reason: StopReason(rapid.Byte().Draw(t, "")),
			Critical: rapid.Bool().Draw(t, ""), Source: ActorID(small.Draw(t, "")), Target: ActorID(small.Draw(t, "")),
			Stacks: small.Draw(t, ""), Time: time.Duration(large.Draw(t, "")), Duration: time.Duration(large.Draw(t, "")),
			Instance: rapid.Uint64().Draw(t, ""), Catalog: text.Draw(t, ""), ID: text.Draw(t, ""), Name: text.Draw(t, ""),
			Cause: text.Draw(t, ""), Reactions: ReactionSet(rapid.IntRange(0, 7).Draw(t, "")),
			Params: text.Draw(t, ""), Value: number.Draw(t, ""), Position: vec.Draw(t, ""), Direction: vec.Draw(t, ""), Point: vec.Draw(t, ""),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		s := author{T: t, homing: true}.script(4)
		events := slices.Concat(s.run(s.world(t), plainly).events, rapid.SliceOf(anyEvent).Draw(t, "more"))
		got, err := DecodeEvents(nil, AppendEvents(nil, events))
		must(t, err)
		sameEvents(t, got, events)
		equal(t, slices.Equal(got, events), true)
	})
}
