package storetest

import (
	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// Notices draws a room's notices, with every field that a store keeps.
func Notices() *rapid.Generator[*store.Notices] {
	text := rapid.StringN(0, 4, -1)
	body := rapid.Custom(func(t *rapid.T) framework.Message {
		return framework.Message{Opcode: rapid.Uint16().Draw(t, "opcode"), Payload: make([]byte, rapid.IntRange(0, 5000).Draw(t, "size"))}
	})
	seat := rapid.Custom(func(t *rapid.T) message.Seat {
		id := framework.PlayerID(rapid.Int32().Draw(t, "id"))
		return message.Seat{Player: framework.Player{ID: id, Name: text.Draw(t, "name"), IsAI: id < 0}, User: text.Draw(t, "user"), Left: rapid.Bool().Draw(t, "left")}
	})
	ask := rapid.Custom(func(t *rapid.T) framework.Ask {
		return framework.Ask{Number: rapid.Uint64().Draw(t, "number"), Player: seat.Draw(t, "about").ID, Message: body.Draw(t, "ask")}
	})
	return rapid.Custom(func(t *rapid.T) *store.Notices {
		n := &store.Notices{Given: rapid.Uint64Max(5).Draw(t, "given"), Closed: rapid.Bool().Draw(t, "closed"), Room: message.RoomInfo{
			ID: text.Draw(t, "id"), Code: text.Draw(t, "code"), Queue: text.Draw(t, "queue"), ContentHash: text.Draw(t, "content"),
			Game: rapid.Make[message.Game]().Draw(t, "game"), Params: rapid.MapOfN(text, text, 0, 2).Draw(t, "params"),
		}}
		for i := range rapid.Uint64Max(3).Draw(t, "pending") {
			notice := message.Notice{
				Kind: message.NoticeKind(rapid.Uint8().Draw(t, "kind")), Number: n.Given + 1 + i, Step: rapid.Int64().Draw(t, "step"),
				Seat: seat.Draw(t, "seat"), Why: framework.SeatEnd(rapid.Uint8().Draw(t, "why")), Ask: ask.Draw(t, "ask"),
				Seats: rapid.SliceOfN(seat, 0, 2).Draw(t, "seats"), Fault: text.Draw(t, "fault"),
			}
			if rapid.Bool().Draw(t, "ended") {
				notice.Result = &framework.Result{Reason: framework.EndForfeit, Standings: []framework.Standing{{Player: 1, Score: notice.Step}}}
			}
			n.Pending = append(n.Pending, notice)
		}
		for range rapid.IntRange(0, 2).Draw(t, "replies") {
			reply := store.Reply{Reply: framework.Reply{Ask: ask.Draw(t, "ask")}, Step: rapid.Int64().Draw(t, "step")}
			if reply.Refusal = rapid.Make[*framework.Refusal]().Draw(t, "refusal"); reply.Refusal == nil {
				reply.Message = body.Draw(t, "reply")
			}
			n.Replies = append(n.Replies, reply)
		}
		return n
	})
}
