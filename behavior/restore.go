package behavior

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/preamble"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// Restore replaces the world's state with what [World.AppendState] wrote, and
// drops undrained events. It keeps no reference to data.
//
// The world needs the Mode, caps and catalogs of the one that was saved, or the
// error is [ErrMismatch]. Damaged data matches protocol.ErrMalformed. After an
// error the world is unchanged.
func (w *World) Restore(data []byte) error {
	d, err := w.newDecoder(data, stateFormat, "saved world")
	if err != nil {
		return err
	}
	mode, projectiles, buffs := Mode(d.Uint8()), int64(d.Uvarint32()), int64(d.Uvarint32())
	switch o := w.opts; {
	case d.Err() != nil:
	case len(d.listed) != len(w.catalogs):
		return fmt.Errorf("%w: saved with %d catalogs, not %d", ErrMismatch, len(d.listed), len(w.catalogs))
	case mode != o.Mode || projectiles != int64(o.MaxProjectiles) || buffs != int64(o.MaxBuffsPerActor):
		return fmt.Errorf("%w: saved with Mode %v, MaxProjectiles %d and MaxBuffsPerActor %d",
			ErrMismatch, mode, projectiles, buffs)
	}
	d.state()
	if d.End() == nil {
		// This refuses padded numbers and the like, so that one state has one hash.
		d.require(bytes.Equal(d.next.AppendState(make([]byte, 0, len(data))), data), "not in canonical form")
	}
	if err := d.Err(); err != nil {
		return fmt.Errorf("behavior: saved world: %w", err)
	}
	w.replaceState(&d.next.state)
	return nil
}

// replaceState replaces the state, and rebuilds everything that is derived from it.
func (w *World) replaceState(s *state) {
	w.state = *s
	w.events = w.events[:0]
	w.agenda = queues{}
	w.horizon, w.contactsStale, w.tethersStale, w.tethered = w.now, true, true, nil
	w.index.Invalidate()
	for _, a := range w.actors {
		if a.cast.def != nil {
			w.trackCast(a)
		}
		for _, b := range a.buffs {
			w.targeted.includeBuff(b)
			w.schedule(&b.timer)
		}
	}
	for _, p := range w.projectiles {
		w.targeted.includeProjectile(p)
		if centre := w.find(p.target); centre != nil && p.def.Movement.Kind == MoveOrbit {
			centre.orbited = true
		}
		w.schedule(&p.timer)
	}
}

// decoder builds a separate world, and checks each rule that the running code
// relies on. After the first failure its methods return zeros and nils.
type decoder struct {
	*protocol.Reader
	next     *World
	listed   []*Catalog // the header's catalogs
	view     bool       // everything read becomes mirrored
	extended bool
}

// The fewest bytes of each record, for checking counts.
const (
	minActorSize      = 35
	minBuffSize       = 11
	minProjectileSize = 35
)

func (w *World) newDecoder(data []byte, format preamble.Format, what string) (*decoder, error) {
	version, body, err := format.Read(data)
	if err != nil {
		return nil, fmt.Errorf("behavior: %s: %w", what, err)
	}
	d := &decoder{
		Reader: protocol.NewReader(body), next: NewWorld(w.opts),
		view: format.Magic == viewFormat.Magic, extended: version == extendedVersion,
	}
	d.next.catalogs = w.catalogs
	for range d.Count(9) {
		typ, fingerprint := d.Text(), d.Uint64()
		if d.Err() != nil {
			break
		}
		c, err := w.catalog(typ)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrMismatch, err)
		}
		if c.fingerprint != fingerprint {
			return nil, fmt.Errorf("%w: catalog %q has other contents", ErrMismatch, typ)
		}
		d.require(d.extended || !c.extended, "a catalog needs a later version of the format")
		d.listed = append(d.listed, c)
	}
	d.next.now = time.Duration(d.Varint64())
	d.require(d.next.now >= 0 && d.next.now <= maxTime, "the clock is out of range")
	if d.extended {
		d.walls()
	}
	return d, nil
}

// require fails with the given text unless ok, and reports whether nothing has failed
// yet.
func (d *decoder) require(ok bool, otherwise string) bool {
	if !ok && d.Err() == nil {
		d.Fail(errors.New(otherwise))
	}
	return d.Err() == nil
}

