// Package fmacheck finds fused multiply-add instructions in compiled code. Its
// test holds that no package of this module that is marked deterministic has one.
//
// It compiles for arm64, which fuses sums, differences and negated products
// alike. That needs only Go, as the code is never run.
package fmacheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	marker = "//minigame:deterministic"
	goos   = "linux"
	goarch = "arm64"
)

// A Fusion is one fused instruction.
type Fusion struct {
	Position    string // file and line of the sum, which may have been inlined
	Function    string // the function that it was compiled into, with its package's path
	Instruction string // such as FMADDS
}

// String returns f as a line of a report.
func (f Fusion) String() string {
	return fmt.Sprintf("%s: %s in %s", f.Position, f.Instruction, f.Function)
}

// Marked returns the packages of the module at root that are marked
// deterministic, as sorted patterns such as "./rng".
func Marked(root string) ([]string, error) {
	target := build.Default
	target.GOOS, target.GOARCH, target.CgoEnabled = goos, goarch, false
	var patterns []string
	// Reading the files here, and not through go list, lets go test's cache see them change.
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		dir, name := filepath.Split(path)
		if entry.IsDir() {
			_, noModule := os.Stat(filepath.Join(path, "go.mod"))
			if noModule == nil || name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_' {
				return filepath.SkipDir
			}
			return nil
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		if built, err := target.MatchFile(dir, name); !built {
			return err
		}
		if marked, err := hasMarker(path); !marked {
			return err
		}
		rel, err := filepath.Rel(root, dir)
		patterns = append(patterns, "./"+filepath.ToSlash(rel))
		return err
	})
	slices.Sort(patterns)
	return slices.Compact(patterns), err
}

func hasMarker(path string) (bool, error) {
	src, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(src, []byte(marker)) {
		return false, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return false, err
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if strings.TrimSpace(comment.Text) == marker {
				return true, nil
			}
		}
	}
	return false, nil
}

var fusedLine = regexp.MustCompile(`^\t0x\w+ \d+ \((.+)\)\t(FN?M(?:ADD|SUB)[SD])\t`)

// Find compiles the packages that patterns name, from dir, and returns their
// fused instructions in the compiler's order. That covers the code they inline
// and the generic code they instantiate.
func Find(ctx context.Context, dir string, patterns ...string) ([]Fusion, error) {
	// Unlike go build, this links no command and writes no file.
	cmd := exec.CommandContext(ctx, "go", append([]string{"list", "-export", `-f={{""}}`, "-gcflags=-S"}, patterns...)...)
	cmd.Dir = dir
	// A user's GOFLAGS could turn inlining off, and most fusion with it.
	// Without debug information, the build shares its packages with CI's arm64 tests.
	cmd.Env = append(cmd.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOFLAGS=-buildvcs=false -gcflags=all=-dwarf=false")
	out, err := cmd.CombinedOutput()
	var (
		found    []Fusion
		function string
		messages strings.Builder
	)
	for line := range strings.Lines(string(out)) {
		if name, _, ok := strings.Cut(line, " STEXT "); ok {
			function = name
		} else if m := fusedLine.FindStringSubmatch(line); m != nil {
			found = append(found, Fusion{Position: m[1], Function: function, Instruction: m[2]})
		} else if line[0] != '\t' && line[0] != '#' && !strings.Contains(line, " size=") {
			messages.WriteString(line)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("compile for %s: %w\n%s", goarch, err, &messages)
	}
	if function == "" {
		return nil, errors.New("the compiler listed no function, so nothing was checked")
	}
	return found, nil
}
