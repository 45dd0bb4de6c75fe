package behavior_test

import (
	"math"
	"strings"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
)

func reaction(id, keys, ops string) string {
	return `{"id":"` + id + `","permanent":true,"logicEffects":[{"id":"` + id + `",` + keys + `,"effects":[` + ops + `]}]}`
}

const (
	onOther = `"shape":"Locked","target":"Other"`
	note    = `{"type":"Custom","name":"n","scaling":[{"of":"Damage","value":1}]}`
)

func ids(events []Event) []string { return each(events, func(e Event) string { return e.ID }) }

func TestAReportRunsReactionsInOrder(t *testing.T) {
	s := duel(t, ServerLogic, book{buffs: reaction("deal", `"trigger":"OnDealDamage",`+onOther, note) + "," +
		reaction("take", `"trigger":"OnTakeDamage",`+onOwner, note) + "," + reaction("kill", `"trigger":"OnKill","origin":"Other",`+onOwner, note)}.catalog(t))
	for _, buff := range []string{"kill", "take", "deal"} {
		s.apply(1, buff, 0)
		s.apply(2, buff, 0)
	}
	report := func(request Event, o Outcome) []Event {
		must(t, s.Report(request, o))
		return only(s.drain(), DamageDealt, ActorKilled, CustomRequested)
	}
	equal(t, report(Event{Source: 1, Target: 2}, Outcome{}), nil)
	equal(t, ids(report(Event{Source: 1, Target: 1}, Outcome{Damage: 1})), []string{"", "take"})
	first := report(Event{Source: 1, Target: 2}, Outcome{Damage: 1})[1]
	equal(t, []bool{first.Reactions.Has(OnDealDamage), first.Reactions.Has(OnKill), first.Reactions.Has(OnTick)}, []bool{true, false, false})
	equal(t, ids(report(first, Outcome{Damage: 1})), []string{"deal", "take"}) // the report itself, and no second deal

	events := report(Event{Source: 1, Target: 2}, Outcome{Damage: 7, Killed: true})
	equal(t, ids(events), []string{"", "deal", "take", "", "kill"})
	equal(t, values(events), []float32{7, 7, 7, 7, 7})
	equal(t, []ActorID{events[1].Source, events[1].Target, events[2].Source}, []ActorID{1, 2, 2})
	equal(t, events[4].Point, at(1, 0))
	victim, _ := s.Actor(2)
	equal(t, victim.Dead && s.ActiveBuffCount(2) == 0, true)

	wantErr(t, s.Report(Event{Target: 9}, Outcome{}), ErrUnknownActor)
	wantErr(t, s.Report(Event{Target: 1}, Outcome{Damage: -1}), ErrInvalid)
	wantErr(t, s.Report(Event{Target: 1}, Outcome{Damage: float32(math.NaN())}), ErrInvalid)
	wantErr(t, s.Report(Event{Target: 1, Reactions: 8}, Outcome{}), ErrInvalid)
}

func TestAReactionIsRememberedByWhatItLaunches(t *testing.T) {
	s := duel(t, ServerLogic, book{
		flies: `{"id":"shot","duration":0.1,"timeline":[{"trigger":"OnExpire","kind":"LogicEffect","effectId":"e"}],
			"logicEffects":[{"id":"e","shape":"Sphere","radius":9,"target":"Enemy",` + hurts + `}]}`,
		buffs: reaction("proc", `"trigger":"OnDealDamage",`+onOther, `{"type":"Projectile","flyObjectId":"shot"}`),
	}.catalog(t))
	s.apply(1, "proc", 0)
	must(t, s.Report(Event{Source: 1, Target: 2}, Outcome{Damage: 1}))
	must(t, s.Restore(s.AppendState(nil)))
	request := only(s.tick(time.Second), AttributeEffectRequested)[0]
	equal(t, request.Source, 1)
	must(t, s.Report(request, Outcome{Damage: 1}))
	equal(t, s.ActiveProjectileCount(), 0)
}

