package behavior_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures"
)

func TestMain(m *testing.M) { proptest.Main(m) }

const ms = time.Millisecond

// tester is what testing.T, testing.B and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantErr(t tester, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func equal[T any](t tester, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func near[T float32 | time.Duration](t tester, got, want, tolerance T) {
	t.Helper()
	if ok := got >= want-tolerance && got <= want+tolerance; !ok {
		t.Fatalf("got %v, want %v within %v", got, want, tolerance)
	}
}

// sameEvents compares wire forms, which unlike == tell 0 from -0.
func sameEvents(t tester, got, want []Event) {
	t.Helper()
	if !slices.Equal(AppendEvents(nil, got), AppendEvents(nil, want)) {
		equal(t, transcript(got), transcript(want))
		t.Fatalf("the events differ in the sign of a zero")
	}
}

func transcript(events []Event) []string { return each(events, Event.String) }

func each[A, B any](in []A, f func(A) B) []B {
	var out []B
	for _, a := range in {
		out = append(out, f(a))
	}
	return out
}

func only(events []Event, kinds ...EventKind) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !slices.Contains(kinds, e.Kind) })
}

func without(events []Event, kinds ...EventKind) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return slices.Contains(kinds, e.Kind) })
}

func kinds(events []Event) []EventKind {
	return each(events, func(e Event) EventKind { return e.Kind })
}
func targets(events []Event) []ActorID {
	return each(events, func(e Event) ActorID { return e.Target })
}
func times(events []Event) []time.Duration {
	return each(events, func(e Event) time.Duration { return e.Time })
}
func names(events []Event) []string   { return each(events, func(e Event) string { return e.Name }) }
func values(events []Event) []float32 { return each(events, func(e Event) float32 { return e.Value }) }
func reasons(events []Event) []StopReason {
	return each(events, func(e Event) StopReason { return e.Reason })
}

func at(x, z float32) geom.Vec3 { return geom.Vec3{X: x, Z: z} }

func fighterFiles(t tester) (files [3][]byte) {
	for i, name := range []string{"skill", "flyobj", "buff"} {
		var err error
		files[i], err = fs.ReadFile(testfixtures.Files, "fighter/fighter_"+name+".json")
		must(t, err)
	}
	return files
}

// fighter loads the fighter catalog, after replacing each old text with the new
// one that follows it.
func fighter(t tester, oldNew ...string) *Catalog {
	t.Helper()
	files := fighterFiles(t)
	for i, f := range files {
		files[i] = []byte(strings.NewReplacer(oldNew...).Replace(string(f)))
	}
	c, err := LoadCatalog("fighter", files[0], files[1], files[2])
	must(t, err)
	return c
}

// book is a catalog of the type "t", given as the items of its three lists.
type book struct{ skills, flies, buffs string }

func (b book) load() (*Catalog, error) {
	return LoadCatalog("t",
		[]byte(`{"type":"t","behaviors":[`+b.skills+`]}`),
		[]byte(`{"type":"t","flyObjects":[`+b.flies+`]}`),
		[]byte(`{"type":"t","buffs":[`+b.buffs+`]}`))
}

func (b book) catalog(t tester) *Catalog {
	t.Helper()
	c, err := b.load()
	must(t, err)
	return c
}

// instant is the behavior "go", which at time 0 runs one logic effect.
func instant(effect string) string {
	return `{"id":"go","duration":0.1,"timeline":[{"kind":"LogicEffect","effectId":"e"}],
		"logicEffects":[{"id":"e",` + effect + `}]}`
}

const (
	// shoot is the behavior "go", which at time 0 spawns the fly object "shot".
	shoot = `{"id":"go","duration":0.1,"timeline":[{"kind":"Projectile","flyObjectId":"shot"}]}`

	onOwner = `"shape":"Locked","target":"Owner"`
	hurts   = `"effects":[{"type":"Attribute","attribute":"hp","value":-1}]`
)

// stage is a world whose calls must succeed.
type stage struct {
	*World
	t   tester
	typ string
}

// newStage has actor 1 of team 1 at the origin, facing +X.
func newStage(t tester, opts Options, c *Catalog) stage {
	t.Helper()
	s := stage{NewWorld(opts), t, c.Type()}
	must(t, s.RegisterCatalog(c))
	s.add(1, 1, 0, 0)
	return s
}

// duel also has actor 2 of team 2 at (1,0,0).
func duel(t tester, mode Mode, c *Catalog) stage {
	t.Helper()
	s := newStage(t, Options{Mode: mode}, c)
	s.add(2, 2, 1, 0)
	return s
}

func (s stage) add(id ActorID, team int32, x, z float32) {
	s.t.Helper()
	must(s.t, s.AddActor(Actor{ID: id, Catalog: s.typ, Team: team, Position: at(x, z), Forward: at(1, 0), Radius: 0.3}))
}

func (s stage) change(id ActorID, f func(*Actor)) {
	s.t.Helper()
	a, _ := s.Actor(id)
	f(&a)
	must(s.t, s.UpdateActor(a))
}

func (s stage) move(id ActorID, x, z float32) { s.change(id, func(a *Actor) { a.Position = at(x, z) }) }
func (s stage) kill(id ActorID)               { s.change(id, func(a *Actor) { a.Dead = true }) }

func (s stage) drain() []Event { return s.DrainEvents(nil) }

func (s stage) start(id ActorID, behavior string, in Input) []Event {
	s.t.Helper()
	must(s.t, s.StartBehavior(id, behavior, in))
	return s.drain()
}

func (s stage) apply(target ActorID, buff string, source ActorID) []Event {
	s.t.Helper()
	must(s.t, s.ApplyBuff(target, s.typ, buff, source))
	return s.drain()
}

func (s stage) tick(dt time.Duration) []Event {
	s.Tick(dt)
	return s.drain()
}

func (s stage) ticks(total, step time.Duration) (events []Event) {
	for ; total > 0; total -= step {
		events = append(events, s.tick(min(step, total))...)
	}
	return events
}

// refuses checks that a start fails, that CanStart agrees, and that nothing changes.
func (s stage) refuses(id ActorID, behavior string, in Input, want error) {
	s.t.Helper()
	s.drain()
	before := s.AppendState(nil)
	wantErr(s.t, s.CanStart(id, behavior, in), want)
	wantErr(s.t, s.StartBehavior(id, behavior, in), want)
	equal(s.t, s.AppendState(nil), before)
	equal(s.t, s.drain(), nil)
}
