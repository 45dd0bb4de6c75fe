package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a bar on standard error. It shows only on a terminal, and failing
// to draw it is no reason to stop.
type progress struct{ bar *progressbar.ProgressBar }

func (a *app) onTerminal() bool {
	file, ok := a.stderr.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) progress(total int, what string) progress {
	return progress{progressbar.NewOptions(total,
		progressbar.OptionSetWriter(a.stderr),
		progressbar.OptionSetVisibility(a.onTerminal()),
		progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

func (p progress) advance() { _ = p.bar.Add(1) }

// clear makes room for a line of output. The next advance draws the bar again.
func (p progress) clear() { _ = p.bar.Clear() }

func (p progress) close() { _ = p.bar.Finish() }
