package framework

import (
	"cmp"

	"github.com/minigame/minigame/protocol"
)

// UnityOptions is a set of changes to what a game sends clients that know only
// opcodes 1 to 7, as Unity's do. They change no hash and no recording.
type UnityOptions uint32

// The options.
const (
	// UnityBothChannels sends Snapshot and Error in addition to the game's ViewOpcode and
	// RefusalOpcode, for clients that were built before the game set those.
	UnityBothChannels UnityOptions = 1 << 0
	// UnityStandings fills the bytes of RoomEnd with the whole of a protocol.Result,
	// in place of the Data alone. RoomEnd can otherwise name only a sole winner.
	UnityStandings UnityOptions = 1 << 1

	knownUnityOptions = UnityStandings<<1 - 1
)

// AppendUnityFrame appends d to dst as one frame for a client of game that
// knows only opcodes 1 to 7. Such a client cannot be told of an accepted
// command or a new roster, and for those it appends nothing.
//
// Of the two frames that a host sends under [UnityBothChannels], this is the one on
// channel 0.
func (d *Delivery) AppendUnityFrame(dst []byte, game *Game) []byte {
	viewOpcode, refusalOpcode := game.ViewOpcode, game.RefusalOpcode
	if game.Unity&UnityBothChannels != 0 {
		viewOpcode, refusalOpcode = 0, 0
	}
	switch {
	case d.Kind == DeliveryEvent:
		return appendGameFrame(dst, d.Opcode, d.Payload)
	case d.Kind == DeliveryView && viewOpcode != 0:
		return appendGameFrame(dst, viewOpcode, d.Payload)
	case d.Kind == DeliveryView:
		return protocol.AppendControl(dst, protocol.Snapshot{Tick: int32(d.Tick), State: d.Payload})
	case d.Kind == DeliveryAnswer && d.Refusal != nil:
		return appendUnityError(dst, refusalOpcode, protocol.Error{Code: d.Refusal.Code, Message: d.Refusal.Text})
	case d.Kind == DeliveryDismissal:
		why := d.Dismissal
		return appendUnityError(dst, refusalOpcode, protocol.Error{Code: cmp.Or(why.Code, protocol.CodeDismissed), Message: cmp.Or(why.Text, why.Reason.String())})
	case d.Kind == DeliveryResult && game.Unity&UnityStandings != 0:
		return protocol.AppendControl(dst, protocol.RoomEnd{Winner: d.Result.Winner(), Result: d.Result.message().Append(nil)})
	case d.Kind == DeliveryResult:
		return protocol.AppendControl(dst, protocol.RoomEnd{Winner: d.Result.Winner(), Result: d.Result.Data})
	}
	return dst
}

func appendUnityError(dst []byte, gameOpcode uint16, m protocol.Error) []byte {
	if gameOpcode != 0 {
		return appendGameFrame(dst, gameOpcode, m.Append(nil))
	}
	return protocol.AppendControl(dst, m)
}
