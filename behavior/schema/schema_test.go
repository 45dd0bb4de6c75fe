package schema_test

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/minigame/minigame/behavior"
)

type object = map[string]any

var files = []string{"skill", "flyobj", "buff"}

// A site is a valid file, with one object in it that the tests vary.
type site struct {
	file  string
	outer string // with %s for the object
	inner string
	path  string // of the object's schema: the keys that lead to it
}

func sites() []site {
	const locked = `"id":"e","shape":"Locked","target":"Owner"`
	var all []site
	for i, list := range []string{"behaviors", "flyObjects", "buffs"} {
		add := func(outer, path string, inners ...string) {
			if i > 0 && strings.HasSuffix(path, " effects") {
				inners = inners[i : i+1] // ops are the same in every file
			}
			for _, inner := range inners {
				all = append(all, site{files[i], outer, inner, path})
			}
		}
		add(`%s`, "", `{"type":"t"}`)
		add(`{"type":"t","`+list+`":[%s]}`, list, `{"id":"x","duration":1}`)
		in := func(members, path string, inners ...string) {
			add(`{"type":"t","`+list+`":[{"id":"x","duration":1,`+members+`}]}`, list+" "+path, inners...)
		}
		entries := []string{`{"kind":"Animation","animation":"a"}`, `{"kind":"Effect","prefab":"p"}`}
		if list != "buffs" {
			entries = append(entries, `{"kind":"LogicEffect","effectId":"e"}`, `{"kind":"Projectile","flyObjectId":"x","time":1}`)
		}
		in(`"logicEffects":[{`+locked+`},{"id":"y","shape":"Locked","target":"Owner"}],"timeline":[%s]`, "timeline", entries...)
		in(`"logicEffects":[%s]`, "logicEffects", `{`+locked+`}`,
			`{"id":"e","target":"All","shape":"Sphere","radius":2}`,
			`{"id":"e","target":"All","shape":"Ring","radius":2,"minRadius":1}`,
			`{"id":"e","target":"All","shape":"Sector","radius":2,"angle":1}`,
			`{"id":"e","target":"All","shape":"Line","radius":2,"width":1}`)
		in(`"logicEffects":[{`+locked+`,"effects":[%s]}]`, "logicEffects effects",
			`{"type":"Attribute","attribute":"hp","value":1}`, `{"type":"Buff","buffId":"x"}`,
			`{"type":"RemoveBuff","buffId":"x"}`, `{"type":"RemoveBuff","tag":"x"}`,
			`{"type":"Displace","direction":"Aim","distance":1}`, `{"type":"Custom","name":"n"}`,
			`{"type":"Projectile","flyObjectId":"x"}`, `{"type":"Attribute","attribute":"hp","scaling":[]}`)
		switch list {
		case "behaviors":
			op := func(list string) string {
				return `"logicEffects":[{` + locked + `,"effects":[{"type":"Custom","name":"n","` + list + `":[%s]}]}]`
			}
			in(op("scaling"), "logicEffects effects scaling", `{"of":"Source","attribute":"a","value":1}`, `{"of":"Hits","value":1}`, `{"of":"Owner","tag":"a","value":1}`)
			in(op("conditions"), "logicEffects effects conditions", `{"of":"Target","attribute":"a"}`, `{"of":"Owner","tag":"a"}`)
			in(`"costs":[%s]`, "costs", `{"attribute":"mp","value":1}`)
		case "flyObjects":
			in(`"movement":%s`, "movement", `{"speed":1}`, `{"kind":"Parabola","speed":1}`, `{"kind":"Homing","speed":1}`, `{"kind":"Orbit","speed":1,"radius":1}`)
			add(`{"type":"t","flyObjects":[%s]}`, list, `{"id":"x","duration":1,"onWall":"Bounce"}`)
			in(`"collision":%s`, "collision", `{"radius":1}`)
			in(`"timeline":[%s]`, "timeline", `{"kind":"Effect","prefab":"p","trigger":"OnExpire"}`)
		case "buffs":
			in(`"absorbScaling":[%s]`, "absorbScaling", `{"of":"Source","attribute":"a","value":1}`)
			in(`"logicEffects":[%s]`, "logicEffects", `{"trigger":"OnKill","shape":"Locked","target":"Other"}`)
			in(`"modifiers":[%s]`, "modifiers", `{"attribute":"a","op":"Add","value":1}`)
			add(`{"type":"t","buffs":[%s]}`, list, `{"id":"x","permanent":true,"stacking":"StackCount","maxStacks":2}`)
		}
	}
	return all
}

