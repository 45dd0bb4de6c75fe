package behavior

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/behavior/internal/jsondoc"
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

func locate(at jsondoc.Location) Location {
	return Location{File: at.File, Line: at.Line, Column: at.Column, Path: at.Path}
}

func (l Location) inDocument() jsondoc.Location {
	return jsondoc.Location{File: l.File, Line: l.Line, Column: l.Column, Path: l.Path}
}

// loadError returns the faults that r has gathered, or nil.
func loadError(r *jsondoc.Report) error {
	if len(r.Faults) == 0 {
		return nil
	}
	faults := mapSlice(r.Faults, func(f jsondoc.Fault) *Fault { return &Fault{Location: locate(f.At), Message: f.Message} })
	slices.SortStableFunc(faults, func(a, b *Fault) int {
		p, q := a.Location, b.Location
		return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
	})
	return &LoadError{Faults: faults, Truncated: r.Truncated}
}
