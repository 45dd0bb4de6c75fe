package combat_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/minigame/minigame/behavior"
)

func TestThirtyAbilities(t *testing.T) {
	book := readCookbook(t)
	c := load(t, book)
	same(t, []int{len(book.Abilities), len(abilities)}, []int{30, 30})
	for _, name := range book.Abilities {
		t.Run(name, func(t *testing.T) {
			if abilities[name] == nil {
				t.Fatal("this recipe has no test")
			}
			play := func(p pace) *game {
				g := newGame(t, c, p)
				if name != "Turret that can be killed" {
					g.opts.OnCustom = nil
					g.Battle = g.fresh()
				}
				abilities[name](g)
				return g
			}
			want := play(pace{tick: 10 * ms})
			for _, p := range []pace{{tick: 50 * ms}, {tick: 250 * ms}, {tick: 10 * ms, restores: true}} {
				got := play(p)
				if !slices.Equal(got.events, want.events) || !bytes.Equal(got.AppendState(nil), want.AppendState(nil)) {
					t.Fatalf("%+v gives other events or another state", p)
				}
			}
			// While nobody moves and nothing homes, the world's own tick does not matter either.
			for _, step := range []time.Duration{50 * ms, 250 * ms} {
				if !slices.Contains(stepDependent, name) {
					got := play(pace{tick: step, step: step})
					same(t, slices.Equal(withoutMoves(got.events), withoutMoves(want.events)), true)
				}
			}
		})
	}
}

var stepDependent = []string{"Damaging dash", "Chain lightning", "Boomerang", "Hook", "Taunt"}

func withoutMoves(events []behavior.Event) []behavior.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e behavior.Event) bool { return e.Kind == behavior.ProjectileMoved })
}

const beat = 250 * ms

var (
	ahead   = behavior.FromDirection(1, 0)
	atTwo   = behavior.FromTarget(2)
	noInput behavior.Input
)

