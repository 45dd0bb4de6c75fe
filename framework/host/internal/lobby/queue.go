package lobby

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/matchmaker"
	"github.com/minigame/minigame/protocol"
)

const (
	// A queue of up to smallQueue tickets runs a round of matchmaking at each change. A larger
	// one, and one whose windows widen, runs one in each roundEvery.
	smallQueue = 64
	roundEvery = 250 * time.Millisecond
)

type queueKey struct {
	game message.Game
	name string
}

// queue is the people who wait for any match of one kind. It lasts while there are any.
type queue struct {
	waitlist
	key   queueKey
	rules matchmaker.Rules
	seats int

	entries   []*entry // oldest first
	players   int
	sentTaken int // the number of seats taken, as last sent to everyone
	timer     *time.Timer
	wakeAt    time.Time // zero unless the timer is set
}

// entry is a player, or a party, in a queue.
type entry struct {
	queue    *queue
	members  []*member
	party    *privateRoom // nil for a player alone
	private  [][]byte     // of a party's members, for this queue
	since    time.Time
	rating   int32
	released bool
	// sentStart is the end of the countdown, as last sent to its players.
	sentStart time.Time
}

// queueFor returns a queue, to which the caller then adds an entry.
func (l *Lobby) queueFor(key queueKey) (*queue, *framework.Refusal) {
	if q := l.queues[key]; q != nil {
		return q, l.cfg.Rooms.Check()
	}
	lease, refusal := l.leaseForRoom(key.game)
	if refusal != nil {
		return nil, refusal
	}
	rules, err := l.cfg.Queues[key.name].For(lease.Game(), l.cfg.BotWait)
	if err != nil {
		lease.Release()
		return nil, message.Refuse(protocol.CodeInvalid, "queue %q: %v", key.name, err)
	}
	l.queues[key] = &queue{waitlist: waitlist{lobby: l, lease: lease}, key: key, rules: rules, seats: seatsOf(rules)}
	return l.queues[key], nil
}

func (q *queue) add(e *entry) {
	// A player who returns goes back to where she stood.
	q.entries = slices.Insert(q.entries, q.firstAfter(e.since), e)
	filled := q.players < q.seats && q.players+len(e.members) >= q.seats
	q.players += len(e.members)
	if filled {
		q.runRound()
	} else {
		q.scheduleRound()
	}
	if !e.released && !q.updateAll() && e.party == nil {
		q.sendStatus(e.members[0])
	}
}

func (q *queue) firstAfter(t time.Time) int {
	return sort.Search(len(q.entries), func(i int) bool { return q.entries[i].since.After(t) })
}

// remove takes an entry out. That lets no match start, so there is no round.
func (q *queue) remove(e *entry) {
	i := q.firstAfter(e.since) - 1
	for q.entries[i] != e {
		i--
	}
	q.entries = slices.Delete(q.entries, i, i+1)
	q.release(e)
	if !q.closeIfEmpty() {
		q.updateAll()
	}
}

// release ends an entry, which the caller takes off the list.
func (q *queue) release(e *entry) {
	e.released, q.players = true, q.players-len(e.members)
	if e.party != nil {
		e.party.entry = nil
		return
	}
	q.lobby.unregister(e.members[0])
	q.lobby.waiting--
	e.members[0].entry = nil
}

func (q *queue) closeIfEmpty() bool {
	if len(q.entries) == 0 {
		q.close(nil)
	}
	return q.closed
}

// close ends the queue, and refuses those who wait in it.
func (q *queue) close(why *framework.Refusal) {
	for _, e := range q.entries {
		q.refuse(e, why)
	}
	q.entries = nil
	if q.timer != nil {
		q.timer.Stop()
	}
	delete(q.lobby.queues, q.key)
	q.end()
}

// refuse takes an entry out with a refusal. A party stays in its private room.
func (q *queue) refuse(e *entry, why *framework.Refusal) {
	q.release(e)
	if e.party == nil {
		e.members[0].Peer.Fail(why)
		return
	}
	e.members[0].Peer.Decline(why)
	e.party.updateAll()
}

// scheduleRound runs a round now or, in a large queue, within roundEvery.
func (q *queue) scheduleRound() {
	if len(q.entries) <= smallQueue {
		q.runRound()
	} else {
		q.wakeIn(roundEvery)
	}
}

func (q *queue) wakeIn(d time.Duration) {
	switch at := time.Now().Add(d); {
	case !q.wakeAt.IsZero() && !q.wakeAt.After(at):
		return
	case q.timer == nil:
		q.wakeAt, q.timer = at, q.after(d, q.wake)
	default:
		q.wakeAt = at
		q.timer.Reset(d)
	}
}

func (q *queue) wake() {
	q.wakeAt = time.Time{}
	q.runRound()
	if !q.closed {
		q.updateAll()
	}
}

