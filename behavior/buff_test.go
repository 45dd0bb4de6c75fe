package behavior_test

import (
	"math"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
)

func buffStage(t tester, keys string) stage {
	t.Helper()
	return duel(t, Standalone, book{buffs: `{"id":"b",` + keys + `}`}.catalog(t))
}

func TestBuffEnds(t *testing.T) {
	for keys, want := range map[string][]time.Duration{
		`"duration":2`:                                      {2000 * ms},
		`"duration":2.5,"tickInterval":1`:                   {1000 * ms, 2000 * ms, 2500 * ms},
		`"duration":9,"tickInterval":1,"repeatCount":2`:     {1000 * ms, 2000 * ms, 2000 * ms},
		`"permanent":true,"tickInterval":1,"repeatCount":1`: {1000 * ms, 1000 * ms},
		`"permanent":true,"duration":1`:                     nil,
	} {
		s := buffStage(t, keys)
		s.apply(1, "b", 0)
		equal(t, times(s.tick(time.Hour)), want)
		equal(t, s.ActiveBuffCount(1) == 1, want == nil)
	}
}

func TestStacking(t *testing.T) {
	first, second := Buff{Instance: 1, Source: 1, Stacks: 1, End: 2000 * ms}, Buff{Instance: 2, Source: 2, Stacks: 1, Start: 500 * ms, End: 2500 * ms}
	for keys, want := range map[string][]Buff{
		`"stacking":"RefreshDuration"`:                    {{Instance: 1, Source: 2, Stacks: 1, End: 2500 * ms}},
		`"stacking":"IgnoreIfExists"`:                     {first},
		`"stacking":"StackIndependent"`:                   {first, second},
		`"stacking":"StackIndependent","maxStacks":1`:     {second},
		`"stacking":"StackCount"`:                         {{Instance: 1, Source: 2, Stacks: 2, End: 2500 * ms}},
		`"stacking":"StackCount","stackBy":"Source"`:      {first, second},
		`"stacking":"RefreshDuration","stackBy":"Source"`: {first, second},
	} {
		s := buffStage(t, `"duration":2,`+keys)
		s.apply(1, "b", 1)
		s.tick(500 * ms)
		s.apply(1, "b", 2)
		for i := range want {
			want[i].Catalog, want[i].ID = "t", "b"
		}
		equal(t, s.Buffs(nil, 1), want)
	}
}

func TestIndependentStacksReplaceTheOldest(t *testing.T) {
	s := buffStage(t, `"duration":2,"stacking":"StackIndependent","maxStacks":2`)
	s.apply(1, "b", 0)
	s.apply(1, "b", 0)
	equal(t, reasons(s.apply(1, "b", 0)), []StopReason{StopReplaced, 0})
	equal(t, each(s.Buffs(nil, 1), func(b Buff) uint64 { return b.Instance }), []uint64{2, 3})
}

func TestRefreshAndTickPhase(t *testing.T) {
	for reset, want := range map[string][]time.Duration{"false": {2000 * ms, 3000 * ms}, "true": {2500 * ms, 3500 * ms}} {
		s := buffStage(t, `"duration":9,"tickInterval":1,"repeatCount":2,"resetTickOnRefresh":`+reset)
		s.apply(1, "b", 0)
		s.tick(1500 * ms)
		s.apply(1, "b", 0)
		equal(t, times(only(s.tick(time.Minute), BuffTicked)), want)
	}
}

func TestStackCountScalesValues(t *testing.T) {
	s := buffStage(t, `"duration":1,"tickInterval":1,"stacking":"StackCount","maxStacks":3,"logicEffects":[{`+onOwner+`,`+hurts+`}],
		"modifiers":[{"attribute":"a","op":"Add","value":2},{"attribute":"p","op":"Percent","value":-0.25},{"attribute":"m","op":"Multiply","value":2}]`)
	for range 5 {
		s.apply(1, "b", 0)
	}
	equal(t, []float32{s.Modified(1, "a", 8), s.Modified(1, "p", 8), s.Modified(1, "m", 8)}, []float32{14, 2, 64})
	equal(t, values(only(s.tick(time.Minute), AttributeEffectRequested)), []float32{-3})
}

