package notice

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// maxReplyBytes is the most that a match takes in one input.
const maxReplyBytes = 1 << 20

// startSending gives the outbox a goroutine for as long as it has work. The caller holds
// b.mu, as for nextTask.
func (b *Outbox) startSending() {
	if !b.sending && b.stopped == nil && b.dispatcher.HasHook() && b.nextTask() != nil {
		b.sending = b.dispatcher.startSender(b.send)
	}
}

func (b *Outbox) send() {
	for {
		b.mu.Lock()
		task := b.nextTask()
		b.sending = task != nil
		if !b.sending && b.stopped != nil {
			close(b.stopped)
		}
		b.mu.Unlock()
		if task == nil || !b.dispatcher.retry(b.ctx, task, b.reportFailure) {
			return
		}
	}
}

// nextTask returns nil if the outbox must wait for its room. A notice's acceptance is stored before
// the next is delivered, so that a crash cannot repeat it after a later one.
func (b *Outbox) nextTask() func() error {
	switch s := b.state; {
	case b.recording == boxDone:
	case s.Closed != b.closeStored || b.log != nil && s.Given != b.givenStored:
		return b.Store
	case b.stopped != nil:
	case len(s.Pending) > 0 && (s.Closed || s.Pending[0].Step <= b.released):
		n := s.Pending[0]
		return func() error { return b.deliver(n) }
	case len(s.Pending) == 0 && s.Closed && b.recording != recordingOpen:
		return b.deliverRecording
	}
	return nil
}

func (b *Outbox) reportFailure(err error) {
	if p := b.dispatcher; b.ctx.Err() == nil {
		p.cfg.Counts.NoticeFailures.Add(1)
		report.Failure(p.cfg.Log.With("room", b.state.Room.ID), "a notice failed, and is tried again", err)
	}
}

// callHook returns a refusal as the reply. Any other failure is an error, and is retried.
func (b *Outbox) callHook(l Delivery) (reply framework.Reply, err error) {
	ctx, cancel := context.WithTimeout(b.ctx, b.dispatcher.cfg.Timeout)
	defer cancel()
	err = framework.Guard(func() (err error) { reply.Message, err = b.dispatcher.cfg.Hook(ctx, l); return err })
	if refusal, ok := message.RefusalIn(err); refusal != nil {
		return framework.Reply{Refusal: refusal}, nil
	} else if ok {
		err = nil
	}
	if err == nil && l.Kind == message.NoticeAsk && len(reply.Payload) > maxReplyBytes {
		err = fmt.Errorf("a reply of %d bytes, limit %d", len(reply.Payload), maxReplyBytes)
	}
	if err != nil {
		return reply, fmt.Errorf("number %d: %w", l.Number, err)
	}
	return reply, nil
}

func (b *Outbox) deliver(n message.Notice) error {
	l := Delivery{Notice: n, Room: b.state.Room}
	l.Room.Seats, l.Room.Stage = n.Seats, message.Running
	if n.Kind == message.NoticeEnded || n.Kind == message.NoticeLost {
		l.Room.Stage, l.Unreceived = message.Ended, b.Unreceived()
	}
	if n.Fault != "" {
		l.Room.Err = errors.New(n.Fault)
	}
	reply, err := b.callHook(l)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state.MarkGiven(n.Number)
	b.addPending(&n, -1)
	if n.Kind == message.NoticeAsk {
		reply.Ask = n.Ask
		b.state.Replies, b.dirty = append(b.state.Replies, store.Reply{Reply: *reply.Clone()}), true
	}
	b.hasNews.Store(true)
	if b.wake != nil {
		b.wake()
	}
	return nil
}

// deliverRecording is the outbox's last task. NoticeRecorded is never stored: it is due for as long
// as a room with a filed recording still has its notices in the store.
func (b *Outbox) deliverRecording() error {
	b.mu.Lock()
	isFiled, number := b.recording == recordingFiled && b.log != nil, b.state.Given+1
	b.mu.Unlock()
	if isFiled {
		recording, location, err := b.log.OpenComplete()
		if err == nil {
			l := Delivery{Notice: message.Notice{Kind: message.NoticeRecorded, Number: number}, Room: b.state.Room, Recording: recording}
			l.Room.Stage, l.Room.Recording = message.Ended, location
			_, err = b.callHook(l)
			_ = recording.Close() // it was only read
		} else if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err != nil {
			return err
		}
	}
	b.writing.Lock()
	defer b.writing.Unlock()
	if isFiled {
		if err := b.log.DropNotices(); err != nil {
			b.dispatcher.cfg.Log.Warn("removing a room's notices failed", "room", b.state.Room.ID, "error", err)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state.Replies = nil
	b.end()
	return nil
}
