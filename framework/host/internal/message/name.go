package message

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const maxNameBytes = 64

// CheckName returns a refusal if a name is unfit to show to other players.
func CheckName(name string) *framework.Refusal {
	// These would break a line, or reverse the direction of the text after the name.
	forbidden := func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }
	name = strings.TrimSpace(name)
	switch {
	case len(name) > maxNameBytes:
		return Refuse(protocol.CodeInvalid, "a name may have %d bytes, not %d", maxNameBytes, len(name))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, forbidden):
		return Refuse(protocol.CodeInvalid, "a name must be UTF-8 without control characters")
	}
	return nil
}

// NewPlayer returns the player of a seat, with a name made up if it has none.
func NewPlayer(id framework.PlayerID, name string) framework.Player {
	switch {
	case name != "":
	case id < 0:
		name = fmt.Sprintf("bot %d", -id)
	default:
		name = fmt.Sprintf("player %d", id)
	}
	return framework.Player{ID: id, Name: name, IsAI: id < 0}
}
