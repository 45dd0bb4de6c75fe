package cards_test

import (
	"fmt"
	"log"

	"github.com/minigame/minigame/examples/doudizhu/cards"
)

func Example() {
	ranks, err := cards.ParseRanks("5 99 10 10 10 BR")
	if err != nil {
		log.Fatal(err)
	}
	hand, _ := cards.Deck.Pick(ranks...)
	led, _ := cards.Classify([]cards.Card{0, 1, 2, 4}) // 3334
	for answer, play := range cards.Answers(hand, led) {
		fmt.Println(answer, play.Category())
	}
	// Output:
	// 5TTT trio_solo
	// 9TTT trio_solo
	// TTTB trio_solo
	// TTTR trio_solo
	// BR rocket
}
