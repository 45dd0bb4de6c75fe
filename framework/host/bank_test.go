package host_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/protocol"
)

var anyCash = protocol.Join{GameID: "cash", Version: 1}

// cashGame has no bots, so that only a test moves its chips.
func cashGame() framework.Game {
	game := cashtable.Game()
	game.NewBot, game.MinPlayers, game.MaxPlayers = nil, 1, 3
	return game
}

// bank is a server that keeps the chips of the cash table, and fails the test if the
// host breaks a promise about notices. It outlives hosts, as a database would.
type bank struct {
	t       *testing.T
	mu      sync.Mutex
	won     map[string]int64 // by each user; the house is ""
	tables  map[string]*account
	lines   []string
	trouble func(ctx context.Context, n host.Notice, taken bool) error // before and after taking a notice
}

// account is what the bank knows of one room.
type account struct {
	chips    int64
	last     uint64
	lastLine string
	reply    framework.Message
	refusal  error
	seated   map[framework.PlayerID]bool
	end      host.NoticeKind
	recorded bool
}

func newBank(t *testing.T) *bank {
	return &bank{t: t, won: map[string]int64{}, tables: map[string]*account{}}
}

func (b *bank) options() host.Options {
	return host.Options{Authenticate: userByName, OnNotice: b.notice, Limits: host.Limits{BotWait: time.Millisecond}}
}

func (b *bank) setTrouble(trouble func(ctx context.Context, n host.Notice, taken bool) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trouble = trouble
}

// goDown has every notice fail.
func (b *bank) goDown() {
	b.setTrouble(func(context.Context, host.Notice, bool) error { return errors.New("the database is down") })
}

func (b *bank) notice(ctx context.Context, n host.Notice) (framework.Message, error) {
	b.mu.Lock()
	trouble := b.trouble
	b.mu.Unlock()
	if n.Recording != nil {
		// Reading fails when the host is killed just now.
		if _, err := replay.NewReader(n.Recording); err != nil {
			return framework.Message{}, err
		}
	}
	if trouble == nil {
		return b.take(n)
	}
	if err := trouble(ctx, n, false); err != nil {
		return framework.Message{}, err
	}
	reply, refusal := b.take(n)
	return reply, cmp.Or(trouble(ctx, n, true), refusal)
}

func lineOf(n host.Notice) string {
	line := strings.TrimSpace(fmt.Sprint(n.Kind, " ", n.Seat.User))
	switch n.Kind {
	case host.NoticeAsk:
		line += fmt.Sprint(" ", map[uint16]string{cashtable.OpBuyIn: "buys", cashtable.OpCashOut: "takes"}[n.Ask.Opcode], " ", cashtable.Amount(n.Ask.Message))
	case host.NoticeSeatEnded:
		line += " " + n.Why.String()
	case host.NoticeEnded, host.NoticeLost:
		for _, r := range n.Unreceived {
			line += fmt.Sprint(" without ", r.Ask.Number)
		}
	}
	return line
}

func (b *bank) take(n host.Notice) (framework.Message, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	a, line := b.tables[n.Room.ID], lineOf(n)
	if a == nil {
		a = &account{seated: map[framework.PlayerID]bool{}}
		b.tables[n.Room.ID] = a
	}
	switch {
	case n.Number == a.last && line == a.lastLine:
		return a.reply, a.refusal
	case n.Number != a.last+1, (n.Kind == host.NoticeStarted) != (n.Number == 1), (n.Kind == host.NoticeRecorded) != (a.end != 0):
		b.t.Errorf("room %s: %d %q follows %d %q", n.Room.ID, n.Number, line, a.last, a.lastLine)
	}
	a.last, a.lastLine, b.lines = n.Number, line, append(b.lines, line)
	a.reply, a.refusal = framework.Message{}, nil
	switch n.Kind {
	case host.NoticeSeated, host.NoticeSeatEnded:
		if seated := n.Kind == host.NoticeSeated; a.seated[n.Seat.ID] == seated {
			b.t.Errorf("room %s: %q is out of place", n.Room.ID, line)
		}
		a.seated[n.Seat.ID] = n.Kind == host.NoticeSeated
	case host.NoticeAsk:
		b.answer(a, n)
	case host.NoticeEnded, host.NoticeLost:
		b.settle(a, n)
	case host.NoticeRecorded:
		a.recorded = n.Recording != nil
	}
	return a.reply, a.refusal
}

const (
	credit      = 300 // that a user may lose
	codeNoChips = 9
)

func (b *bank) pay(a *account, user string, chips int64) {
	a.chips, b.won[user] = a.chips-chips, b.won[user]+chips
}

func (b *bank) answer(a *account, n host.Notice) {
	switch user, amount := n.Seat.User, cashtable.Amount(n.Ask.Message); {
	case n.Ask.Opcode == cashtable.OpCashOut:
		b.pay(a, user, amount)
	case user != "" && b.won[user]-amount < -credit:
		a.refusal = framework.Refuse(codeNoChips, "no chips")
	default:
		b.pay(a, user, -amount)
		a.reply = n.Ask.Message
	}
}

func (b *bank) settle(a *account, n host.Notice) {
	a.end = n.Kind
	users := map[framework.PlayerID]string{}
	for _, s := range n.Room.Seats {
		users[s.ID] = s.User
		if n.Kind == host.NoticeEnded && !s.IsAI && a.seated[s.ID] == s.Left {
			b.t.Errorf("room %s ends with %+v, of which no notice told", n.Room.ID, s)
		}
	}
	for _, r := range n.Unreceived {
		if r.Ask.Opcode == cashtable.OpBuyIn && r.Refusal == nil {
			b.pay(a, users[r.Ask.Player], cashtable.Amount(r.Message))
		}
	}
	for _, s := range n.Result.Standings {
		b.pay(a, users[s.Player], s.Score)
	}
	if a.chips < 0 || a.chips > 0 && n.Kind == host.NoticeEnded {
		b.t.Errorf("room %s is %v with %d chips unaccounted for", n.Room.ID, n.Kind, a.chips)
	}
	b.pay(a, "", a.chips) // what a lost room had
}

// heard lets things settle, and wants these lines since the last call.
func (b *bank) heard(want string) {
	b.t.Helper()
	synctest.Wait()
	b.mu.Lock()
	got := strings.Join(b.lines, ", ")
	b.lines = nil
	b.mu.Unlock()
	equal(b.t, "the notices", got, want)
}

// sit returns a player who has a seat at a cash table.
func (r *rig) sit(name string) *peer {
	r.t.Helper()
	p := r.greet(name)
	p.send(anyCash)
	p.enter()
	synctest.Wait()
	return p
}

// dismissed wants the end of the player's seat.
func (p *peer) dismissed(reason framework.SeatEnd, code int32) {
	p.t.Helper()
	got := await[protocol.Dismissed](p)
	equal(p.t, "the dismissal", fmt.Sprint(got.Player, framework.SeatEnd(got.Reason), got.Code), fmt.Sprint(p.Self, reason, code))
	equal(p.t, "the result", framework.EndReason(next[protocol.Result](p).Reason), framework.EndExited)
}

func (r *rig) stateOf(id string) string {
	r.t.Helper()
	synctest.Wait()
	text, err := r.StateText(r.t.Context(), id)
	must(r.t, err)
	return text
}
