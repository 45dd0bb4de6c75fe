package combat_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/cookbooktest"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

// cookbookGame has the cookbook's catalog, with more buffs.
func cookbookGame(t *testing.T, buffs ...string) *game {
	book := readCookbook(t)
	book.Buffs = strings.Join(append(buffs, book.Buffs), ",")
	return newGame(t, load(t, book), pace{tick: 50 * ms})
}

func count(events []behavior.Event, kind behavior.EventKind) (n int) {
	for _, e := range events {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

func TestSurvivorsTakesFortyLines(t *testing.T) {
	source, err := os.ReadFile("example_test.go")
	ok(t, err)
	game := regexp.MustCompile(`(?s)func survivors.*// Output.*?}\n`).Find(source)
	if lines := bytes.Count(game, []byte("\n")); lines < 20 || lines > 40 {
		t.Errorf("the game has %d lines", lines)
	}
}

// crosses is the test's own geometry, apart from the world's.
func crosses(p, q geom.Vec3, w behavior.Wall) bool {
	side := func(a, b, c geom.Vec3) float64 {
		return float64(b.X-a.X)*float64(c.Z-a.Z) - float64(b.Z-a.Z)*float64(c.X-a.X)
	}
	return side(p, q, w.From)*side(p, q, w.To) < 0 && side(w.From, w.To, p)*side(w.From, w.To, q) < 0
}

// The hero is shut in, so any hit on the crowd outside, or by it, is through a wall.
func TestNothingIsHitThroughAWall(t *testing.T) {
	b := survivors()
	ok(t, b.World().SetWalls([]behavior.Wall{wall(-2, -1, 1, -1.5), wall(1, -1.5, 1, 2), wall(1, 2, -1.5, 1), wall(-1.5, 1, -2, -1)}))
	for i := range id(40) { // whose deaths keep the hero's wand and blasts going
		ok(t, b.Add(combat.Unit{Actor: behavior.Actor{ID: 1000 + i, Team: 2, Position: at(0.5, 0), Radius: 0.1}, HP: float32(10 + 3*i)}))
	}
	var events []behavior.Event
	for i := range 12 {
		direction := at(1, 0).Rotate(float32(100 * i))
		ok(t, b.Steer(1, direction.X, direction.Z))
		b.Tick(time.Second)
		events = b.DrainEvents(events)
	}
	for _, e := range events {
		if e.Kind == behavior.DamageDealt && e.Target < 1000 {
			t.Fatal(e)
		}
	}
	pressing, _ := b.World().Select(nil, 1, behavior.Area{Radius: 2.5}, at(0, 0), at(1, 0))
	if count(events, behavior.ActorKilled) < 10 || count(events, behavior.ProjectileTurned) < 5 || len(pressing) < 20 {
		t.Errorf("%d kills, %d bounces and %d at the walls", count(events, behavior.ActorKilled), count(events, behavior.ProjectileTurned), len(pressing))
	}
}

func TestSurvivorsKeepApartAndOnTheirSide(t *testing.T) {
	b := survivors()
	w, walls := b.World(), b.World().Walls(nil)
	for range 1000 {
		before := w.Actors(nil)
		b.Tick(10 * ms)
		for _, was := range before {
			if is, there := w.Actor(was.ID); there && slices.ContainsFunc(walls, func(s behavior.Wall) bool { return crosses(was.Position, is.Position, s) }) {
				t.Fatalf("%d went from %v to %v", was.ID, was.Position, is.Position)
			}
		}
	}
	actors := w.Actors(nil)
	for i, p := range actors {
		for _, q := range actors[:i] {
			if d := p.Position.Dist(q.Position); d < 0.1 {
				t.Errorf("%d and %d are %v apart", p.ID, q.ID, d)
			}
		}
	}
}

func TestThornsAndLifestealComeToRest(t *testing.T) {
	g := cookbookGame(t)
	g.hero("thorns", "lifesteal", "venom_coat")
	g.enemy(1, 0, "thorns", "lifesteal", "venom_coat")
	g.cast("jab", atTwo, 5*time.Second)
	same(t, count(g.events, behavior.LimitReached), 0)
	same(t, g.HP(1) < 100 && g.HP(2) < 100 && g.HP(2) > 0, true)
	g.events = nil
	g.wait(time.Minute)
	same(t, g.events, nil)
}

func TestChainReactionsEndAtTheCap(t *testing.T) {
	g := cookbookGame(t, `{"id":"echo","permanent":true,"logicEffects":[{"trigger":"OnTakeDamage","chainReaction":true,
		"shape":"Locked","target":"Other","effects":[{"type":"Attribute","attribute":"hp","value":-0.001}]}]}`)
	g.hero("echo")
	g.enemy(1, 0, "echo")
	g.cast("jab", atTwo, time.Second)
	same(t, count(g.events, behavior.LimitReached), 1)
	same(t, count(g.events, behavior.DamageDealt), 2+1<<14)
}

// A dies at 0.11 s, its blast kills B, and B's blow is due at 0.14 s.
func TestTheDeadStrikeNoBlowAfterABlast(t *testing.T) {
	book := readCookbook(t)
	book.Behaviors += `,{"id":"late","duration":1,"timeline":[{"time":0.14,"kind":"LogicEffect","effectId":"e"}],
		"logicEffects":[{"id":"e","shape":"Sphere","radius":9,"target":"Enemy","effects":[{"type":"Attribute","attribute":"hp","value":-1}]}]}`
	book.Buffs += `,{"id":"doomed","permanent":true,"tickInterval":0.11,"logicEffects":[
		{"shape":"Locked","target":"Owner","effects":[{"type":"Attribute","attribute":"hp","value":-100}]},
		{"trigger":"OnRemove","shape":"Sphere","radius":2,"target":"Enemy","effects":[{"type":"Attribute","attribute":"hp","value":-100}]}]}`
	for _, step := range []time.Duration{10 * ms, 50 * ms, 250 * ms} {
		g := newGame(t, load(t, book), pace{tick: step, step: step})
		g.hero("doomed")
		g.enemy(1, 0)
		g.ally(4, 0)
		g.do(g.Start(2, "late", noInput))
		g.wait(time.Second)
		g.wantLost(hp{1: 100, 2: 100})
	}
}

func TestPayingTheLastHitPointKills(t *testing.T) {
	g := newGame(t, load(t, cookbooktest.Book{Behaviors: `{"id":"bleed","duration":0.1,"costs":[{"attribute":"hp","value":50}]}`}), pace{tick: 50 * ms})
	g.hero()
	for kills := range 2 {
		g.cast("bleed", noInput, time.Second)
		hero, _ := g.World().Actor(1)
		same(t, hero.Dead, kills == 1)
		same(t, count(g.events, behavior.ActorKilled), kills)
	}
}

func TestRequestsForOneLifeSpareTheNext(t *testing.T) {
	const blow = `{"type":"Attribute","attribute":"hp","value":-100}`
	g := newGame(t, load(t, cookbooktest.Book{
		Behaviors: `{"id":"go","duration":1,"timeline":[{"kind":"LogicEffect","effectId":"e"}],
			"logicEffects":[{"id":"e","shape":"Sphere","radius":9,"target":"Enemy","effects":[` + blow + `,{"type":"Custom","name":"revive"},` + blow + `]}]}`,
		Buffs: `{"id":"bleeds","permanent":true,"logicEffects":[{"trigger":"OnTakeDamage","shape":"Locked","target":"Owner","effects":[` + blow + `]}]},
			{"id":"fresh","permanent":true,"logicEffects":[{"trigger":"OnApply","shape":"Locked","target":"Owner","effects":[{"type":"Attribute","attribute":"hp","value":-1}]}]}`,
	}), pace{})
	hero, enemy := g.unit(1, 0, 0), g.unit(2, 1, 0, "bleeds")
	g.opts.OnCustom = func(b *combat.Battle, _ behavior.Event) {
		enemy.Buffs = []string{"fresh"}
		ok(t, b.Add(enemy))
	}
	b := g.fresh()
	ok(t, errors.Join(b.Add(hero), b.Add(enemy), b.Start(1, "go", noInput)))
	same(t, b.HP(2), 99)
	same(t, count(b.DrainEvents(nil), behavior.AttributeEffectRequested), 4)
}

func TestDamageModifiersAndOtherAmounts(t *testing.T) {
	g := cookbookGame(t,
		`{"id":"rage","permanent":true,"modifiers":[{"attribute":"damageDealt","op":"Percent","value":0.5}]}`,
		`{"id":"mail","permanent":true,"modifiers":[{"attribute":"damageTaken","op":"Add","value":-12}]}`,
		`{"id":"well","permanent":true,"tickInterval":1,"logicEffects":[{"shape":"Locked","target":"Owner","effects":[{"type":"Attribute","attribute":"mana","value":3}]}]}`)
	g.hero("rage", "well")
	g.enemy(1, 0, "mail")
	g.cast("jab", atTwo, 2*time.Second)
	g.do(g.Damage(0, 2, 5))
	g.wantLost(hp{2: 18})
	same(t, g.World().Amount(1, "mana"), 6)
	dealt := g.events[slices.IndexFunc(g.events, func(e behavior.Event) bool { return e.Kind == behavior.DamageDealt })]
	same(t, dealt.Cause, "jab")
}

func TestWalkingSlidingAndJostling(t *testing.T) {
	g := cookbookGame(t)
	g.hero()
	g.walls(wall(1, -9, 1, 1), wall(1, 1, 1, 3), wall(-9, 3, 1, 3))
	g.do(g.Steer(1, 3, 4))
	g.wait(500 * ms)
	same(t, g.place(1), at(0.699, 1.6))
	g.wait(time.Second)
	same(t, g.place(1), at(0.699, 2.699))

	g.do(g.Steer(1, 0, -0.5))
	g.do(g.World().ApplyBuff(1, "t", "stunned", 0))
	g.wait(2500 * ms)
	same(t, g.place(1), at(0.699, 0.699))

	post := g.unit(2, -5, 0)
	post.Anchored = true
	g.do(g.Add(post))
	g.enemies(-5, 0, -20, 0, -20, 0)
	g.wait(100 * ms)
	same(t, g.place(2), at(-5, 0))
	same(t, []float32{g.place(3).Dist(g.place(2)), g.place(4).Dist(g.place(5))}, []float32{0.6, 0.6})
}

func TestAUnitAttacksFromItsReach(t *testing.T) {
	g := cookbookGame(t)
	g.hero()
	archer := g.unit(2, 9, 0)
	archer.Chase, archer.Reach, archer.Attack = 1, 4.4, "smite"
	g.do(g.Add(archer))
	g.wait(950 * ms)
	g.wantLost(hp{})
	g.wait(10 * time.Second)
	g.wantLost(hp{1: 100})
	same(t, g.place(2).X >= 5 && g.place(2).X < 5.06, true)

	g.units = 0
	g.hero("shield") // it comes back
	g.do(g.Chase(2, 0))
	g.wait(time.Second)
	same(t, []float32{g.HP(1), g.World().Buffs(nil, 1)[0].Absorb}, []float32{100, 50})
	same(t, []bool{g.Remove(1), g.Remove(1)}, []bool{true, false})
}

func TestAnAttackStartsWhateverTheSizesAndTheReach(t *testing.T) {
	for _, keys := range []string{`"input":"Target","range":2`, `"input":"Point","range":2`, `"input":"Target","breakRange":2`} {
		c := load(t, cookbooktest.Book{Behaviors: `{"id":"go","duration":9,` + keys + `}`})
		for _, radius := range []float32{0.3, 3} {
			for _, reach := range []float32{0, 1.6, 2, 5} {
				g := newGame(t, c, pace{tick: 250 * ms})
				boss, minion := g.unit(1, 0, 0), g.unit(2, 9, 0)
				boss.Radius, minion.Chase, minion.Attack, minion.Reach = radius, 1, "go", reach
				g.do(errors.Join(g.Add(boss), g.Add(minion)))
				g.wait(3 * time.Second)
				if !g.World().HasActiveBehavior(2) {
					t.Errorf("no attack with %s, a Reach of %v and a target of radius %v", keys, reach, radius)
				}
			}
		}
	}
}

func TestHitPointsStayWithinTheirMaximum(t *testing.T) {
	const onApply = `"logicEffects":[{"trigger":"OnApply","shape":"Locked","target":"Owner","effects":[{"type":"Attribute","attribute":"maxHp","value":-60}]}]`
	g := newGame(t, load(t, cookbooktest.Book{Buffs: `{"id":"giant","duration":1,"modifiers":[{"attribute":"maxHp","op":"Add","value":100}]},
		{"id":"frail","duration":1,"stacking":"StackCount","modifiers":[{"attribute":"maxHp","op":"Add","value":-10}]},
		{"id":"wither","duration":1,"stacking":"StackIndependent",` + onApply + `}`}), pace{tick: 50 * ms})
	g.hero("giant")
	same(t, g.HP(1), 200)
	g.wait(time.Second)
	same(t, g.HP(1), 100)
	for i, buff := range []string{"frail", "frail", "wither", "wither"} {
		g.do(g.World().ApplyBuff(1, "t", buff, 0))
		same(t, g.HP(1), []float32{90, 80, 20, 0}[i])
	}
	same(t, count(g.events, behavior.ActorKilled), 1)
}

func TestRefusalsChangeNothing(t *testing.T) {
	g := cookbookGame(t)
	g.hero()
	g.enemy(1, 0)
	g.do(g.Damage(0, 2, 100))
	before, nan := g.AppendState(nil), float32(math.NaN())
	add := func(spoil func(*combat.Unit)) error {
		u := g.unit(1, 5, 5)
		spoil(&u)
		return g.Add(u)
	}
	create := func(opts combat.Options) error { _, err := combat.New(opts); return err }
	for want, errs := range map[error][]error{
		behavior.ErrInvalid: {
			add(func(u *combat.Unit) { u.HP = 0 }), add(func(u *combat.Unit) { u.HP = nan }), add(func(u *combat.Unit) { u.Speed = -1 }),
			add(func(u *combat.Unit) { u.Reach = nan }), add(func(u *combat.Unit) { u.Dead = true }), add(func(u *combat.Unit) { u.Radius = -1 }),
			g.Steer(1, nan, 0), g.Damage(0, 1, -1), create(combat.Options{Step: -1}), create(combat.Options{Walls: make([]behavior.Wall, 1)}),
			create(combat.Options{World: behavior.Options{Mode: behavior.ClientPresentation}}), create(combat.Options{Catalogs: make([]*behavior.Catalog, 1)}),
		},
		behavior.ErrUnknownID:      {add(func(u *combat.Unit) { u.Buffs = []string{"wand", "no"} }), add(func(u *combat.Unit) { u.Attack = "no" })},
		behavior.ErrUnknownCatalog: {add(func(u *combat.Unit) { u.Catalog, u.Attack = "", "jab" })},
		behavior.ErrExists:         {add(func(u *combat.Unit) { u.ID = 1 })},
		behavior.ErrUnknownActor:   {g.Steer(99, 0, 0), g.Chase(99, 1), g.Damage(1, 99, 1)},
		behavior.ErrDead:           {g.Damage(1, 2, 1)},
		behavior.ErrMismatch:       {g.Restore(newGame(t, g.opts.Catalogs[0], pace{step: 20 * ms}).AppendState(nil)), g.Restore([]byte("MGBC\x02"))},
	} {
		for _, err := range errs {
			refused(t, err, want)
		}
	}
	for n := range before {
		refused(t, g.Restore(before[:n]), protocol.ErrMalformed)
	}
	same(t, g.AppendState(nil), before)
}

func TestTickFromOnCustomPanics(t *testing.T) {
	g := cookbookGame(t)
	g.opts.OnCustom = func(b *combat.Battle, _ behavior.Event) { b.Tick(ms) }
	g.Battle = g.fresh()
	g.hero()
	defer func() { same[any](t, recover(), "combat: Tick called from OnCustom") }()
	g.cast("build_turret", behavior.FromPoint(1, 0), 0)
}

var passives = []string{"wand", "thorns", "lifesteal", "venom_coat", "corpse_blast", "war_drums"}

func TestAnyMixOfRecipesIsTheSameAtAnyPace(t *testing.T) {
	c := load(t, readCookbook(t))
	behaviors := c.Behaviors()
	rapid.Check(t, func(t *rapid.T) {
		number := func(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, "") }
		spot := func() geom.Vec3 { return at(float32(number(-4, 4)), float32(number(-2, 2))) }
		var calls []func(*combat.Battle) error
		for i := range id(number(2, 20)) {
			u := combat.Unit{
				Actor: behavior.Actor{ID: i + 1, Catalog: "t", Team: int32(i % 2), Position: spot(), Radius: 0.3}, HP: 60, Speed: 3,
				Buffs: passives[number(0, 5):], Chase: id(number(0, 3)), Attack: behaviors[number(0, len(behaviors)-1)].ID, Reach: float32(number(0, 3)),
			}
			calls = append(calls, func(b *combat.Battle) error { return b.Add(u) })
		}
		play := func(tick time.Duration, restores bool) (events []behavior.Event, state []byte) {
			opts := combat.Options{Catalogs: []*behavior.Catalog{c}, Walls: []behavior.Wall{wall(0.5, -1, 0.5, 3)}, World: behavior.Options{SkipMoveEvents: true}}
			b, err := combat.New(opts)
			ok(t, err)
			for _, call := range calls {
				ok(t, call(b))
			}
			for left := 1505 * ms; left > 0; left -= tick {
				b.Tick(min(tick, left))
				if events, state = b.DrainEvents(events), b.AppendState(nil); restores {
					b, _ = combat.New(opts)
					ok(t, b.Restore(state))
				}
			}
			return events, state
		}
		want, wantState := play(time.Hour, false)
		got, gotState := play(time.Duration(number(17, 300))*ms+1, true)
		same(t, slices.Equal(got, want) && bytes.Equal(gotState, wantState), true)
	})
}

func TestWarmBattleWithEveryRecipeAllocatesNothing(t *testing.T) {
	c := load(t, readCookbook(t))
	g := newGame(t, c, pace{})
	g.opts.OnCustom = nil
	g.Battle = g.fresh()
	ok(t, g.World().SetWalls([]behavior.Wall{wall(-9, -9, 9, -9), wall(9, -9, 9, 9), wall(9, 9, -9, 9), wall(-9, 9, -9, -9), wall(0.5, -2, 0.5, 2)}))
	behaviors := c.Behaviors()
	for i := range behaviors {
		ok(t, g.Add(g.unit(int32(i%2), 0, 0, passives[i%len(passives)])))
	}
	var events []behavior.Event
	var data []byte
	var seen [256]int
	round := func() {
		for i, spec := range behaviors {
			a, _ := g.World().Actor(id(i + 1))
			a.Position, a.Dead = at(float32(i%7*2-6), float32(i/7*2-6)), false
			other := id(i ^ 1 + 1)
			if g.World().UpdateActor(a) != nil || g.World().SetAmount(a.ID, "hp", 15) != nil || g.World().SetAmount(a.ID, "mana", 50) != nil ||
				g.World().ApplyBuff(a.ID, "t", "shield", 0) != nil {
				t.Fatal("a unit was not reset")
			}
			_ = g.Start(a.ID, spec.ID, behavior.Input{Direction: at(1, 0.2), Target: other, Point: a.Position.Add(at(2, 0)), HasPoint: true})
		}
		for range 40 {
			g.Tick(50 * ms)
			events = g.DrainEvents(events[:0])
			data = behavior.AppendEvents(g.World().AppendView(g.AppendState(data[:0]), behavior.ViewFilter{}), events)
			for _, e := range events {
				seen[e.Kind]++
			}
		}
	}
	for range 60 { // every recycled list has to meet its peak
		round()
	}
	same(t, testing.AllocsPerRun(10, round), 0)
	same(t, min(seen[behavior.ProjectileTurned], seen[behavior.DamageAbsorbed], seen[behavior.ActorKilled]) > 0, true)
}

func BenchmarkSurvivors(b *testing.B) {
	battle := survivors()
	battle.Tick(10 * time.Second) // until the crowd has closed in
	events, saved := battle.DrainEvents(nil), battle.AppendState(nil)
	for i := 0; b.Loop(); i++ {
		if i%100 == 99 {
			ok(b, battle.Restore(saved))
		}
		battle.Tick(50 * ms)
		events = battle.DrainEvents(events[:0])
	}
}

func FuzzRestore(f *testing.F) {
	c := load(f, readCookbook(f))
	start := func(t tester) *game {
		g := newGame(t, c, pace{tick: 50 * ms})
		g.hero("wand")
		chaser := g.unit(2, 3, 0, "thorns")
		chaser.Chase, chaser.Attack = 1, "jab"
		g.do(g.Add(chaser))
		g.cast("dash", ahead, 55*ms)
		return g
	}
	f.Add(start(f).AppendState(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		g := start(t)
		before := g.AppendState(nil)
		var err error
		proptest.BoundAlloc(t, len(data), 16<<10, func() { err = g.Restore(data) })
		if err != nil {
			same(t, errors.Is(err, protocol.ErrMalformed) || errors.Is(err, behavior.ErrMismatch), true)
			same(t, bytes.Equal(g.AppendState(nil), before), true)
		}
		g.Tick(time.Second)
		ok(t, g.Restore(g.AppendState(nil)))
	})
}
