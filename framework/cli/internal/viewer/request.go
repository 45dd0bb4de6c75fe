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

// request is what the page asks for.
type request struct {
	place       // of a moment; for a range of the log, the current step
	byTime      bool
	perspective narrate.Perspective
	ahead       time.Duration // how far the frames should reach, to play without waiting

	from, to int64  // a range of the log
	phrase   string // a search
}

// parseRequest reads step or timeNs, as, aheadNs, from, to and q. All are optional.
func parseRequest(query url.Values) (q request, err error) {
	number := func(key string, bits int) int64 {
		n, bad := strconv.ParseInt(query.Get(key), 10, bits)
		if bad != nil && query.Has(key) {
			err = errors.Join(err, fmt.Errorf("%s is not a whole number of %d bits", key, bits))
		}
		return n
	}
	q.byTime = query.Has("timeNs")
	q.place = place{Step: max(number("step", 64), 0), Time: time.Duration(max(number("timeNs", 64), 0))}
	q.perspective = narrate.Perspective{All: !query.Has("as"), Viewer: framework.PlayerID(number("as", 32))}
	q.ahead, q.from, q.to = time.Duration(number("aheadNs", 64)), max(number("from", 64), 0), number("to", 64)
	q.phrase = query.Get("q")
	if len(q.phrase) > maxPhraseBytes {
		err = errors.Join(err, fmt.Errorf("a search has at most %d bytes", maxPhraseBytes))
	}
	return q, err
}
