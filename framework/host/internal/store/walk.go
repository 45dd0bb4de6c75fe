package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/protocol"
)

// FolderRoom is all that a data folder has of one room.
type FolderRoom struct {
	ID string
	Encoded
	Listed    bool    // as by [Store.List]
	Recording string  // the path; empty if there is none
	Outcome   Outcome // 0 while it is running
}

// FolderValue is one that a game has saved.
type FolderValue struct {
	GameID, Key string
	Value       []byte
}

// WalkFolder locks a data folder, and passes on its values and then its rooms.
func WalkFolder(dir string, value func(FolderValue) error, room func(FolderRoom) error) (err error) {
	if _, err := os.Stat(filepath.Join(dir, runningFolder)); err != nil {
		return fmt.Errorf("%s is no data folder: %w", dir, err)
	}
	opened, err := OpenFolder(FolderOptions{Dir: dir, Disk: disk.OS{}, Brief: disk.OS{}})
	if err != nil {
		return err
	}
	f := opened.(*folder)
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := f.walkValues(value); err != nil {
		return err
	}
	listed, listErr := f.List()
	complete, completeErr := f.idsIn(completeFolder, recordingExt)
	failed, failedErr := f.idsIn(failedFolder, recordingExt)
	if err := errors.Join(listErr, completeErr, failedErr); err != nil {
		return err
	}
	ids := slices.Concat(listed, complete, failed)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		r, err := f.readRoom(id)
		if _, r.Listed = slices.BinarySearch(listed, id); err == nil {
			err = room(r)
		}
		if err != nil {
			return fmt.Errorf("room %q: %w", id, err)
		}
	}
	return nil
}

func (f *folder) readRoom(id string) (r FolderRoom, err error) {
	r.ID, r.Outcome = id, Discarded
	for ext, data := range map[string]*[]byte{journalExt: &r.Notes, noticesExt: &r.Notices, trialExt: &r.Trial} {
		if *data, err = os.ReadFile(f.path(notesFolder, id+ext)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
	}
	for outcome, subfolder := range []string{runningFolder, completeFolder, failedFolder} {
		path := f.path(subfolder, id+recordingExt)
		if _, err := os.Stat(path); err == nil {
			r.Recording, r.Outcome = path, Outcome(outcome)
			break
		} else if !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
	}
	return r, nil
}

func (f *folder) walkValues(visit func(FolderValue) error) error {
	entries, err := os.ReadDir(f.path(ValuesFolder, ""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		// A value's file is named by a hash alone. The others are drafts, or not ours.
		if err != nil || filepath.Ext(entry.Name()) != "" {
			continue
		}
		var data []byte
		path := f.path(ValuesFolder, entry.Name())
		if data, err = os.ReadFile(path); err != nil {
			return err
		}
		v, failure := decodeValue(data)
		if failure != nil {
			return fmt.Errorf("%s: %w", path, failure)
		}
		err = visit(v)
	}
	return err
}

func decodeValue(data []byte) (FolderValue, error) {
	_, body, err := valueFormat.Read(data)
	if err != nil {
		return FolderValue{}, err
	}
	r := protocol.NewReader(body)
	v := FolderValue{GameID: r.Text(), Key: r.Text()}
	v.Value = data[len(data)-r.Remaining():]
	return v, r.Err()
}
