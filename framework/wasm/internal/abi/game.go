package abi

import (
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// Parts is the set of a game's optional functions.
type Parts uint32

// The parts.
const (
	PartClient        Parts = 1 << 0
	PartBot           Parts = 1 << 1
	PartPrintState    Parts = 1 << 2
	PartPrintView     Parts = 1 << 3
	PartPrintCommand  Parts = 1 << 4
	PartPrintEvent    Parts = 1 << 5
	PartCheckParams   Parts = 1 << 6
	PartWeb           Parts = 1 << 7
	PartEventJSON     Parts = 1 << 8
	PartSeatsFromZero Parts = 1 << 9 // no function, but Printer.SeatsFromZero
	PartContentStamp  Parts = 1 << 10
	// The two bits from here are no functions either, but Game.Unity.
	partUnityShift = 11
	partUnityMask  = framework.UnityBothChannels | framework.UnityStandings
)

// WriteGame writes the plain fields of g, and which functions it has.
func WriteGame(w *protocol.Writer, g *framework.Game) {
	w.Text(g.ID)
	w.Varint32(g.Version)
	w.Varint32(int32(g.MinPlayers))
	w.Varint32(int32(g.MaxPlayers))
	w.Bool(g.LateJoin)
	w.Varint32(int32(g.TickRate))
	w.Uint8(uint8(g.Views))
	w.Uint16(g.ViewOpcode)
	w.Uint16(g.RefusalOpcode)
	var parts Parts
	for bit, present := range []bool{
		g.NewClient != nil, g.NewBot != nil,
		g.Text.State != nil, g.Text.View != nil, g.Text.Command != nil, g.Text.Event != nil, g.CheckParams != nil,
		g.Web != nil, g.Text.EventJSON != nil, g.Text.SeatsFromZero, g.ContentStamp != nil,
	} {
		if present {
			parts |= 1 << bit
		}
	}
	parts |= Parts(g.Unity&partUnityMask) << partUnityShift
	w.Uvarint32(uint32(parts))
	if g.Features != 0 {
		w.Uvarint32(uint32(g.Features))
	}
}

// ReadGame reads what WriteGame wrote in reply to a call. The game has no functions
// yet.
func ReadGame(r *protocol.Reader, call Call) (framework.Game, Parts) {
	g := framework.Game{
		ID: r.Text(), Version: r.Varint32(),
		MinPlayers: int(r.Varint32()), MaxPlayers: int(r.Varint32()), LateJoin: r.Bool(),
		TickRate: int(r.Varint32()), Views: framework.ViewPolicy(r.Uint8()),
		ViewOpcode: r.Uint16(), RefusalOpcode: r.Uint16(),
	}
	parts := Parts(r.Uvarint32())
	g.Unity = framework.UnityOptions(parts>>partUnityShift) & partUnityMask
	if call == CallDescribe2 {
		g.Features = framework.Features(r.Uvarint32())
	}
	return g, parts
}

// WriteConfig writes cfg without its secret, which no game may see.
func WriteConfig(w *protocol.Writer, cfg framework.Config) {
	cfg.Secret = [32]byte{}
	w.BlobFunc(func(dst []byte) []byte {
		dst, _ = cfg.AppendBinary(dst) // it never fails
		return dst
	})
}

// ReadConfig reads what WriteConfig wrote, into memory of its own.
func ReadConfig(r *protocol.Reader) (cfg framework.Config) {
	if err := cfg.UnmarshalBinary(r.Blob()); err != nil {
		r.Fail(err)
	}
	return cfg
}
