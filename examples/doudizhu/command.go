package doudizhu

import (
	"fmt"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// CommandKind is what a player does, and the opcode of the command.
type CommandKind uint16

// The kinds of command.
const (
	Bid  CommandKind = 1
	Play CommandKind = 2
	Pass CommandKind = 3 // in the bidding or in play
)

// Command is a player's move. Fields that do not belong to its Kind are zero.
type Command struct {
	_    struct{}
	Kind CommandKind
	// Round and Move are those of the view that the player acted on. A command
	// that was held up is then refused, and not applied to a later turn or deal.
	Round, Move uint16
	Bid         uint8
	Cards       []cards.Card // in any order
}

// The codes of refusals, in the order in which a command is checked.
const (
	CodeWrongRound   int32 = 1  // the command names another round
	CodeWrongPhase   int32 = 2  // a bid during play, or cards during the bidding
	CodeNotYourTurn  int32 = 3  // another seat is to move
	CodeWrongMove    int32 = 4  // the command was made for another turn of this round
	CodeBadBid       int32 = 5  // the bid is not 1, 2 or 3
	CodeBidTooLow    int32 = 6  // the bid is not above the highest
	CodeMustLead     int32 = 7  // a pass with nothing to beat
	CodeUnknownCard  int32 = 8  // an id above 53
	CodeRepeatedCard int32 = 9  // an id is given twice
	CodeNotYourCard  int32 = 10 // a card is not in the player's hand
	CodeNotAPlay     int32 = 11 // the cards are in no category
	CodeTooWeak      int32 = 12 // the play does not beat the last
)

// Message encodes c, in a new buffer.
func (c Command) Message() framework.Message {
	var w protocol.Writer
	w.Uint16(c.Round)
	w.Uint16(c.Move)
	switch c.Kind {
	case Bid:
		w.Uint8(c.Bid)
	case Play:
		w.Count(len(c.Cards))
		for _, card := range c.Cards {
			w.Uint8(uint8(card))
		}
	}
	return framework.Message{Opcode: uint16(c.Kind), Payload: w.Bytes()}
}

// DecodeCommand reads what [Command.Message] wrote, and leaves it to the rules
// to judge the bid or the cards. Its errors match protocol.ErrMalformed.
func DecodeCommand(m framework.Message) (Command, error) {
	r := protocol.NewReader(m.Payload)
	c := Command{Kind: CommandKind(m.Opcode)}
	if c.Kind < Bid || c.Kind > Pass {
		r.Fail(fmt.Errorf("opcode %d is not 1 (bid), 2 (play) or 3 (pass)", m.Opcode))
	}
	c.Round, c.Move = r.Uint16(), r.Uint16()
	switch c.Kind {
	case Bid:
		c.Bid = r.Uint8()
	case Play:
		ids := r.Blob()
		if len(ids) > cards.Deck.Len() {
			r.Fail(fmt.Errorf("%d cards are more than a deck", len(ids)))
			break
		}
		for _, id := range ids {
			c.Cards = append(c.Cards, cards.Card(id))
		}
	}
	if err := r.End(); err != nil {
		return Command{}, err
	}
	return c, nil
}

func (rules) DecodeCommand(m framework.Message) (Command, error) { return DecodeCommand(m) }

// judge refuses c unless seat may make it. No text names a card that is not the
// sender's own or public.
func (s *State) judge(seat Seat, c Command) error {
	switch {
	case c.Round != s.Round:
		return framework.Refuse(CodeWrongRound, "this is round %d, not %d", s.Round, c.Round)
	case s.Phase == Bidding && c.Kind == Play:
		return framework.Refuse(CodeWrongPhase, "the bidding is not over")
	case s.Phase == Playing && c.Kind == Bid:
		return framework.Refuse(CodeWrongPhase, "the bidding is over")
	case s.Phase == Finished:
		return framework.Refuse(CodeWrongPhase, "the match is over")
	case seat != s.Turn:
		return framework.Refuse(CodeNotYourTurn, "it is not your turn")
	case c.Move != s.Move:
		return framework.Refuse(CodeWrongMove, "that was meant for another turn: this is move %d, not %d", s.Move, c.Move)
	case c.Kind == Bid && (c.Bid < 1 || c.Bid > maxBid):
		return framework.Refuse(CodeBadBid, "a bid is 1, 2 or 3")
	case c.Kind == Bid && c.Bid <= s.Bid:
		return framework.Refuse(CodeBidTooLow, "the bid stands at %d: bid more, or pass", s.Bid)
	case c.Kind == Pass && s.Phase == Playing && s.ToBeat == 0:
		return framework.Refuse(CodeMustLead, "you lead, so you may not pass")
	case c.Kind == Play:
		return s.judgeCards(c.Cards)
	}
	return nil
}

func (s *State) judgeCards(ids []cards.Card) error {
	for _, id := range ids {
		if id.Rank() == 0 {
			return framework.Refuse(CodeUnknownCard, "card ids run from 0 to 53")
		}
	}
	set, distinct := cards.SetOf(ids...)
	play, legal := set.Play()
	last, following := s.ToBeat.Play()
	switch {
	case !distinct:
		return framework.Refuse(CodeRepeatedCard, "a card is given twice")
	case set&^s.Hands[s.Turn] != 0:
		return framework.Refuse(CodeNotYourCard, "you do not hold all of those cards")
	case set == 0:
		return framework.Refuse(CodeNotAPlay, "a play has at least one card")
	case !legal:
		return framework.Refuse(CodeNotAPlay, "%v is not a legal play", set)
	case following && !play.Beats(last):
		return framework.Refuse(CodeTooWeak, "%v (%v) does not beat %v (%v)", set, play, s.ToBeat, last)
	}
	return nil
}
