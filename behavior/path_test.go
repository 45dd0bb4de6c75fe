package behavior_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

func wall(x1, z1, x2, z2 float32) Wall { return Wall{From: at(x1, z1), To: at(x2, z2)} }

// shooter has the behavior "go", which launches a fly object with these keys.
func shooter(t tester, launch, fly string, walls ...Wall) stage {
	t.Helper()
	b := book{skills: strings.Replace(shoot, `"kind"`, launch+`"kind"`, 1), flies: `{"id":"shot",` + fly + `}`}
	s := newStage(t, Options{SkipMoveEvents: true}, b.catalog(t))
	must(t, s.SetWalls(walls))
	return s
}

func (s stage) shoot(in Input, wait time.Duration) []Event {
	return append(s.start(1, "go", in), s.ticks(wait, 50*ms)...)
}

func nearPlace(t tester, got, want geom.Vec3) {
	t.Helper()
	if !(got.Dist(want) < 0.01) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func lastOf(events []Event) Event { return events[len(events)-1] }

func TestWhereAProjectileStarts(t *testing.T) {
	const fly = `"duration":1,"movement":{"speed":1}`
	in := Input{Direction: at(1, 0), Point: at(5, 5), HasPoint: true}
	for launch, want := range map[string][2]geom.Vec3{
		`"angle":90,"offset":2,`:        {at(0, 2), at(0, 1)},
		`"sideOffset":1,`:               {at(0, 1), at(1, 0)},
		`"origin":"Point","angle":180,`: {at(5, 5), at(-1, 0)},
		`"offset":9,`:                   {at(3, 0), at(1, 0)}, // at the wall
	} {
		e := only(shooter(t, launch, fly, wall(3, -1, 3, 1)).start(1, "go", in), ProjectileSpawned)[0]
		nearPlace(t, e.Position, want[0])
		nearPlace(t, e.Direction, want[1])
	}
	equal(t, only(shooter(t, `"origin":"Target",`, fly).start(1, "go", in), ProjectileSpawned), nil)
}

func TestALobLandsOnItsPoint(t *testing.T) {
	const fly = `"duration":2,"movement":{"kind":"Parabola","speed":5,"stopAtPoint":true}`
	for point, want := range map[geom.Vec3]geom.Vec3{at(3, 4): at(3, 4), at(0, 0): at(0, 0), at(-30, 0): at(-10, 0)} {
		s := shooter(t, "", fly)
		end := only(s.shoot(FromPoint(point.X, point.Z), 3*time.Second), ProjectileRemoved)[0]
		nearPlace(t, end.Position, want)
		near(t, end.Time, time.Duration(want.Len()*2e8), time.Microsecond)
	}
}

func TestReturning(t *testing.T) {
	const fly = `"duration":3,"movement":{"speed":10,"returnAfter":0.5},"collision":{"radius":0.2,"hitLimit":0}`
	s := shooter(t, "", fly)
	s.add(2, 2, 3, 0)
	events := s.shoot(east, 3*time.Second)
	equal(t, targets(only(events, ProjectileHit)), []ActorID{2, 2})
	equal(t, lastOf(events).Reason, StopCaught)
	near(t, lastOf(events).Time, 950*ms, time.Microsecond)

	// The dead catch nothing, and nor does their next life.
	for _, revive := range []bool{false, true} {
		s = shooter(t, "", fly)
		s.shoot(east, 600*ms)
		s.kill(1)
		s.change(1, func(a *Actor) { a.Dead, a.Position = !revive, at(0, 40) })
		end := lastOf(s.tick(3 * time.Second))
		equal(t, end.Reason, StopExpired)
		nearPlace(t, end.Position, at(-20, 0))
	}
}

func TestOrbits(t *testing.T) {
	for keys, quarter := range map[string]geom.Vec3{`"speed":6.2652`: at(0, 2), `"speed":6.2652,"clockwise":true`: at(0, -2), `"speed":0`: at(2, 0)} {
		s := shooter(t, "", `"duration":9,"movement":{"kind":"Orbit","radius":2,`+keys+`}`)
		s.shoot(east, 500*ms)
		nearPlace(t, s.Projectiles(nil)[0].Position, quarter)
		s.move(1, 10, 10)
		s.tick(2 * time.Second)
		nearPlace(t, s.Projectiles(nil)[0].Position, quarter.Add(at(10, 10)))
		s.kill(1)
		equal(t, reasons(s.drain()), []StopReason{StopDied})
	}
}

func TestJumpsSpareThoseBehindWallsAndEnd(t *testing.T) {
	s := shooter(t, "", `"duration":9,"movement":{"speed":10,"jumpRange":3},"collision":{"radius":0.1,"hitLimit":0}`, wall(1, 1, 9, 1))
	s.add(2, 2, 3, 0)
	s.add(3, 2, 3, 1.5)
	s.add(4, 2, 3, -2.5)
	s.add(5, 2, 3, -9)
	events := s.shoot(east, 2*time.Second)
	equal(t, targets(only(events, ProjectileHit)), []ActorID{2, 4})
	equal(t, lastOf(events).Reason, StopSpent)
}

func TestHittingAgain(t *testing.T) {
	s := shooter(t, "", `"duration":1,"collision":{"radius":2,"hitLimit":0,"rehitAfter":0.4}`)
	s.add(2, 2, 1, 0)
	equal(t, times(only(append(s.start(1, "go", east), s.tick(time.Second)...), ProjectileHit)), []time.Duration{0, 400 * ms, 800 * ms})

	// Its memory does not grow with all who have ever passed.
	s = shooter(t, "", `"duration":1000,"collision":{"radius":2,"hitLimit":0,"rehitAfter":0.4}`)
	s.start(1, "go", east)
	for id := range ActorID(1000) {
		s.add(id+2, 2, 1, 0)
		s.tick(500 * ms)
		s.RemoveActor(id + 2)
	}
	equal(t, len(s.AppendState(nil)) < 400, true)
}

func TestWalls(t *testing.T) {
	const fly = `"duration":1,"movement":{"speed":10},"collision":{"radius":1,"hitLimit":0}`
	for rule, want := range map[string]struct {
		hits []ActorID
		end  geom.Vec3
	}{"Stop": {nil, at(3, 0)}, "Bounce": {[]ActorID{3}, at(-4, 0)}, "Pass": {[]ActorID{2}, at(10, 0)}} {
		s := shooter(t, "", fly+`,"onWall":"`+rule+`"`, wall(3, -5, 3, 0), wall(3, 0, 3, 5)) // it flies at the joint
		s.add(2, 2, 3.3, 0)
		s.add(3, 2, -3, 0)
		events := s.shoot(east, time.Second)
		equal(t, targets(only(events, ProjectileHit)), want.hits)
		nearPlace(t, lastOf(events).Position, want.end)
	}

	// This one is hidden as they first touch, and in the open as they pass.
	s := shooter(t, "", fly, wall(0, 0.3, 4.9, 0.3))
	s.add(2, 2, 5, 0.8)
	nearPlace(t, only(s.shoot(east, time.Second), ProjectileHit)[0].Position, at(5, 0))

	nan := float32(math.NaN())
	for _, bad := range [][]Wall{{wall(1, 1, 1, 1)}, {wall(0, 0, nan, 1)}, {wall(0, 0, 2e6, 1)}, make([]Wall, 1<<16+1)} {
		wantErr(t, s.SetWalls(bad), ErrInvalid)
	}
	equal(t, join(t, s.World, catalogOf(s)).Walls(nil), []Wall{wall(0, 0.3, 4.9, 0.3)})
	equal(t, []bool{s.LineOfSight(at(1, 0), at(1, 1)), s.LineOfSight(at(6, 0), at(6, 1))}, []bool{false, true})
	equal(t, s.Slide(at(1, 0), at(nan, 0), 1), at(1, 0))
	equal(t, s.Slide(at(1, -5), at(3e6, 0), 1), at(MaxCoordinate, -5))
}

// The shot could have seen the actor's new place a moment ago, but not any more.
func TestWhoStepsBehindAWallIsNotHitThroughIt(t *testing.T) {
	s := shooter(t, "", `"duration":1,"movement":{"speed":10},"collision":{"radius":2}`, wall(4.5, 0.3, 20, 0.3))
	s.add(2, 2, 5, 9)
	s.shoot(east, 550*ms)
	s.move(2, 5, 0.8)
	equal(t, only(s.tick(time.Second), ProjectileHit), nil)
}

func catalogOf(s stage) *Catalog {
	c, _ := s.Catalog(s.typ)
	return c
}

func TestNothingLeavesAClosedRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{T: t}
		centre, size, sides := pick(a, at(0, 0), at(4096.3, -77), at(900_000, -900_000)), pick[float32](a, 8, 300), pick(a, 4, 3, 7, 40)
		var walls []Wall
		corner := func(i int) geom.Vec3 { return centre.Add(at(size, 0).Rotate(float32(360 * (i % sides) / sides))) }
		for i := range sides {
			walls = append(walls, Wall{From: corner(i), To: corner(i + 1)})
		}
		s := shooter(t, `"count":8,"spreadAngle":360,`, `"duration":2,"onWall":"Bounce","movement":{"speed":`+pick(a, "30", "1000")+`}`, walls...)
		s.move(1, centre.X, centre.Z)
		for _, e := range s.shoot(Input{Direction: at(1, 0).Rotate(float32(a.number(0, 90)))}, 2*time.Second) {
			if e.Kind == LimitReached || e.Position.Dist(centre) > size {
				t.Fatal(e)
			}
		}
		body, radius := centre, pick[float32](a, 0.3, 0, 2)
		for range 50 {
			body = s.Slide(body, at(pick[float32](a, 1, 0.01, 1000), 0).Rotate(float32(15*a.number(0, 23))), radius)
			equal(t, s.LineOfSight(centre, body), true)
		}
	})
}

