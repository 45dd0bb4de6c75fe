package behavior

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Buff is a buff that an actor carries.
type Buff struct {
	_           struct{}
	Instance    uint64
	Catalog, ID string
	Source      ActorID // who last applied it, or 0
	Stacks      int32   // 1 unless its stacking is StackCount
	Start       time.Duration
	End         time.Duration // when its duration runs out, on the world's clock; 0 if permanent
	Absorb      float32       // the damage that it can still take
}

type buff struct {
	timer
	def       *buffDef
	carrier   *actor
	source    ActorID
	team      int32
	stacks    int32
	shield    float32
	reactions ReactionSet // that led to it
	taunting  bool        // its def taunts, and its source has not come back since
	nextTick  time.Duration
}

// ApplyBuff applies a buff of the catalog typ to target, as a Buff op would.
// The source is an actor, or 0 for nobody. It may have been removed: the buff then
// takes the team of a projectile of its that still flies, or else the target's.
// Beyond mistakes in the arguments, it fails with [ErrDead], [ErrImmune] or [ErrLimit].
func (w *World) ApplyBuff(target ActorID, typ, buff string, source ActorID) error {
	a, err := w.actor(target)
	if err != nil {
		return err
	}
	def, err := w.buffDef(typ, buff)
	if err != nil {
		return err
	}
	w.begin()
	err = w.applyBuff(a, def, &scene{label: label{source: source}, owner: target, team: w.teamOf(source, a.Team), position: a.Position})
	w.settle()
	return err
}

func (w *World) teamOf(id ActorID, otherwise int32) int32 {
	if a := w.find(id); a != nil {
		return a.Team
	}
	for i := 0; id != 0 && i < len(w.projectiles); i++ {
		if p := w.projectiles[i]; p.source == id && !p.removed {
			return p.team
		}
	}
	return otherwise
}

func (w *World) buffDef(typ, id string) (*buffDef, error) {
	c, err := w.catalog(typ)
	if err != nil {
		return nil, err
	}
	return c.buffs.find("buff", id)
}

func (w *World) applyBuff(a *actor, def *buffDef, s *scene) error {
	source := s.source
	if a.Dead {
		return ErrDead
	}
	var oldest *buff
	var instances int32
	for _, b := range a.buffs {
		if slices.ContainsFunc(b.def.ImmuneTags, def.hasTag) {
			return ErrImmune
		}
		if b.def == def && !b.key.isMirrored() && (def.StackBy == StackByTarget || b.source == source) {
			oldest = cmp.Or(oldest, b)
			instances++
		}
	}
	switch {
	case oldest == nil:
	case def.Stacking == IgnoreIfExists:
		return nil
	case def.Stacking != StackIndependent:
		w.refresh(oldest, s)
		return nil
	case def.MaxStacks > 0 && instances >= def.MaxStacks:
		w.removeBuff(oldest, StopReplaced, w.now)
	}
	if !w.roomForBuff(a, def, source) {
		return ErrLimit
	}
	b := w.newBuff(a, def, w.newKey(), w.now, source)
	b.team, b.reactions, b.shield = s.team, s.reactions, w.shieldOf(b, s)
	w.attach(b)
	w.trigger(w.buffScene(b, w.now), def.effects[OnApply])
	return nil
}

func (w *World) roomForBuff(a *actor, def *buffDef, source ActorID) bool {
	if len(a.buffs) < w.opts.MaxBuffsPerActor {
		return true
	}
	w.raise(&a.buffAlarm, "buffs", label{def.catalog, def.ID, 0, source}, a.ID)
	return false
}

func (w *World) newBuff(a *actor, def *buffDef, k key, start time.Duration, source ActorID) *buff {
	b := w.freeBuffs.get()
	*b = buff{
		timer: timer{key: k, start: start, end: def.endAfter(start)},
		def:   def, carrier: a, stacks: 1, nextTick: never,
	}
	b.ticket.Owner = b
	w.setSource(b, source)
	if def.TickInterval > 0 && !k.isMirrored() {
		b.nextTick = start + def.TickInterval
	}
	return b
}

// setSource notes who has just applied b.
func (w *World) setSource(b *buff, source ActorID) {
	b.source, b.taunting = source, b.def.Taunts
	w.targeted.includeBuff(b)
}

// tickInterval returns the time to the next tick, at the carrier's present rate.
func (b *buff) tickInterval() time.Duration {
	return max(atRate(b.def.TickInterval, b.carrier.rate(b.def.TickRate)), minDelay)
}

func (d *buffDef) endAfter(start time.Duration) time.Duration {
	if d.Permanent {
		return never
	}
	return start + d.Duration
}

func (d *buffDef) stackLimit() int32 {
	if d.Stacking != StackCount {
		return 1
	}
	return cmp.Or(d.MaxStacks, maxStacks)
}

func (a *actor) findBuff(k key) (int, bool) {
	return slices.BinarySearchFunc(a.buffs, k, func(b *buff, k key) int { return cmp.Compare(b.key, k) })
}

// attach puts a new buff on its carrier, which may stun it.
func (w *World) attach(b *buff) {
	a := b.carrier
	i, _ := a.findBuff(b.key)
	a.buffs = slices.Insert(a.buffs, i, b)
	if b.nextTick != never {
		b.nextTick = b.start + b.tickInterval() // only now do its own modifiers count
	}
	w.emitBuff(BuffAdded, b, b.start).Duration = b.def.Duration
	w.schedule(&b.timer)
	if c := a.cast.def; c != nil && c.CanBeInterrupted && !a.cast.key.isMirrored() &&
		slices.ContainsFunc(c.BlockedByTags, b.def.hasTag) {
		w.stopCast(a, StopStunned, w.now)
	}
}

