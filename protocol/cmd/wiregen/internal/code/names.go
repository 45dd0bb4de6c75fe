package code

import (
	"fmt"
	"strings"
	"unicode"
)

// Names is the set of names that are taken in one scope.
type Names map[string]bool

// Reserve returns a scope in which the given space-separated words are taken.
func Reserve(words string) Names {
	names := Names{}
	for word := range strings.FieldsSeq(words) {
		names[word] = true
	}
	return names
}

// WithUnderscores takes and returns want, with as many underscores after it as make it
// unique.
func (n Names) WithUnderscores(want string) string {
	for n[want] {
		want += "_"
	}
	n[want] = true
	return want
}

// WithNumber takes and returns want or, if that is taken, want with the lowest number
// from 2 that makes it unique.
func (n Names) WithNumber(want string) string {
	name := want
	for i := 2; n[name]; i++ {
		name = fmt.Sprint(want, i)
	}
	n[name] = true
	return name
}

// Upper returns a Go name with a capital first: "seat" becomes "Seat". No keyword of
// JavaScript or C# has one.
func Upper(name string) string {
	letters := []rune(name)
	letters[0] = unicode.ToUpper(letters[0])
	return portable(letters)
}

// Lower returns a Go name with its first word in lower case: "Seat" becomes "seat",
// "ID" "id", "IDs" "ids" and "HPBar" "hpBar".
func Lower(name string) string {
	letters := []rune(name)
	capitals := 0
	for capitals < len(letters) && unicode.IsUpper(letters[capitals]) {
		capitals++
	}
	if rest := letters[capitals:]; capitals > 1 && len(rest) > 0 && unicode.IsLower(rest[0]) && string(rest) != "s" {
		capitals-- // the last one begins the next word
	}
	for i := range capitals {
		letters[i] = unicode.ToLower(letters[i])
	}
	return portable(letters)
}

// portable spells out the letters that Go allows in a name and JavaScript or C# does not.
func portable(letters []rune) string {
	var name strings.Builder
	for _, c := range letters {
		if c > 0xffff || unicode.Is(unicode.Pattern_Syntax, c) {
			fmt.Fprintf(&name, "U%X", c)
		} else {
			name.WriteRune(c)
		}
	}
	return name.String()
}

// CommentLines splits a user's comment into lines that hold nothing which any of the
// languages takes for the end of a line, and nothing invisible.
func CommentLines(comment string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(comment)) {
		words := strings.FieldsFunc(line, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) })
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}
