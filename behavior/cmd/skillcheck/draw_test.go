package main

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// svgText returns the text of a well-formed SVG that has only plain shapes.
func svgText(t *testing.T, svg []byte) string {
	t.Helper()
	var text strings.Builder
	for d := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		ok(t, err)
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "text", "rect", "path", "circle", "clipPath"}, token.Name.Local) {
				t.Fatalf("the picture has a %s element", token.Name.Local)
			}
			for _, a := range token.Attr {
				if strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf") || strings.Contains(a.Value, "%!") {
					t.Fatalf("the picture has %s=%q", a.Name.Local, a.Value)
				}
			}
		}
	}
}

func wantPicture(t *testing.T, parts []string, args ...string) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.svg")
	wantRun(t, 0, "", append([]string{"draw", "--out", out}, args...)...)
	svg, err := os.ReadFile(out)
	ok(t, err)
	text := svgText(t, svg)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q: the picture lacks %q:\n%s", args, part, strings.Join(strings.Fields(text), " "))
		}
	}
}

func TestPictureInTheDocsIsCurrent(t *testing.T) {
	command := regexp.MustCompile(`skillcheck (draw .*) --out docs/images/skill.svg`).FindStringSubmatch(readDoc(t, "catalog.md"))
	want, out := readDoc(t, "images/skill.svg"), filepath.Join(t.TempDir(), "out.svg")
	t.Chdir("../../..")
	wantRun(t, 0, "", append(strings.Fields(command[1]), "--out", out)...)
	if got, err := os.ReadFile(out); err != nil || string(got) != want {
		t.Errorf("docs/images/skill.svg is out of date (%v): run the command in docs/catalog.md", err)
	}
}

func TestDummyStandsWhereTheBehaviorReaches(t *testing.T) {
	wantPicture(t, []string{"slash_01", "0.25", "Total for enemy: hp -50, moveSpeed -0.6"}, fighterDir, "fighter", "slash")
	dir := cookbook(t)
	for id, part := range map[string]string{
		"bash": "on enemy", "seek": "enemy: hp -25", "volley": "enemy: hp -8", "meteor": "enemy: hp -50, moved 2",
		"lob": "enemy: hp -35", "mend": "ally: hp +45", "dash": "caster: moved 5", "plant_bomb": "enemy: hp -60",
		"raise_banner": "Still running at 15 s",
	} {
		wantPicture(t, []string{part}, dir, "t", id)
	}
}

func TestEveryRecipeIsDrawn(t *testing.T) {
	dir := cookbook(t)
	for command, parts := range map[string][]string{
		"lightning --enemy 3,0 --enemy 5,2":         {"jumps 4", "enemy 2: hp -30"},
		"boomerang --enemy 3,0":                     {"returns", "enemy: hp -30", "caught"},
		"blades":                                    {"Orbit", "again after 0.5 s", "enemy: hp -"},
		"flask":                                     {"to a point", "burn", "enemy: hp -20"},
		"ricochet --wall 5,-3,5,3 --enemy -3,0":     {"bounces", "enemy: hp -12"},
		"shotgun --wall 2,-3,2,3 --enemy 4,0":       {"pellet"},
		"draw_bow --hold 1":                         {"held", "enemy: hp -30"},
		"beam":                                      {"breaks beyond 8", "enemy: hp -40"},
		"hook --enemy 6,0":                          {"ToSource", "moved 5.4"},
		"smite --amount attack=20 --amount level=0": {"per Source attack", "enemy: hp -40"},
		"execute --amount hp=10":                    {"if Target hp/maxHp < 0.2"},
		"wand --seconds 2.5":                        {"a buff on the caster", "launches spark", "enemy: hp -20"},
		"jab --buff lifesteal --enemy-buff thorns":  {"thorns OnTakeDamage", "lifesteal OnDealDamage", "caster: hp -1"},
		"thorns":                  {"a buff on the caster"},
		"jab --enemy-buff shield": {"absorbs 50", "absorbed +20"},
		"jab --buff corpse_blast --hp 20 --enemy 1,0 --enemy 3,0": {"enemy 1: hp -20, killed", "enemy 2: hp -30, killed"},
	} {
		wantPicture(t, parts, append([]string{dir, "t"}, strings.Fields(command)...)...)
	}
	c := loadDir(t, dir, "t")
	spec, _ := c.Behavior("ricochet")
	walls := []behavior.Wall{{From: geom.Vec3{X: 5, Z: -3}, To: geom.Vec3{X: 5, Z: 3}}}
	tr, err := stage{catalog: c, spec: spec, walls: walls, enemies: []geom.Vec3{{X: 9}}, limit: time.Minute}.run()
	ok(t, err)
	if path := tr.flights[0].path; len(path) != 3 || path[1].X != 4.999 || path[2].X > 0 {
		t.Errorf("the path is %v", path)
	}
}

