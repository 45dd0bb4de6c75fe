package narrate

import (
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
)

func namesOf(fromZero bool, names ...string) Names {
	players := make([]framework.Member, len(names))
	for i, name := range names {
		players[i].ID, players[i].Name = []framework.PlayerID{3, -1, 30}[i], name
	}
	return NamesIn(framework.Game{Text: framework.Printer{SeatsFromZero: fromZero}}, players)
}

func TestNamesGoBesideWholeMentions(t *testing.T) {
	names := namesOf(true, "Ann", "player 3\n", "")
	for text, want := range map[string]string{
		"player 3 killed player -1":       `player 3 "Ann" killed player -1 "player 3\n"`,
		"seat 0: seat 2, seat 3":          `seat 0 (player 3 "Ann"): seat 2 (player 30), seat 3`,
		"player 31 multiplayer 3 seat 0x": "player 31 multiplayer 3 seat 0x",
		"player ":                         "player ",
	} {
		if got := names.Annotate(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if got := namesOf(false, "Ann", "Bob").Annotate("seat 1"); got != "seat 1" {
		t.Errorf("a game that may count from one gets %q", got)
	}
}

func FuzzNames(f *testing.F) {
	f.Add("player 3 killed seat 1", "ann KILLED")
	f.Fuzz(func(t *testing.T, text, phrase string) {
		names := namesOf(true, "Ann", "Bob")
		plain := strings.NewReplacer(` (player 3 "Ann")`, "", ` (player -1 "Bob")`, "", ` "Ann"`, "", ` "Bob"`, "")
		if named := names.Annotate(text); !strings.Contains(text, `"`) && plain.Replace(named) != text {
			t.Errorf("%q gives %q", text, named)
		}
		if NewQuery(phrase, names).Matches((&Row{Input: text, Hidden: true}).Text()) {
			t.Errorf("%q is found in a hidden input", phrase)
		}
	})
}

func TestASeatIsFoundByItsPlayersID(t *testing.T) {
	game := framework.Game{Text: framework.Printer{SeatsFromZero: true}}
	players := make([]framework.Member, 2)
	players[0].ID, players[1].ID, players[1].Name = 7, -3, "Bob"
	for phrase, want := range map[string]bool{"player -3 plays": true, "bob plays": true, "seat 1 plays": true, "player 7 plays": false} {
		if got := NewQuery(phrase, NamesIn(game, players)).Matches("seat 1 plays 33"); got != want {
			t.Errorf("%q: %v", phrase, got)
		}
	}
}
