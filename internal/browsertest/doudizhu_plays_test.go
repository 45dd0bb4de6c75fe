//go:build unix

package browsertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/rng"
)

// openCardRules opens a page in which the modules about plays are globals. Cards go in and out as ranks, such as "33344".
func openCardRules(t *testing.T) *page {
	t.Helper()
	p := open(t, serve(t, doudizhu.Game()))
	eval[bool](p, `Promise.all([import("./plays.js"), import("./advice.js")]).then((modules) => {
		const letters = "3456789TJQKA2BR";
		Object.assign(window, ...modules, {
			idsOf: (ranks) => [...ranks].map((r, i) => r === "R" ? 53 : 4 * letters.indexOf(r) + i - ranks.indexOf(r)),
			ranksOf: (ids) => ids.toSorted((a, b) => a - b).map((id) => letters[rankOf(id) - 3]).join(""),
		});
	})`)
	return p
}

func everyPlay() (plays []cards.Set) {
	for set := range cards.Answers(cards.Deck, cards.Play{}) {
		plays = append(plays, set)
	}
	return plays
}

func randomCards(r rng.Source, from cards.Set, n int) cards.Set {
	list := from.Cards()
	rng.Shuffle(r, list)
	set, _ := cards.SetOf(list[:n]...)
	return set
}

func TestDoudizhuPageClassifiesAsGoDoes(t *testing.T) {
	t.Parallel()
	p, r := openCardRules(t), rng.New(1)
	// The sets that are nearly plays have a card more, a card less, or one exchanged.
	sets := []cards.Set{0, cards.Deck}
	for _, play := range everyPlay() {
		more, less := randomCards(r, cards.Deck&^play, 1), randomCards(r, play, 1)
		sets = append(sets, play, play|more, play&^less, play&^less|more)
	}
	for i := range 20_000 {
		sets = append(sets, randomCards(r, cards.Deck, 1+i%21))
	}
	var ranks, want []string
	others := 0
	for _, set := range sets {
		ranks = append(ranks, set.String())
		if play, ok := set.Play(); ok {
			want = append(want, play.String()+" from "+play.Rank().String())
		} else {
			want, others = append(want, ""), others+1
		}
	}
	got := eval[[]string](p, `%s.map((ranks) => classify(idsOf(ranks))).map((play) => play ? describe(play) + " from " + "3456789TJQKA2BR"[play.low - 3] : "")`, ranks)
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%s is %q on the page, and %q in Go", ranks[i], got[i], want[i])
		}
	}
	if n := len(everyPlay()); n != 27_471 {
		t.Errorf("%d plays were compared", n)
	}
	t.Logf("%d sets, of which %d are no play", len(sets), others)
}

func TestDoudizhuPageComparesAsGoDoes(t *testing.T) {
	t.Parallel()
	var plays []cards.Play // one for each category and rank
	var ranks []string
	for _, set := range everyPlay() {
		if play, _ := set.Play(); !slices.Contains(plays, play) {
			plays, ranks = append(plays, play), append(ranks, set.String())
		}
	}
	got := eval[[][]bool](openCardRules(t), `((plays) => plays.map((a) => plays.map((b) => beats(a, b))))(%s.map((ranks) => classify(idsOf(ranks))))`, ranks)
	for i, a := range plays {
		for j, b := range plays {
			if got[i][j] != a.Beats(b) {
				t.Fatalf("on the page, %s beats %s: %v", ranks[i], ranks[j], got[i][j])
			}
		}
	}
}

func TestDoudizhuHintsAreTheLegalPlays(t *testing.T) {
	t.Parallel()
	p, r := openCardRules(t), rng.New(2)
	for i := range 200 {
		// Hands from a part of the deck are rich in trios and bombs.
		from := cards.Deck
		if i%2 == 0 {
			from &^= cards.Deck.Lowest(26)
		}
		hand := randomCards(r, from, 20)
		leads := []cards.Set{0}
		for set := range cards.Answers(randomCards(r, cards.Deck, 20), cards.Play{}) {
			leads = append(leads, set)
		}
		led := leads[rng.IntN(r, len(leads))]
		if i%3 == 0 {
			led = 0
		}
		last, _ := led.Play()
		var want []string
		for set := range cards.Answers(hand, last) {
			want = append(want, set.String())
		}
		slices.Sort(want)
		if got := eval[[]string](p, "hints(idsOf(%s), classify(idsOf(%s))).map(ranksOf).sort()", hand.String(), led.String()); !slices.Equal(got, want) {
			t.Fatalf("%s on %q: the hints are %v, want %v", hand, led, got, want)
		}
	}
}

func TestDoudizhuAdvice(t *testing.T) {
	t.Parallel()
	p := openCardRules(t)
	for _, c := range []struct{ hand, last, first string }{
		{"3456799K", "", "34567"},
		{"333492", "", "3334"},
		{"55566", "", "55566"},
		{"3BR", "", "BR"},
		{"456789Q", "6", "Q 9"},
		{"66K2", "5", "K 2 6"},
		{"3477779", "5", "9 7777 7"},
	} {
		got := eval[string](p, `hints(idsOf(%s), classify(idsOf(%s))).map(ranksOf).join(" ")`, c.hand, c.last)
		if !strings.HasPrefix(got+" ", c.first+" ") {
			t.Errorf("%s on %q: the hints are %s, want %s first", c.hand, c.last, got, c.first)
		}
	}
	for _, c := range []struct {
		cards, last, text string
		legal             bool
	}{
		{"77733", "66644", "A trio with a pair", true},
		{"7777", "AA", "A bomb: it doubles the stake", true},
		{"77", "AA", "Too low: you need a higher pair", false},
		{"34567", "AA", "A chain of 5 cannot beat a pair", false},
		{"2222", "BR", "Nothing beats the rocket", false},
		{"3456", "", "A chain needs at least 5 cards in a row", false},
		{"3344", "", "A chain needs at least 3 pairs in a row", false},
		{"JQKA2", "", "A chain cannot hold a 2 or a joker", false},
		{"333BR", "", "The two jokers go together only as the rocket", false},
		{"33345", "", "Each trio carries one single or one pair", false},
		{"33334", "", "Four of a kind carry two singles or two pairs", false},
		{"39", "", "These cards make no set and no chain", false},
	} {
		got := eval[struct {
			Legal bool
			Text  string
		}](p, "judge(idsOf(%s), classify(idsOf(%s)))", c.cards, c.last)
		if got.Text != c.text || got.Legal != c.legal {
			t.Errorf("%s on %q: %+v, want %q", c.cards, c.last, got, c.text)
		}
	}
}
