package room

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
)

// replayProgress is what a replay has found, beside the room's match and seats.
type replayProgress struct {
	checkpoint *store.Checkpoint // that it started from; nil for the first step
	size       int64             // of the whole records
	lastStep   int64
	saves      []*save // that were never applied, in order
}

// readHeader reads the recording's header, unless that has been done.
func (a *adoption) readHeader(stored store.Log) error {
	if a.header != nil {
		return nil
	}
	recording, err := stored.Recording()
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %w", errUnusable, err)
	} else if err != nil {
		return err
	}
	reader, err := replay.NewReader(recording)
	if errors.Is(err, replay.ErrCorrupt) {
		if written, readErr := withoutZeros(recording, 0); readErr != nil {
			return readErr
		} else if written.Size() < recording.Size() {
			reader, err = replay.NewReader(written)
		}
	}
	if errors.Is(err, replay.ErrIncomplete) {
		return errNeverStarted
	} else if err != nil {
		return err
	}
	header := reader.Header()
	a.header = &header
	return nil
}

// withoutZeros returns a recording without the zeros at its end, but with the
// first keep bytes. A power cut leaves them where a write had made the file longer
// and had not yet filled it.
func withoutZeros(recording *io.SectionReader, keep int64) (*io.SectionReader, error) {
	end, block := recording.Size(), make([]byte, 32<<10)
	for zeros := true; zeros && end > keep; {
		part := block[:min(end-keep, int64(len(block)))]
		start := end - int64(len(part))
		if n, err := recording.ReadAt(part, start); n < len(part) {
			return nil, err
		}
		end = start + int64(len(bytes.TrimRight(part, "\x00")))
		zeros = end == start
	}
	return io.NewSectionReader(recording, 0, end), nil
}

// rebuild gives the room its game, its match and its seats.
func (r *room) rebuild() (progress *replayProgress, err error) {
	a := r.adoption
	if err := a.readHeader(r.stored); err != nil {
		return nil, err
	}
	if a.found.Damage != nil {
		return nil, fmt.Errorf("%w: %w", errUnusable, a.found.Damage)
	}
	if r.game == nil {
		game := message.Game{ID: a.header.GameID, Version: a.header.GameVersion}
		lease, err := r.cfg.Catalog.AcquireForRoom(a.ctx, game, max(time.Since(a.began)/2, minAdoptPause/2))
		if err != nil {
			return nil, err
		}
		r.useLease(lease)
	}
	r.params = a.header.Config.Params
	err = r.probation.scheduleReplay(r.manager, func() (err error) {
		// Other content might give another state, which only a whole replay shows.
		if from := a.found.Notes.Checkpoint; from != nil && from.ContentHash == r.game.ContentHash {
			if progress, err = r.replayStored(from); err == nil || isTemporary(err) || r.manager.ctx.Err() != nil {
				return err
			}
			r.log.Info("the room is replayed from its start, as its keyframe is of no use", "error", err)
		}
		progress, err = r.replayStored(nil)
		return err
	})
	return progress, err
}

// replayStored replays the recording up to a last write that was cut short or is
// filled with zeros. Nobody was told of that one.
func (r *room) replayStored(from *store.Checkpoint) (*replayProgress, error) {
	recording, err := r.stored.Recording()
	if err != nil {
		return nil, err
	}
	progress, err := r.replay(recording, from)
	if !errors.Is(err, replay.ErrCorrupt) {
		return progress, err
	}
	written, readErr := withoutZeros(recording, progress.size)
	switch {
	case readErr != nil:
		return nil, readErr
	case written.Size() == recording.Size():
		return nil, err
	}
	return r.replay(written, from)
}

// replay takes the recorded steps after a checkpoint, or with nil all of them.
// Even with an error it returns how far the records are whole.
func (r *room) replay(recording *io.SectionReader, from *store.Checkpoint) (progress *replayProgress, err error) {
	progress = &replayProgress{checkpoint: from}
	playback, err := replay.NewPlayback(*r.game, recording, replay.PlaybackOptions{Logger: r.log})
	if err != nil {
		return progress, err
	}
	defer func() {
		progress.size, progress.lastStep = playback.Size(), playback.Index()
		if err != nil {
			err = errors.Join(err, playback.Close())
		}
	}()
	if from != nil {
		if err := playback.SeekKeyframe(from.Offset); err != nil {
			return progress, err
		}
		if playback.Index() != from.Step {
			return progress, errors.New("the keyframe is of another step than the notes say")
		}
	}
	noted := map[framework.PlayerID]store.Seat{}
	for _, s := range r.adoption.found.Notes.Seats {
		noted[s.ID] = s
	}
	r.seatFromMatch(playback.Match(), noted, from)

	cutOff := false
	var observerErr error // the first of an observer, which is logged and does not fail the restore
	for step, err := range playback.Steps() {
		if cutOff = errors.Is(err, replay.ErrIncomplete); cutOff || err != nil && err == observerErr { //nolint:errorlint // not if it is joined to another
			break
		}
		if err = errors.Join(err, r.manager.ctx.Err()); err != nil {
			return progress, err
		}
		if step.Input.Presence == framework.Joined && step.Refusal == nil {
			r.addNotedSeat(step.Input.Seat.Player, noted)
		}
		r.track(step)
		r.forget(step.Forgotten)
		r.fault, observerErr = step.Failure, cmp.Or(observerErr, step.ObserverFailure)
		if applied := r.adoption.found.Notes.Saved; step.Index >= applied.Step {
			for _, s := range savesOf(step, r.game.ID) {
				if s.point.After(applied) {
					progress.saves = append(progress.saves, s)
				}
			}
		}
	}
	switch {
	case playback.Index() < 0:
		return progress, errNeverStarted
	case !cutOff:
		r.match = playback.Match()
	case r.adoption.archived():
		return progress, fmt.Errorf("%w: %w", errUnusable, replay.ErrIncomplete)
	default:
		r.match, r.recorder, err = playback.Resume(recordWriter{r}, r.load, replay.RecorderOptions{})
	}
	return progress, err
}

func (r *room) clearSeats() {
	r.seats, r.players = nil, nil
	clear(r.seatOf)
}

// seatFromMatch starts the seats afresh, as they were where a replay begins.
func (r *room) seatFromMatch(match *framework.Match, noted map[framework.PlayerID]store.Seat, from *store.Checkpoint) {
	r.clearSeats()
	r.result, r.fault = nil, nil
	for _, member := range match.Players() {
		s := r.addNotedSeat(member.Player, noted)
		s.presence, s.left = member.Presence, member.Presence == framework.Left
	}
	if from == nil {
		return
	}
	for _, state := range from.Seats {
		if s := r.seatOf[state.ID]; s != nil {
			s.left, s.lastSeq, s.answers = s.left || state.Left, state.LastSeq, slices.Clone(state.Answers)
		}
	}
}

func (r *room) addNotedSeat(p framework.Player, noted map[framework.PlayerID]store.Seat) *seat {
	s := newSeat(p.ID, p.Name, noted[p.ID].User)
	s.party, s.reserved = noted[p.ID].Party, noted[p.ID].Reserved
	r.addSeat(s)
	return s
}