func TestModified(t *testing.T) {
	s := buffStage(t, `"duration":1,"stacking":"StackIndependent","modifiers":[
		{"attribute":"speed","op":"Multiply","value":3},{"attribute":"speed","op":"Percent","value":-0.5},{"attribute":"speed","op":"Add","value":2},
		{"attribute":"huge","op":"Multiply","value":1e12}]`)
	for _, want := range []float32{15, 0, 0, 0} {
		s.apply(1, "b", 0)
		equal(t, s.Modified(1, "speed", 8), want)
	}
	equal(t, []float32{s.Modified(1, "huge", -1), s.Modified(1, "huge", 0)}, []float32{-math.MaxFloat32, 0})
	equal(t, []float32{s.Modified(1, "other", 8), s.Modified(2, "speed", 8), s.Modified(9, "speed", 8)}, []float32{8, 8, 8})
}

func TestOverlappingSlowsReturnToTheBase(t *testing.T) {
	const base = float32(3.7)
	c := book{buffs: `{"id":"a","duration":1,"modifiers":[{"attribute":"speed","op":"Percent","value":-0.3}]},
		{"id":"b","duration":1,"modifiers":[{"attribute":"speed","op":"Multiply","value":0.7},{"attribute":"speed","op":"Add","value":-0.1}]}`}.catalog(t)
	ends := map[string]func(stage, string){
		"expiry": func(s stage, id string) {
			for _, b := range s.Buffs(nil, 1) {
				if b.ID == id {
					s.tick(b.End - s.Now())
				}
			}
		},
		"dispel": func(s stage, id string) { s.RemoveBuff(1, "t", id) },
		"death":  func(s stage, _ string) { s.kill(1) },
	}
	for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
		for firstName, endFirst := range ends {
			for _, endSecond := range ends {
				s, alone := newStage(t, Options{}, c), newStage(t, Options{}, c)
				alone.apply(1, order[1], 0)
				s.apply(1, order[0], 0)
				s.tick(300 * ms)
				s.apply(1, order[1], 0)
				near(t, s.Modified(1, "speed", base), 1.764, 1e-6)
				endFirst(s, order[0])
				if firstName != "death" {
					equal(t, s.Modified(1, "speed", base), alone.Modified(1, "speed", base))
				}
				endSecond(s, order[1])
				equal(t, s.Modified(1, "speed", base), base)
			}
		}
	}
}

func TestBuffTriggers(t *testing.T) {
	var effects string
	for _, trigger := range []string{"OnRemove", "OnExpire", "OnTick", "OnApply"} {
		effects += `,{"trigger":"` + trigger + `","shape":"Locked","target":"Source","effects":[{"type":"Custom","name":"` + trigger + `"}]}`
	}
	for _, c := range []struct {
		end    func(stage)
		reason StopReason
		want   []string
	}{
		{func(s stage) { s.Tick(time.Second) }, StopExpired, []string{"OnTick", "OnExpire", "OnRemove"}},
		{func(s stage) { s.RemoveBuff(2, "t", "b") }, StopDispelled, []string{"OnRemove"}},
		{func(s stage) { s.kill(2) }, StopDied, []string{"OnRemove"}},
		{func(s stage) { s.RemoveActor(2) }, StopActorRemoved, []string{"OnRemove"}},
	} {
		s := buffStage(t, `"duration":1,"tickInterval":1,"logicEffects":[`+effects[1:]+`]`)
		equal(t, names(only(s.apply(2, "b", 1), CustomRequested)), []string{"OnApply"})
		equal(t, kinds(s.apply(2, "b", 1)), []EventKind{BuffRefreshed})
		c.end(s)
		events := s.drain()
		equal(t, names(only(events, CustomRequested)), c.want)
		equal(t, reasons(only(events, BuffRemoved)), []StopReason{c.reason})
	}
}

