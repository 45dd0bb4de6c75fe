package framework

import (
	"hash/crc32"

	"github.com/minigame/minigame/protocol"
)

// EngineVersion numbers the rules by which a [Match] orders, takes back and
// hashes its steps, for a game without Features. Recordings keep it.
const EngineVersion = 1

// LatestEngineVersion is the highest engine version that this library can run. It may rise.
const LatestEngineVersion = 2

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// hash64 joins two CRC-32s with unrelated polynomials. CPUs compute both in
// hardware, and any language has them.
func hash64(data []byte) uint64 {
	return uint64(crc32.Checksum(data, castagnoli))<<32 | uint64(crc32.ChecksumIEEE(data))
}

func (m *Match) hashStep() (err error) {
	if m.scratch, err = m.appendMutable(m.scratch[:0]); err != nil {
		return err
	}
	m.step.StateHash = hash64(m.scratch)
	m.scratch = appendEffects(m.scratch[:0], m.step.Refusal, m.ctx.outputs, m.ctx.saves, m.ctx.asks)
	m.step.OutputHash = hash64(m.scratch)
	return nil
}

// HashOutputs recomputes OutputHash from the refusal, outputs, saves and asks in s, for a tool that
// has edited a copy of a step.
func (s *Step) HashOutputs() uint64 {
	return hash64(appendEffects(nil, s.Refusal, s.Outputs, s.Saves, s.Asks))
}

// appendEffects lays out what OutputHash covers. It does not use the frames,
// which may gain fields, and leaves out what the state hash covers already.
func appendEffects(dst []byte, refusal *Refusal, outputs []Output, saves []Save, asks []Ask) []byte {
	w := protocol.NewWriter(dst)
	w.Bool(refusal != nil)
	if refusal != nil {
		w.Varint32(refusal.Code)
	}
	w.Count(len(outputs))
	for i := range outputs {
		o := &outputs[i]
		w.Varint32(int32(o.To))
		w.Uint8(uint8(o.Kind))
		w.Uint16(o.Opcode)
		w.Blob(o.Payload)
		if o.Dismissal != nil {
			w.Varint32(o.Dismissal.Code)
		}
	}
	w.Count(len(saves))
	for _, s := range saves {
		w.Text(s.Key)
		w.Blob(s.Value)
	}
	// Asks have no count, so that a step without any hashes as on engine 1.
	for i := range asks {
		w.Varint32(int32(asks[i].Player))
		w.Uint16(asks[i].Opcode)
		w.Blob(asks[i].Payload)
	}
	return w.Bytes()
}
