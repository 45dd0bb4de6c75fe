package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

const (
	recordingExt  = ".mgr"
	standardInput = "-"
)

// withRecording calls use with a recording, at its start, and its header. src can
// seek unless it is a pipe. Reading fails once ctx has ended.
func withRecording(ctx context.Context, path string, use func(src io.Reader, h replay.Header) error) error {
	file := os.Stdin
	if path != standardInput {
		var err error
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // it was only read
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	var start bytes.Buffer
	reader, err := replay.NewReader(io.TeeReader(file, &start))
	if err != nil {
		return err
	}
	if _, err := file.Seek(-int64(start.Len()), io.SeekCurrent); err != nil {
		return use(io.MultiReader(&start, file), reader.Header())
	}
	return use(file, reader.Header())
}

// foundFile is a recording, or a place that could not be searched.
type foundFile struct {
	path string
	err  error
}

// findRecordings takes each file as it is, and searches each folder.
func (a *app) findRecordings(args []string) []foundFile {
	var files []foundFile
	for _, arg := range args {
		switch info, err := os.Stat(arg); {
		case arg == standardInput:
			files = append(files, foundFile{path: arg})
		case err != nil || !info.IsDir():
			files = append(files, foundFile{arg, err})
		default:
			files = append(files, a.searchFolder(arg)...)
		}
	}
	return files
}

func (a *app) searchFolder(dir string) (files []foundFile) {
	// DirFS follows dir itself where it is a link, as filepath.WalkDir would not.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		if err == nil && (d.IsDir() || !strings.EqualFold(filepath.Ext(name), recordingExt)) {
			return nil
		}
		// Opening a FIFO would wait for a writer. Stat follows a link to one.
		if info, statErr := os.Stat(path); err == nil && statErr == nil && !info.Mode().IsRegular() {
			fmt.Fprintf(a.stderr, "%s: skipped, as it is no regular file\n", terminal.Line(path))
		} else {
			files = append(files, foundFile{path, err})
		}
		return nil
	})
	if len(files) == 0 {
		return []foundFile{{dir, errors.New("the folder holds no " + recordingExt + " file")}}
	}
	return files
}
