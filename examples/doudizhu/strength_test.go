package doudizhu

import (
	"flag"
	"testing"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

var strengthRounds = flag.Int("strength", 300, "rounds in each pairing of the bot with random play")

// atRandom chooses evenly among the legal moves.
func atRandom(src rng.Source) func(View) Command {
	return func(v View) Command {
		c := Command{Kind: Pass, Round: v.Round, Move: v.Move}
		if v.Phase == Bidding {
			if bid := rng.Between(src, v.Bid, maxBid); bid > v.Bid {
				c.Kind, c.Bid = Bid, bid
			}
			return c
		}
		var choices []cards.Set
		last, following := v.ToBeat.Play()
		if following {
			choices = append(choices, 0)
		}
		for set := range cards.Answers(v.Hand, last) {
			choices = append(choices, set)
		}
		if set := rng.Choice(src, choices); set != 0 {
			c.Kind, c.Cards = Play, set.Cards()
		}
		return c
	}
}

// withLandlord rigs the bidding, so that a seat is landlord whatever it holds.
func withLandlord(landlord Seat, choose func(View) Command) func(View) Command {
	return func(v View) Command {
		switch {
		case v.Phase != Bidding:
			return choose(v)
		case v.Seat == landlord:
			return Command{Kind: Bid, Round: v.Round, Move: v.Move, Bid: maxBid}
		}
		return Command{Kind: Pass, Round: v.Round, Move: v.Move}
	}
}

// winRate plays single rounds, and returns the share that the subject wins. It
// sits in each seat in turn.
func winRate(t *testing.T, rounds int, player func(seat, subject Seat, random func(View) Command) func(View) Command) float64 {
	t.Helper()
	wins := 0
	for seed := range uint64(rounds) {
		subject, random := Seat(seed%seats), atRandom(rng.New(seed).Child("random"))
		result, err := framework.Play(Game(), framework.PlayOptions{
			Seed: seed, SkipHashes: true,
			NewBot: func(seat int, _ framework.Env) (framework.Client, error) {
				return &bot{choose: player(Seat(seat), subject, random)}, nil
			},
		})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if result.Standings[subject].Outcome == framework.Win {
			wins++
		}
	}
	return float64(wins) / float64(rounds)
}

func TestBotBeatsRandomPlay(t *testing.T) {
	alone := func(seat, subject Seat, random func(View) Command) func(View) Command {
		if seat == subject {
			return Suggest
		}
		return random
	}
	pairings := map[string]func(seat, subject Seat, random func(View) Command) func(View) Command{
		"landlord": func(seat, subject Seat, random func(View) Command) func(View) Command {
			return withLandlord(subject, alone(seat, subject, random))
		},
		"both peasants": func(seat, subject Seat, random func(View) Command) func(View) Command {
			if seat == subject.next() {
				return withLandlord(subject.next(), random)
			}
			return withLandlord(subject.next(), Suggest)
		},
		"one seat with free bidding": alone,
	}
	for name, player := range pairings {
		t.Run(name, func(t *testing.T) {
			rate := winRate(t, *strengthRounds, player)
			t.Logf("the bot won %.1f%% of %d rounds", 100*rate, *strengthRounds)
			if rate < 0.75 {
				t.Error("want at least 75%")
			}
		})
	}
}
