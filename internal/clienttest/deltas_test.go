package clienttest

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/deltatest"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

func anyTwoViewsAsADelta(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	s.seat(p, login{})
	var encoder delta.Encoder
	var last protocol.View
	for seed := range 300 {
		pair := deltatest.Pairs().Example(seed)
		for _, state := range [][]byte{pair.Base, pair.Next} {
			next := protocol.View{Seq: last.Seq*31 + 1<<30 + 7, State: state} // which wraps
			s.send(frames(protocol.DeltaBetween(last, next, encoder.Append(nil, last.State, state))))
			p.want(fmt.Sprintf("view %x %d", state, next.Seq))
			last = next
		}
	}
}

// A client cannot go on after a delta that it has not applied, so it gets a whole view on a new link.
func damagedDeltas(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	base, unchanged := frames(protocol.View{State: []byte(deltatest.Base)}), frames(protocol.Delta{State: deltatest.Vectors[0].Delta})
	s.seat(p, login{})
	s.send(append(base, 0)) // a broken frame may have been a view
	s.send(unchanged)
	s.welcome()
	s.expect(protocol.OpResume)
	s.send(slices.Concat(entry, base, unchanged))
	for _, want := range []string{deltatest.Base, "", deltatest.Base, deltatest.Base} {
		equal(t, "the view", p.view(), want)
	}
	p.do("close")
	p.want("error closed")

	cases := []badMessage{
		{[]byte{0, byte(protocol.OpDelta), 0, 1, 0x80}, "error closed"},
		{append([]byte{0, byte(protocol.OpView), 0, 0}, unchanged...), "error closed"},
		{append([]byte{0, byte(protocol.OpRoster), 0, 0}, unchanged...), fmt.Sprintf("view %x 0", deltatest.Base)},
	}
	for _, v := range deltatest.Vectors {
		reports := fmt.Sprintf("view %x 0", v.Makes)
		if v.Refused {
			reports = "error closed"
		}
		cases = append(cases, badMessage{frames(protocol.Delta{State: v.Delta}), reports})
	}
	// This one is sound, but makes a byte more than the limit.
	piece := make([]byte, deltatest.Limit/1024)
	s.seat(p, login{reconnect: -1})
	bomb := binary.AppendVarint(nil, deltatest.Limit+1-int64(len(piece)))
	for range 1024 {
		bomb = binary.AppendUvarint(binary.AppendUvarint(bomb, uint64(len(piece))<<2), uint64(2*len(piece)-1)<<2|2) // a copy, and a move back
	}
	s.send(frames(protocol.View{State: piece}, protocol.Delta{State: append(bomb, 0)}))
	p.view()
	equal(t, "the report", words(p.receive(p.reports)), "error closed")
	p.do("close")

	for _, c := range cases {
		s.seat(p, login{reconnect: -1})
		s.send(append(base, c.message...))
		p.view()
		equal(t, fmt.Sprintf("the report of %x", c.message), words(p.receive(p.reports)), c.reports)
		if p.do("close"); c.reports != "error closed" {
			p.want("error closed")
		}
	}
}

func deltasFromAHost(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	ann, long := s.player("ann"), strings.Repeat("long ago, ", 1000)
	ann.join(request{game: "solo", private: long})
	ann.enters()
	for range 20 {
		ann.command("call", opWrite, "!")
	}
	equal(t, "the view", ann.sees(strings.Repeat("!", 20)), long+strings.Repeat("!", 20))
	if sent := s.Stats().BytesOut; sent > 2*int64(len(long)) {
		t.Fatalf("the host has sent %d bytes for 21 views of %d", sent, len(long))
	}
}
