package viewer

import (
	"context"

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

// search replays the whole recording, beside any seek, and sends the steps whose row
// of the log holds a phrase, as it finds them.
func (v *Viewer) search(ctx context.Context, q question, send func(*hits)) error {
	p, err := replay.NewPlayback(v.opts.Game, v.fromStart(), replay.PlaybackOptions{Compare: replay.CompareNothing})
	if err != nil {
		return err
	}
	defer p.Close() //nolint:errcheck // the match was only looked at
	query, batch, found := narrate.NewQuery(q.phrase, v.names), hits{Places: []place{}}, 0
	for step, err := range p.Steps() {
		if ctx.Err() != nil {
			return nil
		}
		if batch.Capped = found == maxHits; err != nil || batch.Capped {
			break // the outline tells why a replay stops early
		}
		if r, _ := q.eyes.Row(p.Match(), step); query.Finds(&r) {
			batch.Places = append(batch.Places, place{Step: step.Index, Time: step.Time})
			found++
		}
		if batch.Through = step.Index; (step.Index+1)%batchSteps == 0 {
			send(&batch)
			batch.Places = batch.Places[:0]
		}
	}
	batch.Done = true
	send(&batch)
	return nil
}
