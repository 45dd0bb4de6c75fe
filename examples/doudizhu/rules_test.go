package doudizhu

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

func TestBidding(t *testing.T) {
	for script, want := range map[string]struct {
		landlord Seat
		bid      uint8
	}{
		"b3":             {0, 3},
		"b1 - -":         {0, 1},
		"- - b2 - -":     {2, 2},
		"b1 b2 b3":       {2, 3},
		"- b1 - b2 - -":  {0, 2}, // seat 0 bids after passing
		"b1 - b2 - b3":   {1, 3},
		"- - - - - - b3": {NoSeat, 3},
	} {
		s := newScene(t, nil).moves(script)
		if want.landlord == NoSeat { // whoever was drawn to bid first
			want.landlord = s.events[len(s.events)-3].Seat
		}
		if s.Phase != Playing || s.Landlord != want.landlord || s.Turn != want.landlord || s.Bid != want.bid {
			t.Errorf("%s: want seat %d to lead at %d, have\n%s", script, want.landlord, want.bid, s.text())
		}
		if e := s.lastEvent(); e.Kind != EventLandlord || e.Cards != s.Kitty || s.Hands[s.Landlord].Len() != 20 {
			t.Errorf("%s: the last event is %v, and the landlord holds %v", script, e, s.Hands[s.Landlord])
		}
	}
}

func TestThirdDealStands(t *testing.T) {
	s := newScene(t, nil)
	for deal := uint8(2); deal <= maxDeals; deal++ {
		before := s.Hands
		if s.moves("- - -"); s.Deals != deal || s.Hands == before || s.lastEvent() != (Event{Kind: EventDeal, Seat: s.Turn, Round: 1}) {
			t.Fatalf("no deal %d after three passes: %v", deal, s.lastEvent())
		}
	}
	first, hand := s.Turn, s.Hands[s.Turn]
	if s.moves("- - -"); s.Landlord != first || s.Bid != 1 || s.Hands[first] != hand|s.Kitty {
		t.Errorf("want seat %d as the landlord at 1, have\n%s", first, s.text())
	}
}

func TestTwoPassesReturnTheLead(t *testing.T) {
	s := newScript(t, nil).moves(bySeat0 + "3 7 -")
	if s.Leader() != 1 || s.Turn != 0 {
		t.Fatalf("seat %d follows seat %d", s.Turn, s.Leader())
	}
	if s.moves("-"); s.ToBeat != 0 || s.Turn != 1 || s.Leader() != NoSeat {
		t.Errorf("seat %d is to beat %v", s.Turn, s.ToBeat)
	}
}

