package sample

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	helpers "github.com/minigame/minigame/protocol/wire"
)

func config() framework.Config {
	return framework.Config{Seats: []framework.Seat{{Player: framework.Player{ID: 4}}, {Player: framework.Player{ID: 5}}}}
}

func TestCommandsGoByOpcode(t *testing.T) {
	for _, c := range []Command{Bet{3}, Say{"hi"}} {
		if got, err := (wireRules{}).DecodeCommand(framework.MessageOf(c)); got != c || err != nil {
			t.Errorf("%v reads back as %v: %v", c, got, err)
		}
	}
	if _, err := DecodeEvent(framework.Message{Opcode: 9}); !errors.Is(err, helpers.ErrUnknownOpcode) || !errors.Is(err, protocol.ErrMalformed) {
		t.Errorf("an unknown opcode gives %v", err)
	}
	_, err := DecodeCommand(framework.MessageOf(Bet{-1}))
	if refusal, ok := errors.AsType[*framework.Refusal](err); !ok || refusal.Code != 7 {
		t.Errorf("Validate's refusal became %v", err)
	}
}

func TestStateViewsAndEvents(t *testing.T) {
	var rules wireRules
	saved := rules.AppendState(nil, &Vault{})
	s, err := rules.DecodeState(config(), saved)
	if err != nil || !slices.Equal(s.players, []framework.PlayerID{4, 5}) || s.board == nil {
		t.Fatalf("restored %+v: %v", s, err)
	}
	if _, err := rules.DecodeState(framework.Config{}, saved); !errors.Is(err, protocol.ErrMalformed) {
		t.Errorf("restore's error became %v", err)
	}
	if view := rules.AppendView(nil, s, framework.Viewer{Player: 5}); !bytes.Equal(view, []byte{1}) {
		t.Errorf("the view is %x", view)
	}
	if m, visible := rules.EncodeEvent(s, Dealt{4, 9}, framework.Viewer{Player: 4}); !visible || m.Opcode != 1 || !bytes.Equal(m.Payload, []byte{8, 9}) {
		t.Errorf("its owner is sent %v, %t", m, visible)
	}
	if m, visible := rules.EncodeEvent(s, Dealt{4, 9}, framework.Viewer{Player: 5}); visible || m.Payload != nil {
		t.Errorf("another player is sent %v, %t", m, visible)
	}
}

func TestPrinter(t *testing.T) {
	p := wireRules{}.Printer()
	var all []string
	add := func(text string, err error) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, text)
	}
	add(p.View(framework.Env{}, []byte{0xff}))
	add(p.Command(framework.MessageOf(Say{"a\nb"})))
	add(p.Event(framework.MessageOf(Dealt{4, 9})))
	if want := []string{"Seat: -1\n", `Say{Message: "a\nb"}`, "Dealt{To: 4, Card: 9}"}; !slices.Equal(all, want) {
		t.Errorf("got %q, want %q", all, want)
	}
	add(p.State(framework.Env{}, config(), Vault{log: []Event{Say{"x"}}}.Append(nil)))
	if state := all[3]; !strings.Contains(state, "players: [4 5]\n") || !strings.Contains(state, `log[0].Message: "x"`) {
		t.Errorf("the state is\n%s", state)
	}
	if text, err := p.Event(framework.Message{Opcode: 9}); err == nil || text != "" {
		t.Errorf("an unknown event is printed as %q", text)
	}
	if text, err := p.View(framework.Env{}, nil); err == nil || text != "" {
		t.Errorf("a view that was refused is printed as %q", text)
	}
}

func TestServerMessagesGoByOpcode(t *testing.T) {
	for _, ask := range []Ask{Debit{3}, Credit{4}} {
		if got, err := DecodeAsk(framework.MessageOf(ask)); got != ask || err != nil {
			t.Errorf("%v reads back as %v: %v", ask, got, err)
		}
	}
	if got, err := DecodeSignal(framework.MessageOf(Retire{"old"})); got.Why != "old" || err != nil {
		t.Errorf("the signal reads back as %v: %v", got, err)
	}
	if _, err := DecodeReply(framework.MessageOf(Credit{4})); !errors.Is(err, helpers.ErrUnknownOpcode) {
		t.Errorf("an ask that is no reply gives %v", err)
	}
}

func TestServerMessagesArePrintedByName(t *testing.T) {
	game := framework.Game{Text: wireRules{}.Printer()}
	ask := framework.Ask{Number: 2, Player: 4, Message: framework.MessageOf(Credit{9})}
	got := []string{
		game.AskText(ask),
		game.InputText(framework.Input[framework.Message]{Kind: framework.InputReply, Reply: &framework.Reply{Ask: ask, Message: framework.MessageOf(Debit{3})}}),
		game.InputText(framework.Input[framework.Message]{Kind: framework.InputSignal, Signal: framework.MessageOf(Retire{"old"})}),
	}
	want := []string{"ask 2 about player 4: Credit{Amount: 9}", "reply to ask 2: Debit{Amount: 3}", `signal Retire{Why: "old"}`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