func TestShieldsAbsorbOldestFirst(t *testing.T) {
	s := duel(t, ServerLogic, book{buffs: `{"id":"a","duration":9,"absorb":5,"logicEffects":[{"trigger":"OnRemove",` + onOwner + `,` + hurts + `}]},
		{"id":"b","duration":9,"absorb":4,"stacking":"StackCount"}`}.catalog(t))
	for _, buff := range []string{"a", "b", "b"} {
		s.apply(1, buff, 0)
	}
	equal(t, s.Absorb(Event{Target: 1}, 7), 0)
	events := s.drain()
	equal(t, values(only(events, DamageAbsorbed)), []float32{5, 2})
	equal(t, reasons(only(events, BuffRemoved)), []StopReason{StopDepleted})
	equal(t, len(only(events, AttributeEffectRequested)), 1)
	equal(t, s.Buffs(nil, 1)[0].Absorb, 6)
	equal(t, []float32{s.Absorb(Event{Target: 1}, -3), s.Absorb(Event{Target: 9}, 3), s.Absorb(Event{Target: 1}, 10)}, []float32{-3, 3, 4})
}

func TestScalingAndConditions(t *testing.T) {
	for keys, want := range map[string][]float32{
		`"scaling":[{"of":"Source","attribute":"power","value":2}]`:                                  {26}, // 3, and 5 from the buff
		`"scaling":[{"of":"Target","attribute":"hp","per":"maxHp","op":"Percent","value":-2}]`:       {5},
		`"scaling":[{"of":"Target","attribute":"hp","per":"absent","value":1}]`:                      {10},
		`"scaling":[{"of":"Owner","tag":"x","op":"Multiply","value":3},{"of":"Distance","value":1}]`: {33},
		`"scaling":[{"of":"Target","attribute":"maxHp","op":"Multiply","value":1e12}]`:               {1e12},
		`"conditions":[{"of":"Source","tag":"x"}]`:                                                   {10},
		`"conditions":[{"of":"Source","tag":"x"},{"of":"Target","tag":"x"}]`:                         nil,
		`"conditions":[{"of":"Target","attribute":"hp","atLeast":25}]`:                               {10},
		`"conditions":[{"of":"Target","attribute":"hp","below":25}]`:                                 nil,
	} {
		s := duel(t, ServerLogic, book{
			skills: instant(`"shape":"Sphere","radius":2,"target":"Enemy","effects":[{"type":"Attribute","attribute":"hp","value":10,` + keys + `}]`),
			buffs:  `{"id":"b","duration":1,"tags":["x"],"modifiers":[{"attribute":"power","op":"Add","value":5}]}`,
		}.catalog(t))
		s.apply(1, "b", 0)
		must(t, s.SetAmount(1, "power", 3))
		must(t, s.SetAmount(2, "hp", 25))
		must(t, s.SetAmount(2, "maxHp", 100))
		equal(t, values(only(s.start(1, "go", east), AttributeEffectRequested)), want)
	}
}

func TestRequiredTags(t *testing.T) {
	s := duel(t, ServerLogic, book{
		skills: strings.Replace(instant(`"shape":"Sphere","radius":2,"target":"All","requireTags":["x"]`), `"duration"`, `"requireTags":["x"],"duration"`, 1),
		buffs:  `{"id":"b","duration":1,"tags":["x"]}`,
	}.catalog(t))
	s.refuses(1, "go", east, ErrBlocked)
	s.apply(1, "b", 0)
	equal(t, targets(only(s.start(1, "go", east), LogicEffectApplied)), []ActorID{1})
}

