package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

func (a *app) verifyCommand() *cobra.Command {
	var summary bool
	cmd := &cobra.Command{
		Use:   "verify FILE... [--compare WHAT] [--summary]",
		Short: "Replay recordings, or folders of them, and tell what differs",
		Args:  cobra.MinimumNArgs(1),
	}
	flags := addReplayFlags(cmd, replay.CompareAll)
	flags.addOld()
	cmd.Flags().BoolVar(&summary, "summary", false, "print only how the results would move, and no line for each recording")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		asked := replay.Comparison(flags.compare)
		if summary && asked == replay.CompareNothing {
			return errors.New("--summary compares results, so it cannot go with --compare nothing")
		}
		ctx := cmd.Context()
		return a.withGames(ctx, flags, func(find gameFinder) error { return a.verify(ctx, args, find, asked, summary) })
	}
	return cmd
}

func (a *app) verify(ctx context.Context, args []string, find gameFinder, asked replay.Comparison, onlySummary bool) error {
	files := a.findRecordings(args)
	check := func(ctx context.Context, i int) (verdict, error) { return verifyFile(ctx, files[i], find), ctx.Err() }
	bar := a.progress(len(files), "recordings")
	defer bar.close()
	sum := summaryReport{Games: []*gameSummary{}, Caveat: caveat, asked: asked}
	err := inOrder(ctx, len(files), check, func(v verdict) error {
		defer bar.advance()
		sum.add(v)
		if !onlySummary {
			bar.clear()
			return a.print(v)
		}
		if v.failure != nil {
			bar.clear()
			fmt.Fprintln(a.stderr, terminal.Line(v.File+": "+v.failure.Error()))
		}
		return nil
	})
	bar.clear()
	if err == nil && (onlySummary || len(files) > 1 && !a.json) {
		sum.brief = !onlySummary && !sum.hasChanges()
		err = a.print(sum)
	}
	if err == nil && sum.Verified < sum.Recordings {
		return terminal.ErrReported
	}
	return err
}

func verifyFile(ctx context.Context, f foundFile, find gameFinder) verdict {
	var rep replayer
	var report replay.Report
	if f.err == nil {
		f.err = withRecording(ctx, f.path, func(src io.Reader, h replay.Header) (err error) {
			if rep, err = find(h); err == nil {
				report, err = replay.Examine(rep.game, src, replay.ExamineOptions{Compare: rep.compare, Old: rep.old})
			}
			report.Header = h
			return err
		})
	}
	return newVerdict(f.path, rep, report, f.err)
}
