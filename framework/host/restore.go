package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/protocol"
)

var (
	errNeverStarted = errors.New("the match had not started")
	errFatalRestore = errors.New("the process died the last time that it restored this room")
)

// restoreRooms carries on where the last host stopped. It takes one room at a
// time, so that one that kills the process is known, and starts them together,
// so that no new save comes before an old one.
func (h *Host) restoreRooms(ctx context.Context) error {
	entries, err := os.ReadDir(h.data.folder(journalFolder))
	if err != nil {
		return fmt.Errorf("data folder: %w", err)
	}
	var rooms []*room
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), journalExt)
		if !ok || ctx.Err() != nil {
			continue
		}
		if r := h.restoreRoom(ctx, id); r != nil {
			rooms = append(rooms, r)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if ctx.Err() != nil {
		h.cancel(errSuspendRooms)
	}
	for _, r := range rooms {
		h.launch(r, r.carryOn)
	}
	return ctx.Err()
}

// restoreRoom returns a room that is ready to run, if the files hold one.
func (h *Host) restoreRoom(ctx context.Context, id string) *room {
	d, log := h.data, h.log.With("room", id)
	path := d.recording(runningFolder, id)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		// It has ended, and a player may have missed the result.
		if r, err := h.rebuild(ctx, id, d.recording(finishedFolder, id), true); err == nil {
			h.listEnding(r)
		} else if ctx.Err() == nil {
			d.removeJournal(id, log)
		}
		return nil
	}
	r, err := h.rebuild(ctx, id, path, false)
	_, diverged := errors.AsType[*replay.Divergence](err)
	switch {
	case err == nil:
		h.counts.restored.Add(1)
		r.log.Info("room restored", "content", r.game.ContentHash, "time", r.match.Now())
		return r
	case errors.Is(err, errNeverStarted):
		err = os.Remove(path)
		d.removeJournal(id, log)
	case diverged || errors.Is(err, errFatalRestore) || errors.Is(err, replay.ErrCorrupt) || errors.Is(err, protocol.ErrMalformed):
		h.counts.setAside.Add(1)
		log.Error("the room is set aside", "file", d.recording(failedFolder, id), "error", err)
		if err = os.Rename(path, d.recording(failedFolder, id)); err == nil {
			d.removeJournal(id, log)
		}
	}
	if err != nil {
		log.Error("the room is left for the next start", "error", err)
	}
	return nil
}

// rebuild replays a room's recording. One that is filed is only read.
func (h *Host) rebuild(ctx context.Context, id, path string, filed bool) (_ *room, err error) {
	files := &roomFiles{dir: h.data, id: id, filed: filed}
	if files.file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil || filed {
			err = errors.Join(err, files.file.Close())
		}
	}()
	reader, err := replay.NewReader(files.file)
	if errors.Is(err, replay.ErrIncomplete) {
		return nil, errNeverStarted
	} else if err != nil {
		return nil, err
	}
	j, err := files.readJournal()
	if err != nil {
		return nil, err
	}
	header := reader.Header()
	v, err := h.acquire(ctx, gameKey{header.GameID, header.GameVersion})
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	r := h.newRoom(v, id, j)
	h.letGo(v)
	h.mu.Unlock()
	r.files, r.params = files, header.Config.Params

	// A full disk, which cannot take the mark, is no reason to lose the room.
	marked := files.note(appendRestoringEntry(nil, true)) == nil
	err = r.replay(j)
	if marked {
		r.persist(func() error { return files.note(appendRestoringEntry(nil, false)) })
	}
	if err != nil {
		h.mu.Lock()
		h.letGo(v)
		h.mu.Unlock()
		return nil, err
	}
	return r, nil
}

func (f *roomFiles) readJournal() (journal, error) {
	path := f.dir.journal(f.id)
	data, err := os.ReadFile(path)
	if err != nil {
		return journal{}, err
	}
	j, err := parseJournal(data)
	switch {
	case err != nil:
		return j, fmt.Errorf("%s: %w", path, err)
	case j.restoring:
		return j, errFatalRestore
	}
	f.journalSize = j.size
	return j, os.Truncate(path, j.size)
}

// replay takes every recorded step, and leaves r with its match, its seats and
// the answers to their calls.
func (r *room) replay(j journal) (err error) {
	file := r.files.file
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	playback, err := replay.NewPlayback(*r.game, file, replay.PlaybackOptions{Logger: r.log})
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, playback.Close())
		}
	}()
	seat := func(p framework.Player) {
		s := r.newSeat(p.ID, p.Name, j.seats[p.ID].user)
		s.hash = j.seats[p.ID].hash
		r.addSeat(s)
	}
	for _, s := range playback.Header().Config.Seats {
		seat(s.Player)
	}
	var saves []framework.Save
	cutOff := false
	for step, err := range playback.Steps() {
		if cutOff = errors.Is(err, replay.ErrIncomplete); cutOff {
			break
		} else if err != nil {
			return err
		}
		if step.Input.Presence == framework.Joined && step.Refusal == nil {
			seat(step.Input.Seat.Player)
		}
		r.note(step)
		r.fault, saves = step.Failure, saves[:0]
		for _, s := range step.Saves {
			saves = append(saves, framework.Save{Key: s.Key, Value: slices.Clone(s.Value)})
		}
	}
	switch r.match = playback.Match(); {
	case playback.Index() < 0:
		return errNeverStarted
	case r.files.filed && cutOff:
		return replay.ErrIncomplete
	case r.files.filed:
		return nil
	case cutOff:
		if err := file.Truncate(playback.Size()); err != nil {
			return err
		}
		if _, r.files.recorder, err = playback.Resume(r.files.writer(r, playback.Size()), r.load, replay.RecorderOptions{}); err != nil {
			return err
		}
	}
	// A step's saves are applied before the next is taken, so only the last step's
	// can be missing.
	if j.savedStep != playback.Index() {
		j.saved = 0
	}
	r.save(playback.Index(), saves, j.saved)
	return nil
}

// carryOn is the start of a restored room. Every person has lost the connection.
func (r *room) carryOn() {
	if r.over() || r.host.ctx.Err() != nil {
		return
	}
	r.setClock()
	for _, s := range r.seats {
		if s.IsAI && !s.left || s.presence == framework.TakenOver {
			r.restartBot(s)
		}
	}
	for _, s := range r.seats {
		switch {
		case s.IsAI || s.presence == framework.TakenOver:
		case s.left:
			r.replace(s)
		default:
			r.drop(s)
		}
	}
	r.review()
}

// listEnding offers the result of a room that the last host finished.
func (h *Host) listEnding(r *room) {
	r.dismiss()
	r.inbox.close()
	if err := r.match.Close(); err != nil {
		logFailure(r.log, "closing the game failed", err)
	}
	h.mu.Lock()
	for _, s := range r.seats {
		h.listToken(s)
	}
	h.mu.Unlock()
	h.keepEnding(r)
}
