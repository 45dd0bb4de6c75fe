package narrate

import (
	"fmt"
	"strings"

	"github.com/minigame/minigame/framework"
)

// Names knows who is meant where a game's text says "player 7" or, if the game
// counts seats from zero, "seat 1".
type Names struct {
	byMention     map[string]person
	seatsFromZero bool
	seats         int
}

type person struct {
	name  string
	byID  string // "player 7"
	label string // what follows the mention
}

// NamesIn returns the names of a match's players, who are in seat order.
func NamesIn(game framework.Game, players []framework.Member) Names {
	n := Names{byMention: map[string]person{}, seatsFromZero: game.Text.SeatsFromZero}
	for _, p := range players {
		n.Add(p.Player)
	}
	return n
}

// Add names the player of the next seat.
func (n *Names) Add(p framework.Player) {
	// The quotes keep a name from passing for part of the text.
	mention, quoted := fmt.Sprintf("player %d", p.ID), ""
	if p.Name != "" {
		quoted = fmt.Sprintf(" %q", p.Name)
	}
	n.byMention[mention] = person{p.Name, mention, quoted}
	if n.seatsFromZero {
		n.byMention[fmt.Sprintf("seat %d", n.seats)] = person{p.Name, mention, " (" + mention + quoted + ")"}
	}
	n.seats++
}

// Has reports whether a player has a seat.
func (n Names) Has(id framework.PlayerID) bool {
	_, ok := n.byMention[fmt.Sprintf("player %d", id)]
	return ok
}

// Labels returns what [Names.Annotate] puts after each mention.
func (n Names) Labels() map[string]string {
	labels := map[string]string{}
	for mention, p := range n.byMention {
		labels[mention] = p.label
	}
	return labels
}

// Annotate returns text with a name after each mention of a player.
func (n Names) Annotate(text string) string {
	return n.replace(text, func(mention string, p person) string { return mention + p.label })
}

// byName returns text with a name in place of each mention of a player.
func (n Names) byName(text string) string {
	return n.replace(text, func(_ string, p person) string { return p.name })
}

// byID returns text with its player in place of each mention of a seat.
func (n Names) byID(text string) string {
	return n.replace(text, func(_ string, p person) string { return p.byID })
}

// replace works without a regular expression, as a search calls it for every event.
func (n Names) replace(text string, with func(mention string, p person) string) string {
	var b strings.Builder
	copied := 0
	for start := 0; start < len(text); start++ {
		end := mentionEnd(text, start)
		if end == start {
			continue
		}
		if p, ok := n.byMention[text[start:end]]; ok {
			b.WriteString(text[copied:start])
			b.WriteString(with(text[start:end], p))
			copied = end
		}
	}
	if copied == 0 {
		return text
	}
	return b.String() + text[copied:]
}

// mentionEnd returns the end of a word "player" or "seat" with its number, or start
// if none begins there.
func mentionEnd(text string, start int) int {
	if c := text[start]; c != 'p' && c != 's' || start > 0 && isWordByte(text[start-1]) {
		return start
	}
	rest, ok := strings.CutPrefix(text[start:], "player ")
	if !ok {
		if rest, ok = strings.CutPrefix(rest, "seat "); !ok {
			return start
		}
	}
	rest = strings.TrimPrefix(rest, "-")
	for rest != "" && isWordByte(rest[0]) {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' }