func TestChargesAtAChangingRate(t *testing.T) {
	s := duel(t, ServerLogic, book{skills: `{"id":"go","duration":0.1,"cooldown":4,"charges":3,"cooldownRate":"haste"}`}.catalog(t))
	s.start(1, "go", east)
	s.tick(time.Second)
	s.start(1, "go", east)
	equal(t, s.Cooldowns(nil, 1), []Cooldown{{Catalog: "t", ID: "go", End: 4 * time.Second, Charges: 2}})
	s.tick(time.Second)
	must(t, s.SetAmount(1, "haste", 4))
	equal(t, s.start(1, "go", east)[0].Value, 4)
	s.tick(time.Second - 1)
	s.refuses(1, "go", east, ErrCooldown)
	for _, charges := range []int{0, 1, 2, 3} {
		equal(t, s.Charges(1, "go"), charges)
		s.tick(time.Second)
	}
	equal(t, s.Charges(1, "absent")+s.Charges(9, "go"), 0)
}

func TestOnlyAReleaseOrTheEndFiresOnRelease(t *testing.T) {
	c := book{skills: `{"id":"go","duration":1,"input":"Direction","timeline":[{"trigger":"OnRelease","kind":"Animation","animation":"a"}]}`}.catalog(t)
	s := duel(t, ServerLogic, c)
	client := join(t, s.World, c)
	shown := func(events []Event) []Event {
		follow(t, client, s.World, append(events, s.drain()...))
		return only(client.DrainEvents(nil), TimelineAnimation)
	}
	shown(s.start(1, "go", east))
	s.StopBehavior(1, StopCancelled)
	equal(t, shown(nil), nil)
	shown(append(s.start(1, "go", east), s.tick(250*ms)...))
	wantErr(t, s.ReleaseBehavior(1, FromTarget(2)), ErrInput)
	must(t, s.ReleaseBehavior(1, FromDirection(0, 5)))
	events := s.drain()
	equal(t, values(events), []float32{0.25})
	equal(t, shown(events)[0].Direction, at(0, 1))
	equal(t, times(shown(append(s.start(1, "go", east), s.tick(2*time.Second)...))), []time.Duration{1250 * ms})
}

func TestABreakRangeEndsWithItsTarget(t *testing.T) {
	s := duel(t, ServerLogic, book{skills: `{"id":"go","duration":9,"input":"Target","breakRange":3,"canBeInterrupted":false}`}.catalog(t))
	s.add(3, 2, 4, 0)
	s.refuses(1, "go", FromTarget(3), ErrRange)
	s.start(1, "go", FromTarget(2))
	s.move(2, 9, 0)
	s.move(1, 8, 0) // both have moved before the tick
	equal(t, s.tick(time.Second), nil)
	s.kill(2)
	events := s.tick(time.Second)
	equal(t, reasons(events), []StopReason{StopOutOfRange})
	equal(t, times(events), []time.Duration{time.Second})
}

func TestATauntGivesEachKindOfInput(t *testing.T) {
	for keys, want := range map[string]ActorID{`"input":"Direction"`: 2, `"input":"Point"`: 2, `"input":"None"`: 2, `"ignoresTaunt":true`: 0} {
		s := duel(t, ServerLogic, book{skills: `{"id":"go","duration":1,` + keys + `}`, buffs: `{"id":"b","duration":9,"taunts":true}`}.catalog(t))
		s.apply(1, "b", 2)
		equal(t, s.start(1, "go", FromDirection(0, 1))[0].Target, want)
		equal(t, s.ForcedTarget(1), 2)
		s.kill(2)
		equal(t, s.ForcedTarget(1), 0)
	}
}

func TestATauntAimsAReleaseThatHasNoInput(t *testing.T) {
	s := duel(t, ServerLogic, book{
		skills: `{"id":"go","duration":1,"input":"Direction","timeline":[{"trigger":"OnRelease","kind":"Animation","animation":"a"}]}`,
		buffs:  `{"id":"b","duration":9,"taunts":true}`,
	}.catalog(t))
	s.start(1, "go", FromDirection(0, 1))
	s.apply(1, "b", 2)
	must(t, s.ReleaseBehavior(1, Input{}))
	equal(t, s.drain()[0].Direction, at(1, 0))
}

