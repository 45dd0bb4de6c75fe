package host_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/protocol"
)

// witness is a viewer at a table, with all that it was sent over any connection.
type witness struct {
	*peer
	seat   doudizhu.Seat
	frames []protocol.Frame
	view   doudizhu.View
}

// listen takes in what has come, and returns the last answer among it.
func (w *witness) listen() (answer protocol.Answer) {
	frames, _ := w.rest()
	w.frames = append(w.frames, frames...)
	for _, f := range frames {
		switch m, _ := protocol.DecodeControl(f); m := m.(type) {
		case protocol.Entered:
			w.Entered, w.seq = m, m.LastSeq
		case protocol.Answer:
			answer = m
		case protocol.View:
			var err error
			w.view, err = doudizhu.DecodeView(m.State)
			must(w.t, err)
		}
	}
	return answer
}

func (w *witness) try(c doudizhu.Command) protocol.Answer {
	m := c.Message()
	w.command(true, m.Opcode, string(m.Payload))
	return w.listen()
}

func (w *witness) reconnect(r *rig, away time.Duration) {
	old, request := w.Entered, protocol.Control(protocol.Resume{Token: w.Token})
	if w.seat == doudizhu.NoSeat {
		request = protocol.Join{Mode: protocol.JoinWatch, Code: w.RoomID}
	}
	w.listen()
	w.drop()
	pass(away)
	w.peer = r.connect()
	w.send(protocol.Hello{Version: 1})
	w.send(protocol.Resume{Token: "wrong"})
	w.write(protocol.AppendFrame(nil, protocol.Frame{Opcode: protocol.OpCommand}))
	w.send(request)
	w.listen()
	equal(w.t, "room", w.RoomID, old.RoomID)
}

// probe plays each card that the viewer cannot see. The refusals must not tell
// those of one hand from those of the other.
func (w *witness) probe() {
	refusals := map[string]bool{}
	for _, card := range (cards.Deck &^ w.view.Hand).Cards() {
		answer := w.try(doudizhu.Command{Kind: doudizhu.Play, Round: w.view.Round, Move: w.view.Move, Cards: []cards.Card{card}})
		equal(w.t, "code", answer.Code, doudizhu.CodeNotYourCard)
		refusals[answer.Text] = true
		pass(10 * time.Millisecond)
	}
	if len(refusals) != 1 {
		w.t.Fatalf("the refusals differ: %v", refusals)
	}
}

func TestNoByteGivesAwayADouDizhuSecret(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir()}
		r := serve(t, opts, doudizhu.Game())
		var all []*witness
		for seat := range doudizhu.Seat(3) {
			w := &witness{peer: r.greet(""), seat: seat}
			w.send(protocol.Join{GameID: "doudizhu", Version: 1})
			w.listen()
			all = append(all, w)
		}
		watcher := &witness{peer: r.greet(""), seat: doudizhu.NoSeat}
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: all[2].RoomID})
		all = append(all, watcher)
		probes := 0
		for turn := 0; watcher.view.Phase != doudizhu.Finished; turn++ {
			switch pass(100 * time.Millisecond); {
			case turn == 8:
				must(t, r.Close())
				r = serve(t, opts, doudizhu.Game())
				for _, w := range all {
					w.reconnect(r, 0)
				}
			case turn == 10:
				all[0].reconnect(r, 17*time.Second) // a bot has the seat meanwhile
			case turn > 0:
				all[turn%4].reconnect(r, 0)
			}
			for _, w := range all {
				w.listen()
			}
			for _, w := range all {
				if !w.view.MyTurn() {
					w.try(doudizhu.Command{Kind: doudizhu.Bid, Bid: 9})
				}
			}
			w := all[watcher.view.Turn]
			if w.view.Phase == doudizhu.Playing && probes < 3 {
				w.probe()
				probes++
			}
			w.try(doudizhu.Suggest(w.view))
			watcher.listen()
		}
		equal(t, "probes", probes, 3)
		all[1].reconnect(r, 0) // to a room that has ended

		states, secret := replayTable(t, files(t, opts.DataDir, "recordings")[0])
		for _, w := range all {
			w.listen()
			w.checkFrames(states)
			w.checkBytes(states, secret, all)
		}
	})
}

func replayTable(t *testing.T, path string) (states []doudizhu.State, secret [32]byte) {
	data, err := os.ReadFile(path)
	must(t, err)
	game := framework.Observe(doudizhu.Game(), func(tr framework.Transition[doudizhu.State, doudizhu.Command, doudizhu.Event]) {
		states = append(states, tr.State)
	})
	summary, err := replay.Verify(game, bytes.NewReader(data))
	must(t, err)
	return states, summary.Header.Config.Secret
}

// checkFrames accounts for every byte: each frame is exactly one known message,
// and the cards in it are the viewer's own or on the table.
func (w *witness) checkFrames(states []doudizhu.State) {
	t, last := w.t, states[len(states)-1]
	public := last.Kitty | last.Played[0] | last.Played[1] | last.Played[2]
	for _, f := range w.frames {
		if f.Channel == protocol.ChannelGame {
			event, err := doudizhu.DecodeEvent(framework.Message{Opcode: f.Opcode, Payload: f.Payload})
			must(t, err)
			equal(t, "hidden cards in "+event.String(), event.Cards&^public, 0)
			continue
		}
		m, err := protocol.DecodeControl(f)
		must(t, err)
		equal(t, "payload", string(f.Payload), string(m.Append(nil)))
		view, ok := m.(protocol.View)
		if !ok {
			continue
		}
		v, err := doudizhu.DecodeView(view.State)
		must(t, err)
		known := false
		for _, s := range states {
			known = known || s.Table == v.Table && (w.seat == doudizhu.NoSeat && v.Hand == 0 || w.seat >= 0 && v.Hand == s.Hands[w.seat])
		}
		if !known || v.Seat != w.seat {
			t.Fatalf("seat %d was sent %+v", w.seat, v)
		}
	}
}

func (w *witness) checkBytes(states []doudizhu.State, secret [32]byte, all []*witness) {
	var sent []byte
	for _, f := range w.frames {
		sent = protocol.AppendFrame(sent, f)
	}
	var forbidden [][]byte
	for i := range len(secret) - 7 {
		forbidden = append(forbidden, secret[i:i+8])
	}
	for _, other := range all[:3] {
		if other == w {
			equal(w.t, "its own token was sent", bytes.Contains(sent, []byte(w.Token)), true)
			continue
		}
		forbidden = append(forbidden, []byte(other.Token))
		for _, s := range states {
			// A hand of a few cards is mostly zeros, and the winner's ends up on the table.
			if hand := s.Hands[other.seat]; hand.Len() > 12 && hand != states[len(states)-1].Played[other.seat] {
				forbidden = append(forbidden, binary.LittleEndian.AppendUint64(nil, uint64(hand))[:7], binary.AppendUvarint(nil, uint64(hand)), []byte(hand.String()))
			}
		}
	}
	for _, part := range forbidden {
		if bytes.Contains(sent, part) {
			w.t.Fatalf("seat %d was sent %x", w.seat, part)
		}
	}
}
