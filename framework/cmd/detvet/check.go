package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/minigame/minigame/framework/cmd/detvet/analyzer"
)

const marker = "//minigame:deterministic"

// load returns the matching packages, with the source of all that they import.
func load(ctx context.Context, patterns []string) ([]*packages.Package, error) {
	pkgs, err := packages.Load(&packages.Config{Context: ctx, Mode: packages.LoadAllSyntax | packages.NeedModule}, patterns...)
	if err != nil {
		return nil, err
	}
	if len(pkgs) == 0 {
		return nil, fmt.Errorf("no package matches %q: run detvet inside a Go module, with patterns as for go build", patterns)
	}
	advice := tolerateNewerGo(pkgs, goVersion(ctx), runtime.Version())
	if packages.PrintErrors(pkgs) > 0 {
		return nil, cmp.Or(advice, errors.New("nothing was checked, as the packages do not build"))
	}
	return pkgs, nil
}

// check returns the findings in pkgs as lines of text.
func check(pkgs []*packages.Package) ([]string, error) {
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.Analyzer}, pkgs, nil)
	if err != nil {
		return nil, err
	}
	var findings []string
	for _, action := range graph.Roots {
		if action.Err != nil {
			return nil, fmt.Errorf("%s: %w", action.Package.PkgPath, action.Err)
		}
		for _, d := range action.Diagnostics {
			findings = append(findings, fmt.Sprintf("%s: %s", shorten(action.Package.Fset.Position(d.Pos)), d.Message))
		}
	}
	return findings, nil
}

// shorten makes a position below the working directory relative to it.
func shorten(p token.Position) token.Position {
	if dir, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(dir, p.Filename); err == nil && filepath.IsLocal(rel) {
			p.Filename = rel
		}
	}
	return p
}

func anyMarked(pkgs []*packages.Package) bool {
	for _, pkg := range pkgs {
		for _, file := range pkg.Syntax {
			for _, group := range file.Comments {
				for _, comment := range group.List {
					if strings.TrimSpace(comment.Text) == marker {
						return true
					}
				}
			}
		}
	}
	return false
}