func TestTotalsFollowDamageModifiers(t *testing.T) {
	dir := catalogDir(t, `{"id":"a","duration":1,"timeline":[{"kind":"LogicEffect","effectId":"e"}],
		"logicEffects":[{"id":"e","shape":"Sphere","radius":2,"target":"Enemy","effects":[{"type":"Attribute","attribute":"hp","value":-20}]}]}`, "",
		`{"id":"rage","permanent":true,"modifiers":[{"attribute":"damageDealt","op":"Percent","value":0.5}]},
		{"id":"plate","permanent":true,"modifiers":[{"attribute":"damageTaken","op":"Add","value":-25}]}`)
	wantPicture(t, []string{"enemy: hp -30, killed"}, dir, "t", "a", "--buff", "rage", "--hp", "25")
	wantPicture(t, []string{"enemy: hp -5"}, dir, "t", "a", "--buff", "rage", "--enemy-buff", "plate")
}

func TestBuffsThatOnlyWaitDoNotProlongARun(t *testing.T) {
	c := loadDir(t, cookbook(t), "t")
	spec, _ := c.Behavior("jab")
	for buff, want := range map[string]time.Duration{"lifesteal": spec.Duration, "wand": 3 * time.Second} {
		tr, err := stage{catalog: c, spec: spec, buffs: []string{buff}, enemies: []geom.Vec3{{X: 1}}, limit: 3 * time.Second}.run()
		ok(t, err)
		same(t, tr.end, want)
	}
}

func TestAMissIsDrawnToo(t *testing.T) {
	c := loadDir(t, fighterDir, "fighter")
	spec, _ := c.Behavior("slash")
	tr, err := stage{catalog: c, spec: spec, enemies: []geom.Vec3{{Z: 20}}, limit: time.Minute}.run()
	ok(t, err)
	if len(tr.areas) != 1 || len(tr.flights) != 1 {
		t.Fatalf("%d areas and %d flights", len(tr.areas), len(tr.flights))
	}
	if a := tr.areas[0]; a.aim != (geom.Vec3{Z: 1}) || !slices.Equal(a.row.marks, []mark{{hit{250 * ms, 1, "slash_hit"}, true}}) {
		t.Errorf("the sector has aim %v and marks %v", a.aim, a.row.marks)
	}
	same(t, tr.flights[0].path, []geom.Vec3{{}, {Z: 9}})
}

// The firings are worked out apart from the world, which must confirm them.
func TestEveryHitOfTheWorldLiesInADrawnArea(t *testing.T) {
	catalogs := []*behavior.Catalog{loadDir(t, "testdata/mage", "mage"), loadDir(t, fighterDir, "fighter"), loadDir(t, cookbook(t), "t")}
	places := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) geom.Vec3 {
		return geom.Vec3{X: float32(rapid.IntRange(-2, 14).Draw(t, "x")) / 2, Z: float32(rapid.IntRange(-4, 4).Draw(t, "z")) / 2}
	}), 1, 20)
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(catalogs).Draw(t, "catalog")
		s := stage{catalog: c, enemies: places.Draw(t, "enemies"), allies: places.Draw(t, "allies"), radius: 0.3, limit: 5 * time.Second}
		for _, s.spec = range c.Behaviors() {
			tr, err := s.run()
			if errors.Is(err, behavior.ErrRange) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			for h, e := range tr.hits {
				i := slices.IndexFunc(tr.rows, func(r *row) bool { return r.kind == effectRow && slices.Contains(r.marks, mark{hit: h}) })
				if i < 0 {
					t.Fatalf("no mark for %v", e)
				}
				drawn := func(a area) bool { return a.row == tr.rows[i] }
				matches := func(a area) bool {
					return drawn(a) && a.origin.Dist(e.Point.Flat()) < 1e-4 && a.aim.Dist(e.Direction) < 1e-4
				}
				if slices.ContainsFunc(tr.areas, drawn) && !slices.ContainsFunc(tr.areas, matches) {
					t.Fatalf("no area for %v", e)
				}
			}
		}
	})
}

func TestEntriesAfterASelfStunAreNotDrawn(t *testing.T) {
	dir := catalogDir(t, `{"id":"a","duration":1,"blockedByTags":["stun"],
		"timeline":[{"time":0.5,"kind":"LogicEffect","effectId":"first"},{"time":0.5,"kind":"LogicEffect","effectId":"second"}],
		"logicEffects":[{"id":"first","shape":"Sphere","radius":9,"target":"All","effects":[{"type":"Buff","buffId":"b"}]},
			{"id":"second","shape":"Sphere","radius":1,"target":"All"}]}`, "", `{"id":"b","duration":1,"tags":["stun"]}`)
	svg, err := draw(stage{catalog: loadDir(t, dir, "t"), limit: time.Minute}, "a")
	ok(t, err)
	text := svgText(t, svg)
	if !strings.Contains(text, "\nfirst\n") || strings.Contains(text, "\nsecond\n") || !strings.Contains(text, "stopped at 0.5 s: Stunned") {
		t.Error(text)
	}
}

