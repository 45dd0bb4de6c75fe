package doudizhu

import (
	"strings"
	"testing"

	"github.com/minigame/minigame/examples/doudizhu/cards"
)

func TestBombsArePlayedWholeWhenThatWins(t *testing.T) {
	for name, c := range map[string]struct {
		hands        [seats]string
		toBeat, want string // want is the landlord's plays, while the peasants pass
	}{
		"the rocket":                        {[seats]string{"3BR", "7A", "8K"}, "", "BR 3"},
		"the rocket, on another's play":     {[seats]string{"3BR", "7A", "8K"}, "Q", "BR 3"},
		"the rocket, where a bomb may wait": {[seats]string{"3BR", "9999", "8K"}, "", "BR 3"},
		"the rocket, after a sure trick":    {[seats]string{"32BR", "7A", "8K"}, "", "2 BR 3"},
		"a bomb of top cards":               {[seats]string{"32222", "7A", "8K"}, "", "2222 3"},
		"a bomb, on another's pair":         {[seats]string{"3AAAA", "79", "8K"}, "QQ", "AAAA 3"},
		"a bomb that could carry the rest":  {[seats]string{"337777", "99", "8K"}, "", "7777 33"},
		"not when only a chain wins":        {[seats]string{"34567777", "9A", "8K"}, "", "34567 777"},
		"a bomb and the rocket":             {[seats]string{"35555BR", "9A", "8K"}, "", "5555 BR 3"},
		"two bombs and three sure pairs":    {[seats]string{"34444668888TTQQ", "9", "K"}, "", "66 TT QQ 4444 8888 3"},
		"more bombs than it looks ahead":    {[seats]string{"3444466668888TTTT", "9", "K"}, "", "4444 6666 8888 TTTT 3"},
		"under a lower bomb":                {[seats]string{"337777", "5555", "8K"}, "", "7777 33"},
		"not under a higher bomb":           {[seats]string{"337777", "9999", "8K"}, "", "337777"},
		"not under the rocket":              {[seats]string{"337777", "BR", "8K"}, "", "337777"},
		"a bomb that no hand has room for":  {[seats]string{"337777", "99", "99"}, "", "7777 33"},
		"not with two losers left":          {[seats]string{"347777", "9A", "8K"}, "", "347777"},
	} {
		v := endgame(t, c.hands, 0, 2, c.toBeat)
		var plays []string
		for v.Hand != 0 {
			set, _ := cards.SetOf(Suggest(v).Cards...)
			if set == 0 {
				break
			}
			plays = append(plays, set.String())
			v.Hand, v.Played[0], v.ToBeat, v.Passes = v.Hand&^set, v.Played[0]|set, 0, 0
		}
		if got := strings.Join(plays, " "); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// bombHeavy are hands of 20 cards with the most ways out, against opponents who have one card each.
var bombHeavy = []string{"33334444555566667777", "3333444455556666TJBR", "3333555577779999JQBR", "444466668888TTJQKABR", "5555777799JJJJKA22BR"}

// againstLastCards returns the view of a landlord who leads from a full hand.
func againstLastCards(t testing.TB, hand string) View {
	t.Helper()
	v := View{Table: Table{Rounds: 1, Round: 1, Deals: 1, Phase: Playing, Bid: 1}, Hand: pick(t, cards.Deck, hand)}
	v.Kitty = v.Hand.Lowest(kittySize)
	for seat := Seat(1); seat < seats; seat++ {
		v.Played[seat] = (cards.Deck &^ v.Hand &^ v.allPlayed()).Lowest(v.Held(seat) - 1)
	}
	return v
}

func TestAPositionIsSearchedOnce(t *testing.T) {
	v := againstLastCards(t, "3333555577779999JQBR")
	thinker := newPlanner(v)
	if thinker.findFinish(v.Hand, cards.Play{}, lookahead).first == 0 {
		t.Fatal("no way out")
	}
	// Only a search that repeats its work can see through a false memory.
	for p := range thinker.finishMemo {
		thinker.finishMemo[p] = finish{}
	}
	if w := thinker.findFinish(v.Hand, cards.Play{}, lookahead); w.first != 0 {
		t.Errorf("it has searched again, and found %v", w.first)
	}
}

func BenchmarkSuggestWithManyBombs(b *testing.B) {
	for _, hand := range bombHeavy {
		v := againstLastCards(b, hand)
		b.Run(hand, func(b *testing.B) {
			for b.Loop() {
				Suggest(v)
			}
		})
	}
}
