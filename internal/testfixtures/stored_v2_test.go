package testfixtures_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
)

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

func TestGoldenStoredMatchAndRecordingOfEngine2(t *testing.T) {
	game, recording := cashtable.Game(), read(t, "v2/cash-recording.mgr")
	summary, err := replay.Verify(game, bytes.NewReader(recording))
	ok(t, err)
	text := fmt.Sprintf("engine %d, %d steps in %v", summary.Header.EngineVersion, summary.Steps, summary.Time)
	for _, s := range summary.Result.Standings {
		text += fmt.Sprintf(", %d has %d", s.Player, s.Score)
	}
	wantText(t, "the recording", text, "engine 2, 10 steps in 30s, 1 has 100, 2 has 70")

	// By the save, player 4 was forgotten, and 3 was freed and waiting for her chips.
	m, err := framework.RestoreMatch(game, read(t, "v2/cash-match"), framework.MatchOptions{})
	ok(t, err)
	text = ""
	for _, p := range m.Players() {
		text += fmt.Sprintf("%s freed %t, ", p.Name, p.Freed)
	}
	for _, ask := range m.OpenAsks() {
		text += fmt.Sprintf("ask %d is %d chips for %d, ", ask.Number, cashtable.Amount(ask.Message), ask.Player)
	}
	wantText(t, "the match", fmt.Sprint(text, "next id ", m.NextID(false)), "ann freed false, bob freed false, cy freed true, ask 6 is 40 chips for 3, next id 5")

	step, err := m.Apply(framework.Input[framework.Message]{Kind: framework.InputReply, Reply: &framework.Reply{Ask: framework.Ask{Number: 6}, Message: cashtable.Chips(0, 0)}})
	ok(t, err)
	hash := step.StateHash
	for step := range m.Advance(time.Minute) {
		hash = step.StateHash
	}
	if hash != summary.StateHash {
		t.Errorf("the restored match ends with the hash %x, not %x", hash, summary.StateHash)
	}
}

func ranger(t *testing.T) *behavior.Catalog {
	t.Helper()
	catalog, err := behavior.LoadCatalogFS(os.DirFS("v2/catalog"), "ranger")
	ok(t, err)
	return catalog
}

// visible describes what a server's world and a client's both have.
func visible(w *behavior.World) string {
	text := fmt.Sprintf("at %v, %d walls, %d projectiles", w.Now(), len(w.Walls(nil)), w.ActiveProjectileCount())
	for _, a := range w.Actors(nil) {
		text += fmt.Sprintf("\n%d at %.2f: casting %t, %d buffs", a.ID, a.Position.X, w.HasActiveBehavior(a.ID), w.ActiveBuffCount(a.ID))
	}
	return text
}

const visibleInBattle = `at 900ms, 2 walls, 6 projectiles
1 at 0.05: casting true, 2 buffs
2 at 2.64: casting true, 1 buffs
3 at 2.19: casting false, 0 buffs
4 at -4.10: casting false, 0 buffs`

func TestGoldenStoredBattle(t *testing.T) {
	b, err := combat.New(combat.Options{Catalogs: []*behavior.Catalog{ranger(t)}, Step: 50 * time.Millisecond})
	ok(t, err)
	ok(t, b.Restore(read(t, "v2/battle")))
	wantText(t, "the battle", visible(b.World()), visibleInBattle)
	wantText(t, "its hit points", fmt.Sprintf("%.1f %.1f %.1f %.1f", b.HP(1), b.HP(2), b.HP(3), b.HP(4)), "87.9 34.8 20.2 70.0")

	events, err := behavior.DecodeEvents(nil, read(t, "v2/battle-events"))
	ok(t, err)
	b.Tick(600 * time.Millisecond)
	wantEvents(t, "v2/battle.txt", b.DrainEvents(events))
}

func TestGoldenStoredWorldOfVersion2(t *testing.T) {
	server, client := behavior.NewWorld(behavior.Options{NameCauses: true}), behavior.NewWorld(behavior.Options{Mode: behavior.ClientPresentation})
	ok(t, server.RegisterCatalog(ranger(t)))
	ok(t, client.RegisterCatalog(ranger(t)))
	ok(t, client.LoadView(read(t, "v2/battle-view")))
	wantText(t, "the view", visible(client), visibleInBattle)

	// Actor 4 is about to be swept from x = -4.1 to 3.
	ok(t, server.Restore(read(t, "v2/battle-world")))
	server.Tick(500 * time.Millisecond)
	wantEvents(t, "v2/battle-world.txt", server.DrainEvents(nil))
	if walker, _ := server.Actor(4); walker.Position.X != 3 {
		t.Errorf("the sweep has ended at %v", walker.Position)
	}
}
