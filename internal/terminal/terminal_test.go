package terminal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteIsAnError(t *testing.T) {
	for _, c := range []struct {
		args []string
		err  error
	}{{nil, nil}, {nil, ErrReported}, {[]string{"--help"}, nil}} {
		root := &cobra.Command{Use: "x", RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprintln(cmd.OutOrStdout(), "fine")
			return c.err
		}}
		var stderr bytes.Buffer
		if status := Execute(t.Context(), root, c.args, fullDisk{}, &stderr); status != 1 || !strings.Contains(stderr.String(), "x: the output is incomplete: no space left") {
			t.Errorf("%+v: status %d, %q", c, status, &stderr)
		}
	}
}

func readNumber(t *testing.T, text string) (n int64, ok bool) {
	root, sub := &cobra.Command{Use: "x"}, &cobra.Command{Use: "sub", Run: func(*cobra.Command, []string) {}}
	sub.Flags().Int64Var(&n, "n", 0, "")
	root.AddCommand(sub)
	ok = Execute(t.Context(), root, []string{"sub", "--n=" + text}, io.Discard, io.Discard) == 0
	return n, ok
}

func TestNumbersAreDecimal(t *testing.T) {
	for text, want := range map[string]int64{"010": 10, "-0019": -19, "0": 0, "000": 0, "100": 100, "0_10": 10, "0x10": 16} {
		if got, ok := readNumber(t, text); !ok || got != want {
			t.Errorf("%s is %d, want %d", text, got, want)
		}
	}
}

func FuzzDecimal(f *testing.F) {
	f.Add("+08")
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := readNumber(t, text)
		if want, err := strconv.ParseInt(text, 10, 64); err == nil && (!ok || got != want) {
			t.Errorf("%s is %d", text, got)
		}
	})
}
