package cli

import (
	"bufio"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

func (a *app) eventsCommand() *cobra.Command {
	var x exporter
	cmd := &cobra.Command{
		Use:   "events FILE... [--inputs] [--as PLAYER]",
		Short: "Write the events of recordings, or folders of them, as JSON lines",
		Args:  cobra.MinimumNArgs(1),
	}
	flags := addReplayFlags(cmd, replay.CompareOutputs)
	cmd.Flags().BoolVar(&x.inputs, "inputs", false, "also write each input but the ticks")
	cmd.Flags().Int32Var((*int32)(&x.perspective.Viewer), "as", 0, "write only what this player could know; 0 is the spectators")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		x.perspective.All = !cmd.Flags().Changed("as")
		return a.withGames(ctx, flags, func(find gameFinder) error { return a.export(ctx, &x, args, find) })
	}
	return cmd
}

// export takes one file at a time, and writes as it goes: the events of a long
// match are too many to buffer while earlier files are written.
func (a *app) export(ctx context.Context, x *exporter, args []string, find gameFinder) (reported error) {
	files := a.findRecordings(args)
	bar := a.progress(len(files), "recordings")
	defer bar.close()
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	x.encoder = json.NewEncoder(out)
	x.encoder.SetEscapeHTML(false)
	for _, f := range files {
		bar.clear()
		if f.err == nil {
			f.err = withRecording(ctx, f.path, func(src io.Reader, h replay.Header) error {
				rep, err := find(h)
				if err != nil {
					return err
				}
				return rep.addHint(h, x.recording(f.path, rep, src))
			})
		}
		if err := out.Flush(); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if f.err != nil {
			fmt.Fprintln(a.stderr, terminal.Line(f.path+": "+f.err.Error()))
			reported = terminal.ErrReported
		}
		bar.advance()
	}
	return reported
}

// eventLine is one line of the output. Fields that do not belong to its Kind are
// left out.
type eventLine struct {
	File string        `json:"file"`
	Game string        `json:"game"`
	Step int64         `json:"step"`
	Time time.Duration `json:"timeNs"`
	Kind string        `json:"kind"` // start, join, presence, reply, input, event, ask, dismissal or result

	Header   *headerReport        `json:"header,omitempty"`
	Player   framework.PlayerID   `json:"player,omitempty"` // whose input it is, or who joins
	Name     string               `json:"name,omitempty"`
	Presence string               `json:"presence,omitempty"`
	Ask      uint64               `json:"ask,omitempty"` // the number that pairs an ask and its reply
	Text     string               `json:"text,omitempty"`
	Refusal  *refusalReport       `json:"refusal,omitempty"`
	Opcode   *uint16              `json:"opcode,omitempty"`
	To       []framework.PlayerID `json:"to,omitempty"`
	Data     json.RawMessage      `json:"data,omitempty"`
	Payload  string               `json:"payload,omitempty"` // hex, where there is no Data
	Result   *resultReport        `json:"result,omitempty"`
}

// exporter writes the lines of one recording after another.
type exporter struct {
	perspective narrate.Perspective
	inputs      bool
	encoder     *json.Encoder
}

func (x *exporter) recording(path string, rep replayer, src io.Reader) error {
	p, err := rep.play(src)
	if err != nil {
		return err
	}
	defer p.Close() //nolint:errcheck // the match was only looked at
	names := narrate.NamesIn(rep.game, p.Match().Players())
	if err := x.checkSeat(p.Match(), names); err != nil && !rep.game.LateJoin {
		return err
	}
	for step, err := range p.Steps() {
		if d, ok := errors.AsType[*replay.Divergence](err); ok && !x.perspective.All {
			return fmt.Errorf("diverged at step %d, time %v; verify tells how", d.Index, d.Time) // the details could show what the player cannot know
		}
		if err != nil {
			return err
		}
		if joins(step) {
			names.Add(step.Input.Seat.Player) // the match may forget them in this very step
		}
		for _, line := range x.lines(p, step, names) {
			line.File, line.Game, line.Step, line.Time = path, rep.game.ID, step.Index, step.Time
			if err := x.encoder.Encode(line); err != nil {
				return err
			}
		}
	}
	return x.checkSeat(p.Match(), names)
}

