package host

import (
	"context"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/guard"
	"github.com/minigame/minigame/protocol"
)

const retryPause = time.Second

var refusalFault = refuse(protocol.CodeUnavailable, "the room cannot run; try again")

// commit records a step and applies its saves, and reports whether its outputs
// may be sent.
func (r *room) commit(step *framework.Step) bool {
	if step.Failure != nil {
		logFailure(r.log.With("seat", step.Input.Player), "the game failed", step.Failure)
	}
	if r.files != nil {
		if err := r.files.recorder.Record(r.match, step); err != nil {
			r.files.torn = true
			r.giveUp(err)
		}
	}
	if r.files == nil || !r.files.torn || step.Result != nil && !r.host.suspending() {
		r.save(step.Index, step.Saves, 0)
	}
	// Nothing follows the last step that a restore could contradict, so a match
	// that is over keeps its result even if that could not be written.
	if r.fault != nil && (step.Result == nil || r.host.suspending()) {
		return false
	}
	r.note(step)
	if r.fault == nil {
		r.fault = step.Failure
	}
	return true
}

func (r *room) giveUp(err error) {
	if r.fault == nil {
		r.fault = err
	}
}

// persist tries write until it succeeds, with the match standing still. After
// Limits.Abandon, or when the host stops, it gives up on the room.
func (r *room) persist(write func() error) bool {
	err := write()
	if err == nil {
		return true
	}
	h, began := r.host, time.Now()
	h.counts.diskErrors.Add(1)
	r.log.Error("writing failed, and the room is paused", "error", err)
	for err != nil && r.fault == nil && h.ctx.Err() == nil && time.Since(began) < h.limits.Abandon {
		select {
		case <-time.After(retryPause):
		case <-h.ctx.Done():
		}
		err = write()
	}
	if err != nil {
		r.giveUp(err)
		return false
	}
	r.epoch = r.epoch.Add(time.Since(began))
	r.log.Info("writing works again")
	return true
}

// save applies the saves of a step, but for the first done of them.
//
// The journal notes each one before its key is unlocked. If the process dies
// between the two, no other room has written that key since, and applying the
// save again changes nothing.
func (r *room) save(step int64, saves []framework.Save, done int) {
	h := r.host
	for i := done; i < len(saves); i++ {
		s, stored := saves[i], false
		ok := r.persist(func() error {
			defer h.saving.lock(r.key.id, s.Key)()
			if !stored {
				err := withStorage(func(ctx context.Context) error { return h.storage.Save(ctx, r.key.id, s.Key, s.Value) })
				if err != nil {
					return fmt.Errorf("saving %q: %w", s.Key, err)
				}
			}
			if stored = true; r.files == nil {
				return nil
			}
			return r.files.note(appendSavedEntry(nil, step, i+1))
		})
		if !ok {
			return
		}
	}
}

func (r *room) load(key string) (value []byte, err error) {
	err = withStorage(func(ctx context.Context) (err error) {
		value, err = r.host.storage.Load(ctx, r.key.id, key)
		return err
	})
	return value, err
}

// withStorage does not use the host's context: a room that a shutdown aborts
// still saves.
func withStorage(use func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), storageTimeout)
	defer cancel()
	return guard.Run(func() error { return use(ctx) })
}
