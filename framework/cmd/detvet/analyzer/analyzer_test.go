package analyzer_test

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/minigame/minigame/framework/cmd/detvet/analyzer"
	"github.com/minigame/minigame/internal/tooltest"
)

const samples = "testdata/game"

var (
	wantComment = regexp.MustCompile("^/[/*] want ")
	wantPattern = regexp.MustCompile("`([^`]+)`")
)

func TestSamples(t *testing.T) {
	seen := checkSamples(t, samples)
	for category := range strings.FieldsSeq("clock random environment platform release unknown io goroutine select global maporder fusion math sort directive") {
		if !seen[category] {
			t.Errorf("no finding has the category %s", category)
		}
	}
}

func TestLibraries(t *testing.T) {
	tooltest.Long(t)
	checkSamples(t, "testdata/libraries")
}

// checkSamples holds the findings below dir to the want comments there, and
// returns their categories. Package analysistest would also ask for a comment
// on every exported fact.
func checkSamples(t *testing.T, dir string) map[string]bool {
	pkgs, err := packages.Load(&packages.Config{Dir: dir, Tests: true, Mode: packages.LoadAllSyntax | packages.NeedModule}, "./...")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatalf("the samples do not load: %v", err)
	}
	// The sanity check sends each fact through gob, as go vet does.
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.Analyzer}, pkgs, &checker.Options{SanityCheck: true})
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, action := range graph.Roots {
		t.Run(action.Package.ID, func(t *testing.T) {
			if action.Err != nil {
				t.Fatal(action.Err)
			}
			want := expectations(action.Package)
			for _, d := range action.Diagnostics {
				seen[d.Category] = true
				at := lineOf(action.Package, d.Pos)
				i := slices.IndexFunc(want[at], func(re *regexp.Regexp) bool { return re.MatchString(d.Message) })
				if i < 0 {
					t.Errorf("%s: unexpected finding: %s", at, d.Message)
					continue
				}
				want[at] = slices.Delete(want[at], i, i+1)
			}
			for at, missing := range want {
				for _, re := range missing {
					t.Errorf("%s: no finding matches %q", at, re)
				}
			}
		})
	}
	return seen
}

func lineOf(pkg *packages.Package, pos token.Pos) string {
	p := pkg.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", p.Filename, p.Line)
}

func expectations(pkg *packages.Package) map[string][]*regexp.Regexp {
	want := map[string][]*regexp.Regexp{}
	for _, file := range pkg.Syntax {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if !wantComment.MatchString(comment.Text) {
					continue
				}
				at := lineOf(pkg, comment.Pos())
				for _, m := range wantPattern.FindAllStringSubmatch(comment.Text, -1) {
					want[at] = append(want[at], regexp.MustCompile(m[1]))
				}
			}
		}
	}
	return want
}
