package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/internal/proptest"
)

const fighterDir = "../../../internal/testfixtures/fighter"

func TestMain(m *testing.M) { proptest.Main(m) }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	ok(t, os.MkdirAll(filepath.Dir(path), 0o777))
	ok(t, os.WriteFile(path, []byte(text), 0o666))
}

func file(list, items string) string { return `{"type":"t","` + list + "\":[\n" + items + "]}" }

// catalogDir writes the catalog t from the items of its three lists.
func catalogDir(t *testing.T, behaviors, flyObjects, buffs string) string {
	t.Helper()
	dir := t.TempDir()
	put(t, dir, "t_skill.json", file("behaviors", behaviors))
	put(t, dir, "t_flyobj.json", file("flyObjects", flyObjects))
	put(t, dir, "t_buff.json", file("buffs", buffs))
	return dir
}

func loadDir(t *testing.T, dir, typ string) *behavior.Catalog {
	t.Helper()
	c, err := behavior.LoadCatalogFS(os.DirFS(dir), typ)
	ok(t, err)
	return c
}

func wantRun(t *testing.T, status int, part string, args ...string) string {
	t.Helper()
	var out strings.Builder
	if got := run(args, &out, &out); got != status || !strings.Contains(out.String(), part) {
		t.Errorf("%q: status %d and\n%s\nwant %d and %q", args, got, &out, status, part)
	}
	return out.String()
}

func TestSoundCatalogsAreQuiet(t *testing.T) {
	wantRun(t, 0, "2 catalogs: 0 faults, 0 warnings\n", "check", "--strict", fighterDir, "testdata", "testdata/mage/")
}

func TestFaultsOfEveryCatalogAreLocated(t *testing.T) {
	t.Chdir(catalogDir(t, `{"id":"a","duration":0}`, "", `{"id":"b","duration":1,"colour\u001b":1}`))
	put(t, "sub", "u_skill.json", "{\n  // no\n}")
	put(t, "sub", "U_buff.json", "")
	put(t, "sub", "._u_skill.json", "\x00")
	put(t, ".cache", "v_skill.json", "")
	same(t, filepath.ToSlash(wantRun(t, 1, "", "check", ".")), filepath.ToSlash(`sub/U_buff.json:1:1: there is no "U_skill.json" beside this file, so no catalog loads it
sub/u_skill.json:2:3: JSON has no comments; use a "comment" key
t_buff.json:2:24: buffs[0]: unknown key "colour\x1b"
t_skill.json:2:22: behaviors[0].duration: must be above 0, not 0
2 catalogs: 4 faults, 0 warnings
`))
}

func TestCheckRefusesWhatIsNoCatalog(t *testing.T) {
	dir := t.TempDir()
	wantRun(t, 1, "there is no catalog in", "check", dir)
	put(t, dir, "t_Skill.JSON", "{}")
	wantRun(t, 1, `did you mean "t_skill.json"?`, "check", dir)
	wantRun(t, 1, "name its directory", "check", fighterDir+"/fighter_skill.json")
	wantRun(t, 1, "absent", "check", filepath.Join(dir, "absent"))
	wantRun(t, 1, `there is no rule "unused"`, "check", "--ignore", "unused", fighterDir)
}

func TestStrictAndIgnore(t *testing.T) {
	dir := catalogDir(t, "", "", `{"id":"b","duration":1}`)
	wantRun(t, 0, "t_buff.json:2:1: warning: buffs[0]: nothing in this catalog applies", "check", dir)
	wantRun(t, 1, "1 warning\n", "check", "--strict", dir)
	wantRun(t, 0, "0 warnings", "check", "--strict", "--ignore", "unused-buff", dir)
	for _, name := range []string{"t_buffs.json", "t_flyobject.json", "t_buff.json.txt"} {
		put(t, dir, name, "")
		wantRun(t, 0, name+":1:1: warning: no catalog loads this file", "check", dir)
	}
}

func TestTagsSpanCatalogs(t *testing.T) {
	dir := catalogDir(t, `{"id":"a","duration":1,"blockedByTags":["stun"]}`, "", "")
	wantRun(t, 0, "(unknown-tag)", "check", dir)
	put(t, dir, "u_skill.json", `{"type":"u"}`)
	put(t, dir, "u_buff.json", `{"type":"u","buffs":[{"id":"b","duration":1,"tags":["stun"]}]}`)
	wantRun(t, 0, "0 warnings", "check", "--ignore", "unused-buff", dir)
	put(t, dir, "u_buff.json", `{`)
	wantRun(t, 1, "1 fault, 0 warnings", "check", dir)
}

