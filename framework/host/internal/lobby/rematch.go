package lobby

import (
	"time"

	"github.com/minigame/minigame/framework/host/internal/message"
)

// rematch is a code whose match has ended.
type rematch struct {
	message.Rematch
	expiry *time.Timer
}

// Rematch keeps a code for a while, so that its room can be opened anew.
func (l *Lobby) Rematch(offer message.Rematch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	l.dropRematch(offer.Code)
	r := &rematch{Rematch: offer}
	l.rematches[offer.Code] = r
	r.expiry = time.AfterFunc(l.cfg.KeepCode, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.rematches[offer.Code] == r {
			l.dropRematch(offer.Code)
		}
	})
}

func (l *Lobby) dropRematch(code string) {
	if r := l.rematches[code]; r != nil {
		r.expiry.Stop()
		delete(l.rematches, code)
	}
}

// FindRematch returns the match that has ended under a code, unless its room has been reopened.
func (l *Lobby) FindRematch(code string) (message.Rematch, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.rematches[code]; r != nil && l.private[code] == nil {
		return r.Rematch, true
	}
	return message.Rematch{}, false
}

// Reopen opens the private room of a match that has ended. It reports false if the code
// has expired, or another player has been first.
func (l *Lobby) Reopen(t message.Ticket, code string, params map[string]string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.rematches[code]
	if r == nil || l.private[code] != nil {
		return false
	}
	if !l.admitOrReclaim(t, r.Game) {
		return true
	}
	if g := l.newPrivateRoom(t, r.Game, params); g != nil {
		g.code, g.expected = l.cfg.Directory.ListCode(r.Game, code), r.People
		g.open(t)
	}
	return true
}
