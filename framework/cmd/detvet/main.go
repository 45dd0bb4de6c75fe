// Detvet finds code that can give different results on two runs or two
// machines, in packages marked //minigame:deterministic and in what they call.
//
// Usage:
//
//	detvet [PACKAGES]
//	go vet -vettool=$(which detvet) [PACKAGES]
//
// It exits with status 1 on any finding or error. The rules are in docs/detvet.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/minigame/minigame/framework/cmd/detvet/analyzer"
	"github.com/minigame/minigame/internal/terminal"
)

func main() {
	if calledByVet(os.Args[1:]) {
		unitchecker.Main(analyzer.Analyzer)
	}
	os.Exit(terminal.Execute(context.Background(), command(), os.Args[1:], os.Stdout, os.Stderr))
}

// calledByVet recognizes the three requests that go vet makes of a tool.
func calledByVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	last := args[len(args)-1]
	return last == "-V=full" || last == "-flags" || strings.HasSuffix(last, ".cfg")
}

func command() *cobra.Command {
	_, rules, _ := strings.Cut(analyzer.Analyzer.Doc, "\n\n")
	return &cobra.Command{
		Use:     "detvet [PACKAGES]",
		Short:   "Find code that can differ between runs or machines",
		Long:    rules,
		Example: "  detvet ./...\n  GOFLAGS=-tags=server detvet ./game\n  go vet -vettool=$(which detvet) ./...",
		RunE: func(cmd *cobra.Command, patterns []string) error {
			pkgs, err := load(cmd.Context(), patterns)
			if err != nil {
				return err
			}
			findings, err := check(pkgs)
			if err != nil {
				return err
			}
			for _, f := range findings {
				fmt.Fprintln(cmd.OutOrStdout(), f)
			}
			if !anyMarked(pkgs) {
				fmt.Fprintln(cmd.ErrOrStderr(), "detvet: nothing was checked: none of these packages says "+marker)
			}
			switch len(findings) {
			case 0:
				return nil
			case 1:
				return errors.New("1 finding")
			}
			return fmt.Errorf("%d findings", len(findings))
		},
	}
}
