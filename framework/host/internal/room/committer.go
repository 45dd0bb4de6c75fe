package room

import (
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/notice"
	"github.com/minigame/minigame/framework/host/internal/saves"
	"github.com/minigame/minigame/framework/host/internal/store"
)

const (
	retryPause = time.Second
	// A room pauses when this much waits for the store, or this many of its steps
	// have saves waiting. Stopping the host has to wait for those.
	maxSavingSteps  = 8
	maxWaitingBytes = 4 << 20
)

// committer stores a room's batches and then lets their effects happen, on a
// goroutine of its own, so that the match goes on meanwhile. After ended is
// closed, the room's goroutine takes it over.
type committer struct {
	manager *Manager
	room    message.Room
	inbox   *inbox
	stored  store.Log      // may be nil
	notices *notice.Outbox // likewise
	log     *slog.Logger

	busy     atomic.Bool // the queue is not empty
	wake     chan struct{}
	progress chan struct{}
	ended    chan struct{}

	mu      sync.Mutex
	queue   []*batch
	bytes   int
	saving  int                 // batches with saves
	pending map[saves.Key]*save // the latest of each key that is not applied
	failing bool
	closing bool

	appended  int // batches of the queue whose records are stored
	unflushed flushList
	err       error // why it gave up
}

func startCommitter(r *room) *committer {
	c := &committer{
		manager: r.manager, room: r, inbox: &r.inbox, stored: r.stored, notices: r.notices, log: r.log, pending: map[saves.Key]*save{},
		wake: make(chan struct{}, 1), progress: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	go c.run()
	return c
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *committer) add(b *batch) {
	b.submitted = time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, b)
	c.bytes += b.size()
	c.saving += min(len(b.saves), 1)
	for _, s := range b.saves {
		c.pending[s.key] = s
	}
	c.busy.Store(true)
	signal(c.wake)
}

// behind reports whether the room must pause.
func (c *committer) behind() bool {
	if !c.busy.Load() {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failing || c.bytes > maxWaitingBytes || c.saving >= maxSavingSteps || len(c.queue) > 0 && time.Since(c.queue[0].submitted) > maxLag
}

func (c *committer) pendingValue(key saves.Key) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.pending[key]; s != nil {
		return s.value, true
	}
	return nil, false
}

// close waits until all is committed, or returns the error that prevents it.
func (c *committer) close() error {
	c.mu.Lock()
	c.closing = true
	c.mu.Unlock()
	signal(c.wake)
	<-c.ended
	return c.err
}

func (c *committer) run() {
	defer close(c.ended)
	var taken []*batch
	for closing := false; !closing && c.err == nil; {
		<-c.wake
		c.mu.Lock()
		taken, closing = append(taken, c.queue...), c.closing
		c.mu.Unlock()
		c.err = c.commit(taken)
		clear(taken)
		taken = taken[:0]
	}
}

// commit stores the batches at the front of the queue with one write, and takes
// them off it as their effects are done.
func (c *committer) commit(batches []*batch) error {
	if err := c.retry(func() error { return c.appendAll(batches) }); err != nil {
		return err
	}
	c.appended = len(batches)
	for _, b := range batches {
		for ; b.done < len(b.effects); b.done++ {
			if err := c.perform(&b.effects[b.done]); err != nil {
				return err
			}
		}
		c.unflushed.flush(c.manager)
		c.pop(b)
	}
	return nil
}

func (c *committer) appendAll(batches []*batch) error {
	if c.stored == nil {
		return nil
	}
	for _, b := range batches {
		if len(b.seats) > 0 {
			if err := c.stored.Note(store.Update{Seats: b.seats}); err != nil {
				return err
			}
			b.seats = nil
		}
	}
	if slices.ContainsFunc(batches, func(b *batch) bool { return b.hasNotices }) {
		if err := c.notices.Store(); err != nil {
			return err
		}
	}
	var records []byte
	if len(batches) == 1 {
		records = batches[0].records
	} else {
		for _, b := range batches {
			records = append(records, b.records...)
		}
	}
	if cluster := c.manager.cfg.Cluster; cluster != nil && cluster.SavesInStore {
		return c.appendSaving(records, batches)
	}
	if len(records) == 0 {
		return nil
	}
	return c.stored.Append(records)
}

// appendSaving stores steps with their saves, so that no host ever applies one late,
// over what a room elsewhere has saved since.
func (c *committer) appendSaving(records []byte, batches []*batch) error {
	var saves []store.Save
	var point store.SavePoint
	for _, b := range batches {
		for _, s := range b.saves {
			saves, point = append(saves, store.Save{Key: s.key.Name, Value: s.value}), s.point
		}
	}
	if len(records)+len(saves) == 0 {
		return nil
	}
	err := c.stored.(store.SharedLog).AppendSaving(records, saves, point)
	for _, b := range batches {
		for _, s := range b.saves {
			s.applied = err == nil
		}
	}
	return err
}

