package findings

import (
	"fmt"
	"strings"

	"github.com/minigame/minigame/framework/internal/textdiff"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

// Text returns the findings for a terminal, as whole lines.
func (a List) Text() string {
	var b strings.Builder
	for _, f := range a {
		fmt.Fprintln(&b, terminal.Line(f.Text))
		writePanes(&b, f.Panes)
	}
	return b.String()
}

// StatesText returns how the two states of one divergence differ, as whole lines.
func StatesText(d *replay.Divergence) string {
	var b strings.Builder
	writePanes(&b, statePanes(d))
	return b.String()
}

func writePanes(b *strings.Builder, panes []Pane) {
	for _, p := range panes {
		switch title := terminal.Line(p.Title); {
		case p.Compared:
			fmt.Fprintf(b, "%s (- recorded, + replayed):\n%s\n", title, terminal.Text(textdiff.Lines(p.Old, p.New)))
		case p.New == "":
			fmt.Fprintf(b, "%s.\n", title)
		default:
			fmt.Fprintf(b, "%s:\n", title)
			for line := range strings.Lines(p.New) {
				fmt.Fprintf(b, "  %s\n", terminal.Line(strings.TrimSuffix(line, "\n")))
			}
		}
	}
}
