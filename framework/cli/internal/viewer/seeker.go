package viewer

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

// seeker replays parts of a recording, one at a time. It starts from the
// recording's keyframes until the game is seen to differ from the recorded one, and
// from then on shows what the game makes of the recorded inputs.
type seeker struct {
	game         framework.Game
	file         *io.SectionReader
	useKeyframes atomic.Bool  // false once the game is seen to differ
	read         atomic.Int64 // how far into the file the latest replay has come

	mu                    sync.Mutex
	request               context.Context  // of the request being served; cancelling it stops a long seek
	playback              *replay.Playback // kept for its keyframes or its snapshots
	playbackUsesKeyframes bool             // the mode in which playback was made
}

func newSeeker(game framework.Game, file *io.SectionReader, useKeyframes bool) (s *seeker, err error) {
	s = &seeker{game: game, file: file, request: context.Background(), playbackUsesKeyframes: useKeyframes}
	s.useKeyframes.Store(useKeyframes)
	s.playback, err = s.newPlayback(useKeyframes)
	return s, err
}

func (s *seeker) newPlayback(useKeyframes bool) (*replay.Playback, error) {
	opts := replay.PlaybackOptions{Compare: replay.CompareNothing}
	if useKeyframes {
		opts.Compare = replay.CompareAll
	}
	return replay.NewPlayback(s.game, watchedFile{io.NewSectionReader(s.file, 0, s.file.Size()), s}, opts)
}

func (s *seeker) disableKeyframes() { s.useKeyframes.Store(false) }

func (s *seeker) progress() float64 { return float64(s.read.Load()) / float64(s.file.Size()) }

func (s *seeker) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.playback.Close()
}

// withPlayback calls try with the playback, and if that fails with the keyframes, once more without them.
func (s *seeker) withPlayback(ctx context.Context, try func(*replay.Playback) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.request = ctx
	if s.useKeyframes.Load() {
		if err := try(s.playback); err == nil || ctx.Err() != nil {
			return err
		}
		s.disableKeyframes()
	}
	if s.playbackUsesKeyframes {
		p, err := s.newPlayback(false)
		if err != nil {
			return err
		}
		_ = s.playback.Close() // the match was only looked at
		s.playback, s.playbackUsesKeyframes = p, false
	}
	return try(s.playback)
}

// replayFrom calls visit with each step from first on, until that returns false or the
// steps end. p comes from withPlayback. It returns the index of the last step taken.
func (s *seeker) replayFrom(p *replay.Playback, first int64, visit func(*framework.Match, *framework.Step) bool) (last int64, err error) {
	if first > 0 {
		err = p.SeekStep(first - 1)
	} else {
		// A seek cannot go to before the first step, so start a new playback.
		if p, err = s.newPlayback(s.playbackUsesKeyframes); err != nil {
			return 0, err
		}
		defer p.Close() //nolint:errcheck // the match was only looked at
	}
	if err == nil {
		var step *framework.Step
		for step, err = range p.Steps() {
			if err != nil || !visit(p.Match(), step) {
				break
			}
		}
	}
	if err != nil && !endsReplay(err) {
		return 0, err
	}
	return p.Index(), nil
}

// watchedFile tells its seeker how far it has been read, and fails once the request
// has ended.
type watchedFile struct {
	*io.SectionReader
	seeker *seeker
}

func (f watchedFile) Read(buf []byte) (int, error) {
	if err := f.seeker.request.Err(); err != nil {
		return 0, err
	}
	at, _ := f.Seek(0, io.SeekCurrent) // this cannot fail on a SectionReader
	f.seeker.read.Store(at)
	return f.SectionReader.Read(buf)
}

// endsReplay reports whether an error only says that the replay goes no further,
// which the outline tells.
func endsReplay(err error) bool { return isDamage(err) || errors.Is(err, framework.ErrLimit) }
