package main

import (
	"bytes"
	"strings"
	"testing"
	"unicode"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// Our own host cleans names, but the terminal cannot know whose host it joined.
func TestNetworkTextStaysText(t *testing.T) {
	const nasty = "\x1b]0;x\a\u009b2J\r\nforged\u202e"
	var out bytes.Buffer
	con := newConsole(input{Reader: strings.NewReader("")}, &out)
	defer con.close()
	(&lobby{con: con}).show(protocol.Waiting{Code: nasty, Names: []string{nasty}})

	driver := framework.NewClientDriver(&player{con: con}, framework.ClientConfig{
		Self: -1, Players: []framework.Player{{ID: -1}, {ID: -2, Name: nasty}}, // and a seat short
	})
	deliver := func(d framework.Delivery) {
		if err := driver.Deliver(d); err != nil {
			t.Fatal(err)
		}
	}
	deliver(framework.Delivery{Kind: framework.DeliveryAnswer, Refusal: &framework.Refusal{Text: nasty}})
	deliver(framework.Delivery{Kind: framework.DeliveryView, Message: framework.Message{Payload: []byte(nasty)}})
	_, err := framework.Play(doudizhu.Game(), framework.PlayOptions{OnStep: func(_ *framework.Match, s *framework.Step) error {
		for _, o := range s.Outputs {
			if o.To == -1 {
				deliver(o.Delivery)
			}
		}
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	text := out.String()
	acts := func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }
	if strings.ContainsFunc(text, acts) || strings.Contains(text, "\nforged") || strings.Count(text, `\x1b]0;x`) < 5 || !strings.Contains(text, "Cannot read") {
		t.Errorf("printed %q", text)
	}
}

func TestLossOfTheConnectionIsTold(t *testing.T) {
	var out bytes.Buffer
	con := newConsole(input{Reader: strings.NewReader("")}, &out)
	defer con.close()
	for p, states := (&player{con: con}), []bool{true, false, false, true, true}; len(states) > 0; states = states[1:] {
		p.connected = func() bool { return states[0] }
		p.OnUpdate(0)
	}
	if want := "The connection is lost. Trying to get it back...\nConnected again.\n"; out.String() != want {
		t.Errorf("printed %q, want %q", &out, want)
	}
}

func holding(phase doudizhu.Phase) doudizhu.View {
	hand, _ := cards.Deck.Pick(3, 3, 3, 4, 4, 10, cards.Queen, cards.Two, cards.SmallJoker, cards.BigJoker)
	return doudizhu.View{Table: doudizhu.Table{Phase: phase}, Hand: hand}
}

func TestReadMove(t *testing.T) {
	for phase, lines := range map[doudizhu.Phase]map[string]string{
		doudizhu.Bidding: {"2": "bid 2", " Bid  3\r": "bid 3", "１": "bid 1", "P": "pass", "play 3": "play 3", "300": "to bid, type"},
		doudizhu.Playing: {
			"43 4 33": "play 33344", "2": "play 2", "q": "play Q", "10": "play T", "rb": "play BR", "PLAY t": "play T", "bid2": "bid 2",
			"444": "you hold only 44", "k": "you hold no K", "plya": "cannot read the ranks: 'p'",
		},
	} {
		for line, want := range lines {
			c, err := readMove(tidy(line), holding(phase))
			if err == nil && c.String() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%q while %v: %v, %v; want %s", line, phase, c, err, want)
			}
		}
	}
}

func FuzzReadMove(f *testing.F) {
	for _, line := range []string{"33344", "bid 2", "play 10", "P"} {
		f.Add(line, false)
	}
	f.Fuzz(func(t *testing.T, line string, bidding bool) {
		v := holding(doudizhu.Playing)
		if bidding {
			v.Phase = doudizhu.Bidding
		}
		c, err := readMove(tidy(line), v)
		if err != nil {
			return
		}
		set, distinct := cards.SetOf(c.Cards...)
		if _, err := doudizhu.DecodeCommand(c.Message()); err != nil || !distinct || set&^v.Hand != 0 {
			t.Fatalf("%q gives %v: %v", line, c, err)
		}
	})
}