func (w *World) refresh(b *buff, s *scene) {
	def := b.def
	w.setSource(b, s.source)
	b.team, b.ticks, b.end = s.team, 0, def.endAfter(w.now)
	b.stacks = min(b.stacks+1, def.stackLimit())
	b.reactions, b.shield = s.reactions, w.shieldOf(b, s)
	if def.ResetTickOnRefresh && def.TickInterval > 0 {
		b.nextTick = w.now + b.tickInterval()
	}
	w.emitBuff(BuffRefreshed, b, w.now).Duration = def.Duration
	w.schedule(&b.timer)
}

func (b *buff) label() label { return label{b.def.catalog, b.def.ID, b.key, b.source} }

func (w *World) emitBuff(kind EventKind, b *buff, at time.Duration) *Event {
	e := w.emit(kind, b.label())
	e.Time, e.Target, e.Position, e.Stacks = at, b.carrier.ID, b.carrier.Position, b.stacks
	e.Value = b.shield
	return e
}

func (b *buff) due() moment {
	return dueAt(b.entryTime(&b.def.timetable), phaseEntry).Or(b.ending(phaseBuffExpiry)).Or(dueAt(b.nextTick, phaseBuffTick))
}

func (b *buff) run(w *World, p phase) {
	def := b.def
	switch {
	case p == phaseBuffTick:
		b.nextTick += b.tickInterval()
		if def.RepeatCount > 0 {
			if b.ticks++; b.ticks == def.RepeatCount {
				b.end = w.now
			}
		}
		w.emitBuff(BuffTicked, b, w.now)
		// The effects may refresh or remove this buff, so they come last.
		w.schedule(&b.timer)
		s := w.buffScene(b, w.now)
		w.runEffects(&s, def.effects[OnTick]...)
	case b.entryTime(&def.timetable) <= min(w.now, b.end):
		// This also takes an entry at the very end, which expiry would come before.
		entry := &def.timed[b.nextEntry]
		b.nextEntry++
		w.schedule(&b.timer)
		s := w.buffScene(b, b.start+entry.Time)
		w.fire(&s, entry)
	default:
		w.removeBuff(b, StopExpired, b.end)
	}
}

func (w *World) buffScene(b *buff, at time.Duration) scene {
	a := b.carrier
	return scene{
		label: b.label(), time: at, owner: a.ID, subject: a.ID, shownOn: a.ID, team: b.team, stacks: b.stacks,
		position: a.Position, aim: heading(a.Forward, a.Forward), blow: blow{reactions: b.reactions},
	}
}

// trigger runs the effects of a buff that has come or gone.
func (w *World) trigger(s scene, effects []*effectDef) {
	if len(effects) == 0 || w.opts.Mode == ClientPresentation || w.depth > 0 && !w.extendChain(s.label) {
		return
	}
	w.depth++
	w.runEffects(&s, effects...)
	w.depth--
}

func (w *World) removeBuff(b *buff, reason StopReason, at time.Duration) {
	a, def, s := b.carrier, b.def, w.buffScene(b, at)
	i, _ := a.findBuff(b.key)
	a.buffs = slices.Delete(a.buffs, i, i+1)
	a.buffAlarm.ease(len(a.buffs), w.opts.MaxBuffsPerActor)
	b.ticket.Cancel()
	w.emitBuff(BuffRemoved, b, at).Reason = reason
	w.freeBuffs.put(b)
	if reason == StopExpired {
		w.trigger(s, def.effects[OnExpire])
	}
	w.trigger(s, def.effects[OnRemove])
}

// presentBuffs yields the buffs that a has now, oldest first. The loop's body can
// add and remove buffs, so it keeps its place by key.
func (w *World) presentBuffs(a *actor) iter.Seq[*buff] {
	return func(yield func(*buff) bool) {
		newest := w.lastKey
		for i := 0; i < len(a.buffs); {
			k := a.buffs[i].key
			if (k <= newest || k.isMirrored()) && !yield(a.buffs[i]) {
				return
			}
			if i < len(a.buffs) && a.buffs[i].key == k {
				i++
			} else {
				i, _ = a.findBuff(k + 1)
			}
		}
	}
}

func (w *World) removeBuffs(a *actor, reason StopReason, match func(*buff) bool) (removed int) {
	for b := range w.presentBuffs(a) {
		if match(b) {
			w.removeBuff(b, reason, w.now)
			removed++
		}
	}
	return removed
}

// RemoveBuff dispels every instance of a buff of the catalog typ from target,
// oldest first, and returns how many there were.
func (w *World) RemoveBuff(target ActorID, typ, id string) int {
	a := w.find(target)
	if a == nil {
		return 0
	}
	w.begin()
	n := w.removeBuffs(a, StopDispelled, func(b *buff) bool { return b.def.ID == id && b.def.catalog.typ == typ })
	w.settle()
	return n
}

// ActiveBuffCount returns the number of buffs on the actor. The stacks of a
// StackCount buff count as one.
func (w *World) ActiveBuffCount(id ActorID) int {
	if a := w.find(id); a != nil {
		return len(a.buffs)
	}
	return 0
}

// Buffs appends the actor's buffs to dst, oldest first.
func (w *World) Buffs(dst []Buff, id ActorID) []Buff {
	a := w.find(id)
	if a == nil {
		return dst
	}
	for _, b := range a.buffs {
		info := Buff{
			Instance: b.key.instance(), Catalog: b.def.catalog.typ, ID: b.def.ID,
			Source: b.source, Stacks: b.stacks, Start: b.start, Absorb: b.shield,
		}
		if !b.def.Permanent {
			info.End = b.end
		}
		dst = append(dst, info)
	}
	return dst
}
