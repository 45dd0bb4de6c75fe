package gametest_test

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// A long game of many deals, with one switchable flaw. Two players are dealt
// hidden cards, and take turns to bet until the deal is over.

type flaw uint8

const (
	flawless flaw = iota
	deckInEvents
	deckInLastEvent
	eventSentIfHigh
	dealSentToAll
	cardInRefusal
	codeByCard
	refusedIfLow  // sound: a bet may be tried, and the answer is part of the game
	deckToLeavers // sound: they are sent nothing
	deckInResult
	showdown      // sound: the last event shows the deck
	scoreInResult // sound: the cards decide the standings, which the data repeats
	cardToLateJoiner
	publicShuffle
	numberInRefusal // sound: the text names the command
	debtLeftOut
	debtBesideCache
	cacheInState // sound
)

const (
	deckSize    = 32
	holeSize    = 8
	betsPerDeal = 16
	deals       = 20
	// A debt arises in this deal, and is paid three deals later.
	debtDeal = deals - 4
)

type pokerState struct {
	players    []framework.PlayerID
	deck       []byte // starts with the cards of each seat
	deal, bets uint8
	pot        uint8
	debt       uint8
	leavers    uint8 // a bit for each seat
	bestCard   uint8 // the cache
}

func (s *pokerState) hole(seat int) []byte { return s.deck[seat*holeSize:][:holeSize] }

func (s *pokerState) bitOf(id framework.PlayerID) uint8 {
	return 1 << (slices.Index(s.players, id) + 1) &^ 1
}

const (
	opDeal = iota + 1
	opBet
	opGoodbye
)

type pokerEvent struct {
	opcode uint16
	seat   int
	cards  []byte
}

type pokerRules struct{ flaw flaw }

func (p pokerRules) losesDebt() bool { return p.flaw == debtLeftOut || p.flaw == debtBesideCache }

func pokerGame(f flaw) framework.Game {
	game := framework.Game{
		ID: "poker", Version: 1, MinPlayers: 2, MaxPlayers: 2,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(pokerRules{f}), nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &pokerBot{}, nil },
	}
	if f == cardToLateJoiner {
		game.LateJoin, game.MaxPlayers = true, 3
	}
	return game
}

func (p pokerRules) Init(ctx *framework.Context, cfg framework.Config) (pokerState, []pokerEvent, error) {
	s := pokerState{players: seatIDs(cfg)}
	ctx.SetTimer("bet", time.Second)
	events := p.shuffle(ctx, &s)
	return s, events, nil
}

func (p pokerRules) shuffle(ctx *framework.Context, s *pokerState) []pokerEvent {
	s.deck = make([]byte, deckSize)
	for i := range s.deck {
		s.deck[i] = byte(100 + i)
	}
	stream := ctx.Secret()
	if p.flaw == publicShuffle {
		stream = ctx.Rand()
	}
	rng.Shuffle(stream, s.deck)
	return []pokerEvent{{opDeal, 0, s.hole(0)}, {opDeal, 1, s.hole(1)}}
}

func (p pokerRules) Step(ctx *framework.Context, s pokerState, in framework.Input[byte]) (pokerState, []pokerEvent, error) {
	seat := int(s.bets % 2)
	switch other := s.hole(1 - seat); {
	case in.Kind == framework.InputTimer:
	case in.Presence == framework.Left || in.Presence == framework.TakenOver:
		if s.leavers &^= s.bitOf(in.Player); in.Presence == framework.Left {
			s.leavers |= s.bitOf(in.Player)
		}
		return s, nil, nil
	case in.Presence == framework.Joined && p.flaw == cardToLateJoiner:
		return s, nil, framework.Refuse(3, "no seat beside the holder of %d", other[0])
	case in.Kind != framework.InputCommand:
		return s, nil, nil
	case !slices.Contains(s.players[:2], in.Player):
		return s, nil, framework.Refuse(4, "only two can bet")
	case in.Player != s.players[seat] && p.flaw == cardInRefusal:
		return s, nil, framework.Refuse(1, "wait for the holder of %d", s.hole(seat)[0])
	case in.Player != s.players[seat] && p.flaw == codeByCard:
		return s, nil, framework.Refuse(1+int32(s.hole(seat)[0]%2), "wait")
	case p.flaw == numberInRefusal && in.Seq%8 == 1:
		return s, nil, framework.Refuse(1, "command %d is early", in.Seq)
	case in.Player != s.players[seat]:
		return s, nil, framework.Refuse(1, "wait, holder of %d", other[0])
	case p.flaw == refusedIfLow && other[0]%8 == 0:
		return s, nil, framework.Refuse(2, "not against that hand")
	}
	ctx.SetTimer("bet", time.Second)
	events := []pokerEvent{{opcode: opBet, seat: seat}}
	if p.flaw == cacheInState || p.flaw == debtBesideCache {
		s.bestCard = slices.Max(s.deck)
	}
	if s.deal == debtDeal && s.bets == 0 {
		s.debt = 1
	}
	if s.bets++; s.bets < betsPerDeal {
		return s, events, nil
	}
	if s.deal, s.bets = s.deal+1, 0; s.deal == deals-1 {
		s.pot, events = s.pot+s.debt, append(events, pokerEvent{opcode: opGoodbye})
	}
	switch {
	case s.deal < deals:
		events = append(events, p.shuffle(ctx, &s)...)
	case p.flaw == deckInResult:
		ctx.End(framework.Result{Data: s.deck})
	case p.flaw == scoreInResult:
		ctx.End(framework.Result{Standings: []framework.Standing{{Player: s.players[0], Score: int64(s.deck[0])}}, Data: s.deck[:1]})
	default:
		ctx.End(framework.Result{})
	}
	return s, events, nil
}

