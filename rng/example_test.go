package rng_test

import (
	"fmt"

	"github.com/minigame/minigame/rng"
)

func Example() {
	r := rng.New(42)
	deck := []int{0, 1, 2, 3, 4, 5, 6, 7}
	rng.Shuffle(r, deck)

	loot := r.Child("loot") // draws from it do not move r
	rarity := rng.Weighted(loot, []uint32{90, 9, 1})
	fmt.Println(deck, rarity)
	// Output: [3 1 6 2 4 0 7 5] 0
}
