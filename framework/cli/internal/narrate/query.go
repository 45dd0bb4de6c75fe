package narrate

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Query is a phrase to look for, in any letter case.
type Query struct {
	phrase string
	needed []string // its words that are in no name, and so must be in the text itself
	names  Names
}

// NewQuery returns a query that finds players by id, by name, or by both as the log
// shows them.
func NewQuery(phrase string, names Names) Query {
	q := Query{phrase: strings.ToLower(strings.Join(strings.Fields(phrase), " ")), names: names}
	labels := strings.ToLower(strings.Join(slices.Collect(maps.Values(names.Labels())), " "))
	for _, word := range strings.FieldsFunc(q.phrase, func(c rune) bool { return c >= utf8.RuneSelf || !isWordByte(byte(c)) }) {
		if !strings.Contains(labels, word) {
			q.needed = append(q.needed, word)
		}
	}
	return q
}

// Matches reports whether the phrase is in a [Row.Text].
func (q Query) Matches(text string) bool {
	lower := strings.ToLower(text)
	if q.phrase == "" || slices.ContainsFunc(q.needed, func(word string) bool { return !strings.Contains(lower, word) }) {
		return false
	}
	named := func(name func(string) string) bool { return q.isIn(strings.ToLower(name(text))) }
	return q.isIn(lower) || named(q.names.Annotate) || named(q.names.byName) || named(q.names.byID)
}

// isIn reports whether text has the phrase. A number at its end must match whole, so that "player
// 1" does not find player 10.
func (q Query) isIn(text string) bool {
	for {
		at := strings.Index(text, q.phrase)
		if at < 0 {
			return false
		}
		end := at + len(q.phrase)
		if end == len(text) || !isDigit(text[end-1]) || !isDigit(text[end]) {
			return true
		}
		text = text[at+1:]
	}
}
