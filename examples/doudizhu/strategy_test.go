package doudizhu

import (
	"testing"
	"time"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
)

// endgame returns the view of the seat to move, where seat 0 is the landlord and
// all cards but these hands have been played.
func endgame(t *testing.T, hands [seats]string, turn, leader Seat, toBeat string) View {
	t.Helper()
	s := State{Table: Table{Rounds: 1, Round: 1, Deals: 1, Phase: Playing, Turn: turn, Bid: 1}}
	rest := cards.Deck
	for seat, text := range hands {
		s.Hands[seat] = pick(t, rest, text)
		rest &^= s.Hands[seat]
	}
	if toBeat != "" {
		s.ToBeat, s.Passes = pick(t, rest, toBeat), uint8((turn+seats-1-leader)%seats)
		s.Played[leader], rest = s.ToBeat, rest&^s.ToBeat
	}
	s.Kitty = rest.Lowest(kittySize)
	for seat := range Seat(seats) {
		more := rest.Lowest(s.Held(seat) - s.Hands[seat].Len())
		s.Played[seat], rest = s.Played[seat]|more, rest&^more
	}
	if err := invariant(s); err != nil {
		t.Fatal(err)
	}
	return View{Table: s.Table, Seat: turn, Hand: s.Hands[turn]}
}

func TestTactics(t *testing.T) {
	for name, c := range map[string]struct {
		hands        [seats]string
		turn, leader Seat
		toBeat, want string
	}{
		"goes out":                           {[seats]string{"55566", "7A", "8K"}, 0, NoSeat, "", "play 55566"},
		"goes out over its partner":          {[seats]string{"45", "7A", "K"}, 2, 1, "8", "play K"},
		"cashes a sure trick first":          {[seats]string{"3R", "2", "8K"}, 0, NoSeat, "", "play R"},
		"leads no single to a last card":     {[seats]string{"3588", "K", "99TT"}, 0, NoSeat, "", "play 88"},
		"keeps a chain whole":                {[seats]string{"456789Q", "33TTJJKA2", "335TTJJKA"}, 0, 2, "6", "play Q"},
		"saves its bomb":                     {[seats]string{"345668TTJQKA2", "35779999JQ", "38"}, 1, 0, "KK", "pass"},
		"bombs a landlord who is nearly out": {[seats]string{"A", "35779999JQ", "38"}, 1, 0, "KK", "play 9999"},
		"feeds its partner's last card":      {[seats]string{"6AA2", "377JJK", "9"}, 1, NoSeat, "", "play 3"},
		"leaves its partner the lead":        {[seats]string{"346AA", "359K2", "779J"}, 1, 2, "8", "pass"},
		"leaves its partner's high card":     {[seats]string{"346AA", "779J", "3592"}, 2, 1, "K", "pass"},
		"sheds a low card on its partner's":  {[seats]string{"346AAKK2", "779JQ", "358TT"}, 2, 1, "6", "play 8"},
		"blocks the landlord's last card":    {[seats]string{"Q", "779J", "358A"}, 2, 1, "4", "play A"},
		"trusts its partner's sure trick":    {[seats]string{"Q", "779J", "3568888"}, 2, 1, "K", "pass"},
	} {
		if got := Suggest(endgame(t, c.hands, c.turn, c.leader, c.toBeat)).String(); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestBidsFollowTheHand(t *testing.T) {
	for hand, want := range map[string]string{"3456789TJAA2222BR": "bid 3", "3344578899JJQQK56": "pass", "334457788TTJQQK99": "pass"} {
		s := newScene(t, nil).dealt(hand)
		if got := Suggest(s.viewOf(1)).String(); got != want {
			t.Errorf("%s: %s, want %s", hand, got, want)
		}
		if got := Suggest(s.viewOf(0)); got.Kind != Pass {
			t.Errorf("a spectator is told to %v", got)
		}
	}
}

func TestBotMovesOncePerTurn(t *testing.T) {
	s := newScript(t, nil).moves(bySeat0 + "3")
	view, err := s.match.View(2)
	if err != nil {
		t.Fatal(err)
	}
	driver := framework.NewClientDriver(&bot{choose: Suggest}, framework.ClientConfig{Self: 2})
	defer driver.Close()
	for _, c := range []struct {
		after    string
		delivery framework.Delivery
		moves    int
	}{
		{"a view alone", view, 1},
		{"the same turn again", view, 0},
		{"a broken view", framework.Delivery{Kind: framework.DeliveryView}, 0},
		{"a busy host's refusal", framework.Delivery{Kind: framework.DeliveryAnswer, Seq: 1, Refusal: &framework.Refusal{Code: -2}}, 1},
		{"its acceptance", framework.Delivery{Kind: framework.DeliveryAnswer, Seq: 2}, 0},
	} {
		if err := driver.Deliver(c.delivery); err != nil {
			t.Fatal(err)
		}
		if err := driver.Update(time.Second); err != nil {
			t.Fatal(err)
		}
		if sent := driver.Drain(nil); len(sent) != c.moves {
			t.Errorf("%d moves after %s, want %d", len(sent), c.after, c.moves)
		}
	}
}