// with returns the file with key set to the JSON value, or without key if value is empty.
func (s site) with(key, value string) string {
	members := decode[map[string]json.RawMessage](s.inner)
	if members[key] = json.RawMessage(value); value == "" {
		delete(members, key)
	}
	return strings.Replace(s.outer, "%s", encode(members), 1)
}

func (s site) load(text string) (*behavior.Catalog, error) {
	data := [3][]byte{
		[]byte(`{"type":"t"}`),
		[]byte(`{"type":"t","flyObjects":[{"id":"x","duration":1},{"id":"y","duration":1}]}`),
		[]byte(`{"type":"t","buffs":[{"id":"x","duration":1},{"id":"y","duration":1}]}`),
	}
	data[slices.Index(files, s.file)] = []byte(text)
	return behavior.LoadCatalog("t", data[0], data[1], data[2])
}

// beyondSchemas matches the faults that compare one value with another.
var beyondSchemas = regexp.MustCompile(`has the id|was asked for|comes after the end|more than the radius|a cycle`)

// complaint returns the first fault that a schema should find as well.
func (s site) complaint(text string) string {
	_, err := s.load(text)
	if refusal, ok := errors.AsType[*behavior.LoadError](err); ok {
		for _, f := range refusal.Faults {
			if !beyondSchemas.MatchString(f.Message) {
				return f.Message
			}
		}
	}
	return ""
}

func (s site) properties(root object) object {
	n := root
	for key := range strings.FieldsSeq(s.path) {
		cases, _ := n["allOf"].([]any)
		n = n["properties"].(object)[key].(object)
		for _, c := range cases { // the rules of a key that is read only in some cases
			then, _ := c.(object)["then"].(object)["properties"].(object)
			if rules, ok := then[key].(object); ok {
				n = rules
			}
		}
		if items, ok := n["items"].(object); ok {
			n = items
		}
	}
	return n["properties"].(object)
}

func decode[T any](text string) T {
	v := new(T)
	return *must(v, json.Unmarshal([]byte(text), v))
}

func encode(v any) string { return string(must(json.Marshal(v))) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readSchema(file string) object {
	return decode[object](string(must(os.ReadFile(file + ".schema.json"))))
}

func compile() map[string]*jsonschema.Schema {
	schemas := make(map[string]*jsonschema.Schema)
	for _, file := range files {
		schemas[file] = jsonschema.NewCompiler().MustCompile(file + ".schema.json")
	}
	return schemas
}

// vocabulary returns every key and enum word that the loader's source or a
// schema has, so that one added to either side alone is tried on both.
func vocabulary(t *testing.T) (keys, words []string) {
	t.Helper()
	literal := func(e ast.Expr) string {
		if l, ok := e.(*ast.BasicLit); ok && l.Kind == token.STRING {
			return must(strconv.Unquote(l.Value))
		}
		return ""
	}
	for _, path := range append(must(filepath.Glob("../load*.go")), "../enum.go") {
		for n := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), path, nil, 0))) {
			switch n := n.(type) {
			case *ast.CallExpr:
				if f, ok := n.Fun.(*ast.SelectorExpr); ok && f.Sel.Name == "Get" && literal(n.Args[0]) != "" {
					keys = append(keys, literal(n.Args[0]))
				}
			case *ast.ValueSpec:
				if strings.HasSuffix(n.Names[0].Name, "Names") && len(n.Values) == 1 {
					words = append(words, strings.Fields(literal(n.Values[0]))...)
				}
			}
		}
	}
	if !slices.Contains(keys, "tickInterval") || !slices.Contains(words, "Homing") {
		t.Fatalf("the loader's source gave only the keys %q and the words %q", keys, words)
	}
	var walk func(v any)
	walk = func(v any) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				if word, ok := item.(string); ok && word[0] < 'a' {
					words = append(words, word)
				}
				walk(item)
			}
		case object:
			if properties, ok := v["properties"].(object); ok {
				keys = slices.AppendSeq(keys, maps.Keys(properties))
			}
			for _, member := range v {
				walk(member)
			}
		}
	}
	for _, file := range files {
		walk(readSchema(file))
	}
	slices.Sort(keys)
	slices.Sort(words)
	return slices.Compact(keys), slices.Compact(words)
}

