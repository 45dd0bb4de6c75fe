package main

import (
	"context"
	"fmt"
	"go/types"
	"go/version"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// goVersion returns the version of the go command, such as "go1.27.0", or "".
func goVersion(ctx context.Context) string {
	out, _ := exec.CommandContext(ctx, "go", "env", "GOVERSION").Output() // without it, any errors stand as they are
	name, _, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	return name
}

// tolerateNewerGo handles a go command that is newer than the release that built detvet, as when a
// module makes it switch toolchains. detvet's parser may then reject valid code. It clears the
// errors that cannot hide a finding, and returns the error to show if others remain. With the same release
// it does nothing.
func tolerateNewerGo(pkgs []*packages.Package, used, built string) error {
	if !version.IsValid(built) || version.Compare(version.Lang(used), version.Lang(built)) <= 0 {
		return nil
	}
	for pkg := range packages.Postorder(pkgs) {
		// The standard library is judged by a list, so its source need not be read.
		first, _, _ := strings.Cut(pkg.PkgPath, "/")
		standard := pkg.Module == nil && !strings.Contains(first, ".") && pkg.PkgPath != "command-line-arguments"
		pkg.Errors = slices.DeleteFunc(pkg.Errors, func(e packages.Error) bool {
			// Package packages adds the second message to any other error.
			aboutVersions := strings.Contains(e.Msg, "requires newer Go version") || strings.HasPrefix(e.Msg, "This application uses version")
			return aboutVersions || standard && e.Kind != packages.ListError
		})
		if !standard && pkg.TypesInfo != nil {
			pkg.Errors = append(pkg.Errors, unreadNames(pkg)...)
		}
		pkg.IllTyped = len(pkg.Errors) > 0
	}
	return fmt.Errorf("nothing was checked: detvet was built with %s, and these packages use %s; "+
		"if go build accepts them, install detvet again with GOTOOLCHAIN=%[2]s", built, used)
}

// unreadNames returns an error for each use of something whose declaration the
// type checker could not read. It is silent about those itself.
func unreadNames(pkg *packages.Package) (errs []packages.Error) {
	for id, obj := range pkg.TypesInfo.Uses {
		// The functions of package unsafe are built in, and never have a type.
		if obj.Pkg() != nil && obj.Pkg() != pkg.Types && obj.Pkg() != types.Unsafe && strings.Contains(obj.Type().String(), types.Typ[types.Invalid].String()) {
			errs = append(errs, packages.Error{Pos: pkg.Fset.Position(id.Pos()).String(), Msg: "cannot read the declaration of " + id.Name})
		}
	}
	slices.SortFunc(errs, func(a, b packages.Error) int { return strings.Compare(a.Pos, b.Pos) })
	return errs
}
