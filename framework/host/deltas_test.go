package host_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

var (
	takesAll  = protocol.Hello{Version: 1, Takes: protocol.ExtraDeltas | protocol.ExtraStandIns}
	longDiary = protocol.Join{GameID: "diary", Version: 1, Private: []byte(strings.Repeat("a long story, ", 20))}
)

func (r *rig) greetWithExtras() *peer {
	p := r.connect()
	p.send(takesAll)
	next[protocol.Welcome](p)
	return p
}

// screen follows a connection's views.
type screen struct {
	t     *testing.T
	view  protocol.View
	kinds string // W for each whole view, and d for each delta
}

func (s *screen) take(frames ...protocol.Frame) {
	s.t.Helper()
	for _, f := range frames {
		switch m, _ := protocol.DecodeControl(f); m := m.(type) {
		case protocol.View:
			m.State = []byte(string(m.State))
			s.view, s.kinds = m, s.kinds+"W"
		case protocol.Delta:
			state, err := delta.Apply(nil, s.view.State, m.State, 1<<20)
			must(s.t, err)
			s.view, s.kinds = m.After(s.view, state), s.kinds+"d"
		}
	}
}

func (s *screen) follow(p *peer) {
	frames, _ := p.rest()
	s.take(frames...)
}

func TestDeltasMakeTheViewsThatOldClientsGetWhole(t *testing.T) {
	for want, opts := range map[string]host.Options{"Wddd": {}, "WWWW": {WholeViews: true}} {
		bubble(t, func(t *testing.T) {
			r := serve(t, opts, diaryGame(1))
			ann, old, cy := r.greetWithExtras(), r.greet("old"), r.greetWithExtras()
			ann.send(longDiary)
			room := await[protocol.Entered](ann).RoomID
			screens := map[*peer]*screen{ann: {t: t}, old: {t: t}, cy: {t: t}}
			for _, p := range []*peer{old, cy} {
				p.send(protocol.Join{Mode: protocol.JoinWatch, Code: room})
			}
			for range 3 {
				pass(1234567 * time.Nanosecond)
				ann.command(false, opSay, "more")
				pass(time.Second)
				for p, s := range screens {
					s.follow(p)
				}
				equal(t, "the spectators' views", fmt.Sprint(screens[cy].view), fmt.Sprint(screens[old].view))
				equal(t, "the player's", fmt.Sprint(screens[ann].view.Seq, string(screens[ann].view.State)), fmt.Sprint(ann.seq, string(screens[old].view.State)))
			}
			equal(t, "kinds", screens[ann].kinds+screens[cy].kinds+screens[old].kinds, want+want+"WWWW")
		})
	}
}

func TestFirstViewOfEachEntryIsWholeAsIsOneThatIsNoLonger(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{}, diaryGame(1))
		p, s := r.greetWithExtras(), &screen{t: t}
		for _, join := range []protocol.Join{longDiary, longDiary, anyDiary} {
			p.send(join)
			await[protocol.Entered](p)
			p.command(false, opWin, "")
			s.follow(p)
		}
		equal(t, "kinds", s.kinds, "WdWdWW")
		p.send(protocol.Leave{})
		pass(time.Second)
		equal(t, "what the host holds", r.Residue(), 0)
	})
}

func TestClientThatIsFarBehindSkipsDeltas(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(1)
		game.TickRate = 1000
		r := serve(t, host.Options{Limits: host.Limits{OutboxBytes: 8 << 10}}, game)
		conn, s := r.dial(), &screen{t: t}
		defer conn.Close()
		send := func(m protocol.Control) { must(t, conn.WriteFrames(protocol.AppendControl(nil, m))) }
		send(takesAll)
		send(longDiary)
		for seq := range uint32(40) {
			pass(100 * time.Millisecond)
			send(protocol.Command{Seq: seq + 1, GameOpcode: opSay, Payload: fmt.Append(nil, seq)})
		}
		send(protocol.Command{Seq: 41, GameOpcode: opWin})
		pass(time.Millisecond)
		for {
			f, err := conn.ReadFrame(1 << 20)
			must(t, err)
			if d, _ := framework.DecodeDelivery(f); d.Result != nil {
				equal(t, "the last view", fmt.Sprint(s.view.Tick > 3990, s.view.Seq, string(s.view.State)), fmt.Sprint(true, 41, string(d.Result.Data)))
				break
			}
			s.take(f)
		}
		if len(s.kinds) > 400 || s.kinds[0] != 'W' {
			t.Fatal("views:", s.kinds)
		}
	})
}

func TestDeltasGoOnWhenARoomMoves(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	first, gate := f.add(diaryGame(1)), f.addGateway()
	p, s := gate.greetWithExtras(), &screen{t: t}
	p.send(longDiary)
	await[protocol.Entered](p)
	f.add(diaryGame(1))
	first.handOver()
	p.command(false, opSay, "moved")
	for s.view.Seq == 0 {
		s.take(p.frame())
	}
	contains(t, string(s.view.State), string(longDiary.Private), "1 says moved;")
	equal(t, "whole views", strings.Count(s.kinds, "W"), 1)
}
