package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	folders := map[string]bool{}
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "testdata" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := os.ReadFile(path)
		if entry.Name() == layout.GoFile || strings.Contains(string(text), "\n//minigame:wire") {
			folders[filepath.Dir(path)] = true
		}
		return err
	})
	if err != nil || !folders[filepath.Join(top, "protocol")] {
		t.Fatalf("found %v: %v", folders, err)
	}
	for folder := range folders {
		var out strings.Builder
		if run(t.Context(), folder, []string{"-check"}, &out) != 0 {
			t.Errorf("%s: %s", folder, &out)
		}
	}
}

const table = `package game

//minigame:wire
type State struct {
	Seats []Seat
	pot   Chips
	turn  uint8
	round uint8
	cache []int ` + "`wire:\"-\"`" + `
}

type Seat struct {
	Hole  [holeCards]Card
	Extra map[ID]*struct{ A, B int32 }
	Bets  Bets
}

type Bets []struct{ Size int64 }

type Card struct{ Rank, Suit uint8 }

type Chips int32

type ID = uint32

const holeCards = 2
`

func TestStaleCodeDoesNotCompile(t *testing.T) {
	old, err := generateFrom(table, false)
	if err != nil || compiles(table, string(old[0].text)) != nil {
		t.Fatal(err, compiles(table, string(old[0].text)))
	}
	for name, edit := range map[string][2]string{
		"added":                  {"round uint8", "round uint8\nbets int64"},
		"removed":                {"round uint8", ""},
		"reordered":              {"turn  uint8\n\tround uint8", "round uint8\nturn uint8"},
		"retyped":                {"Seats []Seat", "Seats [4]Seat"},
		"no longer skipped":      {"`wire:\"-\"`", ""},
		"tagged":                 {"pot   Chips", "pot Chips `wire:\"fixed\"`"},
		"added when nested":      {"Rank, Suit", "Rank, Suit, Back"},
		"removed when nested":    {"Rank, Suit", "Rank"},
		"reordered when nested":  {"Rank, Suit", "Suit, Rank"},
		"retyped when nested":    {"Suit uint8", "Suit int8"},
		"added without a name":   {"A, B int32", "A, B, C int32"},
		"tagged without a name":  {"Size int64", "Size int64 `wire:\"fixed\"`"},
		"a named number widened": {"Chips int32", "Chips int64"},
		"an alias widened":       {"= uint32", "= uint64"},
		"an array lengthened":    {"holeCards = 2", "holeCards = 4"},
	} {
		changed := strings.Replace(table, edit[0], edit[1], 1)
		if err := compiles(changed); err != nil || changed == table {
			t.Fatalf("%s: the test's own edit is wrong: %v", name, err)
		}
		if err := compiles(changed, string(old[0].text)); err == nil {
			t.Errorf("%s: the old code still compiles", name)
		} else if name == "added" && !strings.Contains(err.Error(), "RunGoGenerate") {
			t.Errorf("%s: %v does not say what to do", name, err)
		}
		if fresh, err := generateFrom(changed, false); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if err := compiles(changed, string(fresh[0].text)); err != nil {
			t.Errorf("%s: the new code does not compile: %v", name, err)
		}
	}
}

func TestGeneratingAgainMendsTheBuild(t *testing.T) {
	const game = `package game

import "` + scratchPath + `/parts"

//minigame:wire
type State struct{ Seats []parts.Seat }

var saved = State{}.Append(nil)

func load() (s State, err error) { return s, s.Decode(saved) }
`
	const parts = "package parts\n\ntype Seat struct{ Chips int32 }\n"
	m := newModule(t, map[string]string{"game.go": game, "parts/parts.go": parts})
	mend := func(when string) {
		t.Helper()
		if out, err := m.goCommand("build", "."); err == nil {
			t.Fatalf("%s, the package builds\n%s", when, out)
		}
		m.wiregen("", "wire_gen.go is out of date", "-check")
		m.wiregen("", "")
		m.wiregen("", "", "-check")
		if out, err := m.goCommand("build", "."); err != nil {
			t.Fatalf("%s and generating: %s", when, out)
		}
	}
	mend("at first")
	m.write("parts/parts.go", strings.Replace(parts, "Chips", "Chips, Bet", 1))
	mend("after a change in another package")
	m.write("parts/parts.go", strings.Replace(parts, "Chips int32", "Chips, Bet int32 `wire:\"fixed\"`", 1))
	mend("after a new tag in another package")
	m.write("game.go", strings.Replace(game, "Seats", "Players", 1))
	mend("after renaming a field")
	m.write("wire_gen.go", "<<<<<<< ours\n"+m.read("wire_gen.go")+"=======\n")
	mend("after a merge conflict")
	m.write("game.go", strings.Replace(game, "package game", "package poker", 1))
	mend("after renaming the package")
}
