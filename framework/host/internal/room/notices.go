package room

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/protocol"
)

var (
	refusalBacklog = message.Refuse(protocol.CodeBusy, "the server is behind with this room's notices")
	refusalNoHook  = message.Refuse(protocol.CodeUnavailable, "the server answers no asks")

	errReportedOver = errors.New("the server has been told that the room is over")
)

// unsentAsk is an ask that has no notice, and that the host itself will refuse.
type unsentAsk struct {
	ask      framework.Ask
	refuseAt time.Time
}

// askPause keeps a game that answers each of the host's refusals with the same ask
// from spinning.
const askPause = time.Second

// openNotices gives the room an outbox, if it has none and the server listens.
func (r *room) openNotices() {
	if r.notices != nil || !r.cfg.Dispatcher.HasHook() {
		return
	}
	r.notices = r.cfg.Dispatcher.Open(&store.Notices{Room: r.noticeHeader()}, r.stored, r.inbox.wakeUp)
}

// openFoundNotices takes over the notices that an earlier host has left, if any.
func (r *room) openFoundNotices() {
	a := r.adoption
	found := a.found.Notices
	if found == nil {
		return
	}
	if !r.cfg.Dispatcher.HasHook() {
		r.log.Warn("the room's notices wait for a host that has OnNotice")
	}
	if found.Room.ID == "" { // the file is damaged from its first entry
		found.Room = r.noticeHeader()
		if a.header != nil {
			found.Room.ContentHash, found.Room.Params = a.header.ContentHash, a.header.Config.Params
		}
	}
	r.notices, a.found.Notices = r.cfg.Dispatcher.Open(found, r.stored, r.inbox.wakeUp), nil
}

func (r *room) noticeHeader() message.RoomInfo {
	header := message.RoomInfo{ID: r.id, Code: r.code, Queue: r.queue, Game: r.key, Params: r.params}
	if r.game != nil {
		header.ContentHash = r.game.ContentHash
	}
	return header
}

// noticeSpace is how many more notices may wait, and bytes of asks. A room's start
// alone can give each player a notice and an ask.
func (r *room) noticeSpace() (notices, bytes int) {
	if r.notices == nil {
		return 0, 0
	}
	return r.notices.Space(min(r.cfg.Notices, math.MaxInt32/2) + 2*r.game.MaxPlayers)
}

func (r *room) backlogged() bool {
	notices, bytes := r.noticeSpace()
	return r.notices != nil && (notices <= 0 || bytes <= 0)
}

func (s *seat) forNotice() message.Seat {
	return message.Seat{Player: s.Player, User: s.user, Left: s.left}
}

func (r *room) seatsForNotice() []message.Seat {
	seats := make([]message.Seat, len(r.seats))
	for i, s := range r.seats {
		seats[i] = s.forNotice()
	}
	return seats
}

// firstNotices tell of the room, and of the people who are in it.
func (r *room) firstNotices() []message.Notice {
	notices := []message.Notice{{Kind: message.NoticeStarted, Seats: r.seatsForNotice()}}
	for _, s := range r.seats {
		if !s.IsAI && !s.left {
			notices = append(notices, message.Notice{Kind: message.NoticeSeated, Seat: s.forNotice()})
		}
	}
	return notices
}

// draftNotices tells the server of a step, which has not been tracked yet.
func (r *room) draftNotices(step *framework.Step) {
	if r.notices == nil {
		r.appendAskNotices(step, nil)
		return
	}
	var notices []message.Notice
	in, s := &step.Input, r.seatOf[step.Input.Player]
	if in.Kind == framework.InputStart {
		notices = r.firstNotices()
	} else if in.Presence == framework.Joined && step.Refusal == nil && !s.IsAI {
		notices = append(notices, message.Notice{Kind: message.NoticeSeated, Seat: s.forNotice()})
	}
	notices = r.appendAskNotices(step, notices)
	ended := func(s *seat, why framework.SeatEnd) {
		if !s.IsAI && !s.left {
			notices = append(notices, message.Notice{Kind: message.NoticeSeatEnded, Seat: s.forNotice(), Why: why})
			notices[len(notices)-1].Seat.Left = true
		}
	}
	if in.Presence == framework.Left {
		ended(s, s.why)
	}
	for _, d := range step.Dismissed {
		ended(r.seatOf[d.Player], d.Reason)
	}
	var received uint64
	if in.Reply != nil && step.Failure == nil && !isHostsRefusal(in.Reply.Refusal) {
		received = in.Reply.Ask.Number
	}
	if len(notices) > 0 || received != 0 {
		r.addNotices(step.Index, notices, received)
	}
}

