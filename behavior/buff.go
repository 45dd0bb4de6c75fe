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
	Absorb      float32       // the damage that it can still absorb
}

type buff struct {
	timer
	def       *buffDef
	carrier   *actor
	source    ActorID
	team      int32
	stacks    int32
	shield    float32
	reactions ReactionSet // the reactions that led to this buff
	taunting  bool        // its def taunts, and its source has not been revived since
	nextTick  time.Duration
}

// ApplyBuff applies a buff of the catalog typ to target, as a Buff op would.
// The source is an actor, or 0 for nobody. It may have been removed: the buff then
// takes the team of one of its projectiles that is still in flight, or else the target's.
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
	w.beginCall()
	err = w.applyBuff(a, def, &effectContext{eventHeader: eventHeader{source: source}, owner: target, team: w.teamOf(source, a.Team), position: a.Position})
	w.endCall()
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

func (w *World) applyBuff(a *actor, def *buffDef, ctx *effectContext) error {
	source := ctx.source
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
		w.refresh(oldest, ctx)
		return nil
	case def.MaxStacks > 0 && instances >= def.MaxStacks:
		w.removeBuff(oldest, StopReplaced, w.now)
	}
	if !w.roomForBuff(a, def, source) {
		return ErrLimit
	}
	b := w.newBuff(a, def, w.newKey(), w.now, source)
	b.team, b.reactions, b.shield = ctx.team, ctx.reactions, w.shieldAmount(b, ctx)
	w.attach(b)
	w.runTriggered(w.buffContext(b, w.now), def.effects[OnApply])
	return nil
}

func (w *World) roomForBuff(a *actor, def *buffDef, source ActorID) bool {
	if len(a.buffs) < w.opts.MaxBuffsPerActor {
		return true
	}
	w.reportLimit(&a.buffLimitReported, "buffs", eventHeader{def.catalog, def.ID, 0, source}, a.ID)
	return false
}

func (w *World) newBuff(a *actor, def *buffDef, k key, start time.Duration, source ActorID) *buff {
	b := w.freeBuffs.get()
	*b = buff{
		timer: timer{key: k, start: start, end: def.endAfter(start)},
		def:   def, carrier: a, stacks: 1, nextTick: never,
	}
	b.handle.Owner = b
	w.setSource(b, source)
	if def.TickInterval > 0 && !k.isMirrored() {
		b.nextTick = start + def.TickInterval
	}
	return b
}

// setSource records who last applied b.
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

func (w *World) refresh(b *buff, ctx *effectContext) {
	def := b.def
	w.setSource(b, ctx.source)
	b.team, b.ticks, b.end = ctx.team, 0, def.endAfter(w.now)
	b.stacks = min(b.stacks+1, def.stackLimit())
	b.reactions, b.shield = ctx.reactions, w.shieldAmount(b, ctx)
	if def.ResetTickOnRefresh && def.TickInterval > 0 {
		b.nextTick = w.now + b.tickInterval()
	}
	w.emitBuff(BuffRefreshed, b, w.now).Duration = def.Duration
	w.schedule(&b.timer)
}

func (b *buff) header() eventHeader { return eventHeader{b.def.catalog, b.def.ID, b.key, b.source} }

func (w *World) emitBuff(kind EventKind, b *buff, at time.Duration) *Event {
	e := w.emit(kind, b.header())
	e.Time, e.Target, e.Position, e.Stacks = at, b.carrier.ID, b.carrier.Position, b.stacks
	e.Value = b.shield
	return e
}

func (b *buff) due() moment {
	return dueAt(b.entryTime(&b.def.timetable), phaseEntry).Earlier(b.endDue(phaseBuffExpiry)).Earlier(dueAt(b.nextTick, phaseBuffTick))
}

func (b *buff) run(w *World, p phase) {
	def := b.def
	switch {
	case p == phaseBuffTick:
		b.nextTick += b.tickInterval()
		if def.RepeatCount > 0 {
			b.ticks++
			if b.ticks == def.RepeatCount {
				b.end = w.now
			}
		}
		w.emitBuff(BuffTicked, b, w.now)
		// The effects may refresh or remove this buff, so they come last.
		w.schedule(&b.timer)
		ctx := w.buffContext(b, w.now)
		w.runEffects(&ctx, def.effects[OnTick]...)
	case b.entryTime(&def.timetable) <= min(w.now, b.end):
		// This also covers an entry at the buff's very end, which the expiry would otherwise precede.
		entry := &def.timed[b.nextEntry]
		b.nextEntry++
		w.schedule(&b.timer)
		ctx := w.buffContext(b, b.start+entry.Time)
		w.fire(&ctx, entry)
	default:
		w.removeBuff(b, StopExpired, b.end)
	}
}

func (w *World) buffContext(b *buff, at time.Duration) effectContext {
	a := b.carrier
	return effectContext{
		eventHeader: b.header(), time: at, owner: a.ID, subject: a.ID, shownOn: a.ID, team: b.team, stacks: b.stacks,
		position: a.Position, aim: heading(a.Forward, a.Forward), damageReport: damageReport{reactions: b.reactions},
	}
}

// runTriggered runs the effects of one of a buff's triggers, within the cap on chains.
func (w *World) runTriggered(ctx effectContext, effects []*effectDef) {
	if len(effects) == 0 || w.opts.Mode == ClientPresentation || w.triggerDepth > 0 && !w.extendChain(ctx.eventHeader) {
		return
	}
	w.triggerDepth++
	w.runEffects(&ctx, effects...)
	w.triggerDepth--
}

func (w *World) removeBuff(b *buff, reason StopReason, at time.Duration) {
	a, def, ctx := b.carrier, b.def, w.buffContext(b, at)
	i, _ := a.findBuff(b.key)
	a.buffs = slices.Delete(a.buffs, i, i+1)
	a.buffLimitReported.rearm(len(a.buffs), w.opts.MaxBuffsPerActor)
	b.handle.Cancel()
	w.emitBuff(BuffRemoved, b, at).Reason = reason
	w.freeBuffs.put(b)
	if reason == StopExpired {
		w.runTriggered(ctx, def.effects[OnExpire])
	}
	w.runTriggered(ctx, def.effects[OnRemove])
}

// stableBuffs yields the buffs that a has at the call, oldest first. The loop's body may
// add and remove buffs, so it tracks its position by key.
func (w *World) stableBuffs(a *actor) iter.Seq[*buff] {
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
	for b := range w.stableBuffs(a) {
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
	w.beginCall()
	n := w.removeBuffs(a, StopDispelled, func(b *buff) bool { return b.def.ID == id && b.def.catalog.typ == typ })
	w.endCall()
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
