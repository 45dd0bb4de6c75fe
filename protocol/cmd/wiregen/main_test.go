package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
)

const raise = `package poker

//go:generate go tool wiregen -js "web page/$GOPACKAGE.js" -cs Poker.cs -namespace=studio.event

// Raise raises.
//
//minigame:wire opcode=1
type Raise struct{ Amount int64 }
`

func raiseFlags() []string {
	return []string{"-js", "web page/poker.js", "-cs", "Poker.cs", "-namespace", "studio.event"}
}

func TestCheckFindsWhatTheCompilerCannot(t *testing.T) {
	m := newModule(t, map[string]string{"poker.go": raise})
	m.wiregen("", "")
	m.wiregen("", "web page/poker.js is out of date", "-check")
	m.wiregen("", "", raiseFlags()...)
	m.wiregen("", "", "-check")
	if cs := m.read("Poker.cs"); !strings.Contains(cs, "namespace @studio.@event\n") {
		t.Errorf("the namespace is missing from\n%.500s", cs)
	}
	before := m.read("wire_gen.go")
	m.write("poker.go", strings.Replace(raise, "opcode=1", "opcode=2", 1))
	m.wiregen("", "wire_gen.go is out of date", "-check")
	m.wiregen("", "Poker.cs is out of date", append(raiseFlags(), "-check")...)
	if m.read("wire_gen.go") != before {
		t.Error("-check wrote a file")
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	m := newModule(t, map[string]string{"poker.go": raise})
	m.wiregen("", "", raiseFlags()...)
	for _, name := range []string{"poker.go", "wire_gen.go", "Poker.cs", "web page/poker.js"} {
		m.write(name, "\uFEFF"+strings.ReplaceAll(m.read(name), "\n", "\r\n"))
	}
	m.wiregen("", "", "-check")
}

func TestMistakesWriteNothing(t *testing.T) {
	m := newModule(t, map[string]string{
		"poker.go": raise, "mine.js": "// by hand\n",
		"bundle.js":        "// by hand\n" + code.Header + "\n",
		"rules/rules.go":   "package rules\n\n//minigame:wire state\ntype State struct{ Deck []byte }\n",
		"leak/leak.go":     "package leak\n\nimport \"" + scratchPath + "/rules\"\n\n//minigame:wire view\ntype V struct{ S rules.State }\n",
		"plain/plain.go":   "package plain\n",
		"broken/broken.go": "package broken\n\n//minigame:wire\ntype T struct {\n",
		"lost/lost.go":     "package lost\n\nimport \"" + scratchPath + "/missing\"\n\n//minigame:wire\ntype T struct{ M missing.M }\n",
		"empty/README":     "",
	})
	m.wiregen("", "mine.js exists and is not wiregen's", "-js", "mine.js")
	m.wiregen("", "bundle.js exists and is not wiregen's", "-js", "bundle.js")
	m.wiregen("leak", "V.S: State is the state", "-js", "leak.js")
	m.wiregen("", "two different outputs", "-js", "out", "-cs", "./out")
	m.wiregen("", "is a directory", "-js", "plain")
	m.wiregen("", "is no namespace", "-cs", "A.cs", "-namespace", "A { }")
	m.wiregen("", "-namespace needs -cs", "-namespace", "A")
	m.wiregen("", "-internal needs -cs", "-internal")
	m.wiregen("", "is no flag", "./...")
	m.wiregen("", "not defined: -ts", "-ts")
	m.wiregen("plain", "no type has a //minigame:wire line")
	m.wiregen("broken", "broken.go:4:")
	m.wiregen("lost", "lost.go:6:16: T.M: could not import")
	m.wiregen("empty", "no Go files")
	if _, err := os.Stat(filepath.Join(m.dir, "wire_gen.go")); err == nil || m.read("mine.js") != "// by hand\n" {
		t.Error("a file was written")
	}
}

func TestAFailedWriteChangesNoFile(t *testing.T) {
	m := newModule(t, map[string]string{"poker.go": raise})
	m.wiregen("", "")
	before, _ := os.ReadDir(m.dir)
	old := m.read("wire_gen.go")
	m.write("poker.go", strings.Replace(raise, "int64", "int32", 1))
	// The folder cannot be made, as a link to nowhere has its name.
	if err := os.Symlink("nowhere", filepath.Join(m.dir, "web")); err != nil {
		t.Skip(err)
	}
	m.wiregen("", "web", "-js", "web/poker.js")
	if after, _ := os.ReadDir(m.dir); len(after) != len(before)+1 || m.read("wire_gen.go") != old {
		t.Errorf("wire_gen.go has changed, or a file is left among %v", after)
	}
}

func TestALinkedFileStaysLinked(t *testing.T) {
	m := newModule(t, map[string]string{"poker.go": raise, "unity/Poker.cs": ""})
	if err := os.Symlink("unity/Poker.cs", filepath.Join(m.dir, "Poker.cs")); err != nil {
		t.Skip(err)
	}
	m.wiregen("", "", "-cs", "Poker.cs")
	if !strings.Contains(m.read("unity/Poker.cs"), "class Raise") {
		t.Error("the link was replaced")
	}
}

func TestTypesOfOtherPackages(t *testing.T) {
	kind := func(pkg, constant string) string {
		return "package " + pkg + "\n\ntype Kind uint8\n\nconst " + constant + " Kind = 1\n"
	}
	m := newModule(t, map[string]string{
		"item/item.go": kind("item", "Sword"), "geom/geom.go": kind("geom", "Wall"),
		"game.go": "package game\n\nimport (\n\"" + scratchPath + "/item\"\n\"" + scratchPath + "/geom\"\n)\n\n" +
			"//minigame:wire view\ntype V struct {\nA item.Kind\nB geom.Kind\n}\n",
	})
	m.wiregen("", "", "-js", "game.js", "-cs", "Game.cs")
	for _, want := range []string{"ItemKind = Object.freeze({\n  Sword: 1", "GeomKind = Object.freeze({\n  Wall: 1", "class GeomKind"} {
		if !strings.Contains(m.read("game.js")+m.read("Game.cs"), want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestCheckTakesPackages(t *testing.T) {
	m := newModule(t, map[string]string{"a/poker.go": raise, "b/poker.go": raise, "plain/plain.go": "package plain\n"})
	m.wiregen("a", "", raiseFlags()...)
	m.wiregen("", filepath.Join("b", "wire_gen.go")+" is out of date", "-check", "./...")
	m.wiregen("b", "", raiseFlags()...)
	m.wiregen("", "", "-check", "./...")
	m.wiregen("", "no type has", "-check", "./plain")
	m.wiregen("", "missing", "-check", "./a", "./missing")
	m.wiregen("", "is no flag", "-check", "-js", "a.js", "./...")
	m.write("a/poker.go", "package poker\n")
	m.wiregen("", "delete "+filepath.Join("a", "wire_gen.go"), "-check", "./...")
}
