package cli_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
)

// dearer asks for one thing more at its first reply.
type dearer struct{ framework.Room }

func (r dearer) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Reply != nil && in.Reply.Ask.Number == 1 {
		ctx.Ask(in.Player, cashtable.Chips(cashtable.OpBuyIn, 1))
	}
	return r.Room.Handle(ctx, in)
}

func TestToolsShowAsksAndForgottenPlayers(t *testing.T) {
	t.Chdir(t.TempDir())
	game := cashtable.Game()
	var file bytes.Buffer
	_, _ = framework.Play(game, framework.PlayOptions{ // it has no end
		Seed: 1, MaxTime: time.Minute, OnStep: replay.NewRecorder(&file, replay.RecorderOptions{}).Record,
		Reply: func(ask framework.Ask) (framework.Message, error) { return ask.Message, nil },
	})
	writeFile(t, "cash.mgr", file.Bytes())
	games := []framework.Game{game}
	for flags, want := range map[string]string{"": "12 12 4 1", "--as -1": "0 0 1 0", "--as 0": "0 0 0 1"} {
		kinds := map[string]int{}
		for _, l := range eventLines(t, games, "events cash.mgr "+flags) {
			kinds[l.Kind]++
		}
		if got := fmt.Sprint(kinds["ask"], kinds["reply"], kinds["dismissal"], kinds["result"]); got != want {
			t.Errorf("%q: asks, replies, dismissals and results: got %s, want %s", flags, got, want)
		}
	}
	checkServerLines(t, game)
	replies := 0
	for step, err := range replay.TypedSteps[cashtable.State, uint16, framework.Message](game, &file, replay.PlaybackOptions{}) {
		if err != nil {
			t.Fatal(err)
		}
		if r := step.Input.Reply; r != nil && slices.ContainsFunc(step.Players, func(p framework.Member) bool { return p.ID == r.Ask.Player }) {
			replies++
		}
	}
	if replies != 12 {
		t.Errorf("%d typed replies name a player", replies)
	}

	changed := game
	changed.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := game.NewRoom(env)
		return dearer{room}, err
	}
	expect(t, []framework.Game{changed}, "verify --compare outputs cash.mgr", 1, "step 1", `ask 5 about player -1 "bot 1"`)
}

func checkServerLines(t *testing.T, game framework.Game) {
	t.Helper()
	game.Text.Ask = func(framework.Message) (string, error) { return "Wish", nil }
	game.Text.Reply = func(framework.Message) (string, error) { return "Grant", nil }
	games := []framework.Game{game}
	expect(t, games, "inspect cash.mgr", 0, "reply to ask 1: Grant")
	expect(t, games, "inspect cash.mgr --step 0", 0, "ask 1 about player -1: Wish")
	asks := map[int64]eventLine{}
	for _, l := range eventLines(t, games, "events cash.mgr") {
		switch ask := asks[l.Ask]; {
		case l.Kind == "ask":
			asks[l.Ask] = l
		case l.Kind == "reply" && (!strings.HasSuffix(ask.Text, ": Wish") || !strings.HasSuffix(l.Text, ": Grant") || l.Payload != ask.Payload || l.Player != ask.Player):
			t.Errorf("%+v is answered by %+v", ask, l)
		}
	}
}
