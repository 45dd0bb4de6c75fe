package cli

import (
	"fmt"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/terminal"
)

// resultReport is a match's result, as every command prints it.
type resultReport struct {
	Reason    string             `json:"reason"`
	Winner    framework.PlayerID `json:"winner"`
	Standings []standingReport   `json:"standings"`
	Data      string             `json:"data,omitempty"` // hex
}

type standingReport struct {
	Player  framework.PlayerID `json:"player"`
	Outcome string             `json:"outcome"`
	Score   int64              `json:"score"`
	Role    string             `json:"role,omitempty"`
}

func reportResult(r *framework.Result) *resultReport {
	if r == nil {
		return nil
	}
	out := &resultReport{Reason: r.Reason.String(), Winner: r.Winner(), Data: fmt.Sprintf("%x", r.Data)}
	for _, s := range r.Standings {
		out.Standings = append(out.Standings, standingReport{Player: s.Player, Outcome: s.Outcome.String(), Score: s.Score, Role: s.Role})
	}
	return out
}

// text gives the reason, and then a line for each player.
func (r *resultReport) text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "result: %s\n", r.Reason)
	for _, s := range r.Standings {
		line := fmt.Sprintf("  player %3d  %-9s  score %-5d  %s", s.Player, s.Outcome, s.Score, terminal.Line(s.Role))
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// hash prints as hex, also in JSON, whose readers would round a 64-bit number.
type hash uint64

func (h hash) String() string { return fmt.Sprintf("%016x", uint64(h)) }

func (h hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }
