package behavior

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Location is a place in a catalog's files.
type Location struct {
	File   string // TYPE_skill.json, TYPE_flyobj.json or TYPE_buff.json
	Line   int    // from 1
	Column int    // from 1, in Unicode code points
	Path   string // such as behaviors[0].timeline[2].effectId; empty for the whole file
	_      struct{}
}

// String returns "file:line:column".
func (l Location) String() string { return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column) }

// Fault is one mistake in a catalog.
type Fault struct {
	Location Location
	Message  string // one line; text from the file is quoted
	_        struct{}
}

// Error returns "file:line:column: path: message".
func (f *Fault) Error() string {
	if f.Location.Path == "" {
		return fmt.Sprintf("%v: %s", f.Location, f.Message)
	}
	return fmt.Sprintf("%v: %s: %s", f.Location, f.Location.Path, f.Message)
}

// LoadError is the error for a catalog with mistakes. A file that is not JSON
// has one fault, and any other has all of its faults listed.
type LoadError struct {
	Faults    []*Fault // by file name, line and column; never empty
	Truncated bool     // loading stopped at 1,000 faults
	_         struct{}
}

// Error returns one line for each fault.
func (e *LoadError) Error() string {
	lines := mapSlice(e.Faults, (*Fault).Error)
	if e.Truncated {
		lines = append(lines, "too many faults: the rest are not shown")
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the faults.
func (e *LoadError) Unwrap() []error {
	return mapSlice(e.Faults, func(f *Fault) error { return f })
}

const (
	maxFaults = 1000
	// maxSuggestWork bounds the edit-distance cells of one load, so that a huge
	// catalog full of wrong ids is refused as quickly as it is read.
	maxSuggestWork = 20_000_000
)

// report gathers the faults of one load.
type report struct {
	LoadError
	suggestWork int
}

func (r *report) addf(at Location, format string, args ...any) {
	if len(r.Faults) == maxFaults {
		r.Truncated = true
		return
	}
	r.Faults = append(r.Faults, &Fault{Location: at, Message: fmt.Sprintf(format, args...)})
}

func (r *report) err() error {
	if len(r.Faults) == 0 {
		return nil
	}
	slices.SortStableFunc(r.Faults, func(a, b *Fault) int {
		p, q := a.Location, b.Location
		return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
	})
	return &r.LoadError
}

// suggest returns a clause that names the candidate nearest to word, or nothing
// if none is near.
func (r *report) suggest(word string, candidates []string) string {
	if len(word) > maxNameLength {
		return ""
	}
	//minigame:allow only the text of a fault depends on it
	a := []rune(strings.ToLower(word))
	best, nearest := "", len(a)/2+2
	for _, c := range candidates {
		if r.suggestWork > maxSuggestWork {
			break
		}
		r.suggestWork += (len(word) + 8) * (len(c) + 8)
		//minigame:allow only the text of a fault depends on it
		if d := editDistance(a, []rune(strings.ToLower(c))); d < nearest {
			best, nearest = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best) //minigame:allow only people read it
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
