package host

import (
	"context"
	"io"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/notice"
)

// NoticeKind says what a [Notice] reports. More kinds may be added, so a hook should return nil
// for those that it does not know.
type NoticeKind uint8

// The kinds of notice.
const (
	// NoticeStarted is a room's first notice. Its Room has the Seats.
	NoticeStarted NoticeKind = 1
	// NoticeSeated reports that a person has got Seat, at the start or later.
	NoticeSeated NoticeKind = 2
	// NoticeSeatEnded reports that a person's Seat has ended, and Why, while the match goes on.
	NoticeSeatEnded NoticeKind = 3
	// NoticeAsk carries the game's Ask, and the Seat that it is about. What the hook returns
	// goes back to the game.
	NoticeAsk NoticeKind = 4
	// NoticeEnded carries the game's Result, aborted or not. Its Room has the Seats.
	NoticeEnded NoticeKind = 5
	// NoticeLost comes in place of NoticeEnded when the game could give no result: it
	// has failed, or the room could not be restored. Its Room has the Seats and Err.
	NoticeLost NoticeKind = 6
	// NoticeRecorded comes last, with the Recording, if that is complete.
	NoticeRecorded NoticeKind = 7
)

// String returns the kind's name, such as "seat ended".
func (k NoticeKind) String() string {
	return nameOf(k, "started", "seated", "seat ended", "ask", "ended", "lost", "recorded")
}

// Notice is one event in a room, for Options.OnNotice. Fields that do not belong to its Kind are
// zero. The receiver may keep everything but Recording.
type Notice struct {
	_    struct{}
	Kind NoticeKind
	// Number rises within a room, from 1. With Room.ID it identifies the notice, so that one
	// which is delivered again can be recognized.
	Number uint64
	// Room always has the ID, Code, Queue, GameID, Version, ContentHash and Params.
	Room RoomInfo

	Seat Seat
	Why  framework.SeatEnd
	Ask  framework.Ask

	Result framework.Result
	// Unreceived are the replies and refusals that the game never got, in NoticeEnded and
	// NoticeLost. The result takes no account of them: pay back the buy-ins that were accepted,
	// and pay the payouts that were refused. The others need nothing.
	Unreceived []framework.Reply

	// Recording can be read until the hook returns. It holds the match's secret.
	Recording io.Reader
}

func (h *Host) onNotice(ctx context.Context, l notice.Delivery) (framework.Message, error) {
	n := Notice{Kind: NoticeKind(l.Kind), Number: l.Number, Room: publicInfo(l.Room), Why: l.Why, Ask: l.Ask, Recording: l.Recording}
	n.Ask.Payload = slices.Clone(l.Ask.Payload)
	if l.Seat.ID != 0 {
		n.Seat = publicSeat(l.Room.ID, l.Seat)
	}
	if r := l.Result; r != nil {
		n.Result = framework.Result{Reason: r.Reason, Standings: slices.Clone(r.Standings), Data: slices.Clone(r.Data)}
	}
	for i := range l.Unreceived {
		n.Unreceived = append(n.Unreceived, *l.Unreceived[i].Clone())
	}
	return h.opts.OnNotice(ctx, n)
}