// An actor at 20 units a second runs into a projectile at 10, with ticks of 50 ms.
func TestASweptActorIsAlwaysHit(t *testing.T) {
	hits := func(move func(*World, Actor) error) (n int) {
		for i := range 100 {
			s := shooter(t, "", `"duration":2,"movement":{"speed":10},"collision":{"radius":0.2}`)
			if i%2 == 0 {
				ForceIndex(s.World)
			}
			s.add(2, 2, 20+0.015*float32(i), 0.4)
			s.start(1, "go", east)
			for range 20 {
				runner, _ := s.Actor(2)
				runner.Position.X--
				must(t, move(s.World, runner))
				n += len(only(s.tick(50*ms), ProjectileHit))
			}
		}
		return n
	}
	equal(t, hits((*World).SweepActor), 100)
	equal(t, hits((*World).UpdateActor) < 90, true)
}

func TestSpawnAndRemoveProjectile(t *testing.T) {
	s := newStage(t, Options{MaxProjectiles: 1}, book{flies: `{"id":"shot","duration":1,"movement":{"speed":1},
		"timeline":[{"trigger":"OnExpire","kind":"Projectile","flyObjectId":"shot"}]},{"id":"moon","duration":1,"movement":{"kind":"Orbit","speed":1,"radius":1}}`}.catalog(t))
	spawn := func(source ActorID, typ, id string, x float32) error {
		_, err := s.SpawnProjectile(source, typ, id, at(x, 0), Input{})
		return err
	}
	instance, err := s.SpawnProjectile(1, "t", "shot", at(3, 3), FromPoint(3, 9))
	must(t, err)
	equal(t, s.Projectiles(nil), []Projectile{{Instance: instance, Catalog: "t", ID: "shot", Source: 1, End: time.Second, Position: at(3, 3), Direction: at(0, 1)}})
	wantErr(t, spawn(1, "t", "shot", 0), ErrLimit)
	wantErr(t, spawn(1, "t", "shot", 2e6), ErrInvalid)
	wantErr(t, spawn(2, "t", "shot", 0), ErrUnknownActor)
	wantErr(t, spawn(1, "u", "shot", 0), ErrUnknownCatalog)
	wantErr(t, spawn(1, "t", "no", 0), ErrUnknownID)
	s.kill(1)
	wantErr(t, spawn(1, "t", "moon", 0), ErrDead)
	s.drain()
	equal(t, []bool{s.RemoveProjectile(instance), s.RemoveProjectile(instance)}, []bool{true, false})
	equal(t, reasons(s.drain()), []StopReason{StopDispelled})
}
