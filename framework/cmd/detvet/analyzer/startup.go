package analyzer

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

func (c *checker) findCallers() {
	for _, u := range c.units {
		for cur := range u.code.Preorder((*ast.Ident)(nil)) {
			if to := c.unitOf[c.mentioned(cur.Node().(*ast.Ident))]; to != nil {
				to.callers = append(to.callers, reference{cur, u})
			}
		}
	}
}

// findStartup finds the helpers that only init, initializers and sync.Once
// call. They may fill package variables, as that happens once and before use.
func (c *checker) findStartup() {
	for changed := true; changed; {
		changed = false
		for _, u := range c.units {
			if u.startup || token.IsExported(u.decl.Name.Name) || len(u.callers) == 0 {
				continue
			}
			u.startup = !slices.ContainsFunc(u.callers, func(ref reference) bool {
				return ref.to != u && !c.runsAtStartup(ref.to, ref.at)
			})
			changed = changed || u.startup
		}
	}
}

// runsAtStartup reports whether the function that name mentions is run only
// as part of a setup, and not kept for later.
func (c *checker) runsAtStartup(u *unit, name inspector.Cursor) bool {
	if call, ok := callOf(name); ok {
		return c.atStartup(u, call)
	}
	return c.isRunOnce(wholeName(name))
}

// atStartup reports whether the code at cur runs only as part of a setup.
func (c *checker) atStartup(u *unit, cur inspector.Cursor) bool {
	for lit := range cur.Enclosing((*ast.FuncLit)(nil)) {
		if c.isRunOnce(lit) {
			return true
		}
		if _, called := callOf(lit); !called {
			return false
		}
	}
	return u.startup
}

// isRunOnce reports whether fn is handed to sync.Once or its kin.
func (c *checker) isRunOnce(fn inspector.Cursor) bool {
	call, ok := parent(fn).Node().(*ast.CallExpr)
	return ok && c.calls(call, "sync.Once.Do", "sync.OnceFunc", "sync.OnceValue", "sync.OnceValues")
}
