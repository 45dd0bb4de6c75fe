// Package jsondoc reads JSON that people write by hand. It takes any letter case
// and encoding mark, and reports every mistake in one pass, each with its place.
//
//minigame:deterministic
package jsondoc

import (
	"fmt"
	"strings"
)

// Limits on a document, each far above real use.
const (
	MaxFileSize = 16 << 20
	MaxName     = 256 // in bytes
	MaxSeconds  = 1_000_000

	maxFaults = 1000
	// maxSuggestWork bounds the edit-distance cells of one report, so that a huge
	// file full of wrong ids is refused as quickly as it is read.
	maxSuggestWork = 20_000_000
)

// Location is a place in a file. Line and Column count from 1.
type Location struct {
	File         string
	Line, Column int
	Path         string
}

// Fault is one mistake.
type Fault struct {
	At      Location
	Message string
}

// Report gathers the faults of some files. The zero value is empty.
type Report struct {
	Faults      []Fault
	Truncated   bool // there were more than it keeps
	suggestWork int
}

// Addf adds a fault.
func (r *Report) Addf(at Location, format string, args ...any) {
	if len(r.Faults) == maxFaults {
		r.Truncated = true
		return
	}
	r.Faults = append(r.Faults, Fault{at, fmt.Sprintf(format, args...)})
}

// suggest returns a clause that names the candidate nearest to word, or nothing
// if none is near enough to be a typo.
func (r *Report) suggest(word string, candidates []string) string {
	if len(word) > MaxName {
		return ""
	}
	word = strings.ToLower(word) //minigame:allow only the text of a fault depends on it
	letters := []rune(word)
	best, nearest := "", len(letters)/3+2
	for _, c := range candidates {
		if r.suggestWork > maxSuggestWork {
			break
		}
		r.suggestWork += (len(word) + 8) * (len(c) + 8)
		lower := strings.ToLower(c) //minigame:allow only the text of a fault depends on it
		if d := editDistance(letters, []rune(lower)); d < nearest && !opposed(word, lower) {
			best, nearest = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best) //minigame:allow only people read it
}

// opposites are pairs of words that turn a name's meaning round, and that can be
// only a few letters apart.
const opposites = "min:max least:most above:below include:exclude require:exclude allow:block only:exclude " +
	"ignore:require forbid:require deal:take counter:clockwise anti:clockwise"

// opposed reports whether a has one word of such a pair and b only the other.
func opposed(a, b string) bool {
	for pair := range strings.FieldsSeq(opposites) {
		x, y, _ := strings.Cut(pair, ":")
		if strings.Contains(a, x) && !strings.Contains(b, x) && strings.Contains(b, y) ||
			strings.Contains(a, y) && !strings.Contains(b, y) && strings.Contains(b, x) {
			return true
		}
	}
	return false
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i, x := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j, y := range b {
			if x != y {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
