package pgstore

import (
	"crypto/sha256"
	"strconv"
	"strings"

	"github.com/minigame/minigame/framework/host/internal/message"
)

// A host writes for all its rooms at once, so one value that PostgreSQL refuses would stop
// them all. Text from outside is therefore quoted, hashed or stored as bytes.

// gameName returns a name such as 1 "rps".
func gameName(game message.Game) string {
	return strconv.Itoa(int(game.Version)) + " " + strconv.QuoteToASCII(game.ID)
}

// parseGame undoes gameName. It returns the zero value for a malformed name.
func parseGame(name string) message.Game {
	number, quoted, _ := strings.Cut(name, " ")
	version, versionErr := strconv.ParseInt(number, 10, 32)
	id, idErr := strconv.Unquote(quoted)
	if versionErr != nil || idErr != nil {
		return message.Game{}
	}
	return message.Game{ID: id, Version: int32(version)}
}

func mapAll[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i := range all {
		converted[i] = convert(all[i])
	}
	return converted
}

const maxNameBytes = 128

// isValidName reports whether text could be a room's id or code. An id becomes a file's name.
func isValidName(text string) bool {
	forbidden := func(c rune) bool {
		return (c < 'A' || c > 'Z') && (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_'
	}
	return text != "" && len(text) <= maxNameBytes && !strings.ContainsFunc(text, forbidden)
}

// nameOrNull is for a code, which a room need not have.
func nameOrNull(text string) *string {
	if !isValidName(text) {
		return nil
	}
	return &text
}

// userHash returns nil for no user.
func userHash(user string) []byte {
	if user == "" {
		return nil
	}
	hash := sha256.Sum256([]byte(user))
	return hash[:]
}

func tokenHash(token message.TokenHash) []byte {
	if token == (message.TokenHash{}) {
		return nil
	}
	return token[:]
}