func (x *exporter) checkSeat(m *framework.Match, names narrate.Names) error {
	if id := x.perspective.Viewer; id != 0 && !names.Has(id) {
		return fmt.Errorf("player %d has no seat; the players are%s, and 0 is the spectators", id, playerIDs(m))
	}
	return nil
}

func joins(step *framework.Step) bool {
	return step.Input.Presence == framework.Joined && step.Refusal == nil
}

func (x *exporter) inputLine(kind string, game framework.Game, step *framework.Step, names narrate.Names) eventLine {
	line := eventLine{Kind: kind, Player: step.Input.Player, Text: names.Annotate(game.InputText(step.Input))}
	if r := step.Refusal; x.perspective.SeesRefusal(step) {
		line.Refusal = &refusalReport{Code: r.Code, Text: r.Text}
	}
	return line
}

func (x *exporter) lines(p *replay.Playback, step *framework.Step, names narrate.Names) (lines []eventLine) {
	in, game := &step.Input, p.Match().Game()
	seen := x.perspective.SeesInput(step)
	switch {
	case in.Kind == framework.InputStart:
		header := reportHeader(p.Header())
		lines = append(lines, eventLine{Kind: "start", Header: &header})
	case joins(step) && seen:
		lines = append(lines, eventLine{Kind: "join", Player: in.Player, Name: in.Seat.Name})
	case in.Kind == framework.InputPresence && in.Presence != framework.Joined && seen: // a refusal undoes only a join
		line := x.inputLine("presence", game, step, names)
		line.Presence = in.Presence.String()
		lines = append(lines, line)
	case in.Reply != nil && seen:
		lines = append(lines, replyLine(in.Reply, names.Annotate(game.InputText(*in))))
	case x.inputs && seen && in.Kind != framework.InputTick:
		lines = append(lines, x.inputLine("input", game, step, names))
	}
	for _, e := range x.perspective.Events(p.Match(), step) {
		line := eventLine{Kind: "event", Text: names.Annotate(e.Text), Opcode: &e.Message.Opcode, To: e.To, Data: eventJSON(game, e.Message)}
		if line.Data == nil {
			line.Payload = hex.EncodeToString(e.Message.Payload)
		}
		lines = append(lines, line)
	}
	for _, d := range x.perspective.ServerActions(game, step) {
		line := eventLine{Kind: d.Kind, Player: d.Player, Text: names.Annotate(d.Text)}
		if a := d.Ask; a != nil {
			line.Ask, line.Opcode, line.Payload = a.Number, &a.Opcode, hex.EncodeToString(a.Payload)
		}
		lines = append(lines, line)
	}
	if x.perspective.SeesResult(step) {
		lines = append(lines, eventLine{Kind: "result", Result: reportResult(step.Result)})
	}
	return lines
}

func replyLine(r *framework.Reply, text string) eventLine {
	line := eventLine{Kind: "reply", Player: r.Ask.Player, Ask: r.Ask.Number, Text: text}
	if r.Refusal != nil {
		line.Refusal = &refusalReport{Code: r.Refusal.Code, Text: r.Refusal.Text}
	} else {
		line.Opcode, line.Payload = &r.Opcode, hex.EncodeToString(r.Payload)
	}
	return line
}

// eventJSON returns nil unless the game gives valid JSON for the event.
func eventJSON(game framework.Game, m framework.Message) json.RawMessage {
	if game.Text.EventJSON == nil {
		return nil
	}
	var text string
	err := framework.Guard(func() (err error) { text, err = game.Text.EventJSON(m); return err })
	if data := []byte(strings.ToValidUTF8(text, "\ufffd")); err == nil && json.Valid(data) {
		return data
	}
	return nil
}