func TestCombatFixesTheSpellingOfItsAttributes(t *testing.T) {
	dir := catalogDir(t, "", "", `{"id":"b","permanent":true,"modifiers":[{"attribute":"movespeed","op":"Add","value":1}]}`)
	wantRun(t, 0, "0 warnings", "check", dir)
	wantRun(t, 0, `"movespeed" is written "moveSpeed"`, "check", "--combat", dir)
}

func TestUnity(t *testing.T) {
	wantRun(t, 0, "0 faults", "check", "--unity", fighterDir)
	t.Chdir(catalogDir(t, `{"id":"a","duration":1,"Cooldown":2,"range":null,"comment":"c","input":"point"}`,
		`{"id":"f","duration":1,"movement":{"KIND":"homing","speed":1,"turnRate":9}}`,
		`{"id":"b","duration":1,"logicEffects":[{"shape":"Locked","target":"Source","effects":[{"type":"Buff","buffId":"b","chance":1}]}]}`))
	wantRun(t, 0, "0 faults", "check", ".")
	same(t, wantRun(t, 1, "", "check", "--unity", "--ignore", "unused-buff,unused-fly-object,never-fires", "."),
		`t_buff.json:2:67: buffs[0].logicEffects[0].target: the Unity engine does not know the value "Source"; it has Enemy, Owner, HitActor
t_buff.json:2:124: buffs[0].logicEffects[0].effects[0].chance: the Unity engine does not know the key "chance" in this op
t_flyobj.json:2:73: flyObjects[0].movement.turnRate: the Unity engine does not know the key "turnRate" in this movement
t_skill.json:2:35: behaviors[0].Cooldown: the Unity engine does not know the key "Cooldown" in this behavior
t_skill.json:2:72: behaviors[0].input: the Unity engine does not know the value "point"; it has None, Direction, Target, DirectionOrTarget
1 catalog: 5 faults, 0 warnings
`)
}

