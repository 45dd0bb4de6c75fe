package cli

import (
	"context"
	"io"
	"os"

	"github.com/minigame/minigame/framework/replay"
)

// withRecording calls use with a recording, at its start, and its header.
// Reading fails once ctx has ended.
func withRecording(ctx context.Context, path string, use func(src io.ReadSeeker, h replay.Header) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	reader, err := replay.NewReader(file)
	if err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return use(file, reader.Header())
}
