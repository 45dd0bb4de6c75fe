package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// matchReport is one match between bots.
type matchReport struct {
	Game      string        `json:"game"`
	Version   int32         `json:"version"`
	Seed      uint64        `json:"seed,string"`
	Steps     int64         `json:"steps"`
	Time      time.Duration `json:"timeNs"`
	StateHash hash          `json:"stateHash"`
	Result    *resultReport `json:"result"`
}

// playMatch plays a match between bots, which stops early if ctx ends. Reaching a
// MaxTime that was asked for is no error.
func playMatch(ctx context.Context, game framework.Game, opts framework.PlayOptions) (matchReport, error) {
	r := matchReport{Game: game.ID, Version: game.Version, Seed: opts.Seed}
	record := opts.OnStep
	opts.OnStep = func(m *framework.Match, s *framework.Step) error {
		r.Steps, r.Time, r.StateHash = s.Index+1, s.Time, hash(s.StateHash)
		if err := ctx.Err(); err != nil || record == nil {
			return err
		}
		return record(m, s)
	}
	result, err := framework.Play(game, opts)
	if err != nil && (opts.MaxTime == 0 || !onlyUnfinished(err)) {
		return r, fmt.Errorf("%s, seed %d: %w", game.ID, opts.Seed, err)
	}
	r.Result = reportResult(&result)
	return r, nil
}

// onlyUnfinished reports whether time ran out, and nothing else failed, such as the
// game's last step.
func onlyUnfinished(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return !onlyUnfinished(err) })
	}
	return errors.Is(err, framework.ErrUnfinished)
}

func (r matchReport) writeText(w io.Writer) {
	fmt.Fprintf(w, "%s version %d, seed %d: %d steps in %v of match time\n", r.Game, r.Version, r.Seed, r.Steps, r.Time)
	fmt.Fprintf(w, "%sstate hash, live:     %v\n", r.Result.text(), r.StateHash)
}
