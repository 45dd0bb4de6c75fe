package terminal

import (
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	integerType  = regexp.MustCompile(`^u?int\d*$`)
	leadingZeros = regexp.MustCompile(`^([+-]?)(?:0_?)+(\d)`)
)

// decimal is a flag of a whole number, which pflag alone would read as octal after
// a zero. The prefixes 0x, 0o and 0b keep their meaning.
type decimal struct{ pflag.Value }

func (d decimal) Set(text string) error {
	return d.Value.Set(leadingZeros.ReplaceAllString(text, "$1$2"))
}

func useDecimals(cmd *cobra.Command) {
	wrap := func(f *pflag.Flag) {
		if integerType.MatchString(f.Value.Type()) {
			f.Value = decimal{f.Value}
		}
	}
	cmd.Flags().VisitAll(wrap)
	cmd.PersistentFlags().VisitAll(wrap)
	for _, sub := range cmd.Commands() {
		useDecimals(sub)
	}
}