// Each case has a part such as «suspect|sound», and is checked both ways.
func TestWarnings(t *testing.T) {
	const (
		hurt   = `"effects":[{"type":"Attribute","attribute":"hp","value":-1}]`
		fire   = `{"kind":"LogicEffect","effectId":"e"}`
		launch = `{"id":"a","duration":1,"timeline":[{"kind":"Projectile","flyObjectId":"f"}]}`
		plain  = `{"id":"f","duration":1}`
	)
	cast := func(keys, effect string) string {
		return `{"id":"a","duration":1,` + keys + `"timeline":[` + fire + `],"logicEffects":[{"id":"e",` + effect + `}]}`
	}
	op := func(op string) string { return cast("", `"shape":"Locked","target":"Owner","effects":[`+op+`]`) }
	volley := func(keys string) string {
		return `{"id":"a","duration":1,"input":"Target","timeline":[{"kind":"Projectile","flyObjectId":"f",` + keys + `}]}`
	}
	buff := func(keys string) [3]string {
		return [3]string{op(`{"type":"Buff","buffId":"b"}`), "", `{"id":"b",` + keys + `}`}
	}
	onCarrier := func(keys string) string {
		return `"logicEffects":[{` + keys + `"shape":"Locked","target":"Owner",` + hurt + `}]`
	}
	modifier := func(keys string) [3]string {
		return buff(`"duration":1,"modifiers":[{"attribute":"speed",` + keys + `}]`)
	}
	onHit := func(keys, trigger string) [3]string {
		return [3]string{launch, `{"id":"f","duration":1,` + keys + `"timeline":[{"kind":"LogicEffect","effectId":"e","trigger":"` + trigger +
			`"}],"logicEffects":[{"id":"e","shape":"Locked","target":"HitActor",` + hurt + `}]}`}
	}
	shown := func(keys, trigger string) [3]string {
		return [3]string{launch, `{"id":"f","duration":1,` + keys + `"timeline":[{"kind":"Effect","prefab":"p","trigger":"` + trigger + `"}]}`}
	}
	scaledBy := func(of string) [3]string {
		return [3]string{op(`{"type":"Attribute","attribute":"hp","scaling":[{"of":"«` + of + `|Distance»","value":1}]}`)}
	}
	choice := regexp.MustCompile(`«(.*?)\|(.*?)»`)
	page, tested := readDoc(t, "catalog.md"), []rule{ruleFileName}
	for _, tc := range []struct {
		rule  rule
		lists [3]string
	}{
		{ruleUnusedEffect, [3]string{`{"id":"a","duration":1,"timeline":[«|` + fire + `»],` + onCarrier(`"id":"e",`) + `}`}},
		{ruleUnusedFly, [3]string{`«|` + launch + `»`, `{"id":"f","duration":1,"timeline":[{"kind":"Projectile","flyObjectId":"f","time":1}]}`}},
		{ruleUnusedBuff, [3]string{op(`{"type":"«RemoveBuff|Buff»","buffId":"b"}`), "", `{"id":"b","duration":1}`}},
		{ruleRepeatCount, buff(`"duration":3,"tickInterval":1,"repeatCount":«2|3»`)},
		{ruleRepeatCount, buff(`"duration":7,"tickInterval":0.07,"repeatCount":«2147483647|100»`)},
		{ruleRepeatCount, buff(`"permanent":true,"repeatCount":2«|,"tickInterval":1»`)},
		{ruleNeverFires, buff(`"duration":1,` + onCarrier(`«|"trigger":"OnApply",»`))},
		{ruleNeverFires, buff(`"duration":1,"tickInterval":«1.1|1»,` + onCarrier(""))},
		{ruleNeverFires, buff(`"permanent":true,` + onCarrier(`"trigger":"«OnExpire|OnRemove»",`))},
		{ruleNeverFires, onHit(`«|"collision":{"radius":1},»`, "OnCollision")},
		{ruleNeverFires, onHit(`"collision":{"radius":1},`, "«OnTime|OnCollision»")},
		{ruleNeverFires, [3]string{op(`{"type":"Custom","name":"n","chance":«0|0.1»}`)}},
		{ruleNoEffect, [3]string{op(`«|{"type":"Custom","name":"n"}»`)}},
		{ruleNoEffect, [3]string{op(`{"type":"Attribute","attribute":"hp","value":«0|1»}`)}},
		{ruleNoEffect, [3]string{op(`{"type":"Displace","direction":"Aim","distance":«0|1»}`)}},
		{ruleNoEffect, modifier(`"op":"Multiply","value":«1|0»`)},
		{ruleInput, [3]string{`{"id":"a","duration":1,"range":5,"input":"«Direction|Point»"}`}},
		{ruleInput, [3]string{cast(`"input":"«Point|Target»",`, `"shape":"Locked","target":"Enemy",`+hurt)}},
		{ruleInput, [3]string{cast(`«|"input":"Point",»`, `"shape":"Sphere","radius":1,"origin":"Point","target":"All",`+hurt)}},
		{ruleInput, [3]string{launch, `{"id":"f","duration":1,"movement":{"speed":1,"kind":"«Homing|Line»"}}`}},
		{ruleVolley, [3]string{volley(`"count":«1|2»,"spreadAngle":9`), plain}},
		{ruleVolley, [3]string{volley(`"count":2«|,"spreadAngle":9»`), plain}},
		{ruleVolley, [3]string{volley(`"count":2,"spreadAngle":9`), `{"id":"f","duration":1,"movement":{"speed":1,"kind":"Homing"«|,"turnRate":9»}}`}},
		{ruleHitsCaster, onHit(`"collision":{"radius":1,"target":"«AllyOrSelf|Ally»"},`, "OnCollision")},
		{ruleRingOverlap, [3]string{`{"id":"a","duration":1,"timeline":[` + fire + `,{"kind":"LogicEffect","effectId":"r"}],"logicEffects":[
			{"id":"e","shape":"Sphere","radius":2,«|"hitTest":"Center",»"target":"Enemy",` + hurt + `},
			{"id":"r","shape":"Ring","minRadius":2,"radius":4,"target":"Enemy",` + hurt + `}]}`}},
		{ruleRingOverlap, buff(`"duration":1,"tickInterval":1,"logicEffects":[{"shape":"Sphere","radius":2,"target":"All",` + hurt + `},
			{"shape":"Ring","minRadius":«1|3»,"radius":4,"target":"All",` + hurt + `}]`)},
		{ruleShards, [3]string{launch, `{"id":"f","duration":1,"movement":{"speed":9},"collision":{"radius":1},
			"timeline":[{"trigger":"OnCollision","kind":"Projectile","flyObjectId":"f"«|,"inheritHits":true»}]}`}},
		{rulePull, [3]string{launch, `{"id":"f","duration":1,"collision":{"radius":1},"timeline":[{"trigger":"OnCollision","kind":"LogicEffect","effectId":"e"}],
			"logicEffects":[{"id":"e","shape":"Locked","target":"HitActor","effects":[{"type":"Displace","distance":9,"direction":"«Toward|ToSource»"}]}]}`}},
		{ruleNeverFires, shown(`«|"tickInterval":1,»`, "OnTick")},
		{ruleNeverFires, shown(`"movement":{"speed":1«|,"returnAfter":0.5»},`, "OnCatch")},
		{ruleNeverFires, shown(`"movement":{"speed":1,"returnAfter":«1|0.5»},`, "OnTime")},
		{ruleNeverFires, shown(`"movement":{"speed":1},"onWall":"«Pass|Bounce»",`, "OnWall")},
		{ruleNeverFires, [3]string{op(`{"type":"Custom","name":"n","conditions":[{"of":"Distance","atLeast":2,"below":«2|3»}]}`)}},
		{ruleNoEffect, shown(`"tickInterval":1,`, "«OnTime|OnTick»")},
		{ruleNoEffect, shown(`"movement":{"speed":1,"jumpRange":3},"collision":{"radius":1«|,"hitLimit":3»},`, "OnTime")},
		{ruleNoEffect, shown(`"collision":{"radius":1,"rehitAfter":0.1«|,"hitLimit":0»},`, "OnTime")},
		{ruleNoEffect, [3]string{`{"id":"a","duration":1,"charges":3«|,"cooldown":1»}`}},
		{ruleNoEffect, buff(`"duration":1,"tickRate":"haste"«|,"tickInterval":1»`)},
		{ruleNoEffect, [3]string{volley(`"inheritHits":«true|false»`), plain}},
		{ruleNeverFires, shown(`"movement":{"speed":1,"returnAfter":0.5},"collision":{"radius":1«|,"hitLimit":0»},`, "OnCatch")},
		{ruleNeverFires, buff(`"duration":1,"logicEffects":[{"trigger":"«OnKill|OnDealDamage»","shape":"Locked","target":"Other",` + hurt + `}]`)},
		{ruleUnit, [3]string{op(`{"type":"Custom","name":"n","conditions":[{"of":"Target","attribute":"hp","per":"maxHp","below":«30|0.3»}]}`)}},
		{ruleUnit, [3]string{op(`{"type":"Attribute","attribute":"hp","value":-5,"scaling":[{"of":"Source","attribute":"power","value":«0.6|-0.6»}]}`)}},
		{ruleInput, [3]string{`{"id":"a","duration":1,"input":"Target","range":6,"breakRange":«5|6»}`}},
		{ruleInput, [3]string{`{"id":"a","duration":1,"input":"Point","range":«20|8»,"timeline":[{"kind":"Projectile","flyObjectId":"f"}]}`,
			`{"id":"f","duration":1,"movement":{"speed":8,"stopAtPoint":true}}`}},
		{ruleNoEffect, scaledBy("Damage")},
		{ruleNoEffect, scaledBy("Hits")},
		{ruleNoEffect, scaledBy("Charge")},
		{ruleInput, [3]string{`{"id":"a","duration":1,"breakRange":5,"input":"«Point|Target»"}`}},
		{ruleInput, [3]string{launch, `{"id":"f","duration":1,"movement":{"speed":1,"stopAtPoint":«true|false»}}`}},
		{ruleUnit, [3]string{`{"id":"a","duration":«800|0.8»}`}},
		{ruleUnit, modifier(`"op":"Percent","value":«-30|-1»`)},
		{ruleUnit, modifier(`"op":"Multiply","value":«-0.3|0.7»`)},
		{ruleUnknownTag, buff(`"duration":1,"tags":["stun"],"immuneTags":["«stunned|stun»"]`)},
		{ruleSpelling, buff(`"duration":1,"modifiers":[{"attribute":"«HP|hp»","op":"Add","value":1}],` + onCarrier(`"trigger":"OnApply",`))},
	} {
		tested = append(tested, tc.rule)
		with := func(part string) string {
			pick := func(i int) string { return choice.ReplaceAllString(tc.lists[i], part) }
			return catalogDir(t, pick(0), pick(1), pick(2))
		}
		wantRun(t, 0, "("+string(tc.rule)+")\n1 catalog: 0 faults, 1 warning\n", "check", with("$1"))
		wantRun(t, 0, "0 faults, 0 warnings", "check", with("$2"))
	}
	for _, r := range rules {
		if !slices.Contains(tested, r) || !strings.Contains(page, "| `"+string(r)+"` |") {
			t.Errorf("the rule %s lacks a case or its line in docs/catalog.md", r)
		}
	}
}
