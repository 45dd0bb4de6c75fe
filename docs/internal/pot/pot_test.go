package pot

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestChipsAreConserved(t *testing.T) {
	gametest.Check(t, Game(), gametest.Options[Table]{
		Endless: true, MaxTime: 20 * time.Second,
		Commands: rapid.SampledFrom([]framework.Message{framework.MessageOf(BuyIn), framework.MessageOf(CashOut)}),
		Reply:    func(framework.Ask) (framework.Message, error) { return framework.Message{}, nil },
		Ledger: &gametest.Ledger[Table]{
			Moved: func(ask framework.Ask, _ framework.Message) int64 {
				transfer, _ := DecodeAsk(ask.Message)
				return transfer.Chips
			},
			Held: func(table Table) int64 {
				chips := table.Pot
				for _, s := range table.Seats {
					chips += s.Chips
				}
				return chips
			},
			Paid: func(r framework.Result) int64 {
				var total Unclaimed
				_ = total.Decode(r.Data)
				for _, s := range r.Standings {
					total.Chips += s.Score
				}
				return total.Chips
			},
		},
	})
}

func TestAStandInBuysNothing(t *testing.T) {
	m, err := framework.NewMatch(Game(), framework.Config{Seats: []framework.Seat{{Player: framework.Player{ID: 1}}, {Player: framework.Player{ID: -1, IsAI: true}}}}, framework.MatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	for range m.Advance(0) {
		continue
	}
	for _, in := range []framework.Input[framework.Message]{
		{Kind: framework.InputPresence, Player: 1, Presence: framework.Dropped},
		{Kind: framework.InputPresence, Player: 1, Presence: framework.TakenOver},
		{Kind: framework.InputCommand, Player: 1, Command: framework.MessageOf(BuyIn), ByBot: true},
		{Kind: framework.InputCommand, Player: -1, Command: framework.MessageOf(BuyIn), ByBot: true},
	} {
		if _, err := m.Apply(in); err != nil {
			t.Fatal(err)
		}
	}
	if asks := m.OpenAsks(); len(asks) != 1 || asks[0].Player != -1 {
		t.Errorf("want only the buy-in of the house's bot, got %v", asks)
	}
}

func TestBotsAloneTakeNoStep(t *testing.T) {
	var inputs []framework.InputKind
	_, _ = framework.Play(Game(), framework.PlayOptions{MaxTime: time.Minute, OnStep: func(_ *framework.Match, s *framework.Step) error { // it runs out of time
		inputs = append(inputs, s.Input.Kind)
		return nil
	}})
	if len(inputs) != 2 || inputs[0] != framework.InputStart || inputs[1] != framework.InputEnd {
		t.Errorf("want a start and an end, got %v", inputs)
	}
}
