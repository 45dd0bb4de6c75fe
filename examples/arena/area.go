package arena

import (
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// areaLinger is how long views show an area after it has hit.
const areaLinger = 300 * time.Millisecond

// area is ground that a cast is about to hit, or has just hit. It is only for
// show. The world reports an effect only when that finds a target, but players
// need to see a miss too, and a blast while they can still dodge it.
type area struct {
	seat, slot  uint8
	shape       uint32 // among the skill's
	due         time.Duration
	origin, aim geom.Vec3 // the origin is before the shape's offset
}

func (s *State) markAreas(caster *player, started *behavior.Event) {
	slot := s.content.slotOf(caster.class, started.ID)
	for i, shape := range s.content.skill(caster.class, slot).shapes {
		origin := started.Position
		if shape.Origin == behavior.OriginPoint {
			origin = started.Point
		}
		s.areas = append(s.areas, area{caster.seat(), slot, uint32(i), started.Time + shape.after, origin, started.Direction})
	}
}

func (s *State) cancelAreas(caster *player, from time.Duration) {
	s.areas = slices.DeleteFunc(s.areas, func(a area) bool { return a.seat == caster.seat() && a.due >= from })
}

// updateAreas forgets old areas, and has those around a caster follow it.
func (s *State) updateAreas() {
	now := s.world.Now()
	s.areas = slices.DeleteFunc(s.areas, func(a area) bool { return a.due+areaLinger <= now })
	for i := range s.areas {
		if a := &s.areas[i]; a.due > now && s.shapeOf(a).Origin == behavior.OriginSelf {
			a.origin = s.players[a.seat].body.Position
		}
	}
}

func (s *State) shapeOf(a *area) timedShape {
	return s.content.skill(s.players[a.seat].class, a.slot).shapes[a.shape]
}

// knows reports whether a decoded area could have come from a cast.
func (s *State) knows(a area) bool {
	if int(a.seat) >= len(s.players) {
		return false
	}
	skills := s.content.skills[s.players[a.seat].class]
	if a.slot < 1 || int(a.slot) > len(skills) || a.shape >= uint32(len(skills[a.slot-1].shapes)) {
		return false
	}
	now := s.world.Now()
	return a.due > now-areaLinger && a.due <= now+s.shapeOf(&a).after
}
