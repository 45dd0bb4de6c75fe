package behavior_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	. "github.com/minigame/minigame/behavior"
)

func faultsOf(t tester, err error) []*Fault {
	t.Helper()
	e, ok := errors.AsType[*LoadError](err)
	if !ok {
		t.Fatalf("got %v, want a LoadError", err)
	}
	return e.Faults
}

func TestSpecsAreCopies(t *testing.T) {
	c := fighter(t)
	equal(t, fmt.Sprint(c.Type(), c.Version(), len(c.Behaviors()), len(c.FlyObjects()), len(c.Buffs())), "fighter1 1 1 1")
	for range 2 {
		b, _ := c.Behavior("slash")
		f, _ := c.FlyObject("blade_wave")
		u, _ := c.Buff("slow_01")
		equal(t, b.LogicEffects[0].Location, Location{File: "fighter_skill.json", Line: 35, Column: 9, Path: "behaviors[0].logicEffects[0]"})
		equal(t, b.Timeline[3].Time, 320*ms)
		equal(t, *f.Collision, CollisionSpec{Radius: 0.4, HitLimit: 1})
		equal(t, u.LogicEffects[0].Effects[0].Value, -0.2)
		b.Timeline[3].Time, f.Collision.Radius, u.LogicEffects[0].Effects[0].Value = 0, 0, 0
	}
	_, found := c.Behavior("Slash")
	equal(t, found, false)
}

func TestSavedAnyWayPlaysTheSame(t *testing.T) {
	words := regexp.MustCompile(`"\w+":|"[A-Z]\w+"`)
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			out, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			must(t, err)
			return out
		}
	}
	run := func(variant func(string) string) ([]Event, []byte) {
		files := fighterFiles(t)
		for i, f := range files {
			files[i] = []byte(variant(strings.ReplaceAll(string(f), "slow_01", "减速")))
		}
		c, err := LoadCatalog("fighter", files[0], files[1], files[2])
		must(t, err)
		s := duel(t, Standalone, c)
		return append(s.start(1, "slash", east), s.tick(2*time.Second)...), s.AppendState(nil)
	}
	wantEvents, wantState := run(strings.Clone)
	equal(t, only(wantEvents, BuffAdded)[0].ID, "减速")
	for name, variant := range map[string]func(string) string{
		"BOM":      func(s string) string { return "\ufeff" + s },
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
		"CRLF":     strings.NewReplacer("\n", "\r\n\r\n").Replace,
		"upper":    func(s string) string { return words.ReplaceAllStringFunc(s, strings.ToUpper) },
		"lower":    func(s string) string { return words.ReplaceAllStringFunc(s, strings.ToLower) },
		"floats":   strings.NewReplacer(`"version": 1`, `"version": 1.0`, `"repeatCount": 3`, `"repeatCount": 0.3e1`).Replace,
		"null":     strings.NewReplacer(`"hitLimit": 1`, `"hitLimit": null`, `true`, `null`, `"RefreshDuration"`, `null`).Replace,
		"notes":    strings.NewReplacer(`"version"`, `"$schema":"x","version"`, `"id"`, `"name":"n","comment":"c","id"`).Replace,
		"exporter": strings.NewReplacer(`"effectId"`, `"prefab":"","duration":0,"flyObjectId":null,"effectId"`, `"Locked"`, `"Locked","radius":0`).Replace,
		"order": func(s string) string {
			return regexp.MustCompile(`(?s)(\{\s+"time": 0.12.*?\}),\s+(\{.*?\})`).ReplaceAllString(s, "$2,$1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			events, state := run(variant)
			sameEvents(t, events, wantEvents)
			equal(t, state, wantState)
		})
	}
}

