package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

func (a *app) inspectCommand() *cobra.Command {
	var at moment
	var flags *replayFlags
	cmd := &cobra.Command{
		Use:   "inspect FILE [--at TIME | --step N] [--as PLAYER]",
		Short: "List a recording's header, steps and result, or show a state or a view",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			given := cmd.Flags().Changed
			at.byTime, at.byStep, at.asViewer = given("at"), given("step"), given("as")
			ctx := cmd.Context()
			return a.withGames(ctx, flags, func(find gameFinder) error {
				return a.inspect(ctx, args[0], at, find, given("version") || given("bundle"))
			})
		},
	}
	flags = addReplayFlags(cmd, replay.CompareAll)
	cmd.Flags().Var((*matchTime)(&at.time), "at", "show the state at this match time, such as 1m30s or 1:30.000")
	cmd.Flags().Int64Var(&at.step, "step", 0, "show the state after this step")
	cmd.Flags().Int32Var((*int32)(&at.viewer), "as", 0, "show this player's view instead; 0 is the spectators'")
	cmd.MarkFlagsMutuallyExclusive("at", "step")
	return cmd
}

// inspect can list a recording without its game, unless one was asked for.
func (a *app) inspect(ctx context.Context, path string, at moment, find gameFinder, gameAsked bool) error {
	err := withRecording(ctx, path, func(src io.Reader, h replay.Header) error {
		rep, err := find(h)
		if !at.byTime && !at.byStep && !at.asViewer && (err == nil || !gameAsked) {
			return a.list(rep.game, src) // without the game, commands show as hex
		}
		if err != nil {
			return err
		}
		return a.show(rep, src, at)
	})
	if err != nil {
		return fmt.Errorf("%s: %w%s", path, err, difference(err))
	}
	return nil
}

// listing is the output of inspect. It is written as the file is read, so that
// memory does not grow with the recording.
type listing interface {
	header(headerReport)
	step(stepReport)
	end(*resultReport) error
}

func (a *app) list(game framework.Game, src io.Reader) error {
	reader, err := replay.NewReader(src)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(a.stdout)
	var out listing = &textListing{w: w}
	if a.json {
		out = &jsonListing{w: w, encoder: json.NewEncoder(w)}
	}
	out.header(reportHeader(reader.Header()))
	var result *resultReport
	for rec, err := range reader.Records() {
		switch {
		case err != nil:
			return errors.Join(err, out.end(result))
		case rec.Kind == replay.RecordStep:
			out.step(reportStep(game, rec))
		case rec.Kind == replay.RecordResult:
			result = reportResult(rec.Result)
		}
	}
	return out.end(result)
}

// headerReport leaves out the secret, so that a listing is safer to paste.
type headerReport struct {
	Game          string            `json:"game"`
	Version       int32             `json:"version"`
	ContentHash   string            `json:"contentHash,omitempty"`
	FormatVersion int               `json:"formatVersion"`
	EngineVersion int               `json:"engineVersion"`
	Seed          uint64            `json:"seed,string"`
	Params        map[string]string `json:"params,omitempty"`
	Players       []playerReport    `json:"players"`
}

type playerReport struct {
	ID   framework.PlayerID `json:"id"`
	Name string             `json:"name"`
	Bot  bool               `json:"bot"`
}

func reportHeader(h replay.Header) headerReport {
	r := headerReport{
		Game: h.GameID, Version: h.GameVersion, ContentHash: h.ContentHash,
		FormatVersion: h.FormatVersion, EngineVersion: h.EngineVersion, Seed: h.Config.Seed, Params: h.Config.Params,
	}
	for _, s := range h.Config.Seats {
		r.Players = append(r.Players, playerReport{ID: s.ID, Name: s.Name, Bot: s.IsAI})
	}
	return r
}

