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