func TestABuffsOwnModifierCountsFromItsFirstInterval(t *testing.T) {
	s := duel(t, ServerLogic, book{buffs: `{"id":"b","duration":1,"tickInterval":1,"tickRate":"haste",
		"modifiers":[{"attribute":"haste","op":"Percent","value":1}]}`}.catalog(t))
	s.apply(1, "b", 0)
	equal(t, times(only(s.tick(time.Second), BuffTicked)), []time.Duration{500 * ms, time.Second})
}

func TestARemovedSourceAppliesABuff(t *testing.T) {
	s := duel(t, ServerLogic, book{skills: shoot, flies: `{"id":"shot","duration":1}`,
		buffs: reaction("b", `"trigger":"OnApply","shape":"Sphere","radius":9,"target":"Enemy"`, "")}.catalog(t))
	s.start(1, "go", east)
	s.RemoveActor(1)
	equal(t, targets(only(s.apply(2, "b", 1), LogicEffectApplied)), []ActorID{2}) // it is still on its own team
	equal(t, s.Buffs(nil, 2)[0].Source, 1)
	s.tick(time.Second)
	equal(t, kinds(s.apply(2, "b", 1)), []EventKind{BuffRefreshed})
}

func TestARequestNamesItsCause(t *testing.T) {
	s := newStage(t, Options{NameCauses: true}, fighter(t))
	s.add(2, 2, 1, 0)
	s.start(1, "slash", east)
	requests := only(s.tick(1500*ms), AttributeEffectRequested)
	equal(t, each(requests, func(e Event) string { return e.Cause }), []string{"slash", "blade_wave", "slow_01"})
}

// Old readers, and recordings that hash these bytes, depend on this.
func TestVersion2IsWrittenOnlyWhenItIsNeeded(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	before := s.AppendState(nil)
	must(t, s.SetWalls([]Wall{wall(5, 0, 5, 1)}))
	equal(t, []byte{before[4], s.AppendState(nil)[4], s.AppendView(nil, ViewFilter{})[4]}, []byte{1, 2, 2})
	must(t, s.SetWalls(nil))
	equal(t, s.AppendState(nil), before)
	must(t, s.SweepActor(Actor{ID: 2, Position: at(2, 0)}))
	equal(t, s.AppendState(nil)[4], 2)
	s.tick(ms)
	equal(t, s.AppendState(nil)[4], 1)
	equal(t, AppendEvents([]byte{9}, []Event{{Kind: BuffAdded, Cause: "c"}}), []byte{9, 2, 1, 11, 0x80, 0x80, 4, 1, 'c'})
}

// A dies at 0.11 s, its blast kills B, and B's blow is due at 0.14 s.
func TestTheManualsLoopLetsNoDeadActorStrike(t *testing.T) {
	c := book{
		skills: strings.NewReplacer(`"duration":0.1`, `"duration":1`, `"kind"`, `"time":0.14,"kind"`).Replace(
			instant(`"shape":"Sphere","radius":9,"target":"Enemy",` + hurts)),
		buffs: `{"id":"doomed","permanent":true,"tickInterval":0.11,"logicEffects":[{` + onOwner + `,` + hurts + `},
			{"trigger":"OnRemove","shape":"Sphere","radius":2,"target":"Enemy",` + hurts + `}]}`,
	}.catalog(t)
	for _, dt := range []time.Duration{10 * ms, 50 * ms, 250 * ms} {
		s, hp := duel(t, ServerLogic, c), map[ActorID]float32{1: 1, 2: 1, 3: 1}
		s.add(3, 1, 4, 0)
		s.apply(1, "doomed", 0)
		s.start(2, "go", east)
		for s.Now() < time.Second {
			fight(s.World, hp, dt)
		}
		equal(t, hp, map[ActorID]float32{1: 0, 2: 0, 3: 1})
	}
}