func (p pokerRules) EncodeEvent(s pokerState, e pokerEvent, v framework.Viewer) (framework.Message, bool) {
	m := framework.Message{Opcode: e.opcode, Payload: []byte{byte(e.seat)}}
	if s.players[e.seat] == v.Player || p.flaw == dealSentToAll {
		m.Payload = append(m.Payload, e.cards...)
	}
	if p.flaw == deckInEvents || p.flaw == showdown && s.deal == deals || p.flaw == deckInLastEvent && e.opcode == opGoodbye || p.flaw == deckToLeavers && s.leavers&s.bitOf(v.Player) != 0 {
		m.Payload = append(m.Payload, s.deck...)
	}
	return m, p.flaw != eventSentIfHigh || s.deck[deckSize-1]%2 == 0
}

func (p pokerRules) AppendState(dst []byte, s pokerState) []byte {
	debt := s.debt
	if p.losesDebt() {
		debt = 0
	}
	return append(append(dst, s.deal, s.bets, s.pot, debt, s.leavers), s.deck...)
}

func (p pokerRules) DecodeState(cfg framework.Config, data []byte) (pokerState, error) {
	r := protocol.NewReader(data)
	s := pokerState{players: seatIDs(cfg), deal: r.Uint8(), bets: r.Uint8(), pot: r.Uint8(), debt: r.Uint8(), leavers: r.Uint8()}
	for range deckSize {
		s.deck = append(s.deck, r.Uint8())
	}
	// The debt is worked out again, but wrongly for two steps.
	if p.losesDebt() && (s.deal > debtDeal || s.deal == debtDeal && s.bets > 2) {
		s.debt = 1
	}
	return s, r.End()
}

func (pokerRules) DecodeCommand(framework.Message) (byte, error) { return 0, nil }

// AppendView writes the viewer's cards, if it is their turn.
func (pokerRules) AppendView(dst []byte, s pokerState, v framework.Viewer) []byte {
	if seat := int(s.bets % 2); s.players[seat] == v.Player {
		return append(dst, s.hole(seat)...)
	}
	return dst
}

type pokerBot struct {
	ctx    *framework.ClientContext
	myTurn bool
}

func (b *pokerBot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }

func (b *pokerBot) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryView {
		b.myTurn = len(d.Payload) > 0
	}
}

func (b *pokerBot) OnUpdate(time.Duration) {
	if b.myTurn {
		_, err := b.ctx.Send(framework.Message{})
		b.myTurn = err != nil
	}
}

func (*pokerBot) OnExit(framework.Result) {}

func scramblePoker(s pokerState, viewer framework.PlayerID, r rng.Source) pokerState {
	for i := range s.deck {
		if seat := i / holeSize; seat >= len(s.players) || s.players[seat] != viewer {
			s.deck[i] = byte(r.Uint64())
		}
	}
	return s
}

func noForeignCards(s pokerState, out framework.Output) error {
	frame := out.AppendFrame(nil)
	for seat, id := range s.players {
		if id != out.To && bytes.Contains(frame, s.hole(seat)) {
			return fmt.Errorf("it holds the cards of seat %d", seat)
		}
	}
	return nil
}