func TestThreeMistakesAreAllReported(t *testing.T) {
	files := fighterFiles(t)
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		edit := func(i int, old, with string) []byte {
			return []byte(strings.NewReplacer(old, with, "\n", newline).Replace(string(files[i])))
		}
		_, err := LoadCatalog("fighter", edit(0, `"Sector"`, `"Secter"`), edit(1, `"slow_01"`, `"slow_1"`), edit(2, `"duration": 3.0`, `"name": "减速", "duration": 0`))
		equal(t, each(faultsOf(t, err), (*Fault).Error), []string{
			`fighter_buff.json:7:33: buffs[0].duration: must be above 0, not 0`,
			`fighter_flyobj.json:44:25: flyObjects[0].logicEffects[0].effects[1].buffId: no buff has the id "slow_1"; did you mean "slow_01"?`,
			`fighter_skill.json:37:20: behaviors[0].logicEffects[0].shape: "Secter" is not one of Sphere, Ring, Sector, Line, Locked; did you mean "Sector"?`,
		})
		first, _ := errors.AsType[*Fault](err)
		equal(t, first.Location.Line, 7)
	}
}

func TestEachFault(t *testing.T) {
	skill := func(keys string) book { return book{skills: `{"id":"go","duration":1,` + keys + `}`} }
	effect := func(keys string) book { return book{skills: instant(keys)} }
	op := func(keys string) book { return effect(onOwner + `,"effects":[{` + keys + `}]`) }
	buff := func(keys string) book { return book{buffs: `{"id":"b","duration":1,` + keys + `}`} }
	for want, b := range map[string]book{
		`duplicate id "go", first used on line 1`:         {skills: `{"id":"go","duration":1},{"id":"go","duration":1}`},
		`"id" is required`:                                {skills: `{"duration":1}`},
		`id: must not be empty`:                           {skills: `{"id":"","duration":1}`},
		`is longer than 256 bytes`:                        {skills: `{"id":"` + strings.Repeat("x", 257) + `","duration":1}`},
		`"duration" is required`:                          {buffs: `{"id":"b","duration":null}`},
		`must be above 0, not -1`:                         {flies: `{"id":"f","duration":-1}`},
		`must be above 0, not 1e-12`:                      {flies: `{"id":"f","duration":1e-12}`},
		`must be from 0 to 1000000, not 1e999`:            {flies: `{"id":"f","duration":1e999}`},
		`behaviors[0]: want an object, not null`:          {skills: `null`},
		`"speed" is required`:                             {flies: `{"id":"f","duration":1,"movement":{}}`},
		`"Owner" is not one of Enemy, Ally`:               {flies: `{"id":"f","duration":1,"collision":{"radius":1,"target":"Owner"}}`},
		`unknown key "coolDwn"; did you mean "cooldown"?`: skill(`"coolDwn":1`),
		`unknown key "\x1b[2J"`:                           skill(`"\u001b[2J":1`),
		`duplicate key "DURATION"`:                        skill(`"DURATION":1`),
		`want a number without quotes`:                    skill(`"range":"5"`),
		`want true or false, not a number`:                skill(`"canBeInterrupted":0`),
		`want an array, not a string`:                     skill(`"blockedByTags":"stun"`),
		`has more than 64 items`:                          skill(`"blockedByTags":["a"` + strings.Repeat(`,"a"`, 64) + `]`),
		`duplicate id "mp"`:                               skill(`"costs":[{"attribute":"mp","value":1},{"attribute":"mp","value":1}]`),
		`the entry at 1.001s comes after the end at 1s`:   skill(`"timeline":[{"time":1.001,"kind":"Effect","prefab":"p"}]`),
		`"prefab" is required`:                            skill(`"timeline":[{"kind":"Effect"}]`),
		`"OnExpire" is not one of OnTime`:                 skill(`"timeline":[{"kind":"Effect","prefab":"p","trigger":"OnExpire"}]`),
		`no fly object has the id "shot"`:                 {skills: shoot},
		`no logic effect of behaviors[1] has the id "e"`:  {skills: instant(onOwner) + `,{"id":"x","duration":1,"timeline":[{"kind":"LogicEffect","effectId":"e"}]}`},
		`"radius" is required`:                            effect(`"shape":"Sphere","target":"Enemy"`),
		`"angle" is required`:                             effect(`"shape":"Sector","radius":1,"target":"Enemy"`),
		`"width" is required`:                             effect(`"shape":"Line","radius":1,"target":"Enemy"`),
		`"minRadius" is required`:                         effect(`"shape":"Ring","radius":1,"target":"Enemy"`),
		`2 is more than the radius, 1`:                    effect(`"shape":"Ring","radius":1,"minRadius":2,"target":"Enemy"`),
		`needs the shape Locked`:                          effect(`"shape":"Sphere","radius":1,"target":"Owner"`),
		`only a buff's logic effect has a trigger`:        effect(onOwner + `,"trigger":"OnApply"`),
		`must be a whole number, not 1.5`:                 effect(onOwner + `,"maxTargets":1.5`),
		`must be from 0 to 1, not 50`:                     op(`"type":"Custom","name":"n","chance":50`),
		`"name" is required`:                              op(`"type":"Custom"`),
		`params: has a duplicate key`:                     op(`"type":"Custom","name":"n","params":{"a":1,"a":2}`),
		`either "buffId" or "tag"`:                        op(`"type":"RemoveBuff"`),
		`"Heal" is not one of`:                            op(`"type":"Heal","attribute":"hp","value":1`),
		`must be from 0.001 to 1000000, not 0.0009`:       buff(`"tickInterval":0.0009`),
		`a buff has no HitActor`:                          buff(`"logicEffects":[{"shape":"Locked","target":"HitActor"}]`),
		`"Projectile" is not one of Animation, Effect`:    buff(`"timeline":[{"kind":"Projectile"}]`),
		`needs "stacking" to be`:                          buff(`"maxStacks":2`),
		`tags[0]: want a string, not null`:                buff(`"tags":[null]`),
	} {
		if _, err := b.load(); err == nil || !strings.Contains(err.Error(), want) || len(faultsOf(t, err)) != 1 {
			t.Errorf("got %v\nwant one fault with: %s", err, want)
		}
	}
}

