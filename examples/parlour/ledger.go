package main

import (
	"context"
	"errors"
)

const (
	startingChips = 3000    // that each guest starts with
	house         = "house" // plays the bots, and may go below zero
)

// errSettled says that no chips ride on a room any more.
var errSettled = errors.New("the table is settled")

// ledger has everyone's chips.
type ledger interface {
	balance(ctx context.Context, user string) (int64, error)
	// begin notes that users have chips riding on a room. If one of them has chips on another, it
	// settles this one for nothing instead. It decides only once, and returns errSettled for
	// a room that is settled, in that way or any other.
	begin(ctx context.Context, room string, users []string) error
	// unsettled returns the rooms on which a user has chips riding.
	unsettled(ctx context.Context, user string) ([]string, error)
	// wonIn returns the chips that a room has moved to a user, if it is settled.
	wonIn(ctx context.Context, room, user string) (chips int64, settled bool, err error)
	// settle moves the chips of a room, all or none, unless it has already.
	settle(ctx context.Context, room string, won map[string]int64) error
	close() error
}

// nothingFor returns the winnings of a table that is called off.
func nothingFor(users []string) map[string]int64 {
	won := map[string]int64{}
	for _, user := range users {
		won[user] = 0
	}
	return won
}

// payout returns what each user really wins or loses, given their earlier winnings. A guest
// loses no more than she has, and the winners share what was paid.
func payout(won, wonBefore map[string]int64) map[string]int64 {
	moved := map[string]int64{}
	var paid, owed int64
	for user, chips := range won {
		if chips < 0 && user != house {
			chips = max(chips, -(startingChips + wonBefore[user]))
		}
		moved[user], paid, owed = min(chips, 0), paid-min(chips, 0), owed+max(chips, 0)
	}
	rest := paid
	for user, chips := range won {
		if chips > 0 {
			moved[user] = paid * chips / owed
			rest -= moved[user]
		}
	}
	moved[house] += rest
	return moved
}
