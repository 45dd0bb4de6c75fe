package replay

import (
	"errors"
	"slices"

	"github.com/minigame/minigame/framework"
)

// recordedStorage answers a game's loads from the step's record.
type recordedStorage struct {
	recorded   []framework.Load
	loads      []framework.Load // those of them that are still to be asked for
	outOfOrder bool             // the game asked for something else than the next of those
	unrecorded bool             // the game asked for a key that the record does not have
	live       func(key string) ([]byte, error)
}

func (s *recordedStorage) beginStep(loads []framework.Load) {
	*s = recordedStorage{recorded: loads, loads: loads}
}

func (s *recordedStorage) load(key string) ([]byte, error) {
	if s.live != nil {
		return s.live(key)
	}
	if len(s.loads) > 0 && s.loads[0].Key == key {
		l := s.loads[0]
		s.loads = s.loads[1:]
		return loadResult(l)
	}
	// Another version may load the step's keys in another order, or more often.
	s.outOfOrder = true
	if i := slices.IndexFunc(s.recorded, func(l framework.Load) bool { return l.Key == key }); i >= 0 {
		return loadResult(s.recorded[i])
	}
	s.unrecorded = true
	return nil, nil
}

func loadResult(l framework.Load) ([]byte, error) {
	if l.Failed {
		return nil, errors.New("it failed when recorded")
	}
	return l.Value, nil
}