func TestFaultsOfAWholeFile(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     `1:1: the file is empty`,
		`[]`:                                   `1:1: want an object, not an array`,
		`{}`:                                   `1:1: type: "type" is required`,
		`{"type":"T"}`:                         `1:9: type: the type is "T", but "t" was asked for`,
		"{\n  // note\n}":                      `2:3: JSON has no comments; use a "comment" key`,
		`{"type":"t", /* note */ "version":1}`: `1:14: JSON has no comments; use a "comment" key`,
		`{"type":"t"} // note`:                 `1:14: JSON has no comments; use a "comment" key`,
		"{\"type\":\"t\",\n}":                  `1:12: JSON allows no trailing comma`,
		`{"type":"t","behaviors":[{},]}`:       `1:28: JSON allows no trailing comma`,
		`{"type":"t"}{}`:                       `1:13: text follows the end of the JSON value`,
		`{"type":"t"`:                          `1:12: the file ends before its JSON does`,
		"{\"name\":\"\xbc\xf5\xcb\xd9\"}":      `1:10: the text is not UTF-8; save the file as UTF-8`,
		"\ufeff{\"name\":\"\xbc\xf5\"}":        `1:10: the text is not UTF-8; save the file as UTF-8`,
		"{\x00}\x00":                           `1:2: the text is not UTF-8; save the file as UTF-8`,
	} {
		_, err := LoadCatalog("t", []byte(text), nil, nil)
		equal(t, each(faultsOf(t, err), (*Fault).Error), []string{"t_skill.json:" + want})
	}

	_, err := LoadCatalog("t", []byte(`{"type":"t","version":1}`), nil, []byte(`{"type":"t","version":2}`))
	equal(t, err.Error(), `t_buff.json:1:23: version: version 2 differs from version 1 in t_skill.json`)

	// The ids of a file that does not parse are not called missing.
	files := fighterFiles(t)
	_, err = LoadCatalog("fighter", files[0], files[1], files[2][:50])
	equal(t, len(faultsOf(t, err)), 1)
}

func TestLoadLimits(t *testing.T) {
	text := append([]byte(`{"type":"t"}`), bytes.Repeat([]byte(" "), 16<<20)...)
	fsys := fstest.MapFS{"t_skill.json": {Data: text[:16<<20]}, "t_buff.json": {Data: []byte("\ufeff\r\n")}}
	_, err := LoadCatalogFS(fsys, "t")
	must(t, err)
	fsys["t_skill.json"].Data = text[:16<<20+1]
	_, err = LoadCatalogFS(fsys, "t")
	equal(t, err.Error(), "t_skill.json:1:1: the file is larger than 16 MiB")
	_, err = LoadCatalogFS(fsys, "mage")
	wantErr(t, err, fs.ErrNotExist)

	_, err = book{skills: "1" + strings.Repeat(",1", 5000)}.load()
	equal(t, len(faultsOf(t, err)), 1000)
	equal(t, strings.HasSuffix(err.Error(), "the rest are not shown"), true)
}

