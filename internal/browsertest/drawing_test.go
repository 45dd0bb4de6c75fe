//go:build unix

package browsertest

import (
	"encoding/hex"
	"io/fs"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
)

// viewsOf returns one seat's views of 20 seconds between bots, in hex.
func viewsOf(t *testing.T, seat framework.PlayerID) (views []string) {
	t.Helper()
	_, err := framework.Play(arena.Game(), framework.PlayOptions{
		Params: map[string]string{"time": "20s", "respawn": "1s"},
		OnStep: func(_ *framework.Match, s *framework.Step) error {
			for _, o := range s.Outputs {
				if o.To == seat && o.Kind == framework.DeliveryView {
					views = append(views, hex.EncodeToString(o.Payload))
				}
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return views
}

func arenaModules(t *testing.T) *page {
	t.Helper()
	p := open(t, serve(t, arena.Game()))
	eval[bool](p, `void Object.assign(window, await import("./view.js"), await import("./draw.js"), await import("/minigame/client/timeline.js"), await import("./looks.js"),
		{bytes: (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16))})`)
	return p
}

// flatten lists every field of a view, in the page's units and as JSON decodes them.
func flatten(v *arena.View) (fields []any) {
	add := func(values ...any) { fields = append(fields, values...) }
	radians := func(degrees float32) float64 { return float64(degrees) * math.Pi / 180 }
	add(v.TimeLeft.Seconds(), float64(v.Kills[0]), float64(v.Kills[1]))
	for seat, a := range v.Actors {
		add(float64(a.Player), float64(a.Team), a.Alive, a.Class.String(), float64(a.Position.X), float64(a.Position.Z),
			radians(a.Facing), float64(a.Health), float64(a.Energy))
		if a.Slot != 0 {
			add(float64(a.Slot), a.CastLength.Seconds(), a.CastLeft.Seconds())
		}
		for _, b := range v.Buffs {
			if b.Seat == seat {
				add(b.ID, float64(b.Stacks), b.Left.Seconds())
			}
		}
	}
	for _, p := range v.Projectiles {
		add(float64(p.Instance), p.ID, float64(p.Seat), float64(p.Position.X), float64(p.Position.Z), radians(p.Facing))
	}
	for _, a := range v.Areas {
		add([]string{"sphere", "ring", "sector", "line"}[a.Shape], float64(a.Seat), float64(a.Slot), a.Due.Seconds(),
			float64(a.Position.X), float64(a.Position.Z), radians(a.Facing), float64(a.Radius), float64(a.Size))
	}
	if v.Seat >= 0 {
		add(float64(v.Seat), float64(v.Heading.X), float64(v.Heading.Z), v.Respawn.Seconds())
	}
	for i, wait := range v.Cooldowns {
		add(wait.Seconds(), v.Ready(uint8(i+1)))
	}
	return fields
}

func TestThePageReadsViewsAsGoDoes(t *testing.T) {
	t.Parallel()
	p := arenaModules(t)
	views := slices.Concat(viewsOf(t, -2), viewsOf(t, 0)[:3])
	got := eval[[][]any](p, `%s.map((hex) => (function leaves(value) {
		return typeof value === "object" ? Object.values(value ?? {}).flatMap(leaves) : [value];
	})(decodeView(bytes(hex))))`, views)
	for i := range views {
		var v arena.View
		data, _ := hex.DecodeString(views[i])
		if err := v.Decode(data); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(flatten(&v), got[i], cmpopts.EquateApprox(0, 1e-4)); diff != "" {
			t.Fatalf("view %d (-Go +JavaScript):\n%s", i, diff)
		}
	}
	// What the page knows without being told.
	p.await(`((view) => GAME.version === %s && TICK * %s === 1 && view.actors[0].health === MAX_HEALTH && view.actors[0].energy === MAX_ENERGY &&
		SKILLS[view.actors[1].role].length === view.own.skills.length)(decodeView(bytes(%s)))`, arena.Game().Version, arena.Game().TickRate, views[0])
}

// The page shows an aim before any view tells of it, so it repeats some of the catalogs' numbers.
func TestAimsAgreeWithTheCatalogs(t *testing.T) {
	t.Parallel()
	p := arenaModules(t)
	for _, class := range []string{"fighter", "mage"} {
		catalog, err := fs.ReadFile(arena.Game().Assets, class+"_skill.json")
		if err != nil {
			t.Fatal(err)
		}
		pairs := eval[[][2]float64](p, `(({aimSkill}, role, catalog) => JSON.parse(catalog).behaviors.flatMap((skill, i) => {
			const self = {role, x: 0, z: 0}, {cover} = aimSkill(self, [], {slot: i + 1, pull: null, heading: self});
			const area = Object.values(skill).flat().find((part) => part.shape) ?? {};
			return [[skill.range, cover.reach], [area.radius, cover.radius ?? cover.reach], [area.angle, cover.angle]].filter(([known]) => known);
		}))(await import("./aim.js"), %s, %s)`, class, string(catalog))
		if len(pairs) < 4 || slices.ContainsFunc(pairs, func(pair [2]float64) bool { return pair[0] != pair[1] }) {
			t.Errorf("the %s's numbers, each in the catalog and on the page: %v", class, pairs)
		}
	}
}

// The first bot walks straight ahead for its first second. Its views arrive up to
// half a tick late, and the page draws sixty times a second.
func TestMotionIsSmoothBetweenTicks(t *testing.T) {
	t.Parallel()
	xs := eval[[]float64](arenaModules(t), `((views) => {
		const timeline = new Timeline(), canvas = document.body.appendChild(document.createElement("canvas")), xs = [];
		Object.assign(canvas.style, {width: "1000px", height: "700px"});
		for (let frame = 0, tick = 0; frame < 60; frame++) {
			for (let at; (at = tick * 50 + [0, 25, 10][tick %% 3]) <= frame * 1000 / 60; tick++) timeline.add(at, tick * 50, bytes(views[tick]));
			const {from, to, blend} = timeline.at(frame * 1000 / 60);
			draw(canvas, {view: from, next: to, blend, players: [{id: -1, name: "walker"}]});
			xs.push(drawn.walker.x);
		}
		return xs;
	})(%s)`, viewsOf(t, -1)[:25])
	xs = xs[10:] // it starts once there is a past to show
	mean := (xs[len(xs)-1] - xs[0]) / float64(len(xs)-1)
	for i := range xs[1:] {
		if stride := xs[i+1] - xs[i]; mean < 1 || math.Abs(stride-mean) > mean/5 {
			t.Fatalf("frame %d moves %.2f pixels, and the mean is %.2f: %.1f", i, stride, mean, xs)
		}
	}
}
