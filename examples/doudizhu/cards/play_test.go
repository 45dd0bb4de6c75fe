package cards_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/internal/proptest"
)

var exhaust = flag.Int("exhaust", 9, "try every choice of ranks up to this many cards; 20 covers every hand")

func TestMain(m *testing.M) { proptest.Main(m) }

func set(t testing.TB, text string) cards.Set {
	t.Helper()
	ranks, err := cards.ParseRanks(text)
	s, ok := cards.Deck.Pick(ranks...)
	if err != nil || !ok {
		t.Fatalf("%q is not in the deck: %v", text, err)
	}
	return s
}

// table holds every play, by the lowest ids of its ranks. TestGoldenPlays pins it.
var table = sync.OnceValue(func() map[cards.Set]cards.Play {
	plays := map[cards.Set]cards.Play{}
	for s, p := range cards.Answers(cards.Deck, cards.Play{}) {
		plays[s] = p
	}
	return plays
})

func lowestIDs(s cards.Set) cards.Set {
	var ranks []cards.Rank
	for _, c := range s.Cards() {
		ranks = append(ranks, c.Rank())
	}
	lowest, _ := cards.Deck.Pick(ranks...)
	return lowest
}

// The hash is that of RLCard's action table without the pass, in its notation.
func TestGoldenPlays(t *testing.T) {
	var lines []string
	counts, categories := map[string]int{}, map[string]bool{}
	for s, p := range cards.Answers(cards.Deck, cards.Play{}) {
		if got, ok := cards.Classify(s.Cards()); !ok || got != p || p.Len() != s.Len() {
			t.Fatalf("%v is listed as %v of %d cards, and classified as %v", s, p, p.Len(), got)
		}
		name, weight := p.Category(), int(p.Rank()-cards.Three)
		winged := strings.Contains(name, "_solo") || strings.Contains(name, "_pair")
		if winged {
			weight++
		} else if name == "rocket" {
			weight = 0
		}
		lines = append(lines, fmt.Sprintf("%v\t%s\t%d\n", s, name, weight))
		categories[name] = true
		if !winged {
			name = strings.TrimRight(name, "_0123456789")
		}
		counts[name]++
	}
	want := map[string]int{
		"solo": 15, "pair": 13, "trio": 13, "bomb": 13, "rocket": 1, "trio_solo": 182, "trio_pair": 156,
		"solo_chain": 36, "pair_chain": 52, "trio_chain": 45, "four_two_solo": 1326, "four_two_pair": 858,
		"trio_solo_chain_2": 968, "trio_solo_chain_3": 3282, "trio_solo_chain_4": 7184, "trio_solo_chain_5": 10388,
		"trio_pair_chain_2": 605, "trio_pair_chain_3": 1200, "trio_pair_chain_4": 1134,
	}
	if diff := cmp.Diff(want, counts); diff != "" {
		t.Errorf("counts (-want +got):\n%s", diff)
	}
	if len(lines) != 27471 || len(categories) != 37 {
		t.Errorf("%d plays in %d categories, want 27471 in 37", len(lines), len(categories))
	}
	slices.Sort(lines)
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, ""))))
	if sum != "d765b5674ae24427044ad181880ab24bc21ff483f6f4cc7fd36830d4af80ad73" {
		t.Errorf("the table's SHA-256 is %s", sum)
	}
}

func TestEverythingElseIsRefused(t *testing.T) {
	plays := table()
	t.Run("every small hand", func(t *testing.T) {
		var tried, accepted, want int64
		var walk func(s cards.Set, from cards.Rank)
		walk = func(s cards.Set, from cards.Rank) {
			tried++
			if p, ok := s.Play(); ok {
				if accepted++; p != plays[s] {
					t.Fatalf("%v is taken for %v", s, p)
				}
			}
			for r := from; r <= cards.BigJoker && s.Len() < *exhaust; r++ {
				if card, ok := (cards.Deck &^ s).Pick(r); ok {
					walk(s|card, r)
				}
			}
		}
		walk(0, cards.Three)
		for s := range plays {
			if s.Len() <= *exhaust {
				want++
			}
		}
		t.Logf("%d of %d hands are plays", accepted, tried)
		if accepted != want {
			t.Errorf("want %d", want)
		}
	})
	t.Run("one card off a play", func(t *testing.T) {
		for s := range plays {
			for r := cards.Three; r <= cards.BigJoker; r++ {
				more, _ := (cards.Deck &^ s).Pick(r)
				less, _ := s.Pick(r)
				for _, near := range []cards.Set{s | more, lowestIDs(s &^ less)} {
					if p, _ := near.Play(); p != plays[near] {
						t.Fatalf("%v is taken for %v, want %v", near, p, plays[near])
					}
				}
			}
		}
	})
	for _, hand := range [][]cards.Card{nil, {0, 0}, {54}, {255}, {0, 64}, {52, 53, 53}} {
		if p, ok := cards.Classify(hand); ok || p != (cards.Play{}) {
			t.Errorf("the ids %v are taken for %v", hand, p)
		}
	}
	if p, ok := cards.Set(1<<60 | 1).Play(); ok {
		t.Errorf("a set with an unknown id is taken for %v", p)
	}
}

