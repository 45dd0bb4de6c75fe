package arena

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func expect[T comparable](t failer, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// stage is a match that a test plays by hand. The players are 1, 2, 3..., so odd
// ones are in team 0, and a player's id is also its actor's.
type stage struct {
	t failer
	*framework.Match
	*State
	log     []behavior.Event
	deaths  []string
	clients map[framework.PlayerID]*framework.ClientDriver
}

// seating seats one player for each of the classes, which commas separate.
func seating(classes string, params map[string]string) framework.Config {
	cfg := framework.Config{Params: params}
	for i, class := range strings.Split(classes, ",") {
		cfg.Seats = append(cfg.Seats, framework.Seat{Player: framework.Player{ID: framework.PlayerID(i + 1)}, Private: []byte(class)})
	}
	return cfg
}

var shared = Game()

func newStage(t failer, classes string) *stage { return stageOf(t, shared, seating(classes, nil)) }

func stageOf(t failer, game framework.Game, cfg framework.Config) *stage {
	t.Helper()
	m, err := framework.NewMatch(game, cfg, framework.MatchOptions{})
	must(t, err)
	s := &stage{t: t, Match: m, State: framework.StateOf[State](m), clients: map[framework.PlayerID]*framework.ClientDriver{}}
	s.run(0)
	return s
}

func (s *stage) run(d time.Duration) {
	s.t.Helper()
	for step := range s.Advance(s.Now() + d) {
		s.settle(step)
	}
}

func (s *stage) settle(step *framework.Step) {
	s.t.Helper()
	must(s.t, step.Failure)
	for _, o := range step.Outputs {
		if client := s.clients[o.To]; client != nil {
			must(s.t, client.Deliver(o.Delivery))
		}
		switch {
		case o.To != 0 || o.Kind != framework.DeliveryEvent:
		case o.Opcode == opDeath:
			s.deaths = append(s.deaths, s.Game().EventText(o.Message))
		case o.Opcode == opEvents:
			var err error
			s.log, err = behavior.DecodeEvents(s.log, o.Payload)
			must(s.t, err)
		}
	}
}

// send returns the code with which m is refused, or 0.
func (s *stage) send(id framework.PlayerID, m framework.Message) int32 {
	s.t.Helper()
	return s.apply(framework.Input[framework.Message]{Kind: framework.InputCommand, Player: id, Command: m})
}

func (s *stage) apply(in framework.Input[framework.Message]) int32 {
	s.t.Helper()
	step, err := s.Apply(in)
	must(s.t, err)
	s.settle(step)
	if step.Refusal != nil {
		return step.Refusal.Code
	}
	return 0
}

func (s *stage) presence(id framework.PlayerID, p framework.Presence) {
	s.t.Helper()
	s.apply(framework.Input[framework.Message]{Kind: framework.InputPresence, Player: id, Presence: p})
}

func move(x, z float32) framework.Message {
	return Command{Kind: opMove, Vector: geom.Vec3{X: x, Z: z}}.message()
}

func cast(slot uint8, x, z float32) framework.Message {
	return Command{Kind: opCast, Slot: slot, Vector: geom.Vec3{X: x, Z: z}}.message()
}

func (s *stage) do(id framework.PlayerID, m framework.Message) {
	s.t.Helper()
	expect(s.t, "refusal of "+s.Game().InputText(framework.Input[framework.Message]{Kind: framework.InputCommand, Player: id, Command: m}), s.send(id, m), 0)
}

func (s *stage) place(id framework.PlayerID, x, z float32) *player {
	s.t.Helper()
	p := s.playerByID(id)
	p.body.Position = geom.Vec3{X: x, Z: z}
	must(s.t, s.world.UpdateActor(p.body))
	s.beginStep()
	return p
}

func (s *stage) seenBy(id framework.PlayerID) *View {
	s.t.Helper()
	d, err := s.View(id)
	must(s.t, err)
	var v View
	must(s.t, v.Decode(d.Payload))
	return &v
}

// connect has a new client take a seat in the match under way, or watch it.
func (s *stage) connect(id framework.PlayerID) *Client {
	s.t.Helper()
	game := s.Game()
	client, err := game.NewClient(game.Env(nil))
	must(s.t, err)
	driver := framework.NewClientDriver(client, framework.ClientConfig{Self: id, Env: game.Env(nil)})
	s.clients[id] = driver
	view, err := s.View(id)
	must(s.t, err)
	must(s.t, driver.Deliver(view))
	s.flush(id)
	return client.(*Client)
}

// flush applies what a client has sent, and returns how many commands that was.
func (s *stage) flush(id framework.PlayerID) int {
	s.t.Helper()
	commands := s.clients[id].Drain(nil)
	for _, c := range commands {
		s.do(id, framework.Message{Opcode: c.GameOpcode, Payload: c.Payload})
	}
	return len(commands)
}

// blows returns the requests to change health so far.
func (s *stage) blows() (blows []behavior.Event) {
	for _, e := range s.log {
		if e.Kind == behavior.AttributeEffectRequested && e.Name == attrHealth {
			blows = append(blows, e)
		}
	}
	return blows
}

// gameWith returns the arena with some of its catalog files replaced.
func gameWith(t failer, files map[string]string) framework.Game {
	game, assets := shared, fstest.MapFS{}
	names, err := fs.Glob(game.Assets, "*.json")
	must(t, err)
	for _, name := range names {
		data, err := fs.ReadFile(game.Assets, name)
		must(t, err)
		assets[name] = &fstest.MapFile{Data: data}
	}
	for name, text := range files {
		assets[name] = &fstest.MapFile{Data: []byte(text)}
	}
	game.Assets = assets
	return game
}

// watchBots plays a match between bots, and calls see after each step.
func watchBots(t failer, opts framework.PlayOptions, see func(m *framework.Match, s *State, step *framework.Step)) framework.Result {
	t.Helper()
	opts.SkipHashes = true
	opts.OnStep = func(m *framework.Match, step *framework.Step) error {
		see(m, framework.StateOf[State](m), step)
		return nil
	}
	result, err := framework.Play(shared, opts)
	must(t, err)
	return result
}
