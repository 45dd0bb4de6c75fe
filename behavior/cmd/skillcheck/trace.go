package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// A trace is what one run did, arranged for drawing.
type trace struct {
	stage
	actors []*stageActor // by id, from casterID
	input  behavior.Input

	rows    []*row
	rowOf   map[rowKey]*row
	running map[uint64]*instance
	flights []*instance
	areas   []area
	hits    map[hit]behavior.Event // the firings that selected somebody

	end      time.Duration // of everything
	lastShot time.Duration // the end of the cast and its projectiles
	notes    []string
	work     int
}

type rowKind string

const (
	castRow      rowKind = "behavior"
	animationRow rowKind = "animation"
	prefabRow    rowKind = "prefab"
	effectRow    rowKind = "effect"
	flyRow       rowKind = "fly object"
	buffRow      rowKind = "buff"
)

type rowKey struct {
	kind rowKind
	name string
	of   string // the carrier of a buff, or the place of an effect in its file
}

// A row is one line of the timeline. Its colour ties it to the ground plan.
type row struct {
	rowKey
	detail string
	stacks int32 // the most that a buff reached
	colour string
	bars   []bar
	marks  []mark
}

type bar struct{ from, to time.Duration }

// A mark is a logic effect's firing, a projectile's hit or a buff's tick.
type mark struct {
	hit
	missed bool
}

type hit struct {
	at       time.Duration
	instance uint64
	effect   string
}

// An instance is a cast, a projectile or a buff.
type instance struct {
	row        *row
	startEvent behavior.Event
	entries    []behavior.EntrySpec
	effects    []behavior.LogicEffectSpec
	next       int  // the first of entries that is not past
	idle       bool // a buff that neither ends nor ticks by itself

	fly         behavior.FlyObjectSpec
	path        []geom.Vec3
	heading     geom.Vec3 // of the path's last leg
	endsInTurn  bool      // the path's last point is a turn
	contacts    []geom.Vec3
	unusedRange float32 // how much further it could have flown
}

func newTrace(s stage) *trace {
	t := &trace{
		stage: s, actors: s.newActors(),
		rowOf: make(map[rowKey]*row), running: make(map[uint64]*instance), hits: make(map[hit]behavior.Event),
	}
	t.input = s.input(t.actors[1].start)
	return t
}

func (t *trace) actorByID(id behavior.ActorID) *stageActor { return t.actors[id-casterID] }

func (t *trace) row(key rowKey, detail func() string) *row {
	r := t.rowOf[key]
	if r == nil {
		r = &row{rowKey: key, detail: detail()}
		t.rowOf[key], t.rows = r, append(t.rows, r)
	}
	return r
}

func (t *trace) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(t.notes, text) {
		t.notes = append(t.notes, text)
	}
}

// record takes the events of the tick that ended at now. Actors stood still in it.
func (t *trace) record(events []behavior.Event, now time.Duration) {
	for _, e := range events {
		t.work++
		if t.work > maxWork {
			return
		}
		t.recordEvent(e)
		t.end = max(t.end, e.Time)
	}
	for _, in := range t.running {
		if in.row.kind == castRow { // there is only one, so the map's order is of no account
			t.catchUpCast(in, now, "")
		}
	}
}

