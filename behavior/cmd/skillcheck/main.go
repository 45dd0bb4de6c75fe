// Skillcheck checks the JSON catalogs of package behavior, and draws what a
// behavior does.
//
// Usage:
//
//	skillcheck check [--strict] [--unity] [--combat] [--ignore RULE] DIR...
//	skillcheck draw DIR TYPE BEHAVIOR --out FILE.svg
//
// Both are described in docs/catalog.md.
package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/internal/terminal"
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{Use: "skillcheck", Short: "Check and draw behavior catalogs"}
	root.AddCommand(checkCommand(), drawCommand())
	return terminal.Execute(context.Background(), root, args, stdout, stderr)
}
