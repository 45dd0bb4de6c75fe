package replay

import (
	"errors"
	"io"
	"time"

	"github.com/minigame/minigame/framework"
)

// Summary is what [Verify] found, as far as it got.
type Summary struct {
	_         struct{}
	Header    Header
	Steps     int64         // that were reproduced
	Time      time.Duration // of the last of those
	StateHash uint64        // after it, as computed by the replay
	Result    *framework.Result
}

func (s *Summary) add(step *framework.Step) {
	s.Steps, s.Time, s.StateHash, s.Result = s.Steps+1, step.Time, step.StateHash, step.Result
}

// Verify plays a whole recording through game. A nil error means that it is
// complete, and that every step gave the recorded state and outputs. Errors are
// those of [NewPlayback] and [Playback.Steps]. To compare less, or to go on past a
// difference, there is [Examine].
func Verify(game framework.Game, src io.Reader) (s Summary, err error) {
	p, err := NewPlayback(game, src, PlaybackOptions{})
	if err != nil {
		return s, err
	}
	s.Header = p.Header()
	for step, err := range p.Steps() {
		if err != nil {
			return s, errors.Join(err, p.Close())
		}
		s.add(step)
	}
	return s, p.Close()
}
