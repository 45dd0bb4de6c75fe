package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// One unmarked package can write a variable of another, which a marked one reads.
// Neither the writer nor the reader need import the other. So both export facts, and the first
// package that imports both reports the finding.

// A foreignWrite is an unmarked package's write to a variable of another.
type foreignWrite struct {
	Variable string
	Where    string
	pos      token.Pos // of the write or, in an importer, of the import
}

// variablesRead returns the variables of unmarked packages that the units lead to.
func (c *checker) variablesRead(units ...*unit) []string {
	names, seen := map[string]bool{}, map[*unit]bool{}
	for queue := slices.Clone(units); len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		if seen[u] {
			continue
		}
		seen[u] = true
		if is[*types.Var](u.object) && !c.marked {
			names[u.name] = true
		}
		for _, name := range u.Reads {
			names[name] = true
		}
		for _, ref := range u.callees {
			queue = append(queue, ref.to)
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// matchForeignWrites reports the writes to variables that a marked package reads,
// and returns what importers need to match the rest.
func (c *checker) matchForeignWrites(files []*ast.File) packageKind {
	kind := packageKind{Marked: c.marked}
	if c.marked {
		kind.Reads = c.variablesRead(c.units...)
	}
	writes := c.foreignWrites
	for _, f := range files {
		for _, spec := range f.Imports {
			name := c.info.PkgNameOf(spec)
			if name == nil {
				continue
			}
			imported := c.kindOf(name.Imported())
			kind.Reads = append(kind.Reads, imported.Reads...)
			for _, w := range imported.Writes {
				w.pos = spec.Pos()
				writes = append(writes, w)
			}
		}
	}
	slices.Sort(kind.Reads)
	kind.Reads = slices.Compact(kind.Reads)
	for _, w := range writes {
		pos := w.pos
		w.pos = token.NoPos
		switch {
		case !slices.Contains(kind.Reads, w.Variable):
			if !slices.Contains(kind.Writes, w) {
				kind.Writes = append(kind.Writes, w)
			}
		case !c.isAllowed(pos):
			h := hazard{Rule: ruleGlobal, What: "package variable " + w.Variable + " is written at " + w.Where + ", and a marked package reads it"}
			c.findings[finding{pos, h.Rule}] = h.message()
		}
	}
	return kind
}