func (t *trace) recordEvent(e behavior.Event) {
	in := t.running[e.Instance]
	switch e.Kind {
	case behavior.BehaviorStarted:
		t.begin(e, t.row(rowKey{kind: castRow, name: e.ID}, func() string { return describeCast(t.spec) }), t.expandTicks(t.spec.Timeline, t.spec.TickInterval, t.spec.Duration), t.spec.LogicEffects)
	case behavior.BehaviorStopped:
		if e.Reason == behavior.StopCompleted || e.Reason == behavior.StopReleased {
			t.catchUpCast(in, e.Time, "")
			t.fireEntries(in, behavior.OnRelease, pose{e.Time, e.Position, e.Direction, t.input.Target})
		} else {
			t.note("The behavior was stopped at %s s: %v.", seconds(e.Time), e.Reason)
		}
		t.close(in, e.Time)
	case behavior.TimelineAnimation, behavior.TimelineEffect:
		kind := animationRow
		if e.Kind == behavior.TimelineEffect {
			kind = prefabRow
		}
		r := t.row(rowKey{kind: kind, name: e.Name}, func() string { return "from " + e.ID })
		r.bars = append(r.bars, bar{e.Time, e.Time + e.Duration})
		t.end = max(t.end, min(e.Time+e.Duration, t.limit))
	case behavior.LogicEffectApplied:
		t.hits[hit{e.Time, e.Instance, e.ID}] = e
		if in != nil && in.row.kind == castRow {
			t.catchUpCast(in, e.Time, e.ID)
		}
	case behavior.AttributeEffectRequested:
		t.actorByID(e.Target).add(e.Name, e.Value)
	case behavior.DisplaceRequested:
		t.actorByID(e.Target).displace(e)
		t.end = max(t.end, min(e.Time+e.Duration, t.limit))
	case behavior.ProjectileSpawned, behavior.ProjectileMoved, behavior.ProjectileHit, behavior.ProjectileTurned, behavior.ProjectileRemoved:
		t.recordFlight(in, e)
	case behavior.BuffAdded, behavior.BuffTicked, behavior.BuffRemoved:
		t.recordBuff(in, e)
	case behavior.DamageAbsorbed:
		in.row.marks = append(in.row.marks, mark{hit: hit{at: e.Time}})
		t.actorByID(e.Target).add("absorbed", e.Value)
	case behavior.DamageDealt:
		t.fireReactions(behavior.OnDealDamage, e, e.Source, e.Target)
		t.fireReactions(behavior.OnTakeDamage, e, e.Target, e.Source)
	case behavior.ActorKilled:
		t.fireReactions(behavior.OnKill, e, e.Source, e.Target)
	case behavior.BuffRefreshed:
		in.row.stacks = max(in.row.stacks, e.Stacks)
	case behavior.LimitReached:
		t.note("The cap on %s was reached by %q, so not all of it ran.", e.Name, e.ID)
	}
}

func (t *trace) recordFlight(in *instance, e behavior.Event) {
	if e.Kind == behavior.ProjectileSpawned {
		spec, _ := t.catalog.FlyObject(e.ID)
		in = t.begin(e, t.row(rowKey{kind: flyRow, name: e.ID}, func() string { return describeFly(spec) }), t.expandTicks(spec.Timeline, spec.TickInterval, e.Duration), spec.LogicEffects)
		in.fly, t.flights = spec, append(t.flights, in)
	}
	arrived := e.Direction
	if e.Kind == behavior.ProjectileTurned {
		arrived = in.heading
	}
	if n := len(in.path); n >= 2 && arrived == in.heading && !in.endsInTurn {
		in.path = in.path[:n-1]
	}
	in.path, in.heading, in.endsInTurn = append(in.path, e.Position), e.Direction, e.Kind == behavior.ProjectileTurned
	t.catchUpFlight(in, e, arrived)
	here := pose{e.Time, e.Position, e.Direction, in.startEvent.Target}
	switch e.Kind {
	case behavior.ProjectileTurned:
		if e.Reason == behavior.StopWall {
			t.fireEntries(in, behavior.OnWall, here)
		}
	case behavior.ProjectileHit:
		in.contacts = append(in.contacts, e.Position)
		in.row.marks = append(in.row.marks, mark{hit: hit{at: e.Time}})
		t.fireEntries(in, behavior.OnCollision, pose{e.Time, e.Position, e.Direction, e.Target})
	case behavior.ProjectileRemoved:
		switch m := in.fly.Movement; {
		case e.Reason == behavior.StopExpired:
			t.fireEntries(in, behavior.OnExpire, here)
		case e.Reason == behavior.StopWall:
			t.fireEntries(in, behavior.OnWall, here)
		case e.Reason == behavior.StopCaught:
			t.fireEntries(in, behavior.OnCatch, here)
		case e.Reason == behavior.StopHitLimit && m.Kind <= behavior.MoveParabola && m.JumpRange == 0 && m.ReturnAfter == 0:
			in.unusedRange = in.fly.Movement.Speed * float32((in.startEvent.Time + in.startEvent.Duration - e.Time).Seconds())
		}
		t.close(in, e.Time)
	}
}

