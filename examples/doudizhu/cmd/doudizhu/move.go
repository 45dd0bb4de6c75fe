package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/doudizhu/cards"
)

const help = `The highest bidder is the landlord, takes three more cards and plays against the
two peasants. The first to empty their hand wins for their side.

  1, 2, 3   bid
  33344     play these ranks, in any order or letter case
  pass, p   make no bid, or let a play stand
  hint, h   show what a bot would do
  table     show your hand and the table again
  help, ?   show this
  quit      leave

Ranks, low to high: 3 4 5 6 7 8 9 T J Q K A 2 B R
T is also typed 10. B is the small joker and R the big one.

Plays: a single 7, a pair 77, a trio 777, a trio with a single 7773 or a pair
77733, four with two singles 777734 or two pairs 77773344. Chains, within 3 to A:
five or more singles 34567, three or more pairs 334455, two or more trios 333444,
which may carry a single each 33344479 or a pair each 3334447799.
Beat a play with a higher one of the same kind and length, with a bomb 7777, or
with the rocket BR. Each bomb and rocket doubles the stake.`

// readMove turns a tidy line into a command. It only finds the cards that are
// meant: whether the move is legal is for the room to say.
func readMove(text string, v doudizhu.View) (doudizhu.Command, error) {
	c := doudizhu.Command{Kind: doudizhu.Pass, Round: v.Round, Move: v.Move}
	number, isBid := strings.CutPrefix(text, "bid")
	letters, isPlay := strings.CutPrefix(text, "play")
	switch {
	case v.Seat == doudizhu.NoSeat:
		return c, errors.New("you are only watching")
	case text == "pass":
		return c, nil
	case isBid || v.Phase == doudizhu.Bidding && !isPlay:
		bid, err := strconv.ParseUint(strings.TrimSpace(number), 10, 8)
		if err != nil {
			return c, errors.New("to bid, type 1, 2 or 3; or type pass or help")
		}
		c.Kind, c.Bid = doudizhu.Bid, uint8(bid)
		return c, nil
	}
	ranks, err := cards.ParseRanks(letters)
	if err != nil {
		return c, fmt.Errorf("%w; try help", err)
	}
	var set cards.Set
	for _, r := range ranks {
		card, held := (v.Hand &^ set).Pick(r)
		if n := v.Hand.Count(r); n == 0 {
			return c, fmt.Errorf("you hold no %v", r)
		} else if !held {
			return c, fmt.Errorf("you hold only %s", strings.Repeat(r.String(), n))
		}
		set |= card
	}
	c.Kind, c.Cards = doudizhu.Play, set.Cards()
	return c, nil
}
