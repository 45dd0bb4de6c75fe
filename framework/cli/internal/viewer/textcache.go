package viewer

import (
	"sync"

	"github.com/minigame/minigame/framework/cli/internal/narrate"
)

const (
	maxCachedBytes = 128 << 20
	rowTextBytes   = 32 // the size of a rowText without its text
)

// rowText is the searchable text of one step.
type rowText struct {
	place
	text string
}

// textCache keeps the texts of a recording's first steps, for the perspective that was last asked
// for, so that only the first search has to replay. It is safe for concurrent use.
type textCache struct {
	limit int // in bytes

	mu          sync.Mutex
	perspective narrate.Perspective
	rows        []rowText // by step
	bytes       int
	complete    bool
}

// get returns the rows so far, which never change, and whether those are all.
func (c *textCache) get(perspective narrate.Perspective) (rows []rowText, whole bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if perspective != c.perspective {
		c.perspective, c.rows, c.bytes, c.complete = perspective, nil, 0, false
	}
	return c.rows, c.complete
}

// add keeps a row if it is the next one, and fits.
func (c *textCache) add(perspective narrate.Perspective, row rowText) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if size := c.bytes + rowTextBytes + len(row.text); perspective == c.perspective && row.Step == int64(len(c.rows)) && size <= c.limit {
		c.rows, c.bytes = append(c.rows, row), size
	}
}

// end says which step is the last.
func (c *textCache) end(perspective narrate.Perspective, last int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.complete = c.complete || perspective == c.perspective && last+1 == int64(len(c.rows))
}
