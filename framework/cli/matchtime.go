package cli

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// matchTime is a flag that takes a Go duration, or a time as the viewer shows it.
type matchTime time.Duration

var clockTime = regexp.MustCompile(`^(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)$`)

func (t *matchTime) Set(text string) error {
	text = strings.TrimSpace(text)
	if m := clockTime.FindStringSubmatch(text); m != nil {
		text = cmp.Or(m[1], "0") + "h" + m[2] + "m" + m[3] + "s"
	}
	d, err := time.ParseDuration(text)
	*t = matchTime(d)
	return err
}

func (t *matchTime) String() string { return time.Duration(*t).String() }

func (*matchTime) Type() string { return "TIME" }

// roundUp rounds the time of a step for display. Given to --at, a time that was rounded down would
// select the step before.
func roundUp(t, unit time.Duration) time.Duration { return max(t, (t + unit - 1).Truncate(unit)) }
