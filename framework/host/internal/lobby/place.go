package lobby

import (
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
)

func (l *Lobby) register(m *member) {
	l.members[m.Peer] = m
	if m.Token != "" {
		l.tokens[message.HashToken(m.Token)] = m
	}
	if m.Reclaim {
		l.reclaimers[m.reservation()] = m
	}
}

func (m *member) reservation() directory.Reservation {
	return directory.Reservation{User: m.User, Game: m.game}
}

func (l *Lobby) unregister(m *member) {
	delete(l.members, m.Peer)
	delete(l.tokens, message.HashToken(m.Token))
	if l.reclaimers[m.reservation()] == m {
		delete(l.reclaimers, m.reservation())
	}
}

// remove takes a connected player or spectator out of their queue or private room.
func (l *Lobby) remove(m *member) {
	if m.entry != nil {
		m.entry.queue.remove(m.entry)
	} else {
		l.unregister(m)
		m.room.remove(m)
	}
}

// Cancel is told that a peer has Left or Dropped. A player who has dropped can
// get her place back for a while. She is matched with nobody meanwhile: her
// client may never return, or may not know of tokens and ask anew.
func (l *Lobby) Cancel(peer message.Peer, how framework.Presence) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m := l.members[peer]
	if m == nil {
		return
	}
	keep := how == framework.Dropped && m.Token != "" && !m.TokenUnknown
	if keep && m.room != nil {
		m.room.away++
	}
	l.remove(m)
	if keep {
		l.keepPlace(m)
	}
}

func (l *Lobby) keepPlace(m *member) {
	hash := message.HashToken(m.Token)
	l.tokens[hash], m.Peer = m, nil
	if m.Reclaim {
		l.reclaimers[m.reservation()] = m
	}
	l.cfg.Quota.Hold(m.Account)
	keep := l.cfg.KeepPlace
	if m.room != nil && len(m.room.players) == 0 {
		keep = l.cfg.KeepCode // on a phone, she has left the game to send the code to her friends
	}
	m.expiry = time.AfterFunc(keep, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.tokens[hash] == m {
			l.giveUpPlace(m)
		}
	})
}

// giveUpPlace forgets a player who is away.
func (l *Lobby) giveUpPlace(m *member) {
	l.endAbsence(m)
	if m.room != nil {
		m.room.closeIfEmpty()
	}
}

func (l *Lobby) endAbsence(m *member) {
	m.expiry.Stop()
	l.unregister(m)
	l.cfg.Quota.Release(m.Account)
	if m.room != nil {
		m.room.away--
	}
}

func (l *Lobby) findByToken(token, user string) *member {
	if m := l.tokens[message.HashToken(token)]; m != nil && (m.User == "" || m.User == user) {
		return m
	}
	return nil
}

// Withdraw gives up the place that a token opens, if there is one here.
func (l *Lobby) Withdraw(token, user string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m := l.findByToken(token, user); m != nil {
		l.withdraw(m)
	}
}

func (l *Lobby) withdraw(m *member) {
	if m.Peer == nil {
		l.giveUpPlace(m)
	} else {
		m.Peer.Replace()
		l.remove(m)
	}
}

// Resume gives a ticket the place that its token opens, and reports false if
// there is none here.
func (l *Lobby) Resume(t message.Ticket) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch m := l.findByToken(t.Token, t.User); {
	case m == nil:
		return false
	case !t.Peer.Active():
	case m.Peer != nil && t.OnlyIfFree && m.Peer.Active():
		t.Peer.Fail(message.SeatTaken)
	case m.Peer != nil:
		m.Peer.Replace()
		delete(l.members, m.Peer)
		m.Peer = t.Peer
		l.register(m)
		if m.entry != nil {
			m.entry.queue.sendStatus(m)
		} else {
			m.room.sendStatus(m, m.room.status())
		}
	case m.room != nil && m.room.closed:
		return false
	default:
		l.rejoin(m, t.Peer)
	}
	return true
}

// rejoin makes a new member, so that the old one's expiry cannot hit it.
func (l *Lobby) rejoin(away *member, peer message.Peer) {
	l.endAbsence(away)
	m := &member{Ticket: away.Ticket, game: away.game, joinedAt: away.joinedAt}
	m.Peer = peer
	if g := away.room; g != nil {
		g.addPlayer(m)
	} else {
		l.enqueue(m)
	}
}
