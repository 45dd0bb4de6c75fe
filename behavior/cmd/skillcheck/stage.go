package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

const (
	casterID   behavior.ActorID = 1
	casterTeam int32            = 1
	enemyTeam  int32            = 2

	// step is the tick, which matters only to homing and to actors on the move.
	step = 10 * time.Millisecond

	maxProjectiles = 1024
	maxWork        = 200_000 // events and firings, after which a run stops
	maxTrials      = 12      // places tried for the dummy
)

// A stage is a behavior and the actors that it is cast among.
type stage struct {
	catalog         *behavior.Catalog
	spec            behavior.BehaviorSpec
	enemies, allies []geom.Vec3
	radius          float32
	limit           time.Duration

	passive           bool // spec has only the id of the caster's last buff, and nothing is cast
	walls             []behavior.Wall
	buffs, enemyBuffs []string      // that the caster and each enemy start with
	amounts           []total       // that everyone starts with
	hp                float32       // of everyone; with 0 nobody dies
	hold              time.Duration // until the release; 0 is to the end
}

// runBest runs the behavior. On an empty stage it tries a dummy at several
// distances, and keeps the run in which the most happens.
func (s stage) runBest() (*trace, error) {
	if len(s.enemies)+len(s.allies) > 0 {
		return s.run()
	}
	n := s.findTargetNeeds()
	var best *trace
	for _, distance := range n.distances {
		ahead := []geom.Vec3{{X: distance}}
		switch {
		case n.friendly && !n.hostile:
			s.allies = ahead
		case n.friendly:
			s.enemies, s.allies = ahead, []geom.Vec3{ahead[0].Scale(0.8).Rotate(35)}
		default:
			s.enemies = ahead
		}
		t, err := s.run()
		if err != nil {
			return nil, err
		}
		if best == nil || t.rowsThatHit() > best.rowsThatHit() {
			best = t
		}
	}
	return best, nil
}

// targetNeeds says whom a behavior looks for, and how far away.
type targetNeeds struct {
	hostile, friendly bool
	distances         []float32 // to try, the most useful first
}

func (s stage) findTargetNeeds() targetNeeds {
	var n targetNeeds
	filter := func(f behavior.Filter) {
		n.hostile = n.hostile || f == behavior.TargetEnemy || f == behavior.TargetAll
		n.friendly = n.friendly || f == behavior.TargetAlly || f == behavior.TargetAllyOrSelf
	}
	distance := func(d float32) {
		if d > 0 && d <= behavior.MaxCoordinate && (s.spec.Range == 0 || d <= s.spec.Range) && (s.spec.BreakRange == 0 || d <= s.spec.BreakRange) &&
			len(n.distances) < maxTrials && !slices.Contains(n.distances, d) {
			n.distances = append(n.distances, d)
		}
	}
	distance(0.75 * s.spec.Range)
	distance(0.75 * s.spec.BreakRange)

	seenFly, seenBuff := make(map[string]bool), make(map[string]bool)
	var visit func([]behavior.EntrySpec, []behavior.LogicEffectSpec, bool)
	launch := func(id string) {
		if id == "" || seenFly[id] {
			return
		}
		seenFly[id] = true
		f, _ := s.catalog.FlyObject(id)
		if f.Collision != nil {
			filter(f.Collision.Target)
		}
		flight := f.Movement.Speed * float32(cmp.Or(f.Movement.ReturnAfter, f.Duration).Seconds())
		distance(f.Movement.Radius)
		distance(0.6 * flight)
		distance(flight)
		visit(f.Timeline, f.LogicEffects, true)
	}
	visit = func(entries []behavior.EntrySpec, effects []behavior.LogicEffectSpec, flying bool) {
		for _, entry := range entries {
			launch(entry.FlyObjectID)
		}
		for _, e := range effects {
			filter(e.Target)
			if !flying && e.Origin == behavior.OriginSelf {
				distance(e.Offset + e.MinRadius + 0.7*(e.Radius-e.MinRadius))
			}
			for _, op := range e.Effects {
				launch(op.FlyObjectID)
				if op.Type == behavior.OpDisplace && e.Target == behavior.TargetOwner {
					distance(op.Distance + 3*s.radius) // just beyond a dash
				}
				if op.Type == behavior.OpBuff && !seenBuff[op.BuffID] {
					seenBuff[op.BuffID] = true
					b, _ := s.catalog.Buff(op.BuffID)
					visit(nil, b.LogicEffects, flying)
				}
			}
		}
	}
	visit(s.spec.Timeline, s.spec.LogicEffects, false)
	for _, id := range s.buffs {
		b, _ := s.catalog.Buff(id)
		visit(nil, b.LogicEffects, false)
	}
	if len(n.distances) == 0 {
		n.distances = []float32{min(max(2, 6*s.radius), behavior.MaxCoordinate)}
	}
	return n
}

func (s stage) newActors() []*stageActor {
	all := []*stageActor{{name: "caster", team: casterTeam}}
	add := func(name string, team int32, places []geom.Vec3) {
		for i, at := range places {
			f := &stageActor{name: name, team: team, start: at, at: at}
			if len(places) > 1 {
				f.name = fmt.Sprintf("%s %d", name, i+1)
			}
			all = append(all, f)
		}
	}
	add("enemy", enemyTeam, s.enemies)
	add("ally", casterTeam, s.allies)
	return all
}

// input gives what the behavior asks for and no more, as a game would.
func (s stage) input(dummy geom.Vec3) behavior.Input {
	switch s.spec.Input {
	case behavior.InputTarget, behavior.InputDirectionOrTarget:
		return behavior.FromTarget(casterID + 1)
	case behavior.InputPoint:
		return behavior.FromPoint(dummy.X, dummy.Z)
	case behavior.InputDirection:
		if dummy == (geom.Vec3{}) {
			dummy.X = 1
		}
		return behavior.FromDirection(dummy.X, dummy.Z)
	}
	return behavior.Input{}
}

func (s stage) actor(id behavior.ActorID, f *stageActor) behavior.Actor {
	a := behavior.Actor{ID: id, Team: f.team, Position: f.at, Forward: geom.Vec3{X: 1}, Radius: s.radius, Dead: f.dead}
	if id == casterID {
		a.Catalog = s.catalog.Type()
	}
	return a
}

// A stageActor is an actor on the stage, and what has been done to it.
type stageActor struct {
	name      string
	team      int32
	start, at geom.Vec3
	push      behavior.Event // the displacement under way, if its Kind is set
	trail     []geom.Vec3    // where each displacement began
	totals    []total
	dead      bool
	reacting  []*instance // the buffs with reactions that it has had
}

type total struct {
	attribute string
	value     float64
}

func (f *stageActor) add(attribute string, value float32) {
	i := slices.IndexFunc(f.totals, func(t total) bool { return t.attribute == attribute })
	if i < 0 {
		i, f.totals = len(f.totals), append(f.totals, total{attribute: attribute})
	}
	f.totals[i].value += float64(value)
}

// displace replaces the displacement under way.
func (f *stageActor) displace(e behavior.Event) {
	f.push, f.trail = e, append(f.trail, f.at)
}

func (f *stageActor) move(w *behavior.World, radius float32) {
	if f.push.Kind == 0 {
		return
	}
	p, part := f.push, float32(1)
	if elapsed := w.Now() - p.Time; elapsed < p.Duration {
		part = float32(elapsed) / float32(p.Duration)
	} else {
		f.push = behavior.Event{}
	}
	f.at = w.Slide(p.Position, p.Direction.Scale(p.Value*part), radius)
}
