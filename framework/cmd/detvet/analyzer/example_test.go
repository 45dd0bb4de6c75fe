package analyzer_test

import (
	"fmt"
	"log"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/minigame/minigame/framework/cmd/detvet/analyzer"
)

func Example() {
	config := &packages.Config{Dir: "testdata/game", Mode: packages.LoadAllSyntax | packages.NeedModule}
	pkgs, err := packages.Load(config, "./manual")
	if err != nil {
		log.Fatal(err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.Analyzer}, pkgs, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range graph.Roots[0].Diagnostics {
		fmt.Printf("%s: %s\n", d.Category, d.Message)
	}
	// Output:
	// fusion: float product can fuse into the sum at manual.go:15, on some CPUs only; round it first with a conversion, as in float32(a*b) + c
}
