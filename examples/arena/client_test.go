package arena

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
)

// showing lists the casts, buffs, cooldowns and projectiles of a world, exactly.
func showing(w *behavior.World) string {
	var l lines
	l.add("at %v", w.Now())
	for _, a := range w.Actors(nil) {
		cast, _ := w.ActiveBehavior(a.ID)
		l.add("%d %v %v: %v %v %v", a.ID, a.Position, a.Dead, cast, w.Buffs(nil, a.ID), w.Cooldowns(nil, a.ID))
	}
	l.add("%v", w.Projectiles(nil))
	return l.String()
}

func expectInStep(t failer, who string, c *Client, server *behavior.World) {
	t.Helper()
	world, ok := c.World()
	expect(t, who+" is in step", ok, true)
	expect(t, who+" shows", showing(world), showing(server))
}

func TestJoiningInMidCast(t *testing.T) {
	s := newStage(t, "mage,fighter,mage,fighter")
	s.place(1, 0, 0)
	s.place(2, 7, 0)
	s.place(3, 0, 3)
	early := s.connect(1)
	must(t, early.Cast(slotBolt, 7, 0))
	s.flush(1)
	s.run(time.Second)
	s.do(2, move(0, 1))
	s.do(3, cast(slotBolt, 7, 0))
	s.do(1, cast(slotBlast, 7, 0))
	s.run(450 * time.Millisecond)

	var shown []string
	client, err := shared.NewClient(shared.Env(nil))
	must(t, err)
	late := client.(*Client)
	late.Show = func(e behavior.Event) {
		if e.Kind == behavior.TimelineAnimation || e.Kind == behavior.TimelineEffect {
			shown = append(shown, e.Name)
		}
	}
	s.clients[4] = framework.NewClientDriver(late, framework.ClientConfig{Self: 4})
	s.presence(4, framework.Dropped)
	s.presence(4, framework.Returned)
	s.flush(4)
	expect(t, "what is playing", strings.Join(shown, " "), "channel poison_cloud venom_bolt")

	for range 5 * tickRate {
		expectInStep(t, "the early client", early, s.world)
		expectInStep(t, "the late client", late, s.world)
		s.run(tickLength)
	}
	expect(t, "own seat", late.View().Seat, 3)
}

// A spectator who comes at any time, and one who was there from the start, show
// what the server has after every step of a match between bots.
func TestSpectatorsShowTheServersWorld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		opts := framework.PlayOptions{
			Seed: rapid.Uint64().Draw(t, "seed"), Players: rapid.IntRange(2, 6).Draw(t, "players"),
			Params: map[string]string{"time": "12s", "respawn": "1s"},
		}
		arrivals := []int64{0, rapid.Int64Range(1, 200).Draw(t, "step")}
		var clients []*Client
		var drivers []*framework.ClientDriver
		watchBots(t, opts, func(m *framework.Match, s *State, step *framework.Step) {
			if slices.Contains(arrivals, step.Index) {
				client, err := shared.NewClient(shared.Env(nil))
				must(t, err)
				clients = append(clients, client.(*Client))
				drivers = append(drivers, framework.NewClientDriver(client, framework.ClientConfig{}))
			}
			for i, driver := range drivers {
				for _, o := range step.Outputs {
					if o.To == 0 {
						must(t, driver.Deliver(o.Delivery))
					}
				}
				if _, loaded := clients[i].World(); loaded || i == 0 || step.Result != nil {
					expectSameAction(t, clients[i], s.world)
				}
			}
		})
	})
}

// expectSameAction is expectInStep, quick enough for every step of many matches.
func expectSameAction(t failer, c *Client, server *behavior.World) {
	t.Helper()
	w, same := c.World()
	same = same && slices.Equal(w.Projectiles(nil), server.Projectiles(nil))
	for _, a := range server.Actors(nil) {
		ours, _ := w.ActiveBehavior(a.ID)
		theirs, _ := server.ActiveBehavior(a.ID)
		same = same && ours == theirs && slices.Equal(w.Buffs(nil, a.ID), server.Buffs(nil, a.ID))
	}
	if !same {
		expectInStep(t, "the client", c, server)
	}
}

func TestAClientCatchesUp(t *testing.T) {
	for name, interrupt := range map[string]func(s *stage){
		"after a reconnection within one tick": func(s *stage) {
			driver := s.clients[1]
			delete(s.clients, 1)
			s.presence(1, framework.Dropped)
			s.do(2, cast(slotVolley, 0, 0))
			s.clients[1] = driver
			s.presence(1, framework.Returned)
		},
		"after missing some ticks": func(s *stage) {
			driver := s.clients[1]
			delete(s.clients, 1)
			s.do(2, cast(slotVolley, 0, 0))
			s.run(300 * time.Millisecond)
			s.clients[1] = driver
			s.run(tickLength)
			expect(t, "requests", s.flush(1), 1)
		},
		"after damaged events": func(s *stage) {
			damaged := framework.Delivery{Kind: framework.DeliveryEvent, Message: framework.Message{Opcode: opEvents, Payload: []byte{1, 9}}}
			must(t, s.clients[1].Deliver(damaged))
			s.do(2, cast(slotVolley, 0, 0))
			expect(t, "requests", s.flush(1), 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "fighter,mage")
			client := s.connect(1)
			interrupt(s)
			s.run(300 * time.Millisecond)
			expect(t, "shards in flight", s.world.ActiveProjectileCount(), 5)
			expectInStep(t, "the client", client, s.world)
			expect(t, "further requests", s.flush(1), 0)
		})
	}
}

func TestOnlyFollowersGetTheWorldsEvents(t *testing.T) {
	s := newStage(t, "fighter,mage,mage")
	client := s.connect(2)
	must(t, client.Move(0, -1))
	s.flush(2)
	step, err := s.Apply(framework.Input[framework.Message]{Kind: framework.InputCommand, Player: 1, Command: cast(slotSlash, 0, 0)})
	must(t, err)
	var got []framework.PlayerID
	for _, o := range step.Outputs {
		got = append(got, o.To)
	}
	slices.Sort(got)
	expect(t, "recipients", fmt.Sprint(got), "[0 2]")
	expect(t, "the client's move", s.seenBy(2).Heading, geom.Vec3{Z: -1})
}
