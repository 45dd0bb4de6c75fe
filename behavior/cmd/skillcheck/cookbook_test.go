package main

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/cookbooktest"
)

const (
	ms           = time.Millisecond
	cookbookPage = "../../../docs/cookbook.md"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../../docs/" + name)
	ok(t, err)
	return string(data)
}

// cookbook writes the page's JSON as the catalog t, and returns its directory.
func cookbook(t *testing.T) string {
	t.Helper()
	book := cookbooktest.Read(t, cookbookPage)
	return catalogDir(t, book.Behaviors, book.FlyObjects, book.Buffs)
}

func TestCookbookPassesCheckAndSchemas(t *testing.T) {
	dir := cookbook(t)
	wantRun(t, 0, "1 catalog: 0 faults, 0 warnings", "check", "--strict", dir)
	for _, file := range []string{"skill", "flyobj", "buff"} {
		f, err := os.Open(dir + "/t_" + file + ".json")
		ok(t, err)
		doc, err := jsonschema.UnmarshalJSON(f)
		ok(t, errors.Join(err, f.Close()))
		ok(t, jsonschema.NewCompiler().MustCompile("../../schema/"+file+".schema.json").Validate(doc))
	}
}

// Package combat tests the recipes of the other sections.
func TestCookbookBasics(t *testing.T) {
	c := loadDir(t, cookbook(t), "t")
	headings := cookbooktest.Read(t, cookbookPage).Basics
	if len(headings) != len(recipes) {
		t.Errorf("the page has %d recipes, and %d are tested", len(headings), len(recipes))
	}
	for _, heading := range headings {
		t.Run(heading, func(t *testing.T) {
			g := &game{T: t, World: behavior.NewWorld(behavior.Options{}), hp: make(hp)}
			ok(t, g.RegisterCatalog(c))
			g.add(casterTeam, 0, 0)
			recipe := recipes[heading]
			if recipe == nil {
				t.Fatal("this recipe has no test")
			}
			recipe(g)
		})
	}
}

type hp = map[behavior.ActorID]float32

// game numbers its actors from 1, the caster.
type game struct {
	*testing.T
	*behavior.World
	hp       hp       // the changes since the last wantHP
	requests []string // of other kinds
}

func (g *game) add(team int32, x, z float32) {
	id := behavior.ActorID(len(g.Actors(nil)) + 1)
	ok(g.T, g.AddActor(behavior.Actor{ID: id, Catalog: "t", Team: team, Position: geom.Vec3{X: x, Z: z}, Radius: 0.3}))
}

func (g *game) enemies(xz ...float32) {
	for i := 0; i < len(xz); i += 2 {
		g.add(enemyTeam, xz[i], xz[i+1])
	}
}

func (g *game) put(id behavior.ActorID, x, z float32) {
	a, _ := g.Actor(id)
	a.Position = geom.Vec3{X: x, Z: z}
	ok(g.T, g.UpdateActor(a))
}

// cast starts a behavior of actor 1, and waits.
func (g *game) cast(id string, in behavior.Input, wait time.Duration) {
	g.Helper()
	ok(g.T, g.StartBehavior(1, id, in))
	g.wait(wait)
}

func (g *game) wait(d time.Duration) {
	for ; d > 0; d -= step {
		g.Tick(min(d, step))
	}
	for _, e := range g.DrainEvents(nil) {
		switch {
		case e.Kind == behavior.AttributeEffectRequested && e.Name == "hp":
			g.hp[e.Target] += e.Value
		case e.Kind == behavior.DisplaceRequested:
			g.requests = append(g.requests, fmt.Sprintf("move %d by %v,%v in %v", e.Target, e.Value*e.Direction.X, e.Value*e.Direction.Z, e.Duration))
		case e.Kind == behavior.CustomRequested:
			g.requests = append(g.requests, e.Name+" "+e.Params)
		}
	}
}

func (g *game) wantHP(want hp) {
	g.Helper()
	same(g.T, g.hp, want)
	clear(g.hp)
}