func (d *decoder) state() {
	w := d.next
	w.ticking = d.Bool()
	if w.ticking {
		w.tickStart = d.time(0, w.now)
		if d.extended && d.Bool() {
			w.tickEnd = d.time(w.now, maxTime)
		}
	}
	w.lastKey = key(d.Uvarint64())
	d.require(w.lastKey < firstOwnKey+firstOwnKey/2, "the instance number is out of range")
	w.random = *rng.New(d.Uint64())
	w.chain = chainCounter{w.now.Truncate(minDelay), d.Varint32(), limitFlag(d.Bool())}
	d.require(w.chain.count >= 0 && w.chain.count <= maxChained, "the chain count is out of range")
	w.work = workBudget{d.time(w.now, w.now+maxWork*workTime), limitFlag(d.Bool())}
	w.projectileLimitReported = limitFlag(d.Bool())

	d.actors(func(a *actor) {
		a.buffLimitReported = limitFlag(d.Bool())
		for i := range d.Count(5) {
			m := amount{d.Text(), d.Float32()}
			if !d.require(m.value != 0 && within(m.value, math.MaxFloat32) &&
				(i == 0 || a.amounts[i-1].attribute < m.attribute), "an amount is invalid or out of order") {
				return
			}
			a.amounts = append(a.amounts, m)
		}
		if d.extended && d.Bool() {
			w.startSweep(a, d.time(0, w.now), d.vec(MaxCoordinate))
			d.require(!a.Dead && (!w.ticking && a.sweep.since == w.now || w.ticking && w.tickEnd >= w.now), "a sweep is invalid")
		}
	})
	d.projectiles(func(p *projectile) {
		n, c := d.Count(1), p.def.Collision
		for i := 0; i < n && d.Err() == nil; i++ {
			p.hits = append(p.hits, d.id())
			d.require(i == 0 || p.hits[i-1] < p.hits[i], "hits are out of order")
		}
		if d.extended && d.Bool() {
			d.course(p)
			n = int(p.course.hitCount)
		}
		d.require(n == 0 || c != nil && (c.HitLimit == 0 || n < int(c.HitLimit)), "a projectile has too many hits")
	})
}

func (d *decoder) time(lo, hi time.Duration) time.Duration {
	t := d.next.now + time.Duration(d.Varint64())
	d.require(lo <= t && t <= hi, "a time is out of range")
	return t
}

// deadline reads never, or a time at most span ahead.
func (d *decoder) deadline(span time.Duration) time.Duration {
	now := d.next.now
	if t := d.time(now-1, now+span); t >= now {
		return t
	}
	return never
}

func (d *decoder) id() ActorID { return ActorID(d.Varint32()) }

func readVec(r *protocol.Reader) geom.Vec3 {
	return geom.Vec3{X: r.Float32(), Y: r.Float32(), Z: r.Float32()}
}

func (d *decoder) vec(limit float32) geom.Vec3 {
	v := readVec(d.Reader)
	d.require(inRange(v, limit), "a coordinate is out of range")
	return v
}

func (d *decoder) heading() geom.Vec3 {
	v := readVec(d.Reader)
	d.require(validHeading(v), "a direction is not of length 1")
	return v
}

func (d *decoder) catalog() *Catalog {
	i := d.Uvarint32()
	if !d.require(uint64(i) <= uint64(len(d.listed)), "a catalog's number is out of range") || i == 0 {
		return nil
	}
	return d.listed[i-1]
}

// readRunnerHeader returns a nil definition after a failure.
func readRunnerHeader[D any](d *decoder, of func(*Catalog) []*D) (*D, timer) {
	c, i := d.catalog(), d.Uvarint32()
	t := timer{key: key(d.Uvarint64()), start: d.time(0, d.next.now), nextEntry: d.Varint32()}
	if d.view {
		t.key |= mirrored
	}
	if t.key.isMirrored() {
		d.require(d.next.opts.Mode == ClientPresentation, "only a presentation world mirrors")
	} else {
		d.require(t.key <= d.next.lastKey, "an instance number has not been given out")
	}
	d.require(t.key.instance() > 0, "an instance number is 0")
	if !d.require(c != nil && uint64(i) < uint64(len(of(c))), "no such behavior, fly object or buff") {
		return nil, t
	}
	return of(c)[i], t
}

// requireNotOverdue checks that nothing of t is overdue, which would turn the clock back.
func (d *decoder) requireNotOverdue(t *timer, s *timetable) {
	if d.require(t.nextEntry >= 0 && int(t.nextEntry) <= len(s.timed), "no such timeline entry") {
		d.require(t.end >= d.next.now && t.entryDue(s).At >= d.next.now, "something is overdue")
	}
}

func (d *decoder) aimTarget() aimTarget {
	g := aimTarget{target: d.id(), hasPoint: d.Bool()}
	if g.hasPoint {
		g.point = d.vec(MaxCoordinate)
	}
	return g
}
