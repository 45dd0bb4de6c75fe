// Command bundle makes signing keys, publishes a version of a game as signed
// static files, and fetches one.
//
//	bundle keygen  --out DIR
//	bundle publish --key PRIVATE.pem --out BASE_DIR SOURCE_DIR
//	bundle fetch   --key PUBLIC.pem  --out CACHE_DIR BASE_URL GAME VERSION
//
// It exits 0 on success and 1 on any error.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process even if the first is stuck behind a read.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "bundle",
		Short:         "Publish and fetch signed versions of a game",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(keygenCommand(), publishCommand(), fetchCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(stderr, "bundle:", printable(err.Error()))
		return 1
	}
	return 0
}

// printable escapes what a terminal would act on, since errors of the system
// hold paths as they are.
func printable(s string) string {
	var b strings.Builder
	for _, c := range s {
		if unicode.IsGraphic(c) || c == '\n' || c == '\t' {
			b.WriteRune(c)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return b.String()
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
