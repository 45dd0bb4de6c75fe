package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
)

const ledgerTimeout, ledgerRetryPause = 10 * time.Second, time.Second

// onStart holds a table back until the ledger has it. A guest who leaves the table can then
// never ask for another before admit knows of this one.
func (p *parlour) onStart(room host.RoomInfo) {
	for stakes[room.Queue] > 0 {
		err := p.openTable(p.ctx, room)
		if err == nil {
			return
		}
		p.log.Warn("a table waits for the ledger", "room", room.ID, "error", err)
		select {
		case <-p.ctx.Done():
			return // NoticeStarted enters it later
		case <-time.After(ledgerRetryPause):
		}
	}
}

// openTable enters a table in the ledger, and calls it off if a guest has another. That takes
// two connections, of which one is admitted just as the other gets a seat and leaves it.
// It may be repeated.
func (p *parlour) openTable(ctx context.Context, room host.RoomInfo) error {
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	err := p.ledger.begin(ctx, room.ID, guestsOf(room))
	if !errors.Is(err, errSettled) {
		return err
	}
	go p.abort(room.ID) // Abort waits for the room, which may be waiting for onStart
	return nil
}

func (p *parlour) abort(roomID string) {
	select {
	case <-p.ready:
	case <-p.ctx.Done():
		return
	}
	if err := p.rooms.Abort(p.ctx, roomID, "a guest has chips riding on another table"); err != nil && !errors.Is(err, host.ErrNoRoom) {
		p.log.Warn("calling a table off failed", "room", roomID, "error", err)
	}
}

func guestsOf(room host.RoomInfo) (users []string) {
	for _, seat := range room.Seats {
		if seat.User != "" {
			users = append(users, seat.User)
		}
	}
	return users
}

// onNotice keeps the ledger in step with the tables. After an error, the host sends the notice again.
func (p *parlour) onNotice(ctx context.Context, n host.Notice) (reply framework.Message, err error) {
	stake := stakes[n.Room.Queue]
	switch {
	case stake == 0:
	case n.Kind == host.NoticeStarted:
		err = p.openTable(ctx, n.Room) // in case onStart was cut short
	case n.Kind == host.NoticeEnded:
		won := map[string]int64{}
		for _, seat := range n.Room.Seats {
			won[cmp.Or(seat.User, house)] += stake * n.Result.Standing(seat.ID).Score
		}
		err = p.ledger.settle(ctx, n.Room.ID, won)
	case n.Kind == host.NoticeLost:
		err = p.ledger.settle(ctx, n.Room.ID, nil) // nobody pays, and its guests may sit down again
	}
	return reply, err
}