func (g *game) refuses(err, want error) {
	g.Helper()
	if !errors.Is(err, want) {
		g.Errorf("got %v, want %v", err, want)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

var (
	ahead   = behavior.FromDirection(1, 0)
	atTwo   = behavior.FromTarget(2)
	noInput behavior.Input
)

var recipes = map[string]func(g *game){
	"Jab": func(g *game) {
		g.enemies(1, 0, -1, 0)
		ok(g.T, g.SetWalls([]behavior.Wall{{From: geom.Vec3{X: -0.5, Z: -1}, To: geom.Vec3{X: -0.5, Z: 1}}}))
		g.cast("jab", atTwo, time.Second)
		g.cast("jab", behavior.FromTarget(3), time.Second)
		g.wantHP(hp{2: -20})
	},
	"Stun": func(g *game) {
		g.enemies(1, 0)
		back := behavior.FromDirection(-1, 0)
		ok(g.T, g.StartBehavior(2, "swing", back))
		g.cast("bash", atTwo, 1599*ms)
		g.wantHP(hp{})
		g.refuses(g.CanStart(2, "swing", back), behavior.ErrBlocked)
		g.wait(ms)
		ok(g.T, g.CanStart(2, "swing", back))
	},
	"Slow": func(g *game) {
		g.enemies(3, 0, 5, 0)
		g.cast("frost_nova", noInput, 2999*ms)
		same(g.T, []float32{g.Modified(1, "moveSpeed", 5), g.Modified(2, "moveSpeed", 5), g.Modified(3, "moveSpeed", 5)}, []float32{5, 3, 5})
		g.wait(ms)
		same(g.T, g.Modified(2, "moveSpeed", 5), 5)
	},
	"Stacking poison": func(g *game) {
		g.enemies(1, 0)
		for _, damage := range []float32{-2, -4, -6, -6} {
			g.cast("venom_stab", atTwo, time.Second)
			g.wantHP(hp{2: damage})
		}
		g.wait(10 * time.Second)
		g.wantHP(hp{2: -18})
	},
	"Homing bolt": func(g *game) {
		g.enemies(10, 0)
		g.cast("seek", atTwo, 400*ms)
		g.put(2, 8, 6)
		g.wait(3 * time.Second)
		g.wantHP(hp{2: -25})
	},
	"Volley": func(g *game) {
		g.enemies(4, 0, 5, 0, 6, 0, 5, 1.34, 5, -1.34, 5, 2.89, 5, -2.89, 5, 5)
		g.cast("volley", ahead, time.Second)
		g.wantHP(hp{2: -8, 3: -8, 5: -8, 6: -8, 7: -8, 8: -8})
	},
	"Ground blast": func(g *game) {
		g.enemies(8, 1, 1, 0)
		there := behavior.FromPoint(8, 0)
		ok(g.T, g.SetAmount(1, "mana", 50))
		g.refuses(g.CanStart(1, "meteor", behavior.FromPoint(11, 0)), behavior.ErrRange)
		g.cast("meteor", there, 9999*ms)
		g.wantHP(hp{2: -50})
		same(g.T, g.requests, []string{"move 2 by 0,2 in 200ms"})
		g.refuses(g.CanStart(1, "meteor", there), behavior.ErrCooldown)
		g.wait(ms)
		g.refuses(g.CanStart(1, "meteor", there), behavior.ErrCost)
		same(g.T, g.Amount(1, "mana"), 20)
	},
	"Grenade": func(g *game) {
		g.enemies(2, 0, 6, 2)
		g.cast("lob", ahead, 1200*ms)
		g.wantHP(hp{3: -35})
	},
	"Trap": func(g *game) {
		g.enemies(3, 0)
		g.cast("set_trap", noInput, 10*time.Second)
		g.put(1, -5, 0)
		same(g.T, g.HasTag(2, "stun"), false)
		g.put(2, 0.5, 0)
		g.wait(step)
		same(g.T, g.HasTag(2, "stun"), true)
		same(g.T, g.ActiveProjectileCount(), 0)
	},
	"Heal": func(g *game) {
		g.add(casterTeam, 3, 0)
		g.enemies(2, 0)
		g.cast("mend", atTwo, 500*ms)
		g.wantHP(hp{2: 30})
		g.cast("mend", behavior.FromTarget(3), 5*time.Second)
		g.wantHP(hp{2: 15})
		g.cast("mend", behavior.FromTarget(1), 5*time.Second)
		g.wantHP(hp{1: 45})
	},
	"Dispel": func(g *game) {
		for _, buff := range []string{"stunned", "poison", "chilled", "regrowth"} {
			ok(g.T, g.ApplyBuff(1, "t", buff, 0))
		}
		g.cast("cleanse", noInput, 0)
		same(g.T, g.ActiveBuffCount(1), 2)
		g.refuses(g.ApplyBuff(1, "t", "poison", 0), behavior.ErrImmune)
		g.wait(2 * time.Second)
		g.wantHP(hp{1: 10})
		ok(g.T, g.ApplyBuff(1, "t", "poison", 0))
	},
	"Time bomb": func(g *game) {
		g.enemies(1.5, 0, 3, 0, 5, 0)
		g.cast("plant_bomb", atTwo, 3*time.Second)
		g.wantHP(hp{2: -60, 3: -60})
		g.cast("plant_bomb", atTwo, time.Second)
		ok(g.T, g.StartBehavior(2, "cleanse", noInput))
		g.wait(5 * time.Second)
		g.wantHP(hp{})
	},
	"Anything else": func(g *game) {
		g.cast("call_wolves", noInput, time.Second)
		same(g.T, g.requests, []string{`summon {"unit":"wolf","count":2}`})
	},
}