// runRound fills the free seats of running rooms, and then starts what matches it can.
func (q *queue) runRound() {
	l, now := q.lobby, time.Now()
	for _, e := range q.entries {
		if l.vacancies.open[q.key] == nil {
			break
		}
		if e.party == nil && l.offerToRunningRoom(e.members[0].Ticket, q.key.game) {
			q.release(e)
		}
	}
	q.dropReleased()
	tickets := make([]matchmaker.Ticket, len(q.entries))
	for i, e := range q.entries {
		tickets[i] = matchmaker.Ticket{Size: len(e.members), Rating: e.rating, Since: e.since.Sub(now)}
	}
	rules := q.rules
	overdue := len(tickets) > 0 && rules.Patience > 0 && -tickets[0].Since >= rules.Patience && q.players >= rules.MinPlayers
	if overdue && q.awaitsRoom() {
		rules.Patience, overdue = 0, false // only full matches start
		q.wakeIn(roundEvery)
	}
	if q.players >= q.seats || overdue {
		matches, _ := rules.Round(tickets, 0) // the rules and each party's size have been checked
		for _, match := range matches {
			q.startMatch(match)
		}
		q.dropReleased()
	}
	if q.closeIfEmpty() {
		return
	}
	if q.rules.Window.PerSecond > 0 {
		q.wakeIn(roundEvery)
	}
	if next := q.firstAfter(now.Add(-q.rules.Patience)); q.rules.Patience > 0 && next < len(q.entries) {
		if wait := q.entries[next].since.Add(q.rules.Patience).Sub(now); len(q.entries) <= smallQueue {
			q.wakeIn(wait)
		} else {
			q.wakeIn(max(wait, roundEvery))
		}
	}
}

func (q *queue) dropReleased() {
	q.entries = slices.DeleteFunc(q.entries, func(e *entry) bool { return e.released })
}

func (q *queue) startMatch(match matchmaker.Match) {
	l := q.lobby
	config := l.cfg.Queues[q.key.name]
	a := message.Assignment{Game: q.key.game, Queue: q.key.name, Params: config.Params, Lasting: config.PlayOut}
	for team, indexes := range match.Teams {
		before := len(a.Players)
		for _, i := range indexes {
			a.Players = append(a.Players, q.entries[i].tickets()...)
			if party := q.entries[i].party; party != nil {
				a.Spectators = append(a.Spectators, tickets(party.spectators)...)
			}
		}
		if len(config.Teams) > 0 {
			a.Teams = append(a.Teams, message.Team{Seats: config.Teams[team], People: len(a.Players) - before})
		}
	}
	refusal := l.cfg.Rooms.Start(a)
	for _, i := range slices.Concat(match.Teams...) {
		e := q.entries[i]
		if refusal != nil {
			q.refuse(e, refusal)
			continue
		}
		q.release(e)
		if e.party != nil {
			l.dropRematch(e.party.code)
			e.party.close(nil)
		}
	}
}

func (e *entry) tickets() []message.Ticket {
	all := tickets(e.members)
	for i, private := range e.private {
		t := &all[i]
		t.Private, t.Queue, t.Rating, t.Since = private, e.queue.key.name, e.rating, e.since
		t.Party, t.PartyParams = e.party.code, e.party.params
	}
	return all
}

// updateAll sends everyone the status. It reports false if it has postponed that, or nothing has
// changed.
func (q *queue) updateAll() bool {
	return q.taken() != q.sentTaken && q.throttleUpdate(len(q.entries), func() {
		q.sentTaken = q.taken()
		for _, e := range q.entries {
			if e.party == nil {
				q.sendStatus(e.members[0])
			} else if !q.startTimeOf(e).Equal(e.sentStart) {
				e.party.updateAll()
			}
		}
	})
}

func (q *queue) taken() int { return min(q.players, q.seats) }

func (q *queue) sendStatus(m *member) {
	if q.taken() != q.sentTaken {
		q.sentTaken = -1 // she has a newer count than the others, so the next update must not be skipped
	}
	m.Peer.Wait(protocol.Waiting{
		GameID: q.key.game.ID, Version: q.key.game.Version, Queue: q.key.name, Taken: uint32(q.taken()), Seats: uint32(q.seats), Token: m.Token,
		StartsInMs: m.entry.countdown(),
	})
}

// startTimeOf returns when the queue stops waiting for more players for an entry, or zero. That
// depends on the oldest entry, except in a rated queue, where older entries may never match this
// one.
func (q *queue) startTimeOf(e *entry) time.Time {
	if q.rules.Patience == 0 || max(q.players, len(e.members)) < q.rules.MinPlayers {
		return time.Time{}
	}
	if q.rules.Window == (matchmaker.Window{}) && len(q.entries) > 0 { // a party gets its status before it is added
		e = q.entries[0]
	}
	return e.since.Add(q.rules.Patience)
}

// countdown returns Waiting.StartsInMs, and records it as sent.
func (e *entry) countdown() uint32 {
	e.sentStart = e.queue.startTimeOf(e)
	return uint32(min(max(time.Until(e.sentStart).Milliseconds(), 0), math.MaxUint32))
}
