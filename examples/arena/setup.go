package arena

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

const (
	defaultTimeLimit = 2 * time.Minute
	longestParam     = 24 * time.Hour
	// shortestParam also makes sure that clients see a death before its respawn.
	shortestParam = time.Second
)

// params are what Config.Params set.
type params struct {
	timeLimit    time.Duration
	respawnDelay time.Duration // 0 is never
}

func readParams(given map[string]string) (params, error) {
	p := params{timeLimit: defaultTimeLimit}
	var seen []string
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name := normalize(key)
		var field *time.Duration
		switch name {
		case "time":
			field = &p.timeLimit
		case "respawn":
			field = &p.respawnDelay
		default:
			return p, fmt.Errorf("the arena has the parameters time and respawn, not %.40q", key)
		}
		if slices.Contains(seen, name) {
			return p, fmt.Errorf("the parameter %s is given twice", name)
		}
		d, err := time.ParseDuration(normalize(given[key]))
		if err != nil || d < shortestParam || d > longestParam {
			return p, fmt.Errorf("%s is a duration from 1s to 24h, such as 90s, not %.40q", name, given[key])
		}
		*field, seen = d, append(seen, name)
	}
	return p, nil
}

func normalize(typed string) string {
	//minigame:allow it is matched with ASCII names, and what maps to those does not change
	return strings.ToLower(strings.TrimSpace(typed))
}

// dealClasses gives each seat the class that it asked for. The others, in random
// order, each get the class that is rarer so far. An unknown name counts as no
// choice, since one player's bytes must not abort everybody's match.
func dealClasses(ctx *framework.Context, seats []framework.Seat) []Class {
	classes := make([]Class, len(seats))
	var taken [classCount]int
	var undecided []int
	for i, seat := range seats {
		name := normalize(string(seat.Private))
		class, ok := classNamed(name)
		if ok {
			classes[i] = class
			taken[class]++
			continue
		}
		if name != "" {
			ctx.Logger().Warn("unknown class", "player", seat.ID, "class", fmt.Sprintf("%.40s", name))
		}
		undecided = append(undecided, i)
	}
	rng.Shuffle(ctx.Rand(), undecided)
	for _, i := range undecided {
		if taken[Mage] < taken[Fighter] || taken[Mage] == taken[Fighter] && rng.IntN(ctx.Rand(), 2) == 0 {
			classes[i] = Mage
		}
		taken[classes[i]]++
	}
	return classes
}

func classNamed(name string) (Class, bool) {
	for class := range Class(classCount) {
		if class.String() == name {
			return class, true
		}
	}
	return 0, false
}
