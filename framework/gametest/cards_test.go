package gametest_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// A small card game with one switchable bug: two players take turns to play a
// card from a hidden hand, and the higher sum wins.

type bug uint8

const (
	sound bug = iota
	panicsOnJunk
	neverEnds
	mapOrder
	sharedVariable
	sharedBuffer
	fieldLeftOut
	changeBeforeRefusal
	lossyDecoder
	fragileDecoder
	cardPlayedTwice
	handInView
	seedInEvent
	botNeedsTheStart
	botWithGlobalState
)

const handSize = 4

type cardState struct {
	players []framework.PlayerID
	turn    uint8
	hands   [2][]byte
	pile    []byte
	streak  uint8 // of rising cards
}

type cardRules struct{ bug bug }

var (
	matchesStarted uint8
	sharedPile     = make([]byte, 0, 64)
	botMoves       int
)

func cardGame(b bug) framework.Game {
	return framework.Game{
		ID: "cards", Version: 1, MinPlayers: 2, MaxPlayers: 2,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(cardRules{b}), nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &cardBot{bug: b}, nil },
	}
}

func (c cardRules) Init(ctx *framework.Context, cfg framework.Config) (*cardState, [][]byte, error) {
	seed := ctx.Secret().Uint64()
	deck := []byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	rng.Shuffle(rng.New(seed), deck)
	s := &cardState{players: seatIDs(cfg), hands: [2][]byte{deck[:handSize:handSize], deck[handSize : 2*handSize]}}
	var events [][]byte
	switch c.bug {
	case mapOrder:
		set := map[byte]bool{}
		for _, card := range s.hands[0] {
			set[card] = true
		}
		s.hands[0] = slices.Collect(maps.Keys(set))
	case sharedVariable:
		matchesStarted++
		s.turn = matchesStarted % 2
	case sharedBuffer:
		sharedPile = sharedPile[:0]
	case seedInEvent:
		events = append(events, fmt.Appendf(nil, "dealt with seed %d", seed))
	}
	if c.bug != neverEnds {
		ctx.SetTimer("end", time.Minute)
	}
	return s, events, nil
}

func seatIDs(cfg framework.Config) []framework.PlayerID {
	return []framework.PlayerID{cfg.Seats[0].ID, cfg.Seats[1].ID}
}

func (c cardRules) Step(ctx *framework.Context, s *cardState, in framework.Input[byte]) (*cardState, [][]byte, error) {
	if in.Kind == framework.InputTimer {
		ctx.End(framework.Result{Reason: framework.EndTimeLimit})
	}
	if in.Kind != framework.InputCommand {
		return s, nil, nil
	}
	seat := slices.Index(s.players, in.Player)
	at := slices.Index(s.hands[seat], in.Command)
	if c.bug == changeBeforeRefusal {
		s.pile = append(s.pile, in.Command)
	}
	if seat != int(s.turn) || at < 0 && (c.bug != cardPlayedTwice || !slices.Contains(s.pile, in.Command)) {
		return s, nil, framework.Refuse(1, "you cannot play %d now", in.Command)
	}
	if at >= 0 {
		s.hands[seat] = slices.Delete(s.hands[seat], at, at+1)
	}
	if len(s.pile) > 0 && in.Command > s.pile[len(s.pile)-1] {
		s.streak++
	}
	switch c.bug {
	case changeBeforeRefusal:
	case sharedBuffer:
		sharedPile = append(sharedPile, in.Command)
		s.pile = sharedPile
	default:
		s.pile = append(s.pile, in.Command)
	}
	if s.turn = 1 - s.turn; len(s.hands[s.turn]) == 0 && c.bug != neverEnds {
		ctx.End(framework.Result{})
	}
	return s, [][]byte{{in.Command, s.streak}}, nil
}

func (c cardRules) AppendState(dst []byte, s *cardState) []byte {
	w := protocol.NewWriter(dst)
	w.Uint8(s.turn)
	w.Blob(s.hands[0])
	w.Blob(s.hands[1])
	w.Blob(s.pile)
	if c.bug != fieldLeftOut {
		w.Uint8(s.streak)
	}
	return w.Bytes()
}

func (c cardRules) DecodeState(cfg framework.Config, data []byte) (*cardState, error) {
	if c.bug == fragileDecoder {
		_ = data[2+data[1]]
	}
	r := protocol.NewReader(data)
	s := &cardState{players: seatIDs(cfg), turn: r.Uint8() % 2, hands: [2][]byte{r.Blob(), r.Blob()}, pile: r.Blob()}
	if c.bug != fieldLeftOut {
		s.streak = r.Uint8()
	}
	if c.bug == lossyDecoder {
		s.turn = 0
	}
	return s, r.End()
}

func (c cardRules) DecodeCommand(m framework.Message) (byte, error) {
	if len(m.Payload) != 1 && c.bug != panicsOnJunk {
		return 0, errors.New("a command is one card")
	}
	return m.Payload[0], nil
}

func (cardRules) EncodeEvent(_ *cardState, e []byte, _ framework.Viewer) (framework.Message, bool) {
	return framework.Message{Payload: e}, true
}

// AppendView writes the viewer's hand, if it is their turn.
func (c cardRules) AppendView(dst []byte, s *cardState, v framework.Viewer) []byte {
	w := protocol.NewWriter(dst)
	if s.players[s.turn] != v.Player {
		return dst
	}
	w.Blob(s.hands[s.turn])
	if c.bug == handInView {
		w.Blob(s.hands[1-s.turn])
	}
	return w.Bytes()
}

type cardBot struct {
	bug   bug
	ctx   *framework.ClientContext
	hand  []byte
	first []byte
}

func (b *cardBot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *cardBot) OnMessage(d framework.Delivery) {
	if d.Kind != framework.DeliveryView {
		return
	}
	if b.hand = protocol.NewReader(slices.Clone(d.Payload)).Blob(); d.Time == 0 {
		b.first = []byte{0}
	}
	if b.bug == botNeedsTheStart {
		_ = b.first[0]
	}
}

func (b *cardBot) OnUpdate(time.Duration) {
	if len(b.hand) == 0 || rng.IntN(b.ctx.Rand(), 4) > 0 {
		return
	}
	card := b.hand[0]
	if botMoves++; b.bug == botWithGlobalState {
		card = b.hand[botMoves/3%len(b.hand)]
	}
	if _, err := b.ctx.Send(framework.Message{Payload: []byte{card}}); err == nil {
		b.hand = nil
	}
}

func (*cardBot) OnExit(framework.Result) {}

func noCardTwice(s *cardState) error {
	all := slices.Concat(s.hands[0], s.hands[1], s.pile)
	if len(all) != 2*handSize {
		return fmt.Errorf("there are %d cards", len(all))
	}
	return nil
}

func scrambleHands(s *cardState, viewer framework.PlayerID, r rng.Source) *cardState {
	for seat, id := range s.players {
		for i := range s.hands[seat] {
			if id != viewer {
				s.hands[seat][i] = byte(r.Uint64())
			}
		}
	}
	return s
}
