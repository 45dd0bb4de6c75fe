package guest

import (
	"errors"
	"io"
	"io/fs"

	"github.com/minigame/minigame/framework/wasm/internal/abi"
)

// listWeb replies with the names of the game's Web files. It leaves out what it
// cannot read, such as a folder on the author's disk, since a game runs without.
func listWeb(web fs.FS) {
	var names []string
	_ = fs.WalkDir(web, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	w := begin(nil)
	w.Count(len(names))
	for _, name := range names {
		w.Text(name)
	}
}

// readWeb replies with one part of a file, so that a large one need not fit in
// memory twice.
func readWeb(web fs.FS, name string, offset int64) {
	part, err := readPart(web, name, offset)
	if w := begin(err); err == nil {
		w.Blob(part)
	}
}

func readPart(web fs.FS, name string, offset int64) ([]byte, error) {
	f, err := web.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // it was only read
	if seeker, ok := f.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, f, offset)
	}
	part, readErr := io.ReadAll(io.LimitReader(f, abi.WebPartBytes))
	return part, errors.Join(err, readErr)
}
