package cards_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/internal/proptest"
)

func TestParseRanks(t *testing.T) {
	for text, want := range map[string]string{
		"":               "[]",
		" \r\n":          "[]",
		"43433":          "[3 3 3 4 4]",
		"a k q j 10\r\n": "[T J Q K A]",
		"1010t":          "[T T T]",
		"\ufeffr,b,2":    "[2 B R]",
		"３，１０　ｊ":         "[3 T J]",
	} {
		if got, err := cards.ParseRanks(text); err != nil || fmt.Sprintf("%v", got) != want {
			t.Errorf("%q gives %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"1":                     "1 is no rank",
		"1 0":                   "1 is no rank",
		"110":                   "1 is no rank",
		"100":                   "'0' is none",
		"33x":                   "'x' is none",
		"\x1b[2J":               `'\x1b' is none`,
		"\xff":                  "is none",
		strings.Repeat("3", 55): "more than 54",
	} {
		if got, err := cards.ParseRanks(text); got != nil || !errors.Is(err, cards.ErrBadRanks) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestTypedRanksPickTheSameCards(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hand := drawHand(t, "hand")
		var typed string
		for _, c := range hand {
			letter := c.Rank().String()
			forms := []string{letter, strings.ToLower(letter), strings.ReplaceAll(letter, "T", "10"), letter + " "}
			typed += rapid.SampledFrom(forms).Draw(t, "form")
		}
		want, _ := cards.SetOf(hand...)
		ranks, err := cards.ParseRanks(typed)
		if got, _ := want.Pick(ranks...); err != nil || got != want {
			t.Fatalf("%q picks %v from %v: %v", typed, got, want, err)
		}
		if got, ok := want.Pick(append(ranks, ranks[0])...); ok {
			t.Fatalf("picked %v, which is more than %v", got, want)
		}
	})
}

func TestRanksOfIDs(t *testing.T) {
	if got := cards.Deck.String(); got != "3333444455556666777788889999TTTTJJJJQQQQKKKKAAAA2222BR" {
		t.Errorf("the deck is %s", got)
	}
	if r := cards.Card(54).Rank(); r != 0 || r.String() != "?" || cards.Deck.Count(r) != 0 {
		t.Errorf("id 54 has the rank %d", r)
	}
}

func FuzzParseRanks(f *testing.F) {
	for _, seed := range []string{"33344", "10 j q k a", "１０", "1", "br\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var ranks []cards.Rank
		var err error
		proptest.BoundAlloc(t, 0, 4096, func() { ranks, err = cards.ParseRanks(text) })
		if err != nil {
			return
		}
		again, err := cards.ParseRanks(strings.Trim(fmt.Sprintf("%v", ranks), "[]"))
		if err != nil || !slices.Equal(ranks, again) || !slices.IsSorted(ranks) {
			t.Fatalf("%v reads back as %v: %v", ranks, again, err)
		}
	})
}
