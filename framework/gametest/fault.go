package gametest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/textdiff"
)

// fault is what a check found.
type fault struct {
	headline string
	detail   string
	fix      string

	where     string // the last step taken
	scenario  string
	recording []byte
	unstable  bool // the game is not deterministic, which explains any other fault
}

func (f *fault) Error() string {
	var b strings.Builder
	for _, part := range [][2]string{{"", f.headline}, {"At: ", f.where}, {"", f.detail}, {"Fix: ", f.fix}, {"The case: ", f.scenario}} {
		if part[1] != "" {
			b.WriteString(part[0] + strings.TrimSuffix(part[1], "\n") + "\n")
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func gameFault(err error) error {
	return &fault{
		headline: "The game failed: " + err.Error(),
		detail:   stackOf(err),
		fix:      "check whatever a player can send, and turn it down with framework.Refuse. Any other error, or a panic, aborts the match.",
	}
}

func clientFault(who string, err error) error {
	return &fault{
		headline: fmt.Sprintf("The %s failed: %v", who, err),
		detail:   stackOf(err),
		fix:      "a client may enter at any point of a match, with only a view to go by, and any of its commands may be refused.",
	}
}

func stackOf(err error) string {
	if p, ok := errors.AsType[*framework.PanicError](err); ok {
		return p.Stack
	}
	return ""
}

func unstableFault(detail string) *fault {
	return &fault{
		headline: "Two runs of the same inputs differ.",
		detail:   detail,
		fix: "look for map order that reaches the state or an output, a package variable shared between matches, " +
			"the wall clock and global randomness, whose line detvet names, and for a value that NewRoom hands to every room.",
		unstable: true,
	}
}

// difference explains how the texts called a and b differ, if they do.
func difference(aName, a, bName, b string) string {
	if a == b {
		return ""
	}
	return fmt.Sprintf("(- %s, + %s)\n%s\n", aName, bName, textdiff.Lines(a, b))
}

// outputsText prints what a step sent and saved.
func outputsText(game framework.Game, s *framework.Step) string {
	if s == nil {
		return "no step"
	}
	var b strings.Builder
	if s.Refusal != nil {
		fmt.Fprintln(&b, s.Refusal)
	}
	if s.Failure != nil {
		fmt.Fprintln(&b, s.Failure)
	}
	for _, o := range s.Outputs {
		switch o.Kind {
		case framework.DeliveryEvent:
			fmt.Fprintf(&b, "event for %d: %s\n", o.To, game.EventText(o.Message))
		case framework.DeliveryView:
			for line := range strings.Lines(game.ViewText(o.Payload)) {
				fmt.Fprintf(&b, "view for %d: %s\n", o.To, strings.TrimSuffix(line, "\n"))
			}
		}
	}
	for _, ask := range s.Asks {
		fmt.Fprintln(&b, ask)
	}
	for _, save := range s.Saves {
		fmt.Fprintf(&b, "save %q: [%x]\n", save.Key, save.Value)
	}
	return b.String()
}
