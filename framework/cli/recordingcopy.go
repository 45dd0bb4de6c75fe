package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/minigame/minigame/framework/replay"
)

// recordingCopy is a recording as it was at one moment, in a temporary file. It does not change
// with the original, and can seek even if that is a pipe.
type recordingCopy struct {
	path     string
	original fs.FileInfo // nil unless it is a regular file
	header   replay.Header
	copy     *os.File
	size     int64
}

func copyRecording(ctx context.Context, path string) (*recordingCopy, error) {
	c := &recordingCopy{path: path}
	if info, err := os.Stat(path); err == nil && path != standardInput {
		if info.IsDir() {
			return nil, errors.New("view needs one recording, not a folder")
		}
		if info.Mode().IsRegular() {
			c.original = info
		}
	}
	err := withRecording(ctx, path, func(src io.Reader, h replay.Header) (err error) {
		if c.copy, err = os.CreateTemp("", "minigame-view-"); err != nil {
			return fmt.Errorf("making a copy to view: %w", err)
		}
		// Unlink it at once where the system allows, so that not even a crash leaves the match's
		// secret on disk.
		_ = os.Remove(c.copy.Name())
		if c.size, err = io.Copy(c.copy, src); err != nil {
			c.remove()
			return fmt.Errorf("making a copy to view: %w", err)
		}
		c.header = h
		return nil
	})
	return c, err
}

func (c *recordingCopy) remove() {
	_ = c.copy.Close() // nothing in it is wanted any more
	_ = os.Remove(c.copy.Name())
}

// originalChanged reports whether the file has been written to, replaced or removed.
func (c *recordingCopy) originalChanged() bool {
	if c.original == nil {
		return false
	}
	now, err := os.Stat(c.path)
	return err != nil || !os.SameFile(now, c.original) || now.Size() != c.original.Size() || !now.ModTime().Equal(c.original.ModTime())
}
