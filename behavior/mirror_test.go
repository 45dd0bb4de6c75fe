package behavior_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/protocol"
)

// picture is what a client draws.
type picture struct {
	Casts       []Cast
	Buffs       []Buff
	Cooldowns   []Cooldown
	Projectiles []Projectile
}

func pictureOf(w *World) (p picture) {
	for _, a := range w.Actors(nil) {
		if c, ok := w.ActiveBehavior(a.ID); ok {
			p.Casts = append(p.Casts, c)
		}
		p.Buffs, p.Cooldowns = w.Buffs(p.Buffs, a.ID), w.Cooldowns(p.Cooldowns, a.ID)
	}
	p.Projectiles = w.Projectiles(nil)
	return p
}

func samePicture(t tester, got, want *World) {
	t.Helper()
	g, w := pictureOf(got), pictureOf(want)
	if !slices.Equal(g.Casts, w.Casts) || !slices.Equal(g.Buffs, w.Buffs) ||
		!slices.Equal(g.Cooldowns, w.Cooldowns) || !slices.Equal(g.Projectiles, w.Projectiles) {
		equal(t, g, w)
	}
}

func join(t tester, server *World, c *Catalog) *World {
	t.Helper()
	client := NewWorld(Options{Mode: ClientPresentation})
	must(t, client.RegisterCatalog(c))
	must(t, client.LoadView(server.AppendView(nil, ViewFilter{})))
	return client
}

func mirror(t tester, client *World, events []Event) {
	t.Helper()
	received, err := DecodeEvents(nil, AppendEvents(nil, events))
	must(t, err)
	for _, e := range received {
		must(t, client.Mirror(e))
	}
}

// follow brings a client up to the server's clock and actors.
func follow(t tester, client, server *World, events []Event) {
	t.Helper()
	mirror(t, client, events)
	client.Tick(server.Now() - client.Now())
	for _, a := range client.Actors(nil) {
		if _, ok := server.Actor(a.ID); !ok {
			client.RemoveActor(a.ID)
		}
	}
	for _, a := range server.Actors(nil) {
		if client.UpdateActor(a) != nil {
			must(t, client.AddActor(a))
		}
	}
}

func TestClientsShowWhatTheServerHasWheneverTheyJoin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{T: t, homing: true}
		s := a.script(4)
		s.opts.Mode = pick(a, ServerLogic, Standalone)
		server := s.world(t)
		clients, late := []*World{join(t, server, s.catalog)}, a.number(0, len(s.turns)-1)
		send := func() {
			events := server.DrainEvents(nil)
			for _, client := range clients {
				follow(t, client, server, events)
				samePicture(t, client, server)
				must(t, client.Restore(client.AppendState(nil)))
			}
		}
		for i, turn := range s.turns {
			_ = turn.call(server)
			send()
			if i == late {
				clients = append(clients, join(t, server, s.catalog))
			}
			server.Tick(turn.wait)
			send()
		}
	})
}

func TestMirrorAddsWhatTheServerLeavesOut(t *testing.T) {
	c := fighter(t)
	server, whole := duel(t, ServerLogic, c), duel(t, Standalone, c)
	client := join(t, server.World, c)
	want := append(whole.start(1, "slash", east), whole.ticks(4*time.Second, 50*ms)...)
	mirror(t, client, server.start(1, "slash", east))
	for range 80 {
		follow(t, client, server.World, server.tick(50*ms))
	}
	sameEvents(t, client.DrainEvents(nil), want)
}

func TestMirrorCatchesUp(t *testing.T) {
	c := fighter(t)
	server := duel(t, ServerLogic, c)
	server.move(2, 20, 0)
	client := join(t, server.World, c)
	events := append(server.start(1, "slash", east), server.tick(400*ms)...)
	client.Tick(450 * ms)
	mirror(t, client, events)
	server.Tick(50 * ms)
	samePicture(t, client, server.World)
	equal(t, times(only(client.DrainEvents(nil), TimelineAnimation, ProjectileSpawned)), []time.Duration{0, 320 * ms})
}

func TestViewReplaysWhatIsStillShowing(t *testing.T) {
	c := book{skills: `{"id":"go","duration":2,"timeline":[{"kind":"Animation","animation":"swing"},
		{"kind":"Effect","prefab":"flash","duration":0.1},{"time":0.5,"kind":"Effect","prefab":"smoke","duration":1},
		{"time":1.5,"kind":"Effect","prefab":"boom"}]}`}.catalog(t)
	server := duel(t, ServerLogic, c)
	server.start(1, "go", east)
	server.tick(time.Second)
	client := join(t, server.World, c)
	events := client.DrainEvents(nil)
	equal(t, names(events), []string{"", "swing", "smoke"})
	equal(t, times(events), []time.Duration{0, 0, 500 * ms})
	client.Tick(500 * ms)
	equal(t, names(client.DrainEvents(nil)), []string{"boom"})
}

func TestViewHidesWhatItShould(t *testing.T) {
	c := fighter(t)
	view := func(seed uint64, x float32) []byte {
		s := newStage(t, Options{Seed: seed}, c)
		s.add(2, 2, x, 0)
		must(t, s.SetAmount(1, "mana", x))
		s.start(2, "slash", east)
		s.tick(400 * ms)
		return s.AppendView(nil, ViewFilter{
			Actor:      func(a Actor) bool { return a.Team == 1 },
			Projectile: func(p Projectile) bool { return p.Position.X < 10 },
		})
	}
	equal(t, view(1, 20), view(2, 30))
	client := duel(t, ClientPresentation, c)
	must(t, client.LoadView(view(1, 5)))
	equal(t, []int{len(client.Actors(nil)), client.ActiveProjectileCount()}, []int{1, 1})
}

func TestClientCastsBesideWhatItMirrors(t *testing.T) {
	c := book{skills: shoot, flies: `{"id":"shot","duration":1}`}.catalog(t)
	server := duel(t, ServerLogic, c)
	client := join(t, server.World, c)
	mirror(t, client, server.start(1, "go", east))
	must(t, client.StartBehavior(2, "go", east))
	must(t, client.Restore(client.AppendState(nil)))
	mirror(t, client, server.tick(time.Second))
	equal(t, client.ActiveProjectileCount(), 0)
}

func TestMirrorRefusals(t *testing.T) {
	c := fighter(t)
	server, client := duel(t, ServerLogic, c), duel(t, ClientPresentation, c)
	started, before := server.start(1, "slash", east)[0], client.AppendState(nil)
	wantErr(t, server.Mirror(started), ErrInvalid)
	wantErr(t, server.LoadView(server.AppendView(nil, ViewFilter{})), ErrInvalid)
	wantErr(t, client.LoadView(before), protocol.ErrMalformed)
	for _, c := range []struct {
		spoil func(*Event)
		want  error
	}{
		{func(e *Event) { e.Catalog = "mage" }, ErrUnknownCatalog},
		{func(e *Event) { e.ID = "stab" }, ErrUnknownID},
		{func(e *Event) { e.Kind = 99 }, ErrInvalid},
		{func(e *Event) { e.Time = -1 }, ErrInvalid},
		{func(e *Event) { e.Instance = 0 }, ErrInvalid},
		{func(e *Event) { e.Direction.X = 2 }, ErrInvalid},
	} {
		e := started
		c.spoil(&e)
		wantErr(t, client.Mirror(e), c.want)
	}
	equal(t, client.AppendState(nil), before)
}