func TestIdsStayText(t *testing.T) {
	const id = `</text><script>\"&%s 火\u001b\uffff`
	dir := catalogDir(t, strings.ReplaceAll(`{"id":"ID","duration":1,"cooldownGroup":"ID",
		"timeline":[{"kind":"Effect","prefab":"ID"},{"kind":"LogicEffect","effectId":"ID"}],
		"logicEffects":[{"id":"ID","shape":"Sphere","radius":1,"target":"All","effects":[{"type":"Attribute","attribute":"ID","value":1}]}]}`,
		"ID", id), "", "")
	wantPicture(t, []string{`t / </text><script>"&%s 火\x1b\uffff`}, dir, "t", "</text><script>\"&%s 火\x1b\uffff")
}

const (
	swarmCast = `{"id":"a","duration":1e-9,"timeline":[{"kind":"Projectile","flyObjectId":"f"}]}`
	swarm     = `{"id":"f","duration":9,"movement":{"speed":1},"logicEffects":[{"id":"e","shape":"Sphere","radius":1,"target":"All"}],
		"timeline":[{"time":0.01,"kind":"Projectile","flyObjectId":"f","count":9,"spreadAngle":360},{"kind":"LogicEffect","effectId":"e"}]}`
)

func TestRunawayCatalogIsCutShort(t *testing.T) {
	wantPicture(t, []string{"The cap on projectiles was reached", "too much to draw"}, catalogDir(t, swarmCast, swarm, ""), "t", "a", "--enemy", "1,0")
}

func TestDrawRefusals(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.svg")
	twice := t.TempDir()
	put(t, twice, "a/t_skill.json", `{"type":"t"}`)
	put(t, twice, "b/t_skill.json", `{"type":"t"}`)
	storm := func(flags ...string) []string { return append([]string{"testdata", "mage", "ember_storm"}, flags...) }
	for part, args := range map[string][]string{
		`the catalogs there are ["mage"]`:   {"testdata", "Mage", "shapes"},
		`it has ["ember_storm" "shapes"]`:   {"testdata", "mage", "storm"},
		`t_skill.json:2:1: behaviors[0]`:    {catalogDir(t, `{"id":"a"}`, "", ""), "t", "a"},
		"name one of them":                  {twice, "t", "a"},
		"has a range of 9":                  storm("--enemy", "30,0"),
		`--enemy "3": want X,Z`:             storm("--enemy", "3"),
		`--ally "NaN,0": want X,Z`:          storm("--ally", "NaN,0"),
		`--wall "1,1,1,1": want two`:        storm("--wall", "1,1,1,1"),
		`--wall "1": want two`:              storm("--wall", "1"),
		`--amount "hp": want`:               storm("--amount", "hp"),
		`no buff "absent"`:                  storm("--buff", "absent"),
		"--hold must be":                    storm("--hold", "-1"),
		"--hp must be":                      storm("--hp", "NaN"),
		"--radius must be":                  storm("--radius", "-1"),
		"--seconds must be":                 storm("--seconds", "601"),
		"--out must name the file to write": storm("--out", out+".json"),
	} {
		wantRun(t, 1, part, append([]string{"draw", "--out", out}, args...)...)
	}
	if entries, err := os.ReadDir(filepath.Dir(out)); err != nil || len(entries) > 0 {
		t.Errorf("a refusal wrote %v (%v)", entries, err)
	}
}

// Whatever loads can be checked and drawn.
func FuzzCheckAndDraw(f *testing.F) {
	var mage [3][]byte
	for i, suffix := range []string{skillSuffix, flySuffix, buffSuffix} {
		data, err := os.ReadFile("testdata/mage/mage" + suffix)
		if err != nil {
			f.Fatal(err)
		}
		mage[i] = bytes.Join(bytes.Fields(data), nil)
	}
	f.Add(mage[0], mage[1], mage[2], "3,0", float32(0.3))
	for _, duration := range []string{"1e-9", "1e6"} {
		f.Add([]byte(`{"type":"mage","behaviors":[{"id":"a","duration":`+duration+`}]}`), []byte{}, []byte{}, "0,0", float32(0))
	}
	f.Fuzz(func(t *testing.T, skill, fly, buff []byte, enemy string, radius float32) {
		s, err := drawFlags{out: "a.svg", enemies: []string{enemy}, radius: radius, seconds: 3}.stage()
		if err != nil {
			return
		}
		if s.catalog, err = behavior.LoadCatalog("mage", skill, fly, buff); err != nil {
			return
		}
		lint(".", s.catalog, new(vocabulary), new(report))
		for _, b := range s.catalog.Behaviors() {
			if svg, err := draw(s, b.ID); err == nil {
				svgText(t, svg)
			}
		}
	})
}
