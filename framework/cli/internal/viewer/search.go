package viewer

import (
	"context"
	"iter"

	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/framework/replay"
)

const (
	maxHits        = 100_000
	maxPhraseBytes = 1 << 10
	batchSteps     = 4096 // searched between two batches
)

// hits is one batch of a search's answer.
type hits struct {
	Places  []place `json:"places"`
	Through int64   `json:"through"` // the last step that has been searched
	Done    bool    `json:"done"`
	Capped  bool    `json:"capped"` // it stopped at maxHits
}

// search sends the steps whose row of the log holds a phrase, as it finds them.
func (v *Viewer) search(ctx context.Context, q request, send func(*hits)) error {
	query, batch, found := narrate.NewQuery(q.phrase, v.names), hits{Places: []place{}}, 0
	for row, err := range v.rowTexts(q.perspective) {
		if err != nil || ctx.Err() != nil {
			return err
		}
		batch.Capped = found == maxHits
		if batch.Capped {
			break
		}
		if query.Matches(row.text) {
			batch.Places = append(batch.Places, row.place)
			found++
		}
		batch.Through = row.Step
		if (row.Step+1)%batchSteps == 0 {
			send(&batch)
			batch.Places = batch.Places[:0]
		}
	}
	batch.Done = true
	send(&batch)
	return nil
}

// rowTexts yields the text of every step: those that are cached, and then those of a separate
// replay, so that seeks are not blocked.
func (v *Viewer) rowTexts(perspective narrate.Perspective) iter.Seq2[rowText, error] {
	return func(yield func(rowText, error) bool) {
		cached, whole := v.texts.get(perspective)
		for _, row := range cached {
			if !yield(row, nil) {
				return
			}
		}
		if whole {
			return
		}
		p, err := replay.NewPlayback(v.opts.Game, v.fromStart(), replay.PlaybackOptions{Compare: replay.CompareNothing})
		if err != nil {
			yield(rowText{}, err)
			return
		}
		defer p.Close() //nolint:errcheck // the match was only looked at
		for step, err := range p.Steps() {
			if err != nil {
				break // the outline tells why a replay stops early
			}
			if step.Index < int64(len(cached)) {
				continue
			}
			described, _ := perspective.Row(p.Match(), step)
			row := rowText{place{Step: step.Index, Time: step.Time}, described.Text()}
			v.texts.add(perspective, row)
			if !yield(row, nil) {
				return
			}
		}
		v.texts.end(perspective, p.Index())
	}
}
