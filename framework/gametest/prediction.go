package gametest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/predict"
)

// maxExcused is how many views may be excused for each that is compared.
const maxExcused = 20

// PredictionOptions tunes [Prediction]. The zero value wants every position to be exact.
type PredictionOptions struct {
	_ struct{}
	// Tolerance is how far a predicted position may be from the one in the view, in the game's unit
	// of length.
	Tolerance float64
	// Ticks is how far ahead of a view it predicts, so that small errors add up; 0 means a quarter of a second.
	Ticks int
	// Excuse reports whether something that the client does not predict, such as a collision or a
	// respawn, happened between two consecutive views of a player. The later one is then not compared.
	Excuse func(self framework.PlayerID, before, after []byte) bool
	// Matches are played by bots, for up to a minute unless they have a MaxTime. The default is
	// three matches. Their OnStep is not called.
	Matches []framework.PlayOptions
}

// Prediction checks a client's prediction against the game's rules. For each seat, it runs that player's rules from
// a view through that seat's commands and ticks, and reports the first place where a later view disagrees.
func Prediction[S any](t testing.TB, game framework.Game, rulesOf func(self framework.PlayerID) predict.Rules[S], opts PredictionOptions) {
	t.Helper()
	opts.Ticks = cmp.Or(opts.Ticks, max(game.TickRate/4, 1))
	if opts.Matches == nil {
		opts.Matches = []framework.PlayOptions{{Seed: 1}, {Seed: 2}, {Seed: 3}}
	}
	check := &predictionCheck[S]{game: game, rulesOf: rulesOf, opts: opts, opcodes: map[uint16]int{}}
	for _, match := range opts.Matches {
		check.seats = map[framework.PlayerID]*seatPrediction[S]{}
		match.MaxTime, match.SkipHashes = cmp.Or(match.MaxTime, time.Minute), true
		match.OnStep = func(_ *framework.Match, step *framework.Step) error {
			err := framework.Guard(func() error { return check.step(step) })
			if panicked, ok := errors.AsType[*framework.PanicError](err); ok {
				return fmt.Errorf("the prediction panics at step %d, %s: %w\n%s", step.Index, game.InputText(step.Input), err, panicked.Stack)
			}
			return err
		}
		if _, err := framework.Play(game, match); err != nil && !errors.Is(err, framework.ErrUnfinished) {
			t.Fatalf("in the match of seed %d, %v", match.Seed, err)
		}
	}
	switch {
	case check.moves == 0:
		t.Fatalf("no player moved in the %d views that were compared, and %d more were excused", check.compared, check.excused)
	case check.excused > maxExcused*check.compared:
		t.Fatalf("%d views were excused, and only %d compared", check.excused, check.compared)
	}
	t.Logf("%d views agree with the prediction, and %d were excused; commands by opcode: %v", check.compared, check.excused, check.opcodes)
}

type predictionCheck[S any] struct {
	game    framework.Game
	rulesOf func(framework.PlayerID) predict.Rules[S]
	opts    PredictionOptions
	seats   map[framework.PlayerID]*seatPrediction[S]

	compared, excused, moves int
	opcodes                  map[uint16]int
}

// seatPrediction is one seat's prediction, from one of its views on.
type seatPrediction[S any] struct {
	rules       predict.Rules[S]
	from, state S
	fromTick    int64
	commands    []string
	lastView    []byte
}

func (c *predictionCheck[S]) step(step *framework.Step) error {
	switch in := step.Input; {
	case step.Result != nil:
		return nil
	case in.Kind == framework.InputCommand && c.seats[in.Player] != nil:
		f := c.seats[in.Player] // a client predicts even what will be refused
		c.opcodes[in.Command.Opcode]++
		f.state, f.commands = f.rules.Command(f.state, in.Command), append(f.commands, c.describe(step))
	case in.Kind == framework.InputTick:
		for _, f := range c.seats {
			state, before := f.state, f.rules.Position(f.state)
			f.state = f.rules.Tick(state)
			if f.rules.Position(state).Distance(before) > 0 {
				return errors.New("the prediction's Tick must return a new state, and has changed the one that it was given")
			}
		}
	}
	for _, o := range step.Outputs {
		if o.Kind == framework.DeliveryView && o.To != 0 {
			if err := c.compare(o); err != nil {
				return fmt.Errorf("for player %d at tick %d: %w", o.To, o.Tick, err)
			}
		}
	}
	return nil
}

func (c *predictionCheck[S]) describe(step *framework.Step) string {
	text := fmt.Sprintf("at %v, %s", step.Time, c.game.InputText(step.Input))
	if step.Refusal != nil {
		text += " (refused: " + step.Refusal.Text + ")"
	}
	return text
}

func (c *predictionCheck[S]) compare(view framework.Output) error {
	f, known := c.seats[view.To]
	if !known {
		f = &seatPrediction[S]{rules: c.rulesOf(view.To)}
		if err := f.rules.Validate(); err != nil {
			return err
		} else if f.rules.TickRate != c.game.TickRate {
			return fmt.Errorf("the prediction has %d ticks a second, and the game %d", f.rules.TickRate, c.game.TickRate)
		}
		c.seats[view.To] = f
	}
	// View may copy fields from the expected state, which would hide an error. So the state to
	// compare with is decoded without one.
	var none S
	actual, err := f.rules.View(view.Payload, none)
	if err != nil {
		return err
	}
	kept, err := f.rules.View(view.Payload, f.state)
	if err != nil {
		return err
	}
	excused := known && c.opts.Excuse != nil && c.opts.Excuse(view.To, f.lastView, view.Payload)
	if excused {
		c.excused++
	} else if known {
		predicted, shown := f.rules.Position(f.state), f.rules.Position(actual)
		if off := predicted.Distance(shown); !(off <= c.opts.Tolerance) { // written so that NaN fails
			return fmt.Errorf("the prediction is %.4g off\nat tick %d: %+v\ncommands:  %s\npredicted: %+v\nthe view:  %+v",
				off, f.fromTick, f.from, cmp.Or(strings.Join(f.commands, "; "), "none"), f.state, actual)
		}
		c.compared++
		if shown != f.rules.Position(f.from) {
			c.moves++
		}
	}
	if !known || excused || view.Tick-f.fromTick >= int64(c.opts.Ticks) {
		*f = seatPrediction[S]{rules: f.rules, from: kept, state: kept, fromTick: view.Tick}
	}
	f.lastView = append([]byte(nil), view.Payload...)
	return nil
}