func TestReadings(t *testing.T) {
	for _, c := range []struct{ ranks, category, text string }{
		{"R", "solo", "single"},
		{"33344", "trio_pair", "trio with a pair"},
		{"TJQKA", "solo_chain_5", "chain of 5"},
		{"334455", "pair_chain_3", "chain of 3 pairs"},
		{"69KKKAAA", "trio_solo_chain_2", "chain of 2 trios with 2 singles"},
		{"555666777888", "trio_chain_4", "chain of 4 trios"},
		{"QQQKKKAAA222", "trio_solo_chain_3", "chain of 3 trios with 3 singles"},
		{"33334455", "four_two_pair", "four with 2 pairs"},
		{"2222", "bomb", "bomb"},
		{"BR", "rocket", "rocket"},
		{"AAA222", "", "no play"},
		{"34445555", "", "no play"},
		{"33334444", "", "no play"},
		{"JQKA2", "", "no play"},
		{"3333BR", "", "no play"},
		{"333444555666777888999", "", "no play"},
	} {
		if p, ok := set(t, c.ranks).Play(); p.Category() != c.category || p.String() != c.text || ok != (c.category != "") {
			t.Errorf("%s is %q (%v), want %q (%s)", c.ranks, p.Category(), p, c.category, c.text)
		}
	}
}

func TestBeats(t *testing.T) {
	for _, c := range []struct {
		p, q string
		want bool
	}{
		{"2", "A", true}, {"R", "B", true}, {"45678", "34567", true}, {"4443", "333R", true},
		{"3333", "22", true}, {"4444", "3333", true}, {"BR", "2222", true}, {"3333", "222234", true},
		{"456789", "34567", false}, {"22", "22", false}, {"22", "8888", false}, {"2222", "BR", false},
		{"BR", "BR", false}, {"44455", "3335", false}, {"222234", "3333", false}, {"222234", "5", false},
		{"333R", "3334", false}, {"BR", "", false}, {"", "3", false}, {"", "", false},
	} {
		p, _ := set(t, c.p).Play()
		q, _ := set(t, c.q).Play()
		if p.Beats(q) != c.want || c.want && q.Beats(p) {
			t.Errorf("%q beats %q: %t, and the reverse: %t", c.p, c.q, p.Beats(q), q.Beats(p))
		}
	}
}

func drawHand(t *rapid.T, label string) []cards.Card {
	// A narrow range of ids makes trios, bombs and chains of them common.
	low := rapid.IntRange(0, 34).Draw(t, label+" from")
	ids := cards.Deck.Cards()[low:]
	ids = ids[:rapid.IntRange(20, len(ids)).Draw(t, label+" span")]
	return rapid.Permutation(ids).Draw(t, label)[:rapid.IntRange(1, 20).Draw(t, label+" size")]
}

func TestOrderAndSuitsDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hand := drawHand(t, "hand")
		for n := range hand {
			s, _ := cards.SetOf(hand[:n+1]...)
			if got, _ := cards.Classify(hand[:n+1]); got != table()[lowestIDs(s)] {
				t.Fatalf("%v is taken for %v", s, got)
			}
		}
	})
}

func TestAnswersAreThePlaysThatFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hand, _ := cards.SetOf(drawHand(t, "hand")...)
		other, _ := cards.SetOf(drawHand(t, "other")...)
		leads := []cards.Play{{}}
		for _, p := range cards.Answers(other, cards.Play{}) {
			leads = append(leads, p)
		}
		to := rapid.SampledFrom(leads).Draw(t, "to")

		var got, want []cards.Set
		var before cards.Play
		for s, p := range cards.Answers(hand, to) {
			if s&^hand != 0 || before.Beats(p) {
				t.Fatalf("%v is not in %v, or is weaker than the %v before it", s, hand, before)
			}
			got, before = append(got, lowestIDs(s)), p
		}
		held := lowestIDs(hand)
		for s, p := range table() {
			if s&^held == 0 && (to == cards.Play{} || p.Beats(to)) {
				want = append(want, s)
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Fatalf("%v answers %v with %v, want %v", hand, to, got, want)
		}
	})
}

func TestAnswersStopAtABreak(t *testing.T) {
	hand := set(t, "3333444556677BR")
	for stop, done := 1, false; !done; stop++ {
		n := 0
		for range cards.Answers(hand, cards.Play{}) { // the runtime panics if it goes on
			if n++; n == stop {
				break
			}
		}
		done = n < stop
	}
}

func BenchmarkClassify(b *testing.B) {
	hand := set(b, "69KKKAAA").Cards()
	for b.Loop() {
		cards.Classify(hand)
	}
}