func (r *room) addNotices(step int64, notices []message.Notice, received uint64) {
	r.notices.Add(step, notices, received)
	switch {
	case r.incomplete: // the step will never be stored, so these wait for the room's end
	case r.stored == nil && r.nothingWaits():
		r.notices.Release(step)
	default:
		b := r.draft()
		b.hasNotices = true
		b.add(effect{release: &step})
	}
	if r.game.LateJoin && r.backlogged() {
		r.seatsChanged = true
	}
}

func isHostsRefusal(r *framework.Refusal) bool {
	return r != nil && (*r == *refusalBacklog || *r == *refusalNoHook)
}

// appendAskNotices appends a notice for each ask that there is space for. After the last step
// the game can hear of no refusal, so then all go to the server.
func (r *room) appendAskNotices(step *framework.Step, notices []message.Notice) []message.Notice {
	last := step.Result != nil && r.notices != nil
	if len(step.Asks) == 0 && !last {
		return notices
	}
	add := func(ask framework.Ask) {
		n := message.Notice{Kind: message.NoticeAsk, Ask: ask}
		if s := r.seatOf[ask.Player]; s != nil {
			n.Seat = s.forNotice()
		}
		notices = append(notices, n)
	}
	if last {
		for _, u := range r.unsentAsks {
			add(u.ask)
		}
		r.unsentAsks = nil
	}
	refuseAt := time.Now()
	if reply := step.Input.Reply; reply != nil && isHostsRefusal(reply.Refusal) {
		refuseAt = refuseAt.Add(askPause)
	}
	space, bytes := r.noticeSpace()
	for _, ask := range step.Asks {
		if last || len(notices) < space && bytes > 0 {
			add(ask)
			bytes -= len(ask.Payload)
		} else {
			r.unsentAsks, r.due = append(r.unsentAsks, unsentAsk{ask, refuseAt}), earlier(r.due, refuseAt)
		}
	}
	return notices
}

func (r *room) refuseAsks(now time.Time) {
	refusal := refusalBacklog
	if r.notices == nil {
		refusal = refusalNoHook
	}
	// Any of these steps may be the last, which takes over the asks that are left.
	for i := 0; i < len(r.unsentAsks) && !r.over(); {
		if u := r.unsentAsks[i]; u.refuseAt.After(now) {
			i++
		} else {
			r.unsentAsks = slices.Delete(r.unsentAsks, i, i+1)
			r.applyReply(&framework.Reply{Ask: u.ask, Refusal: refusal})
		}
	}
}

// applyServerInput gives the game the embedding server's replies, and any drain warning.
func (r *room) applyServerInput() {
	if r.notices != nil && r.notices.TakeNews() {
		for _, reply := range r.notices.Unreceived() {
			r.applyReply(&reply)
		}
		// The backlog may have cleared.
		r.seatsChanged = r.seatsChanged || r.freeSeats() > 0 && r.summary.Load().free == 0
	}
	r.warnOfDrain()
}

func (r *room) applyReply(reply *framework.Reply) {
	if r.over() {
		return
	}
	if step, err := r.match.Apply(input{Kind: framework.InputReply, Reply: reply}); err != nil {
		r.log.Error("a reply was dropped", "ask", reply.Ask.Number, "error", err)
	} else {
		r.recordAndSend(step)
	}
}

// restoreNotices makes the notices agree with a match that has been restored up to a
// step. A room from a host without the hook begins its notices here.
func (r *room) restoreNotices(lastStep int64) error {
	var known map[uint64]bool
	r.openNotices()
	if r.notices != nil {
		if r.notices.Closed() && !r.over() {
			return errReportedOver
		}
		r.notices.Rewind(lastStep)
		if r.notices.Empty() {
			r.notices.Add(lastStep, r.firstNotices(), 0)
		}
		if err := r.retryRestore(r.notices.Store, neverFinal); err != nil {
			return err
		}
		known = r.notices.Asks()
	}
	for _, ask := range r.match.OpenAsks() {
		if !known[ask.Number] {
			r.unsentAsks = append(r.unsentAsks, unsentAsk{ask, time.Now()})
		}
	}
	return nil
}

// closeNotices tells the server how the room has ended, and reports whether that is
// stored.
func (r *room) closeNotices() bool {
	if r.adoption != nil && !r.adoption.archived() && r.key.ID != "" {
		r.openNotices()
	}
	if r.notices == nil {
		return true
	}
	var last []message.Notice
	if r.notices.Empty() {
		last = r.firstNotices()
	}
	end := message.Notice{Kind: message.NoticeLost, Seats: r.seatsForNotice()}
	if r.match != nil && r.result != nil && !r.gameFailed {
		end.Kind, end.Result = message.NoticeEnded, r.result
	}
	if r.fault != nil {
		end.Fault = r.fault.Error()
	}
	err := r.notices.Close(append(last, end))
	if err != nil {
		r.log.Error("the room's last notices are not stored yet, so its recording stays among the running", "error", err)
	}
	return err == nil
}
