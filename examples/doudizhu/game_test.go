package doudizhu

import (
	"errors"
	"flag"
	"fmt"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/rng"
)

var botRounds = flag.Int("rounds", 1000, "rounds that TestBotRounds plays")

// invariant accounts for every card and every point.
func invariant(s State) error {
	var seen cards.Set
	for _, place := range append(s.Hands[:], s.Played[:]...) {
		if seen&place != 0 {
			return fmt.Errorf("%v is in two places", seen&place)
		}
		seen |= place
	}
	faceDown := 0
	if s.Phase == Bidding {
		faceDown = kittySize
	}
	if seen&^cards.Deck != 0 || seen.Len()+faceDown != cards.Deck.Len() {
		return fmt.Errorf("%d cards are in hands or played, while %v", seen.Len(), s.Phase)
	}
	if err := s.check(); err != nil { // which adds up the scores
		return err
	}
	return s.checkHidden(s.Rounds)
}

// scramble deals anew all the cards that viewer has not seen.
func scramble(s State, viewer framework.PlayerID, r rng.Source) State {
	me := s.seatOf(viewer)
	unseen := cards.Deck &^ s.allPlayed() &^ s.Kitty
	if me != NoSeat {
		unseen &^= s.Hands[me]
	}
	pile := unseen.Cards()
	rng.Shuffle(r, pile)
	for seat, hand := range s.Hands {
		n := (hand & unseen).Len()
		fresh, _ := cards.SetOf(pile[:n]...)
		s.Hands[seat], pile = hand&^unseen|fresh, pile[n:]
	}
	return s
}

// audit lets no event show a card that is still in a hand, but for the kitty.
func audit(s State, out framework.Output) error {
	if out.Kind != framework.DeliveryEvent {
		return nil
	}
	e, err := DecodeEvent(out.Message)
	newRound := e.Kind == EventPlay && s.Phase == Bidding // the last play of a round shares its step with the next deal
	if hidden := e.Cards & (s.Hands[0] | s.Hands[1] | s.Hands[2]) &^ s.Kitty; hidden != 0 && !newRound {
		return fmt.Errorf("it shows %v", hidden)
	}
	return err
}

func TestGame(t *testing.T) {
	gametest.Check(t, Game(), gametest.Options[State]{
		Invariant:      invariant,
		Scramble:       scramble,
		Audit:          audit,
		ExactSnapshot:  true,
		StrictRefusals: true,
		Configure: func(t *rapid.T, cfg *framework.Config) {
			cfg.Params["rounds"] = strconv.Itoa(rapid.IntRange(1, 2).Draw(t, "rounds"))
			cfg.Params["turn_seconds"] = rapid.SampledFrom([]string{"1", "10"}).Draw(t, "turn")
		},
		Commands: rapid.Map(commands(), Command.Message),
	})
}

func TestGoldenRecordings(t *testing.T) {
	gametest.Golden(t, Game(), "testdata/golden",
		framework.PlayOptions{Seed: 1},
		framework.PlayOptions{Seed: 2, Params: map[string]string{"rounds": "3"}},
		// Random players bring odd plays, and one who only ever bids 0 brings
		// refusals and deadlines.
		framework.PlayOptions{Seed: 3, Params: map[string]string{"rounds": "2", "turn_seconds": "1"}, NewBot: func(seat int, _ framework.Env) (framework.Client, error) {
			if seat > 0 {
				return &bot{choose: atRandom(rng.New(uint64(seat)))}, nil
			}
			return &bot{choose: func(v View) Command { return Command{Kind: Bid, Round: v.Round, Move: v.Move} }}, nil
		}},
	)
}

func TestBotRounds(t *testing.T) {
	var rounds, landlordWins, redeals, springs, steps int
	var fault error
	game := framework.Observe(Game(), func(tr framework.Transition[State, Command, Event]) {
		steps++
		fault = errors.Join(fault, tr.Err, invariant(tr.State))
		for _, e := range tr.Events {
			switch {
			case e.TimedOut:
				fault = errors.Join(fault, fmt.Errorf("a bot was late: %v", e))
			case e.Kind == EventDeal && tr.State.Deals > 1:
				redeals++
			case e.Kind == EventScore:
				rounds++
				if e.Points[e.Seat] != e.Points[e.Seat.next()] && e.Points[e.Seat] != e.Points[e.Seat.next().next()] {
					landlordWins++
				}
				if e.Spring {
					springs++
				}
			}
		}
	})
	const perMatch = 10
	for seed := 0; seed*perMatch < *botRounds; seed++ {
		r, err := framework.Play(game, framework.PlayOptions{Seed: uint64(seed), Params: map[string]string{"rounds": strconv.Itoa(perMatch)}, SkipHashes: true})
		if err = errors.Join(err, fault); err != nil || rounds != (seed+1)*perMatch {
			t.Fatalf("seed %d, after %d rounds: %v", seed, rounds, err)
		}
		if sum := r.Standings[0].Score + r.Standings[1].Score + r.Standings[2].Score; sum != 0 || r.Reason != framework.EndFinished {
			t.Fatalf("seed %d: %+v", seed, r)
		}
	}
	t.Logf("%d rounds in %d steps: %d won by the landlord, %d springs, %d redeals", rounds, steps, landlordWins, springs, redeals)
}

func BenchmarkRound(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		if _, err := framework.Play(Game(), framework.PlayOptions{Seed: seed, SkipHashes: true}); err != nil {
			b.Fatal(err)
		}
	}
}
