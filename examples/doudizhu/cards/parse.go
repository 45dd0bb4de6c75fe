package cards

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// ErrBadRanks is matched by every error of [ParseRanks].
var ErrBadRanks = errors.New("cannot read the ranks")

// ParseRanks reads ranks as a person types them, such as "33344" or "10 j q k a",
// and returns them lowest first. A ten is T or 10, the small joker B and the big
// one R. Order, letter case, spaces, commas and full-width forms make no
// difference. More than a deck's 54 ranks is an error, and none is not.
func ParseRanks(text string) ([]Rank, error) {
	var ranks []Rank
	afterOne := false
	for _, typed := range text {
		//minigame:allow only ASCII is accepted, and what maps to that does not change
		c := unicode.ToUpper(narrow(typed))
		if afterOne {
			if c != '0' {
				break
			}
			c, afterOne = 'T', false
		}
		switch i := strings.IndexRune(rankLetters, c); {
		case c == '1':
			afterOne = true
		case unicode.IsSpace(c) || c == ',' || c == '\ufeff':
		case i < 0:
			return nil, fmt.Errorf("%w: %q is none of 3 4 5 6 7 8 9 T J Q K A 2 B R", ErrBadRanks, typed)
		case len(ranks) == deckSize:
			return nil, fmt.Errorf("%w: there are more than %d", ErrBadRanks, deckSize)
		default:
			ranks = append(ranks, Three+Rank(i))
		}
	}
	if afterOne {
		return nil, fmt.Errorf("%w: 1 is no rank; a ten is 10 or T, and an ace is A", ErrBadRanks)
	}
	slices.Sort(ranks)
	return ranks, nil
}

// narrow turns the full-width forms of a Chinese keyboard into ASCII.
func narrow(c rune) rune {
	if c >= '！' && c <= '～' {
		return c - '！' + '!'
	}
	return c
}