func TestStunAndImmunity(t *testing.T) {
	s := duel(t, ServerLogic, book{
		skills: `{"id":"go","duration":1,"blockedByTags":["stun"]},{"id":"free","duration":1},
			{"id":"firm","duration":1,"blockedByTags":["stun"],"canBeInterrupted":false}`,
		buffs: `{"id":"stun","duration":2,"tags":["magic","stun"]},{"id":"ward","duration":9,"immuneTags":["magic"]}`,
	}.catalog(t))
	for behavior, want := range map[string][]StopReason{"go": {StopStunned}, "free": nil, "firm": nil} {
		s.start(1, behavior, east)
		equal(t, reasons(only(s.apply(1, "stun", 2), BehaviorStopped)), want)
		s.tick(time.Second)
		s.refuses(1, "go", east, ErrBlocked)
		equal(t, s.HasTag(1, "stun"), true)
		s.tick(time.Second)
		equal(t, s.HasTag(1, "stun"), false)
	}
	s.apply(1, "stun", 2)
	s.apply(1, "ward", 1)
	equal(t, s.ActiveBuffCount(1), 2)
	s.tick(2 * time.Second)
	wantErr(t, s.ApplyBuff(1, "t", "stun", 2), ErrImmune)
}

func TestDispel(t *testing.T) {
	for keys, want := range map[string][]uint64{`"tag":"bad"`: {1, 3, 4}, `"buffId":"a"`: {1, 4}} {
		s := newStage(t, Options{}, book{
			skills: instant(onOwner + `,"effects":[{"type":"RemoveBuff",` + keys + `}]`),
			buffs: `{"id":"a","duration":1,"tags":["bad"],"stacking":"StackIndependent"},{"id":"good","duration":1},
				{"id":"c","duration":1,"tags":["bad"],"logicEffects":[{"trigger":"OnRemove",` + onOwner + `,"effects":[{"type":"Buff","buffId":"a"}]}]}`,
		}.catalog(t))
		for _, id := range []string{"a", "good", "c", "a"} {
			s.apply(1, id, 0)
		}
		// What a removal applies is not part of the same dispel.
		equal(t, each(only(s.start(1, "go", east), BuffRemoved), func(e Event) uint64 { return e.Instance }), want)
	}
}

func TestBuffTimeline(t *testing.T) {
	s := buffStage(t, `"duration":1,"timeline":[{"kind":"Effect","prefab":"glow"},{"time":1,"kind":"Animation","animation":"fade"}]`)
	events := append(s.apply(2, "b", 1), s.tick(time.Minute)...)
	equal(t, kinds(events), []EventKind{BuffAdded, TimelineEffect, TimelineAnimation, BuffRemoved})
	equal(t, times(events), []time.Duration{0, 0, time.Second, time.Second})
	equal(t, targets(events), []ActorID{2, 2, 2, 2})
}

func TestPresentationBuffsTickWithoutEffects(t *testing.T) {
	s := duel(t, ClientPresentation, fighter(t))
	s.apply(2, "slow_01", 1)
	equal(t, kinds(s.tick(time.Minute)), []EventKind{BuffTicked, BuffTicked, BuffTicked, BuffRemoved})
}

func TestBuffCap(t *testing.T) {
	s := newStage(t, Options{MaxBuffsPerActor: 2}, book{buffs: `{"id":"b","duration":1,"stacking":"StackIndependent"}`}.catalog(t))
	for range 2 {
		equal(t, kinds(append(s.apply(1, "b", 0), s.apply(1, "b", 0)...)), []EventKind{BuffAdded, BuffAdded})
		wantErr(t, s.ApplyBuff(1, "t", "b", 0), ErrLimit)
		wantErr(t, s.ApplyBuff(1, "t", "b", 0), ErrLimit)
		equal(t, kinds(s.tick(time.Second)), []EventKind{LimitReached, BuffRemoved, BuffRemoved})
	}
}
