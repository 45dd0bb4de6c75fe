package viewer

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
)

// question is what the page asks for.
type question struct {
	place  // of a moment; for a stretch of the log, the present step
	byTime bool
	eyes   narrate.Eyes
	ahead  time.Duration // how far the frames should reach, to play without waiting

	from, to int64  // a stretch of the log
	phrase   string // a search
}

// readQuestion reads step or timeNs, as, aheadNs, from, to and q. All are optional.
func readQuestion(query url.Values) (q question, err error) {
	number := func(key string, bits int) int64 {
		n, bad := strconv.ParseInt(query.Get(key), 10, bits)
		if bad != nil && query.Has(key) {
			err = errors.Join(err, fmt.Errorf("%s is not a whole number of %d bits", key, bits))
		}
		return n
	}
	q.byTime = query.Has("timeNs")
	q.place = place{Step: max(number("step", 64), 0), Time: time.Duration(max(number("timeNs", 64), 0))}
	q.eyes = narrate.Eyes{Whole: !query.Has("as"), Viewer: framework.PlayerID(number("as", 32))}
	q.ahead, q.from, q.to = time.Duration(number("aheadNs", 64)), max(number("from", 64), 0), number("to", 64)
	if q.phrase = query.Get("q"); len(q.phrase) > maxPhraseBytes {
		err = errors.Join(err, fmt.Errorf("a search has at most %d bytes", maxPhraseBytes))
	}
	return q, err
}