func TestScoring(t *testing.T) {
	const closerRuns = "99TTJJQQKKAA - - AA222"
	for name, c := range map[string]struct {
		script string
		bombs  uint8
		spring bool
		points [seats]int64
	}{
		"landlord, plainly":       {bySeat0 + "3 7 - 2 - - 333444555666 - - 4 - - 5 - - 6 - - 7 - - B - - R", 0, false, [seats]int64{2, -1, -1}},
		"spring with the rocket":  {bySeat0 + sweep, 1, true, [seats]int64{8, -4, -4}},
		"five bombs at 3":         {"b3 3333 - - 4444 - - 5555 - - 6666 - - BR - - 7 - - 2", 5, true, [seats]int64{384, -192, -192}},
		"four with two is plain":  {"b2 - - 33337B - - 44442R - - 555666 - - 5 7 - - 77 - - 888899 - - TTJJQQKK", 0, false, [seats]int64{-4, 2, 2}},
		"the peasants' spring":    {"b2 - - 3 7 K - - 99TTJJQQ - - KAAA - - A222", 0, true, [seats]int64{-8, 4, 4}},
		"a peasant's bomb counts": {bySeat0 + "3 - - 4 8888 - - 7 - - 77 - - 99TTJJQQKK", 1, false, [seats]int64{-4, 2, 2}},
		"another landlord":        {"- - b3 " + closerRuns + " - - 2 - - B - - R", 0, true, [seats]int64{-6, -6, 12}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, nil).moves(c.script)
			if e := s.lastEvent(); e.Kind != EventScore || e.Bombs != c.bombs || e.Spring != c.spring || e.Points != c.points {
				t.Fatalf("%v; want bombs %d, spring %t, points %v", e, c.bombs, c.spring, c.points)
			}
			result, _ := s.match.Result()
			for seat, points := range c.points {
				want := framework.Standing{Player: s.players[seat], Outcome: framework.Loss, Score: points, Role: "peasant"}
				if points > 0 {
					want.Outcome = framework.Win
				}
				if Seat(seat) == s.Landlord {
					want.Role = "landlord"
				}
				if got := result.Standing(want.Player); got != want {
					t.Errorf("standing %+v, want %+v", got, want)
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	play := func(ids ...cards.Card) func(*Command) {
		return func(c *Command) { c.Kind, c.Cards = Play, ids }
	}
	for _, c := range []struct {
		before, move string
		alter        func(*Command)
		early        bool // sent by the next seat
		code         int32
		text         string
	}{
		{move: "b1", alter: func(c *Command) { c.Round++ }, code: CodeWrongRound, text: "round 1, not 2"},
		{move: "3", code: CodeWrongPhase, text: "not over"},
		{before: bySeat0, move: "b3", code: CodeWrongPhase, text: "is over"},
		{move: "b1", early: true, code: CodeNotYourTurn, text: "not your turn"},
		{before: "- - -", move: "b3", alter: func(c *Command) { c.Move-- }, code: CodeWrongMove, text: "another turn"},
		{move: "b0", code: CodeBadBid, text: "1, 2 or 3"},
		{move: "b4", code: CodeBadBid, text: "1, 2 or 3"},
		{before: "b2", move: "b2", code: CodeBidTooLow, text: "stands at 2"},
		{before: bySeat0, move: "-", code: CodeMustLead, text: "may not pass"},
		{before: bySeat0 + "3 - -", move: "-", code: CodeMustLead, text: "may not pass"},
		{before: bySeat0, move: "-", alter: play(0, 0, 54), code: CodeUnknownCard, text: "0 to 53"},
		{before: bySeat0, move: "-", alter: play(0, 0), code: CodeRepeatedCard, text: "twice"},
		{before: bySeat0, move: "-", alter: play(20), code: CodeNotYourCard, text: "do not hold"},
		{before: bySeat0 + "3 - -", move: "-", alter: play(0), code: CodeNotYourCard, text: "do not hold"},
		{before: bySeat0, move: "-", alter: play(), code: CodeNotAPlay, text: "at least one"},
		{before: bySeat0, move: "33334444", code: CodeNotAPlay, text: "33334444 is not"},
		{before: bySeat0 + "7", move: "7", code: CodeTooWeak, text: "7 (single) does not beat 7"},
		{before: bySeat0 + "3", move: "88", code: CodeTooWeak, text: "88 (pair) does not beat 3 (single)"},
		{move: "-", alter: func(c *Command) { c.Kind = 4 }, code: framework.CodeUndecodable, text: "opcode 4"},
		{before: bySeat0, move: "-", alter: play(make([]cards.Card, 55)...), code: framework.CodeUndecodable, text: "more than a deck"},
	} {
		s := newScript(t, nil).moves(c.before)
		command, seat, before := s.command(c.move), s.Turn, *s.State
		if c.alter != nil {
			c.alter(&command)
		}
		if c.early {
			seat = seat.next()
		}
		if r := s.send(seat, command.Message()); r == nil || r.Code != c.code || !strings.Contains(r.Text, c.text) || *s.State != before {
			t.Errorf("%v after %q: refusal %v, want code %d with %q and no change", command, c.before, r, c.code, c.text)
		}
	}
}

func TestNextRound(t *testing.T) {
	s := newScript(t, map[string]string{"rounds": "2"})
	opening := s.command("b1")
	s.moves(bySeat0 + sweep)
	want := Table{Rounds: 2, Round: 2, Phase: Bidding, Turn: s.Turn, Deals: 1, Landlord: NoSeat, Scores: [seats]int64{8, -4, -4}}
	if s.Table != want {
		t.Fatalf("more than the scores survived:\n%s", s.text())
	}
	// But for its round, this command is just right for the table.
	if r := s.send(s.Turn, opening.Message()); r == nil || r.Code != CodeWrongRound {
		t.Fatalf("a bid from the last round: refusal %v", r)
	}

	s.Turn = 0
	s.dealt(runner, middle, closer).moves("b2 - - 3 7 K - - 99TTJJQQ - - KAAA - - A222")
	result, _ := s.match.Result()
	for _, id := range s.players {
		if got := result.Standing(id); got != (framework.Standing{Player: id, Outcome: framework.Draw}) {
			t.Errorf("standing %+v, want a draw at 0 with no role", got)
		}
	}
}

func TestAbortKeepsTheScores(t *testing.T) {
	s := newScript(t, map[string]string{"rounds": "2"}).moves(bySeat0 + sweep)
	step, err := s.match.Abort("test")
	if err != nil {
		t.Fatal(err)
	}
	if got := step.Result.Standing(1); step.Result.Reason != framework.EndAborted || got != (framework.Standing{Player: 1, Score: 8}) {
		t.Errorf("result %+v", step.Result)
	}
}

func TestDeadlines(t *testing.T) {
	const turn = 7 * time.Second
	s := newScript(t, map[string]string{"turn_seconds": "7"}).moves("b1")
	s.wait(turn - time.Millisecond)
	if s.send(s.Turn, s.command("b1").Message()) == nil { // a refusal buys no time
		t.Fatal("an equal bid was accepted")
	}
	if left := s.viewOf(0).TimeLeft; s.Move != 1 || left != time.Millisecond {
		t.Fatalf("move %d with %v left", s.Move, left)
	}
	if s.wait(time.Millisecond); s.lastEvent() != (Event{Kind: EventPass, Seat: 1, TimedOut: true}) {
		t.Fatalf("a bidder's deadline: %v", s.lastEvent())
	}
	if s.moves("-").wait(turn); s.lastEvent() != (Event{Kind: EventPlay, Seat: 0, Cards: 1, TimedOut: true}) {
		t.Fatalf("the leader's deadline: %v", s.lastEvent())
	}
	if s.wait(turn); s.lastEvent() != (Event{Kind: EventPass, Seat: 1, TimedOut: true}) {
		t.Fatalf("a follower's deadline: %v", s.lastEvent())
	}
}

func TestIdleTableEnds(t *testing.T) {
	s := newScene(t, map[string]string{"rounds": "2"})
	s.wait(2 * time.Hour)
	if r, over := s.match.Result(); !over || r.Reason != framework.EndFinished {
		t.Errorf("over %t with %+v", over, r)
	}
}

func TestNobodyWaitsForAnEmptySeat(t *testing.T) {
	s := newScene(t, nil)
	for _, id := range s.players[:2] {
		if r := s.apply(framework.Input[framework.Message]{Kind: framework.InputPresence, Player: id, Presence: framework.Left}); r != nil {
			t.Fatal(r)
		}
	}
	if s.wait(2 * emptySeatTime); s.Turn != 2 || s.viewOf(3).TimeLeft != 30*time.Second {
		t.Errorf("seat %d has %v to move", s.Turn, s.viewOf(3).TimeLeft)
	}
}

func TestViews(t *testing.T) {
	s := newScript(t, nil)
	for _, kitty := range []string{"", "2BR"} {
		for seat, hand := range s.Hands {
			if v := s.viewOf(s.players[seat]); v.Seat != Seat(seat) || v.Hand != hand || v.Kitty.String() != kitty || v.MyTurn() != (seat == 0) {
				t.Errorf("seat %d sees %+v", seat, v)
			}
		}
		if v := s.viewOf(0); v.Seat != NoSeat || v.Hand != 0 || v.Table != s.Table || v.MyTurn() {
			t.Errorf("a spectator sees %+v", v)
		}
		if kitty == "" {
			s.moves(bySeat0)
		}
	}
}

func TestSecretDecidesTheDeal(t *testing.T) {
	deal := func(seed uint64, secret string) [seats]cards.Set {
		cfg := config(nil)
		cfg.Seed = seed
		copy(cfg.Secret[:], bytes.Repeat([]byte(secret), 32))
		m, err := framework.NewMatch(Game(), cfg, framework.MatchOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for range m.Advance(0) {
		}
		return framework.StateOf[State](m).Hands
	}
	if deal(1, "a") != deal(2, "a") || deal(1, "a") == deal(1, "b") {
		t.Error("the deal must follow the secret, and not the public seed")
	}
}

func TestBadParameters(t *testing.T) {
	for _, c := range [][3]string{
		{"rounds", "0", "1 to 100"}, {"rounds", "101", "1 to 100"}, {"rounds", "65537", "1 to 100"}, {"rounds", "two", `"two"`},
		{"turn_seconds", "3601", "1 to 3600"}, {"turn_seconds", "", "1 to 3600"}, {"round", "2", `"round" is neither`},
	} {
		_, err := framework.Play(Game(), framework.PlayOptions{Params: map[string]string{c[0]: c[1]}})
		if !errors.Is(err, framework.ErrInvalid) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s=%s: %v, want an error with %q", c[0], c[1], err, c[2])
		}
	}
	if s := newScene(t, map[string]string{"rounds": "100", "turn_seconds": "3600"}); s.Rounds != 100 || s.viewOf(1).TimeLeft != time.Hour {
		t.Errorf("the highest values give %+v", s.viewOf(1))
	}
}

func TestUnityClientSeesThePeasantsWin(t *testing.T) {
	game := Game()
	for seed := uint64(0); ; seed++ {
		result, err := framework.Play(game, framework.PlayOptions{Seed: seed})
		if err != nil {
			t.Fatal(err)
		} else if result.Winner() != 0 {
			continue // the landlord has won
		}
		delivery := framework.Delivery{Kind: framework.DeliveryResult, Result: &result}
		frame, _, _ := protocol.DecodeFrame(delivery.AppendUnityFrame(nil, &game))
		var end protocol.RoomEnd
		var whole protocol.Result
		if err := errors.Join(end.Decode(frame.Payload), whole.Decode(end.Result)); err != nil {
			t.Fatal(err)
		}
		var winners []string
		for _, s := range whole.Standings {
			if framework.Outcome(s.Outcome) == framework.Win && s.Score > 0 {
				winners = append(winners, s.Role)
			}
		}
		if len(winners) != 2 || len(result.Data) != 0 {
			t.Fatalf("RoomEnd has %+v, and Data is %x", whole, result.Data)
		}
		return
	}
}