func TestSchemasAgreeWithTheLoader(t *testing.T) {
	schemas := compile()
	keys, words := vocabulary(t)
	long := func(n int) string { return encode(strings.Repeat("x", n)) }
	tags := func(n int) string { return encode(slices.Repeat([]string{"x"}, n)) }
	numbers := strings.Fields(`-1.1e12 -1e12 -1000001 -1000000 -1 -361 -360 0 0.0005 0.001 0.5 1.0 2 360 361 1000 1001 1024 1025
		1000000 1000001 2147483647 2147483648 1e12 1.1e12`)
	unknown := make(map[[3]string]bool)
	for _, s := range sites() {
		if _, err := s.load(s.with("", "")); err != nil {
			t.Fatalf("%s: %v", s.with("", ""), err)
		}
		try := func(key, value string) (complaint string) {
			text := s.with(key, value)
			complaint = s.complaint(text)
			if err := schemas[s.file].Validate(decode[any](text)); (err == nil) != (complaint == "") {
				t.Fatalf("%.400s\nthe loader says %q\nthe schema says %v", text, complaint, err)
			}
			return complaint
		}
		for _, key := range keys {
			place := [3]string{s.file, s.path, key}
			if unknown[place] {
				continue
			}
			text := try(key, `"x"`)
			if unknown[place] = strings.HasPrefix(text, "unknown key"); unknown[place] {
				continue
			}
			values := []string{"", "null", "true", "false", "1", `""`, "[]", "{}"}
			switch {
			case strings.Contains(text, "is not one of"):
				for _, word := range words {
					values = append(values, strconv.Quote(word))
				}
			case strings.Contains(text, "want a number"):
				values = append(values, numbers...)
			case strings.Contains(text, "want an array"):
				values = append(values, "[1]", "[null]", `[""]`, "[{}]", tags(64), tags(65))
			case strings.Contains(try(key, "1"), "want a string"):
				values = append(values, long(256), long(257), long(4096), long(4097))
			}
			for _, value := range values {
				try(key, value)
			}
		}
	}
}

func specs(c *behavior.Catalog) []any {
	return []any{c.Version(), c.Behaviors(), c.FlyObjects(), c.Buffs()}
}

// A saved world holds the fingerprints of its catalogs. Were a key left out of
// those, it could be restored into a catalog that does something else.
func TestEveryKeyIsInTheFingerprint(t *testing.T) {
	_, words := vocabulary(t)
	values := strings.Fields(`null true false 0.5 1 2 "e" "x" "y" ["x"] ["y"] {"k":1} {"speed":1} {"radius":1}`)
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	varied := make(map[string]bool)
	for _, s := range sites() {
		for key := range s.properties(readSchema(s.file)) {
			seen := make(map[string]*behavior.Catalog) // by the bytes of an empty world
			tried := values
			if strings.Contains(s.complaint(s.with(key, `"x"`)), "is not one of") {
				tried = words
			} else if s.complaint(s.with(key, "[1]")) == "" {
				continue // it is ignored here
			}
			for _, value := range tried {
				c, err := s.load(s.with(key, value))
				if err != nil {
					continue
				}
				w := behavior.NewWorld(behavior.Options{})
				saved := string(must(w, w.RegisterCatalog(c)).AppendState(nil))
				if other := seen[saved]; other != nil {
					if diff := cmp.Diff(specs(other), specs(c), cmpopts.IgnoreTypes(behavior.Location{})); diff != "" {
						t.Errorf("%s %s: these have one fingerprint:\n%s", s.path, key, diff)
					}
				}
				seen[saved] = c
			}
			varied[key] = varied[key] || len(seen) > 1
		}
	}
	// These hold objects, whose keys are tried, or are notes.
	unvaried := strings.Fields(`$schema comment behaviors flyObjects buffs timeline logicEffects effects costs modifiers
		scaling conditions absorbScaling`)
	for key, ok := range varied {
		if !ok && !slices.Contains(unvaried, key) {
			t.Errorf("no value of %s changed the fingerprint", key)
		}
	}
}

func TestKeysAreDescribedAndDefaultsAreTheLoaders(t *testing.T) {
	compared := 0
	for _, s := range sites() {
		for key, property := range s.properties(readSchema(s.file)) {
			if text, _ := property.(object)["description"].(string); text == "" {
				t.Errorf("%s %s has no description", s.path, key)
			}
			def, ok := property.(object)["default"]
			without, err := s.load(s.with(key, ""))
			if !ok || err != nil { // the site needs its own value
				continue
			}
			compared++
			if diff := cmp.Diff(specs(without), specs(must(s.load(s.with(key, encode(def))))), cmpopts.IgnoreTypes(behavior.Location{})); diff != "" {
				t.Errorf("%s %s: the default is not %v:\n%s", s.path, key, def, diff)
			}
		}
	}
	if compared == 0 {
		t.Error("no default was compared")
	}
}

func TestRealCatalogsAreValid(t *testing.T) {
	for file, schema := range compile() {
		for _, stem := range []string{"../../internal/testfixtures/fighter/fighter_", "../cmd/skillcheck/testdata/mage/mage_"} {
			if err := schema.Validate(decode[any](string(must(os.ReadFile(stem + file + ".json"))))); err != nil {
				t.Error(err)
			}
		}
	}
}
