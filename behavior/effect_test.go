package behavior_test

import (
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

func TestShapeBounds(t *testing.T) {
	sector := Area{Shape: ShapeSector, Radius: 5, Angle: 90}
	body := sector
	body.HitTest = HitBody
	for i, c := range []struct {
		area    Area
		in, out geom.Vec3
	}{
		{Area{Shape: ShapeSphere, Radius: 4.5}, at(3, 4), at(3, 4.001)},
		{Area{Shape: ShapeSphere, Radius: 5, HitTest: HitCenter}, at(3, 4), at(3, 4.001)},
		{Area{Shape: ShapeRing, MinRadius: 2, Radius: 3}, at(2, 0), at(1.999, 0)},
		{Area{Shape: ShapeRing, MinRadius: 2, Radius: 3}, at(0, 3.5), at(0, 3.501)},
		{sector, at(5, 0), at(5.001, 0)},
		{sector, at(3, 3), at(3, 3.001)},
		{sector, at(0, 0), at(-0.001, 0)},
		{body, at(5.5, 0), at(5.501, 0)},
		{body, at(2, 2.7), at(2, 2.71)},
		{Area{Shape: ShapeLine, Radius: 4, Width: 1}, at(2, -1.5), at(2, -1.501)},
		{Area{Shape: ShapeLine, Radius: 4, Width: 1}, at(5.5, 0), at(-1.501, 0)},
	} {
		s := newStage(t, Options{}, book{}.catalog(t))
		must(t, s.AddActor(Actor{ID: 2, Position: c.in.Add(geom.Vec3{Y: 50}), Radius: 0.5}))
		must(t, s.AddActor(Actor{ID: 3, Position: c.out, Radius: 0.5}))
		got, err := s.Select(nil, 1, c.area, at(0, 0), at(1, 0))
		if err != nil || len(got) != 1 || got[0] != 2 {
			t.Errorf("case %d: selected %v (%v), want only 2", i, got, err)
		}
	}
}

// crowd has allies 1 and 3, enemies 2 and 4, and the dead enemy 5.
func crowd(t tester, b book) stage {
	s := duel(t, ServerLogic, b.catalog(t))
	s.add(3, 1, 0, 1)
	s.add(4, 3, 0.5, 0)
	s.add(5, 2, 0, 0)
	s.kill(5)
	return s
}

func TestFiltersInABehavior(t *testing.T) {
	for area, want := range map[string][]ActorID{
		`"shape":"Sphere","radius":9,"target":"Enemy"`:                                    {4, 2},
		`"shape":"Sphere","radius":9,"target":"Ally"`:                                     {3},
		`"shape":"Sphere","radius":9,"target":"AllyOrSelf"`:                               {1, 3},
		`"shape":"Sphere","radius":9,"target":"All"`:                                      {1, 4, 2, 3},
		`"shape":"Sphere","radius":9,"target":"All","maxTargets":3`:                       {1, 4, 2},
		`"shape":"Locked","target":"Owner"`:                                               {1},
		`"shape":"Locked","target":"Source"`:                                              {1},
		`"shape":"Locked","target":"Enemy"`:                                               {2},
		`"shape":"Locked","target":"Ally"`:                                                nil,
		`"shape":"Locked","target":"Enemy","excludeTags":["hidden"]`:                      {2},
		`"shape":"Locked","target":"Enemy","excludeTags":["x","fly"]`:                     nil,
		`"shape":"Sphere","radius":9,"target":"All","maxTargets":3,"excludeTags":["fly"]`: {1, 4, 3},
	} {
		s := crowd(t, book{skills: instant(area), buffs: `{"id":"b","permanent":true,"tags":["fly"]}`})
		s.apply(2, "b", 0)
		equal(t, targets(only(s.start(1, "go", FromTarget(2)), LogicEffectApplied)), want)
	}
}

func TestFiltersInABuff(t *testing.T) {
	for _, c := range []struct {
		area   string
		source ActorID
		want   []ActorID
	}{
		{onOwner, 1, []ActorID{2}},
		{`"shape":"Locked","target":"Source"`, 1, []ActorID{1}},
		{`"shape":"Locked","target":"Source"`, 0, nil},
		{`"shape":"Locked","target":"Enemy"`, 1, []ActorID{2}},
		{`"shape":"Locked","target":"Enemy"`, 0, nil},
		{`"shape":"Sphere","radius":9,"target":"Enemy"`, 1, []ActorID{2, 4, 1}},
		{`"shape":"Sphere","radius":9,"target":"Enemy"`, 0, []ActorID{4, 1, 3}},
		{`"shape":"Sphere","radius":9,"target":"Ally"`, 0, nil},
	} {
		s := crowd(t, book{buffs: `{"id":"b","duration":1,"tickInterval":1,"logicEffects":[{` + c.area + `}]}`})
		s.apply(2, "b", c.source)
		s.change(1, func(a *Actor) { a.Team = 1 - 2*int32(c.source) }) // the buff keeps the team that it was applied with
		equal(t, targets(only(s.tick(time.Second), LogicEffectApplied)), c.want)
	}
}

func TestTargetsAreChosenBeforeOpsRun(t *testing.T) {
	s := crowd(t, book{
		skills: instant(`"shape":"Sphere","radius":9,"target":"Enemy","excludeTags":["safe"],
			"effects":[{"type":"Buff","buffId":"warn"},{"type":"Attribute","attribute":"hp","value":-1}]`),
		buffs: `{"id":"safe","duration":1,"tags":["safe"]},{"id":"warn","duration":1,"logicEffects":[
			{"trigger":"OnApply","shape":"Sphere","radius":9,"target":"Enemy","effects":[{"type":"Buff","buffId":"safe"}]}]}`,
	})
	s.change(2, func(a *Actor) { a.Catalog = "" }) // a buff is looked up in the catalog that names it
	equal(t, targets(only(s.start(1, "go", east), AttributeEffectRequested)), []ActorID{4, 2})
	equal(t, s.ActiveBuffCount(2), 2)
}

func TestOriginAndOffset(t *testing.T) {
	for _, c := range []struct {
		keys string
		in   Input
		want []geom.Vec3
	}{
		{`"offset":2`, FromDirection(0, 1), []geom.Vec3{at(0, 2)}},
		{`"origin":"Point"`, FromPoint(4, 4), []geom.Vec3{at(4, 4)}},
		{`"origin":"Point","offset":-1`, FromPoint(0, 4), []geom.Vec3{at(0, 3)}},
		{`"origin":"Point"`, FromTarget(2), []geom.Vec3{at(1, 0)}},
		{`"origin":"Target","offset":1`, FromTarget(2), []geom.Vec3{at(2, 0)}},
		{`"origin":"Target"`, east, nil},
	} {
		s := duel(t, ServerLogic, book{skills: instant(`"shape":"Sphere","radius":9,"target":"Enemy",` + c.keys)}.catalog(t))
		equal(t, each(only(s.start(1, "go", c.in), LogicEffectApplied), func(e Event) geom.Vec3 { return e.Point }), c.want)
	}

	s := duel(t, ServerLogic, book{skills: instant(`"shape":"Sphere","radius":1,"target":"Enemy","origin":"Point"`)}.catalog(t))
	s.add(3, 2, 8, 8)
	equal(t, targets(only(s.start(1, "go", FromPoint(8, 7)), LogicEffectApplied)), []ActorID{3})
}

func TestDisplace(t *testing.T) {
	for direction, want := range map[string]geom.Vec3{"Away": at(1, 0), "Toward": at(-1, 0), "Aim": at(0, 1)} {
		op := `"effects":[{"type":"Displace","direction":"` + direction + `","distance":3,"duration":0.2}]`
		s := duel(t, ServerLogic, book{
			skills: instant(`"shape":"Sphere","radius":2,"target":"Enemy",` + op),
			buffs:  `{"id":"b","duration":1,"logicEffects":[{"trigger":"OnApply",` + onOwner + `,` + op + `}]}`,
		}.catalog(t))
		s.change(2, func(a *Actor) { a.Forward = at(0, 1) })
		events := only(append(s.start(1, "go", FromDirection(0, 1)), s.apply(2, "b", 1)...), DisplaceRequested)
		equal(t, targets(events), []ActorID{2, 2})
		for _, e := range events {
			equal(t, e.Direction, want)
			equal(t, e.Value, 3)
			equal(t, e.Duration, 200*ms)
		}
		a, _ := s.Actor(2)
		equal(t, a.Position, at(1, 0))
	}
}

func TestChanceAndCrit(t *testing.T) {
	c := book{buffs: `{"id":"b","duration":4,"tickInterval":0.001,"logicEffects":[{` + onOwner + `,"effects":[
		{"type":"Attribute","attribute":"never","value":1,"chance":0},
		{"type":"Attribute","attribute":"hp","value":-10,"chance":0.5,"critChance":0.25,"critMultiplier":3}]}]}`}.catalog(t)
	run := func(seed uint64) []Event {
		s := newStage(t, Options{Seed: seed}, c)
		s.apply(1, "b", 0)
		return only(s.tick(4*time.Second), AttributeEffectRequested)
	}
	events, crits := run(1), 0
	for _, e := range events {
		equal(t, e.Value, map[bool]float32{false: -10, true: -30}[e.Critical])
		if e.Critical {
			crits++
		}
	}
	near(t, float32(len(events)), 2000, 130) // four standard deviations
	near(t, float32(crits), 500, 85)
	sameEvents(t, run(1), events)
	if len(run(2)) == len(events) {
		t.Error("another seed gave as many hits")
	}
}

func TestCustomOp(t *testing.T) {
	s := newStage(t, Options{}, book{skills: instant(onOwner +
		`,"effects":[{"type":"Custom","name":"summon","value":2,"params":{ "Unit": "wolf <1>", "at": [1, 2.50] }}]`)}.catalog(t))
	e := only(s.start(1, "go", east), CustomRequested)[0]
	equal(t, []string{e.Name, e.Params}, []string{"summon", `{"Unit":"wolf <1>","at":[1,2.50]}`})
	equal(t, e.Value, 2)
}
