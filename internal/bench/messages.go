package main

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"github.com/minigame/minigame/internal/bench/peers/pb"
	"github.com/minigame/minigame/internal/bench/peers/tuple"
	"github.com/minigame/minigame/protocol"
)

// messages returns every control message that has a field, MatchFound first.
func messages() []message {
	const room, token = "BM88RNZ9SE4D9WT8", "Q4T7ZK2XW5HMC3RA6YJN2DLB7E"
	players := []protocol.Player{{ID: 1, Name: "player 1"}, {ID: 2, Name: "player 2"}, {ID: 3, Name: "player 3"}, {ID: -1, Name: "bot 1", IsAI: true}}
	standings := []protocol.Standing{{Player: 1, Outcome: 1, Score: 12, Role: "landlord"}, {Player: 2, Outcome: 2, Score: -6, Role: "peasant"}, {Player: -1, Outcome: 2, Score: -6, Role: "peasant"}}
	short, long := bytes.Repeat([]byte{7}, 8), bytes.Repeat([]byte{7}, 100)
	return []message{
		sample[tuple.MatchFound, pb.MatchFound](protocol.MatchFound{RoomID: room, Version: 3, Self: 2, Players: players}),
		sample[tuple.Heartbeat, pb.Heartbeat](protocol.Heartbeat{ClientTimeMs: 1_798_000_000_000}),
		sample[tuple.MatchRequest, pb.MatchRequest](protocol.MatchRequest{GameID: "doudizhu", Version: 3}),
		sample[tuple.GameInput, pb.GameInput](protocol.GameInput{GameOpcode: 0x101, Payload: short}),
		sample[tuple.Snapshot, pb.Snapshot](protocol.Snapshot{Tick: 1200, State: long}),
		sample[tuple.RoomEnd, pb.RoomEnd](protocol.RoomEnd{Winner: 2, Result: short}),
		sample[tuple.Error, pb.Error](protocol.Error{Code: 4, Message: "it is not your turn"}),
		sample[tuple.Command, pb.Command](protocol.Command{Seq: 300, Call: true, GameOpcode: 0x101, Payload: short}),
		sample[tuple.Answer, pb.Answer](protocol.Answer{Seq: 300, Refused: true, Code: 4, Text: "it is not your turn"}),
		sample[tuple.View, pb.View](protocol.View{Tick: 1200, Time: time.Minute, Seq: 300, State: long}),
		sample[tuple.Roster, pb.Roster](protocol.Roster{Players: players}),
		sample[tuple.Result, pb.Result](protocol.Result{Reason: 1, Standings: standings, Data: short}),
		sample[tuple.Hello, pb.Hello](protocol.Hello{Version: 1, Name: "player 1", Credentials: []byte(token)}),
		sample[tuple.Welcome, pb.Welcome](protocol.Welcome{Version: 1, Name: "player 1", SilenceMs: 30_000, MaxPayload: 64 << 10}),
		sample[tuple.Join, pb.Join](protocol.Join{Mode: protocol.JoinCreate, GameID: "arena", Version: 3, Private: short, Params: map[string]string{"time": "3m", "respawn": "3s"}}),
		sample[tuple.Waiting, pb.Waiting](protocol.Waiting{GameID: "arena", Version: 3, Code: "K7QX2M", Taken: 2, Seats: 10, Owner: true, Names: []string{"player 1", "player 2"}}),
		sample[tuple.Entered, pb.Entered](protocol.Entered{RoomID: room, GameID: "arena", Version: 3, Self: 2, Token: token, LastSeq: 300, Players: players}),
		sample[tuple.Resume, pb.Resume](protocol.Resume{Token: token}),
	}
}

// jobs are what is timed of each message: the first two bare, the others in a frame.
var jobs = [...]struct {
	name string
	side func(c codec) side
}{
	{"encode", func(c codec) side { return encoding(c.encode) }},
	{"decode", func(c codec) side {
		data := c.encode(newBuffer())
		return func(n int) {
			for range n {
				must(c.decode(data))
			}
		}
	}},
	{"encode framed", func(c codec) side { return encoding(c.framed) }},
	{"decode framed", func(c codec) side {
		data := c.framed(newBuffer())
		return func(n int) {
			for range n {
				frame, _, err := protocol.DecodeFrame(data)
				must(err)
				must(c.decode(frame.Payload))
			}
		}
	}},
}

func encoding(encode func([]byte) []byte) side {
	buf := newBuffer()
	return func(n int) {
		for range n {
			encode(buf)
		}
	}
}

func codecSuite(b *bench) error {
	fmt.Fprintf(b.out, "%-28s %12s %12s %12s %12s   fastest peer / ours\n", "", codecNames[0], codecNames[1], codecNames[2], codecNames[3])
	all := messages()
	var first [len(jobs)][]cost
	worst, behind := math.Inf(1), 0
	for i, m := range all {
		if m.err != nil {
			return m.err
		}
		for j, job := range jobs {
			var sides []side
			for _, c := range m.codecs {
				sides = append(sides, job.side(c))
			}
			costs := b.race(31, 5*time.Millisecond, sides...)
			lead := min(costs[1].over(costs[0]), costs[2].over(costs[0]), costs[3].over(costs[0]))
			fmt.Fprintf(b.out, "%-28s %12v %12v %12v %12v   %.2f\n", m.name+" "+job.name, costs[0], costs[1], costs[2], costs[3], lead)
			if j%2 == 0 && costs[1].allocs+costs[2].allocs > 0 {
				return fmt.Errorf("%s %s: the harness makes a peer allocate", m.name, job.name)
			}
			if i == 0 {
				first[j] = costs
			}
			if worst = min(worst, lead); lead < 1 {
				behind++
			}
		}
	}

	size := func(peer int) float64 { return float64(len(all[0].codecs[peer].encode(newBuffer()))) }
	fmt.Fprintf(b.out, "%-28s %12v %12v %12v %12v\n", "MatchFound bytes", size(0), size(1), size(2), size(3))
	for j, targets := range [][]float64{{1.5, 2, 8}, {1.3, 2.5, 4}} {
		for i, target := range targets {
			b.atLeast(fmt.Sprintf("MatchFound %s, times as fast as %s", jobs[j].name, codecNames[i+1]), first[j][i+1].over(first[j][0]), target)
		}
	}
	b.atMost("MatchFound encode, allocations", first[0][0].allocs, 0)
	b.atMost("MatchFound decode, allocations", first[1][0].allocs, 2)
	b.atMost("MatchFound bytes / the smallest peer's", size(0)/min(size(1), size(2), size(3)), 1)
	fmt.Fprintf(b.out, "a peer is faster in %d of %d rows; the least ratio is %.2f\n", behind, len(all)*len(jobs), worst)
	return nil
}
