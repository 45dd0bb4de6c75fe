//go:build unix

package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minigame/minigame/examples/doudizhu/cards"
)

func TestDoudizhuTellsHowToPlay(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, doudizhuWith(alwaysPass)))
	p.pressButton("#menu .show-rules")
	p.await(`visible("#rules")`)
	p.lookAtEverySize("rules")
	examples, shown := eval[[]string](p, `texts("#rules samp")`), map[string]bool{}
	for _, example := range examples {
		var hand []cards.Card
		copies := map[rune]int{}
		for _, digit := range strings.ReplaceAll(example, " ", "") {
			hand = append(hand, cards.Card(4*int(digit-'3')+copies[digit]))
			copies[digit]++
		}
		if play, ok := cards.Classify(hand); ok {
			shown[fmt.Sprint(play.Category())] = true
		}
	}
	if len(examples) == 0 || len(shown) != len(examples) {
		t.Errorf("the examples %q are not each a play of its own category: %v", examples, shown)
	}
	p.pressButton("#rules button")

	p.pressButton("#quick")
	p.pressButton("#show-scores")
	p.pressButton("#scores .show-rules")
	p.await(`visible("#rules")`)
}
