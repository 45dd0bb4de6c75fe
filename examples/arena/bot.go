package arena

import (
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

// The slots of the embedded catalogs.
const (
	slotSlash = 1
	slotDash  = 2
	slotBash  = 3
	slotRally = 4

	slotBolt   = 1
	slotVolley = 2
	slotBlast  = 3
	slotMend   = 4
)

// bot plays either class. It decides from the latest view alone, about as often
// as a person can react.
type bot struct {
	ctx    *framework.ClientContext
	unread []byte        // a view that it has yet to act on
	wait   time.Duration // until it does
	view   View
}

func (b *bot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *bot) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryView {
		b.unread = append(b.unread[:0], d.Payload...)
	}
}

func (b *bot) OnUpdate(dt time.Duration) {
	b.wait -= dt
	if b.wait > 0 || len(b.unread) == 0 {
		return
	}
	err := b.view.Decode(b.unread)
	b.unread, b.wait = b.unread[:0], rng.Between(b.ctx.Rand(), 150*time.Millisecond, 300*time.Millisecond)
	if err == nil && b.view.Seat >= 0 && b.me().Alive {
		b.act()
	}
}

func (*bot) OnExit(framework.Result) {}

func (b *bot) me() *Actor { return &b.view.Actors[b.view.Seat] }

func (b *bot) distance(seat int) float32 { return b.me().Position.Dist(b.view.Actors[seat].Position) }

// plan is where a bot wants to go, and what it wants to cast, if anything.
type plan struct {
	heading geom.Vec3
	slot    uint8
	aim     geom.Vec3
}

// act ignores errors in sending, which come only after an exit.
func (b *bot) act() {
	var p plan
	if foe := b.nearestFoe(); foe >= 0 && b.me().Class == Fighter {
		p = b.planFighter(foe)
	} else if foe >= 0 {
		p = b.planMage(foe)
	}
	if away, ok := b.escape(); ok {
		p.heading = away
	}
	// A turn of under 30 degrees is not worth a command.
	if heading := p.heading.Unit(); heading.Dist(b.view.Heading) > 0.5 {
		_ = send(b.ctx, Command{Kind: opMove, Vector: heading})
	}
	if p.slot != 0 {
		_ = send(b.ctx, Command{Kind: opCast, Slot: p.slot, Vector: p.aim})
	}
}

// planFighter closes in, and stuns whom it reaches.
func (b *bot) planFighter(foe int) plan {
	v, distance := &b.view, b.distance(foe)
	p := plan{aim: v.Actors[foe].Position}
	if distance > 1.8 {
		p.heading = p.aim.Sub(b.me().Position)
	}
	switch {
	case v.Ready(slotRally) && b.debuffWeightWithin(4) >= 3:
		p.slot = slotRally
	case v.Ready(slotBash) && distance < 2.5 && !b.stunned(foe):
		p.slot = slotBash
	case v.Ready(slotDash) && distance > 4 && distance < 7:
		p.slot = slotDash
	case v.Ready(slotSlash) && distance < 4:
		p.slot = slotSlash
	}
	return p
}

// planMage keeps its distance, and heals before it harms.
func (b *bot) planMage(foe int) plan {
	v, distance, here := &b.view, b.distance(foe), b.me().Position
	p := plan{aim: v.Actors[foe].Position}
	switch toward := p.aim.Sub(here).Unit(); {
	case distance > 8.5:
		p.heading = toward
	case distance < 5.5:
		// The pull to the middle grows near a wall, and bends its flight along it.
		p.heading = toward.Scale(-1).Sub(geom.Vec3{X: nearness(here.X, halfWidth), Z: nearness(here.Z, halfDepth)})
	}
	switch patient := b.mostHurtWithin(8); {
	case v.Ready(slotMend) && v.Actors[patient].Health < maxHealth-100:
		p.slot, p.aim = slotMend, v.Actors[patient].Position
	case v.Ready(slotVolley) && distance < 6:
		p.slot = slotVolley
	case v.Ready(slotBlast) && distance < 8.5:
		p.slot, p.aim = slotBlast, p.aim.Add(geom.Vec3{X: 1}.Rotate(v.Actors[foe].Facing))
	case v.Ready(slotBolt) && distance < 9:
		p.slot = slotBolt
	}
	return p
}

// nearness goes from 0 in the middle to ±1 at a wall, slowly at first.
func nearness(coordinate, wall float32) float32 {
	share := geom.Div(coordinate, wall)
	return geom.Mul(geom.Mul(share, share), share)
}

// escape returns the way out of an enemy's blast that is about to hit the bot.
func (b *bot) escape() (geom.Vec3, bool) {
	me := b.me()
	for _, a := range b.view.Areas {
		caster := &b.view.Actors[a.Seat]
		if a.Due > 0 && caster.Team != me.Team && caster.Class == Mage && a.Slot == slotBlast &&
			geom.InCircle(a.Position, a.Radius+bodyRadius, me.Position) {
			return me.Position.Sub(a.Position), true
		}
	}
	return geom.Vec3{}, false
}

// nearestFoe returns the seat of the nearest living enemy, or -1.
func (b *bot) nearestFoe() int {
	nearest := -1
	for seat := range b.view.Actors {
		if a := &b.view.Actors[seat]; a.Alive && a.Team != b.me().Team && (nearest < 0 || b.distance(seat) < b.distance(nearest)) {
			nearest = seat
		}
	}
	return nearest
}

func (b *bot) friendWithin(seat int, reach float32) bool {
	a := &b.view.Actors[seat]
	return a.Alive && a.Team == b.me().Team && b.distance(seat) <= reach
}

func (b *bot) mostHurtWithin(reach float32) int {
	worst := b.view.Seat
	for seat := range b.view.Actors {
		if b.view.Actors[seat].Health < b.view.Actors[worst].Health && b.friendWithin(seat, reach) {
			worst = seat
		}
	}
	return worst
}

// debuffWeightWithin weighs what a dispel would lift from the bot and its friends.
func (b *bot) debuffWeightWithin(reach float32) (weight int32) {
	for _, buff := range b.view.Buffs {
		switch {
		case !b.friendWithin(buff.Seat, reach):
		case buff.ID == "stun":
			weight += 3
		default:
			weight += buff.Stacks
		}
	}
	return weight
}

func (b *bot) stunned(seat int) bool {
	for _, buff := range b.view.Buffs {
		if buff.Seat == seat && buff.ID == "stun" {
			return true
		}
	}
	return false
}
