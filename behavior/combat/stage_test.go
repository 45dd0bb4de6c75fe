package combat_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/cookbooktest"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

const ms = time.Millisecond

type (
	id = behavior.ActorID
	hp = map[id]float32
)

// tester is what testing.T, testing.B and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func ok(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func refused(t tester, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func same[T any](t tester, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 2e-3)); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func at(x, z float32) geom.Vec3 { return geom.Vec3{X: x, Z: z} }

func wall(x1, z1, x2, z2 float32) behavior.Wall {
	return behavior.Wall{From: at(x1, z1), To: at(x2, z2)}
}

func load(t tester, b cookbooktest.Book) *behavior.Catalog {
	t.Helper()
	c, err := behavior.LoadCatalog("t", []byte(`{"type":"t","behaviors":[`+b.Behaviors+`]}`),
		[]byte(`{"type":"t","flyObjects":[`+b.FlyObjects+`]}`), []byte(`{"type":"t","buffs":[`+b.Buffs+`]}`))
	ok(t, err)
	return c
}

func readCookbook(t testing.TB) cookbooktest.Book {
	return cookbooktest.Read(t, "../../docs/cookbook.md")
}

// A pace is one of the ways to run a game, which must all give the same result.
type pace struct {
	tick, step time.Duration
	restores   bool // into a new battle, before every tick and after every call
}

// game numbers its units from 1. Each has 100 hit points and a radius of 0.3. A
// client mirrors it throughout, and must show what the server has.
type game struct {
	*combat.Battle
	t      tester
	opts   combat.Options
	pace   pace
	client *behavior.World
	units  id
	events []behavior.Event
	lost   hp // since the last wantLost, as the client saw it
}

func newGame(t tester, c *behavior.Catalog, p pace) *game {
	g := &game{t: t, pace: p, lost: hp{}, client: behavior.NewWorld(behavior.Options{Mode: behavior.ClientPresentation})}
	g.opts = combat.Options{Catalogs: []*behavior.Catalog{c}, Step: p.step, OnCustom: buildTurret}
	g.Battle = g.fresh()
	ok(t, g.client.RegisterCatalog(c))
	return g
}

func (g *game) fresh() *combat.Battle {
	b, err := combat.New(g.opts)
	ok(g.t, err)
	return b
}

func (g *game) unit(team int32, x, z float32, buffs ...string) combat.Unit {
	g.units++
	return combat.Unit{
		Actor: behavior.Actor{ID: g.units, Catalog: "t", Team: team, Position: at(x, z), Radius: 0.3}, HP: 100, Speed: 4, Buffs: buffs,
	}
}

func (g *game) do(err error) {
	g.t.Helper()
	ok(g.t, err)
	g.sync()
}

func (g *game) hero(buffs ...string)                { g.do(g.Add(g.unit(1, 0, 0, buffs...))) }
func (g *game) ally(x, z float32, buffs ...string)  { g.do(g.Add(g.unit(1, x, z, buffs...))) }
func (g *game) enemy(x, z float32, buffs ...string) { g.do(g.Add(g.unit(2, x, z, buffs...))) }

func (g *game) enemies(xz ...float32) {
	for i := 0; i < len(xz); i += 2 {
		g.enemy(xz[i], xz[i+1])
	}
}

func (g *game) walls(walls ...behavior.Wall) { g.do(g.World().SetWalls(walls)) }

func (g *game) place(who id) geom.Vec3 {
	a, _ := g.World().Actor(who)
	return a.Position
}

func (g *game) put(who id, x, z float32) {
	a, _ := g.World().Actor(who)
	a.Position = at(x, z)
	g.do(g.World().UpdateActor(a))
}

// cast starts a behavior of the hero, and waits.
func (g *game) cast(behaviorID string, in behavior.Input, wait time.Duration) {
	g.t.Helper()
	g.do(g.Start(1, behaviorID, in))
	g.wait(wait)
}

func (g *game) wait(d time.Duration) {
	g.t.Helper()
	for ; d > 0; d -= g.pace.tick {
		g.Tick(min(d, g.pace.tick))
		g.sync()
	}
}

func (g *game) wantLost(want hp) {
	g.t.Helper()
	same(g.t, g.lost, want)
	clear(g.lost)
}

// sync sends the client what has happened, as docs/combat.md says to.
func (g *game) sync() {
	g.t.Helper()
	first := len(g.events)
	g.events = g.DrainEvents(g.events)
	server, client := g.World(), g.client
	ok(g.t, follow(client, behavior.AppendEvents(nil, g.events[first:]), server.Actors(nil), server.Now()))
	for _, e := range client.DrainEvents(nil) {
		if e.Kind == behavior.DamageDealt {
			g.lost[e.Target] += e.Value
		}
	}
	if got, want := pictureOf(client), pictureOf(server); !got.equals(want) {
		same(g.t, got, want)
	}
	if g.pace.restores {
		saved := g.AppendState(nil)
		g.Battle = g.fresh()
		ok(g.t, g.Restore(saved))
	}
}

type picture struct {
	Casts       []behavior.Cast
	Buffs       []behavior.Buff
	Cooldowns   []behavior.Cooldown
	Projectiles []behavior.Projectile
}

func pictureOf(w *behavior.World) (p picture) {
	for _, a := range w.Actors(nil) {
		if c, ok := w.ActiveBehavior(a.ID); ok {
			p.Casts = append(p.Casts, c)
		}
		p.Buffs, p.Cooldowns = w.Buffs(p.Buffs, a.ID), w.Cooldowns(p.Cooldowns, a.ID)
	}
	p.Projectiles = w.Projectiles(nil)
	return p
}

func (p picture) equals(q picture) bool {
	return slices.Equal(p.Casts, q.Casts) && slices.Equal(p.Buffs, q.Buffs) &&
		slices.Equal(p.Cooldowns, q.Cooldowns) && slices.Equal(p.Projectiles, q.Projectiles)
}