func TestCycles(t *testing.T) {
	buff := func(id, keys, trigger, op string) string {
		return `{"id":"` + id + `",` + keys + `,"logicEffects":[{"trigger":"` + trigger + `",` + onOwner + `,"effects":[{` + op + `}]}]}`
	}
	const second, applyA, applyB = `"duration":1`, `"type":"Buff","buffId":"a"`, `"type":"Buff","buffId":"b"`
	const tagged, dispel = second + `,"tags":["x"]`, `"type":"RemoveBuff","tag":"x"`
	fly := func(keys string) string {
		return `{"id":"f","duration":1,"timeline":[{"kind":"Projectile","flyObjectId":"f",` + keys + `}]}`
	}
	for _, c := range []struct {
		book
		want string
	}{
		{book{buffs: buff("a", second, "OnApply", applyB) + "," + buff("b", second, "OnApply", applyA)}, `apply "a" -> apply "b" -> apply "a"`},
		{book{buffs: buff("a", second, "OnApply", dispel) + "," + buff("b", tagged, "OnRemove", applyA)}, `apply "a" -> dispel "x" -> remove "b" -> apply "a"`},
		{book{buffs: buff("a", second+`,"stacking":"StackIndependent","maxStacks":2`, "OnRemove", applyA)}, `apply "a" -> remove "a" -> apply "a"`},
		{book{buffs: buff("a", `"duration":1e-9`, "OnExpire", applyA)}, `apply "a" -> apply "a"`},
		{book{flies: fly(`"time":0.0009`)}, `spawn "f" -> spawn "f"`},
		{book{flies: fly(`"time":0.001`)}, ""},
		{book{flies: fly(`"trigger":"OnExpire"`)}, ""},
		{book{buffs: buff("a", second, "OnExpire", applyA)}, ""},
		{book{buffs: buff("a", second, "OnRemove", applyA)}, ""},
		{book{buffs: buff("a", tagged, "OnRemove", dispel)}, ""},
	} {
		_, err := c.load()
		if c.want == "" {
			must(t, err)
			continue
		}
		equal(t, each(faultsOf(t, err), func(f *Fault) string { return f.Message }), []string{"a cycle with no delay (under 1ms): " + c.want})
	}
}

func TestNoSuggestionMeansTheOpposite(t *testing.T) {
	for key, want := range map[string]string{
		"includeTags": "", "minTargets": "target", "onlyTags": "", "maxRadius": "radius", "requiredTags": "requireTags", "excludedTags": "excludeTags",
	} {
		_, err := book{skills: instant(onOwner + `,"` + key + `":1`)}.load()
		_, suggestion, _ := strings.Cut(faultsOf(t, err)[0].Message, "did you mean")
		equal(t, strings.Trim(suggestion, ` "?`), want)
	}
	_, err := book{skills: instant(onOwner + `,"effects":[{"type":"Custom","name":"n","requireTags":["x"]}]`)}.load()
	equal(t, faultsOf(t, err)[0].Message, `unknown key "requireTags"`)
}

func TestFaultsOfReactionsAndLaunches(t *testing.T) {
	for want, b := range map[string]book{
		"only a reaction has an Other":      {buffs: reaction("b", onOther, "")},
		`needs either "attribute" or "tag"`: {skills: instant(onOwner + `,"effects":[{"type":"Custom","name":"n","conditions":[{"of":"Target"}]}]`)},
		`apply "b" -> spawn "shot" -> apply "b"`: {
			flies: strings.Replace(instant(onOwner+`,"effects":[{"type":"Buff","buffId":"b"}]`), `"go"`, `"shot"`, 1),
			buffs: reaction("b", `"trigger":"OnApply",`+onOwner, `{"type":"Projectile","flyObjectId":"shot"}`),
		},
	} {
		if _, err := b.load(); !strings.Contains(faultsOf(t, err)[0].Message, want) {
			t.Errorf("%v does not say %s", err, want)
		}
	}
}