type stepReport struct {
	Step       int64          `json:"step"`
	Time       time.Duration  `json:"timeNs"`
	Kind       string         `json:"kind"`
	Input      string         `json:"input"`
	Refusal    *refusalReport `json:"refusal,omitempty"`
	Failure    string         `json:"failure,omitempty"`
	StateHash  hash           `json:"stateHash"`
	OutputHash hash           `json:"outputHash"`
}

type refusalReport struct {
	Code int32  `json:"code"`
	Text string `json:"text"`
}

func reportStep(game framework.Game, rec *replay.Record) stepReport {
	r := stepReport{
		Step: rec.Index, Time: rec.Time, Kind: rec.Input.Kind.String(), Input: game.InputText(rec.Input),
		Failure: rec.Failure, StateHash: hash(rec.StateHash), OutputHash: hash(rec.OutputHash),
	}
	if rec.Refusal != nil {
		r.Refusal = &refusalReport{Code: rec.Refusal.Code, Text: rec.Refusal.Text}
	}
	return r
}

// textListing shows only the last of each run of ticks.
type textListing struct {
	w     *bufio.Writer
	tick  stepReport
	ticks int
}

func (l *textListing) header(h headerReport) {
	fmt.Fprintf(l.w, "game: %s version %d\n", terminal.Line(h.Game), h.Version)
	if h.ContentHash != "" {
		fmt.Fprintf(l.w, "content: %s\n", terminal.Line(h.ContentHash))
	}
	fmt.Fprintf(l.w, "format %d, engine %d, seed %d\n", h.FormatVersion, h.EngineVersion, h.Seed)
	if len(h.Params) > 0 {
		fmt.Fprintf(l.w, "params: %q\n", h.Params)
	}
	for _, p := range h.Players {
		fmt.Fprintf(l.w, "player %d: %q\n", p.ID, p.Name)
	}
	fmt.Fprintf(l.w, "\n%7s %12s  %-16s  input\n", "step", "time", "state hash")
}

func (l *textListing) step(s stepReport) {
	if s.Kind == framework.InputTick.String() && s.Failure == "" && s.Refusal == nil {
		l.tick = s
		l.ticks++
		return
	}
	l.endTicks()
	l.line(s)
}

func (l *textListing) endTicks() {
	if l.ticks > 1 {
		l.tick.Input += fmt.Sprintf(", the last of %d in a row", l.ticks)
	}
	if l.ticks > 0 {
		l.line(l.tick)
	}
	l.ticks = 0
}

func (l *textListing) line(s stepReport) {
	if s.Refusal != nil {
		s.Input += fmt.Sprintf(": refused (%d): %s", s.Refusal.Code, s.Refusal.Text)
	}
	fmt.Fprintf(l.w, "%7d %12v  %v  %s\n", s.Step, roundUp(s.Time, time.Microsecond), s.StateHash, terminal.Line(s.Input))
	if s.Failure != "" {
		fmt.Fprintf(l.w, "the game failed: %s\n", terminal.Text(s.Failure))
	}
}

func (l *textListing) end(r *resultReport) error {
	l.endTicks()
	if r != nil {
		fmt.Fprintf(l.w, "\n%s", r.text())
	}
	return l.w.Flush()
}

// jsonListing writes one object. Its values always encode, and the writer keeps
// any error for Flush.
type jsonListing struct {
	w         *bufio.Writer
	encoder   *json.Encoder
	separator string
}

func (l *jsonListing) header(h headerReport) {
	fmt.Fprint(l.w, `{"header":`)
	_ = l.encoder.Encode(h)
	fmt.Fprint(l.w, `,"steps":[`)
}

func (l *jsonListing) step(s stepReport) {
	fmt.Fprint(l.w, l.separator)
	_ = l.encoder.Encode(s)
	l.separator = ","
}

func (l *jsonListing) end(r *resultReport) error {
	fmt.Fprint(l.w, `],"result":`)
	_ = l.encoder.Encode(r)
	fmt.Fprintln(l.w, "}")
	return l.w.Flush()
}
