package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// A guest sees a result a moment before the ledger does. If she plays again at once, admit
// waits for the ledger this long, and looks this often.
const settleWait, settlePoll = 2 * time.Second, 50 * time.Millisecond

// admit lets guests choose a stake that they can afford. Private rooms play for nothing.
func (p *parlour) admit(ctx context.Context, req *host.Request) error {
	select {
	case <-p.ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	req.Reclaim = true // a guest who has a seat goes back to it, from any device
	if req.Mode != protocol.JoinQueue {
		return nil
	}
	req.Queue = cmp.Or(strings.ToLower(req.Join.Queue), "low")
	stake, known := stakes[req.Queue]
	switch {
	case !known && req.Queue != seatQueue:
		return framework.Refuse(protocol.CodeInvalid, "the queues are low, middle and high")
	case len(p.rooms.Seats(req.User)) > 0:
		req.Queue, req.Join.Queue = "", "" // should her seat end just now, she plays for nothing
		return nil
	case req.Queue == seatQueue:
		return framework.Refuse(codeNoTable, "you no longer have a seat at that table")
	}
	unavailable := framework.Refuse(protocol.CodeUnavailable, "the chips cannot be counted just now; try again")
	unsettled, err := p.hasUnsettledTable(ctx, req.User)
	if err != nil {
		return unavailable
	}
	if unsettled {
		return framework.Refuse(codeUnsettled, "your chips are still riding on your last table; try again when its match is over")
	}
	chips, err := p.ledger.balance(ctx, req.User)
	if err != nil {
		return unavailable
	}
	if chips < minPoints*stake {
		return framework.Refuse(codeTooPoor, "this table needs %d chips, not %d", minPoints*stake, chips)
	}
	return nil
}

// hasUnsettledTable reports whether a guest without a seat has a table that is not settled. Bombs
// can make that table cost all that she has, so none of her chips are free for another.
func (p *parlour) hasUnsettledTable(ctx context.Context, user string) (bool, error) {
	for waited := time.Duration(0); ; waited += settlePoll {
		tables, err := p.ledger.unsettled(ctx, user)
		if err != nil || len(tables) == 0 {
			return false, err
		}
		if room, _ := p.rooms.Room(tables[0]); room.Stage == host.StageRunning || waited >= settleWait {
			return true, nil
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(settlePoll):
		}
	}
}
