package replay

import (
	"slices"
	"time"
)

const (
	maxSnapshots     = 1024
	maxSnapshotBytes = 64 << 20
)

// snapshots stand in for keyframes where the recording's cannot be used. When
// full, they forget every other one, and from then on keep half as many.
type snapshots struct {
	kept     []snapshot
	bytes    int
	shift    int  // they are defaultKeyframeEvery<<shift steps apart
	disabled bool // the game cannot save or restore
}

// snapshot is a playback just after one step.
type snapshot struct {
	index      int64
	time       time.Duration
	state      []byte
	next       place // in the recording
	extraSteps int   // as in runner
}

// keepSnapshot saves the match after a step of a seek, if a snapshot is due.
func (p *Playback) keepSnapshot() {
	s := &p.snapshots
	var last int64
	if n := len(s.kept); n > 0 {
		last = s.kept[n-1].index
	}
	if p.seeker == nil || p.canUseKeyframes() || s.disabled || p.index-last < defaultKeyframeEvery<<s.shift {
		return
	}
	state, err := p.match.AppendState(nil)
	if err != nil {
		*s = snapshots{disabled: true}
		return
	}
	s.add(snapshot{index: p.index, time: p.match.Now(), state: state, next: p.here(), extraSteps: p.extraSteps})
}

func (s *snapshots) add(next snapshot) {
	s.kept, s.bytes = append(s.kept, next), s.bytes+len(next.state)
	if len(s.kept) <= maxSnapshots && s.bytes <= maxSnapshotBytes {
		return
	}
	all := s.kept
	*s = snapshots{shift: s.shift + 1}
	for i := 1; i < len(all); i += 2 {
		s.kept, s.bytes = append(s.kept, all[i]), s.bytes+len(all[i].state)
	}
}

func (s *snapshots) nearest(to target) (snapshot, bool) {
	for _, kept := range slices.Backward(s.kept) {
		if to.includes(kept.index, kept.time) {
			return kept, true
		}
	}
	return snapshot{}, false
}
