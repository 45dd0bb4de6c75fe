// Command bundle makes signing keys, publishes a version of a game as signed
// static files, says which version is current, and fetches one.
//
//	bundle keygen  --out DIR
//	bundle publish --key PRIVATE.pem --out BASE_DIR SOURCE_DIR
//	bundle current --key PRIVATE.pem --out BASE_DIR [GAME VERSION]...
//	bundle fetch   --key PUBLIC.pem  --out CACHE_DIR BASE_URL GAME VERSION
//
// It exits 0 on success and 1 on any error.
package main

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/internal/terminal"
)

func main() { terminal.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{Use: "bundle", Short: "Publish and fetch signed versions of a game"}
	root.AddCommand(keygenCommand(), publishCommand(), currentCommand(), fetchCommand())
	return terminal.Execute(ctx, root, args, stdout, stderr)
}

// parseVersion returns 0 for the one word that may stand in place of a number.
func parseVersion(text, word string) (int32, error) {
	if strings.EqualFold(text, word) {
		return 0, nil
	}
	version, err := strconv.ParseInt(text, 10, 32)
	if err != nil || version <= 0 {
		return 0, fmt.Errorf("VERSION must be %q or a whole number from 1 to 2147483647, not %q", word, text)
	}
	return int32(version), nil
}

// arguments accepts exactly the named arguments, and no empty --out.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := "usage: " + cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name())
		switch {
		case len(args) < len(names):
			return fmt.Errorf("missing %s\n%s", strings.Join(names[len(args):], " "), usage)
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q\n%s", args[len(names)], usage)
		case cmd.Flag("out").Value.String() == "":
			return fmt.Errorf("missing --out\n%s", usage)
		}
		return nil
	}
}