func (t *trace) recordBuff(in *instance, e behavior.Event) {
	switch e.Kind {
	case behavior.BuffAdded:
		spec, _ := t.catalog.Buff(e.ID)
		carrier := t.actorByID(e.Target).name
		r := t.row(rowKey{buffRow, e.ID, carrier}, func() string { return describeBuff(spec, carrier) })
		in = t.begin(e, r, nil, spec.LogicEffects)
		in.idle = spec.Permanent && spec.TickInterval == 0 && !slices.ContainsFunc(spec.Timeline, func(e behavior.EntrySpec) bool { return e.Time > 0 })
		if f := t.actorByID(e.Target); slices.ContainsFunc(in.effects, func(e behavior.LogicEffectSpec) bool { return isReaction(e.Trigger) }) {
			f.reacting = append(f.reacting, in)
		}
		t.fireTrigger(in, behavior.OnApply, e)
	case behavior.BuffTicked:
		in.row.marks = append(in.row.marks, mark{hit: hit{at: e.Time}})
		t.fireTrigger(in, behavior.OnTick, e)
	default:
		if e.Reason == behavior.StopExpired {
			t.fireTrigger(in, behavior.OnExpire, e)
		}
		t.fireTrigger(in, behavior.OnRemove, e)
		t.close(in, e.Time)
	}
}

func (t *trace) begin(e behavior.Event, r *row, entries []behavior.EntrySpec, effects []behavior.LogicEffectSpec) *instance {
	in := &instance{row: r, startEvent: e, entries: entries, effects: effects}
	t.running[e.Instance] = in
	t.work += len(entries) + len(effects)
	return in
}

func (t *trace) close(in *instance, at time.Duration) {
	in.row.bars = append(in.row.bars, bar{in.startEvent.Time, at})
	delete(t.running, in.startEvent.Instance)
	if in.row.kind != buffRow {
		t.lastShot = max(t.lastShot, at)
	}
}

func (t *trace) busy() bool {
	for _, in := range t.running {
		if !in.idle {
			return true
		}
	}
	return slices.ContainsFunc(t.actors, func(f *stageActor) bool { return f.push.Kind != 0 })
}

// finish ends what is still running, and puts the rows in order.
func (t *trace) finish(now time.Duration) {
	if t.work > maxWork {
		t.note("The run was stopped at %s s, as there was too much to draw.", seconds(now))
	} else if t.busy() {
		t.note("Still running at %s s, where the picture ends.", seconds(now))
		t.end = now
	}
	for _, in := range t.running {
		t.close(in, t.end)
	}
	t.correctAreas()
	for _, r := range t.rows {
		slices.SortFunc(r.bars, func(a, b bar) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
		slices.SortStableFunc(r.marks, func(a, b mark) int { return cmp.Compare(a.at, b.at) })
		for i, m := range r.marks {
			r.marks[i].missed = r.kind == effectRow && t.hits[m.hit].Kind == 0
		}
	}
	slices.SortStableFunc(t.rows, func(a, b *row) int { return cmp.Compare(a.start(), b.start()) })
}

func (r *row) start() time.Duration {
	if len(r.bars) > 0 {
		return r.bars[0].from
	}
	return r.marks[0].at
}

func (t *trace) rowsThatHit() (n int) {
	for _, r := range t.rows {
		if slices.ContainsFunc(r.marks, func(m mark) bool { return !m.missed }) {
			n++
		}
	}
	return n
}
