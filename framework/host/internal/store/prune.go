package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/minigame/minigame/framework/host/internal/disk"
)

// archived is a complete recording, which no longer changes.
type archived struct {
	id      string
	size    int64
	written time.Time
}

func (f *folder) Prune(age time.Duration, bytes int64) (deleted int, err error) {
	all, err := f.listArchived()
	// A room is listed before its recording is archived, so this order misses none.
	listed, listErr := f.List()
	if listErr != nil {
		return 0, listErr
	}
	var total int64
	for _, r := range all {
		total += r.size
	}
	for _, r := range all {
		if (age == 0 || time.Since(r.written) <= age) && (bytes == 0 || total <= bytes) {
			break
		}
		// One that is spared counts as gone, or newer ones would go in its place.
		total -= r.size
		if _, inUse := slices.BinarySearch(listed, r.id); inUse {
			continue
		}
		switch failure := f.whileOpen(func() error { return disk.RemoveIfThere(f.Brief, f.path(completeFolder, r.id+recordingExt)) }); {
		case failure == nil:
			deleted++
		case errors.Is(failure, errClosed):
			return deleted, err
		default:
			err = cmp.Or(err, failure)
		}
	}
	return deleted, err
}

// listArchived returns the complete recordings, oldest first, even if it also returns an
// error. It looks at each file only the first time.
func (f *folder) listArchived() (all []archived, err error) {
	ids, err := f.idsIn(completeFolder, recordingExt)
	known := make(map[string]archived, len(ids))
	for _, id := range ids {
		r, ok := f.archived[id]
		if !ok {
			failure := f.whileOpen(func() error {
				return disk.Use(f.Brief, f.path(completeFolder, id+recordingExt), os.O_RDONLY, func(file disk.File) error {
					info, err := file.Stat()
					if ok = err == nil && info.Mode().IsRegular(); ok {
						r = archived{id, info.Size(), info.ModTime()}
					}
					return err
				})
			})
			if !errors.Is(failure, fs.ErrNotExist) && !errors.Is(failure, errClosed) {
				err = cmp.Or(err, failure)
			}
		}
		if ok {
			known[id], all = r, append(all, r)
		}
	}
	f.archived = known
	slices.SortFunc(all, func(a, b archived) int { return cmp.Or(a.written.Compare(b.written), cmp.Compare(a.id, b.id)) })
	return all, err
}
