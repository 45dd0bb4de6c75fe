// Package terminal holds what the project's commands share: how they start,
// stop, and write for a person.
package terminal

import (
	"context"
	"errors"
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

// ErrReported makes a command exit 1 when it has printed its findings already.
var ErrReported = errors.New("findings were reported")

// Main calls run with the process's arguments and a context that Ctrl-C ends,
// and exits with its status.
func Main(run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process even if the first is stuck behind a read.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Execute runs root and returns the exit status: 0, or 1 after any error. A failed
// write to the command's OutOrStdout is an error, whether the command saw it or not.
// Whole numbers in flags are decimal, even with zeros in front.
func Execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	root.SilenceUsage, root.SilenceErrors = true, true
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for os.Args
	out := &output{w: stdout}
	root.SetOut(out)
	root.SetErr(stderr)
	useDecimals(root)
	err := root.ExecuteContext(ctx)
	if failure := out.failure(); failure != nil && (err == nil || errors.Is(err, ErrReported)) {
		err = failure
	}
	if err == nil {
		return 0
	}
	if !errors.Is(err, ErrReported) {
		fmt.Fprintf(stderr, "%s: %s\n", root.Name(), Text(err.Error()))
	}
	return 1
}

// Text escapes what a terminal would act on, but for line breaks and tabs.
func Text(s string) string { return escape(s, "\n\t") }

// Line is [Text] for what must stay on one line, such as a name or a path.
func Line(s string) string { return escape(s, "") }

func escape(s, allowed string) string {
	var b strings.Builder
	for _, c := range s {
		if unicode.IsGraphic(c) || strings.ContainsRune(allowed, c) {
			b.WriteRune(c)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return b.String()
}