var abilities = map[string]func(g *game){
	"Critical hit": func(g *game) {
		g.hero()
		g.enemies(1, 0, -1, 0)
		g.do(g.World().SetAmount(2, "hp", 1e4))
		crits := 0
		for range 60 {
			g.cast("swing", ahead, 3*beat)
			if g.lost[2] == 40 {
				crits, g.lost[2] = crits+1, 20
			}
			g.wantLost(hp{2: 20})
		}
		same(g.t, crits >= 7 && crits <= 24, true)
	},
	"Damaging dash": func(g *game) {
		g.hero()
		g.enemies(2, 0.5, 2, 2)
		g.cast("dash", ahead, beat)
		g.wantLost(hp{2: 10})
		same(g.t, g.place(1), at(5, 0))
		g.walls(wall(7, -5, 7, 5))
		g.cast("dash", ahead, beat)
		same(g.t, g.place(1), at(6.7, 0))
	},
	"Aura": func(g *game) {
		g.hero()
		g.ally(3, 0)
		g.enemy(2, 0)
		armor := func() []float32 {
			w := g.World()
			return []float32{w.Modified(1, "armor", 0), w.Modified(2, "armor", 0), w.Modified(3, "armor", 0)}
		}
		g.cast("raise_banner", noInput, 2*time.Second)
		same(g.t, armor(), []float32{10, 10, 0})
		g.put(2, 0, 9)
		g.wait(3 * beat)
		same(g.t, armor(), []float32{10, 0, 0})
	},
	"Three-hit combo": func(g *game) {
		g.hero()
		g.enemy(1, 0)
		for _, damage := range []float32{10, 10, 30, 10, 10} {
			g.cast("combo", ahead, beat)
			g.wantLost(hp{2: damage})
		}
		g.wait(time.Second)
		g.cast("combo", ahead, beat)
		g.wantLost(hp{2: 10})
	},
	"Splash with falloff": func(g *game) {
		g.hero()
		g.enemies(6, 0, 6, 1, 9, 0, 6, 5)
		g.cast("splash", behavior.FromPoint(6, 0), beat)
		g.wantLost(hp{2: 40, 3: 32, 4: 16})
	},
	"The strongest slow wins": func(g *game) {
		g.hero()
		g.enemy(3, 0)
		for _, c := range []struct {
			cast  string
			speed float32
		}{{"mild_frost", 3}, {"deep_frost", 2}, {"mild_frost", 2}} {
			g.cast(c.cast, atTwo, beat)
			same(g.t, g.World().Modified(2, "moveSpeed", 4), c.speed)
		}
	},
	"Mine that arms": func(g *game) {
		g.hero()
		g.enemies(1, 0, 0, 2, 4, 0)
		g.cast("lay_mine", noInput, 3*beat)
		g.wantLost(hp{})
		g.wait(time.Second)
		g.wantLost(hp{2: 40, 3: 40})
	},
	"Explosion on a kill": func(g *game) {
		g.hero("corpse_blast")
		g.enemies(2, 0, 4, 0, 2, 2, 6, 0)
		g.do(g.World().SetAmount(2, "hp", 30))
		g.do(g.World().SetAmount(3, "hp", 30))
		g.cast("jab", atTwo, beat)
		g.wantLost(hp{2: 20})
		g.cast("jab", atTwo, beat)
		g.wantLost(hp{2: 10, 3: 30, 4: 30}) // 3 dies too, and would reach 5
	},
	"Poison on every hit": func(g *game) {
		g.hero("venom_coat")
		g.enemies(2, 0, 0, 4)
		g.cast("jab", atTwo, beat)
		g.cast("revolver", behavior.FromDirection(0, 1), 8*time.Second)
		g.wantLost(hp{2: 29, 3: 19})
	},
	"Shield": func(g *game) {
		g.hero()
		g.enemy(1, 0)
		g.cast("guard", noInput, beat)
		for _, lost := range []hp{{}, {}, {1: 10}, {1: 20}} {
			g.do(g.Start(2, "jab", behavior.FromTarget(1)))
			g.wait(beat)
			g.wantLost(lost)
		}
		g.do(g.World().SetAmount(1, "power", 5))
		g.cast("guard", noInput, beat)
		g.do(g.Damage(0, 1, 61))
		g.wantLost(hp{1: 1})
	},
	"Lifesteal": func(g *game) {
		g.hero("lifesteal")
		g.enemy(1, 0)
		g.do(g.Damage(1, 1, 8))
		for _, left := range []float32{97, 100} {
			g.cast("jab", atTwo, beat)
			same(g.t, g.HP(1), left)
		}
	},
	"Thorns": func(g *game) {
		g.hero("thorns")
		g.enemy(1, 0, "thorns")
		g.cast("jab", atTwo, beat)
		g.wantLost(hp{1: 6, 2: 20})
	},
	"Damage by level or attack": func(g *game) {
		g.hero()
		g.enemy(3, 0)
		g.cast("smite", atTwo, beat)
		g.wantLost(hp{2: 10})
		g.do(g.World().SetAmount(1, "attack", 20))
		g.do(g.World().SetAmount(1, "level", 5))
		g.cast("smite", atTwo, beat)
		g.wantLost(hp{2: 60})
	},
	"Execute": func(g *game) {
		g.hero()
		g.enemy(1, 0)
		g.do(g.World().SetAmount(2, "maxHp", 200))
		g.do(g.World().SetAmount(2, "hp", 40))
		for _, left := range []float32{30, 0} {
			g.cast("execute", atTwo, beat)
			same(g.t, g.HP(2), left)
		}
	},
	"Falloff for each body pierced": func(g *game) {
		g.hero()
		g.enemies(9, 0, 3, 0, 6, 0)
		g.cast("railgun", ahead, 2*beat)
		g.wantLost(hp{3: 40, 4: 20, 2: 10})
	},
	"Aura of attack speed": func(g *game) {
		g.hero()
		g.enemy(1, 0)
		g.cast("chop", atTwo, 3*beat)
		refused(g.t, g.Start(1, "chop", atTwo), behavior.ErrCooldown)
		g.ally(-3, 0, "war_drums")
		g.wait(2 * beat)
		g.cast("chop", atTwo, 2*beat)
		g.cast("chop", atTwo, beat)
		g.wantLost(hp{2: 15})
		g.ally(-3, 2, "wand")
		g.wait(3 * time.Second) // it shoots at 1 s, before which it was not hastened, and then twice a second
		g.wantLost(hp{2: 40})
	},
	"Shot that splits": func(g *game) {
		g.hero()
		g.enemies(4, 0, 7, 0, 5.5, 2, 5.5, -2)
		g.cast("split_shot", ahead, time.Second)
		g.wantLost(hp{2: 20, 3: 5, 4: 5, 5: 5})
	},
	"Chain lightning": func(g *game) {
		g.hero()
		g.enemies(4, 0, 4, 3, 7, 4, 10, 4, 13, 4)
		g.ally(0, -1)
		g.do(g.Start(7, "lightning", atTwo))
		g.cast("lightning", atTwo, time.Second)
		g.wantLost(hp{2: 80, 3: 60, 4: 45, 5: 33.75})
	},
	"Lob that leaves a puddle": func(g *game) {
		g.hero()
		g.enemies(2, 0, 7, 1, 7, -3)
		g.walls(wall(4, -5, 4, 5))
		g.cast("flask", behavior.FromPoint(7, 0), 4*time.Second)
		g.wantLost(hp{3: 20})
	},
	"Boomerang": func(g *game) {
		g.hero()
		g.enemy(4, 0)
		g.cast("boomerang", ahead, 2*beat)
		g.do(g.Steer(1, -1, 0.2))
		g.wait(6 * beat)
		g.wantLost(hp{2: 30})
		same(g.t, g.World().ActiveProjectileCount(), 0)
		same(g.t, g.World().Modified(1, "moveSpeed", 4), 6)
	},
	"Orbiting blades": func(g *game) {
		g.hero()
		g.enemies(1, 1.73, 0, -1, 21, 1.73)
		g.cast("blades", noInput, 2*time.Second)
		g.wantLost(hp{2: 18})
		g.put(1, 20, 0)
		g.wait(3 * time.Second)
		g.wantLost(hp{4: 18})
	},
	"Shotgun that walls block": func(g *game) {
		g.hero()
		g.enemies(4, 1.4, 4, -1.4, 3.31, 0)
		g.walls(wall(3, -0.2, 3, 3))
		g.cast("shotgun", ahead, 2*beat)
		g.wantLost(hp{3: 8})
	},
	"Bullet that bounces": func(g *game) {
		g.hero()
		g.enemies(8, 0, 4, 4)
		g.walls(wall(-1, 2, 20, 2), wall(-1, -2, 20, -2))
		g.cast("ricochet", behavior.FromDirection(1, 1), time.Second)
		g.wantLost(hp{2: 12})
		g.put(2, 12, 0) // after a third bounce
		g.cast("ricochet", behavior.FromDirection(1, 1), 2*time.Second)
		g.wantLost(hp{})
	},
	"Weapon that fires by itself": func(g *game) {
		g.hero("wand")
		g.enemies(0, 5, 6, 0, -3, 0)
		g.walls(wall(-2, -1, -2, 1))
		g.do(g.World().SetAmount(2, "hp", 20))
		g.cast("draw_bow", behavior.FromDirection(0, -1), 3*time.Second+2*beat)
		g.wantLost(hp{2: 20, 3: 10})
	},
	"Three charges of ammunition": func(g *game) {
		g.hero()
		for left := range 3 {
			same(g.t, g.World().Charges(1, "revolver"), 3-left)
			g.cast("revolver", ahead, beat)
		}
		g.wait(2 * beat)
		refused(g.t, g.Start(1, "revolver", ahead), behavior.ErrCooldown)
		for _, charges := range []int{0, 1, 2, 3, 3} {
			same(g.t, g.World().Charges(1, "revolver"), charges)
			g.wait(6 * beat)
		}
	},
	"Shot that charges while held": func(g *game) {
		g.hero()
		g.enemies(5, 0, 0, 5)
		g.cast("draw_bow", ahead, 2*beat)
		g.do(g.Release(1, behavior.FromDirection(0, 1)))
		g.wait(beat)
		g.wantLost(hp{3: 20})
		g.cast("draw_bow", ahead, 3*time.Second)
		g.wantLost(hp{2: 50})
		refused(g.t, g.Release(1, noInput), behavior.ErrNotHeld)
	},
	"Beam that breaks out of range": func(g *game) {
		g.hero()
		g.enemy(5, 0)
		g.cast("beam", atTwo, 2*beat)
		g.put(2, 8, 0)
		g.wait(beat)
		g.put(2, 9, 0)
		g.wait(beat)
		g.put(2, 5, 0)
		g.wait(2 * time.Second)
		g.wantLost(hp{2: 15})
		g.cast("beam", atTwo, 3*time.Second)
		g.wantLost(hp{2: 40})
	},
	"Hook": func(g *game) {
		g.hero()
		g.enemies(6, 0, 8, 0)
		g.cast("hook", ahead, time.Second)
		same(g.t, g.place(2), at(0.6, 0))
		same(g.t, g.place(3), at(8, 0))
	},
	"Taunt": func(g *game) {
		g.hero()
		g.enemy(0, 1.5, "wand")
		g.ally(0, 2.5)
		chaser := g.unit(2, 4, 0)
		chaser.Chase = 5
		g.do(g.Add(chaser))
		g.ally(30, 0)
		g.cast("challenge", noInput, 0)
		g.do(g.Start(2, "jab", behavior.FromTarget(3)))
		g.wait(6 * beat)
		g.wantLost(hp{1: 30})
		same(g.t, g.place(4), at(0.6, 0))
		g.wait(time.Second)
		clear(g.lost)
		g.do(g.Start(2, "jab", behavior.FromTarget(3)))
		g.wait(time.Second)
		g.wantLost(hp{3: 30})
		same(g.t, g.place(4).X > 6, true)
	},
	"Turret that can be killed": func(g *game) {
		g.hero()
		g.enemy(6, 0)
		g.cast("build_turret", behavior.FromPoint(5, 0), 2*time.Second+beat)
		g.wantLost(hp{2: 20})
		for range 2 {
			g.do(g.Start(2, "jab", behavior.FromTarget(1001)))
			g.wait(beat)
		}
		g.wait(2 * time.Second)
		g.wantLost(hp{1001: 40})
		same(g.t, len(g.World().Actors(nil)), 2)
	},
}