func (c *committer) pop(b *batch) {
	c.appended--
	c.mu.Lock()
	c.queue[0] = nil
	if len(c.queue) == 1 {
		c.queue = c.queue[:0] // keeps its capacity
	} else {
		c.queue = c.queue[1:]
	}
	c.bytes -= b.size()
	c.saving -= min(len(b.saves), 1)
	c.busy.Store(len(c.queue) > 0)
	c.mu.Unlock()
	signal(c.progress)
	b.recycle()
}

func (c *committer) perform(e *effect) error {
	switch {
	case e.delivery != nil:
		c.unflushed.deliver(e.peer, e.delivery)
	case e.entry != nil:
		e.peer.Enter(c.room, *e.entry)
	case e.refusal != nil:
		e.peer.Fail(e.refusal)
	case e.reply != nil:
		e.reply.done <- e.reply.err
	case e.release != nil:
		c.notices.Release(*e.release)
	case e.checkpoint != nil:
		c.unflushed.flush(c.manager)
		return c.retry(func() error { return c.stored.Note(*e.checkpoint) })
	default:
		c.unflushed.flush(c.manager)
		return c.applySave(e.save)
	}
	return nil
}

func (c *committer) applySave(s *save) error {
	if s.applied {
		c.dropPending(s)
		return nil
	}
	keeper := c.manager.cfg.Saves
	if err := c.retry(func() error { return lockAndSave(keeper, s, keeper.Save) }); err != nil {
		return err
	}
	defer keeper.Unlock(s.key)
	c.dropPending(s)
	s.applied = true
	return c.retry(func() error { return storeSavePoint(c.stored, s) })
}

func (c *committer) dropPending(s *save) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending[s.key] == s {
		delete(c.pending, s.key)
	}
}

// lockAndSave leaves the key locked if it succeeds.
func lockAndSave(keeper *saves.Keeper, s *save, write func(saves.Key, []byte) error) error {
	if err := keeper.Lock(s.key); err != nil {
		return err
	}
	err := write(s.key, s.value)
	if err != nil {
		keeper.Unlock(s.key)
	}
	return err
}

func storeSavePoint(stored store.Log, s *save) error {
	if stored == nil {
		return nil
	}
	return stored.Note(store.Update{Saved: s.point})
}

// retry tries write until it succeeds, with the room paused. It gives up after
// Config.Abandon, or when the host stops.
func (c *committer) retry(write func() error) error {
	err := write()
	if err == nil || errors.Is(err, store.ErrLost) {
		return err
	}
	m, began := c.manager, time.Now()
	m.cfg.Counts.DiskErrors.Add(1)
	c.log.Error("writing failed, and the room is paused", "error", err)
	c.setFailing(true)
	c.inbox.wakeUp()
	for err != nil && m.ctx.Err() == nil && time.Since(began) < m.cfg.Abandon {
		select {
		case <-time.After(retryPause):
		case <-m.ctx.Done():
		}
		err = write()
	}
	if err == nil {
		c.log.Info("writing works again")
		c.setFailing(false)
	}
	return err
}

func (c *committer) setFailing(failing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failing = failing
}

// salvage is the last try for what is left after the committer has given up, and
// reports what it managed. Unless the match has ended by its rules, players get only
// the result, as views and events may show steps that were never stored. Of such
// steps, only the last has its saves applied.
func (c *committer) salvage(endedByRules bool) (recorded, saved bool) {
	keeper := c.manager.cfg.Saves
	recorded, saved = c.appendAll(c.queue[c.appended:]) == nil, true
	for i, e := range c.remaining {
		switch {
		case e.save != nil:
			if stored := recorded || i < c.appended; !saved || e.save.applied || !stored && !endedByRules && !e.save.ofLastStep {
				continue
			}
			saved = lockAndSave(keeper, e.save, keeper.Save) == nil
			if saved {
				_ = storeSavePoint(c.stored, e.save) // without the note, it is at worst applied again
				keeper.Unlock(e.save.key)
			}
		case e.reply != nil:
			e.reply.done <- c.err
		case e.checkpoint == nil && e.release == nil && (e.delivery == nil || endedByRules || e.delivery.Kind == framework.DeliveryResult):
			_ = c.perform(e) // only saves and checkpoints can fail
		}
	}
	c.unflushed.flush(c.manager)
	return recorded, saved
}

// discard leaves the rest to the next host, after the committer has given up. That
// host applies the saves of a step that is stored, so such a step has not failed.
func (c *committer) discard() {
	for i, e := range c.remaining {
		switch {
		case e.reply == nil:
		case i < c.appended:
			e.reply.done <- e.reply.err
		default:
			e.reply.done <- c.err
		}
	}
}

// remaining yields the effects that are not done, each with its batch's index in the queue.
func (c *committer) remaining(yield func(int, *effect) bool) {
	for place, b := range c.queue {
		for i := b.done; i < len(b.effects); i++ {
			if !yield(place, &b.effects[i]) {
				return
			}
		}
	}
}
