package client

import (
	"errors"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

// viewDecoder turns a link's deltas back into views. It belongs to the link's reader.
type viewDecoder struct {
	last  protocol.View
	known bool   // last is the base of the host's next delta
	spare []byte // for the next state
}

// decode is framework.DecodeDelivery, but also turns a Delta into a view. The payload is valid
// until the next call. The error for a Delta does not match protocol.ErrMalformed, so that the link
// is replaced: only a new one starts with a whole view.
func (v *viewDecoder) decode(f protocol.Frame) (framework.Delivery, error) {
	if f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpDelta {
		if err := v.apply(f.Payload); err != nil {
			return framework.Delivery{}, errors.New("a delta cannot be applied: " + err.Error())
		}
		view := &v.last
		return framework.Delivery{Kind: framework.DeliveryView, Tick: view.Tick, Time: view.Time, Seq: view.Seq, Message: framework.Message{Payload: view.State}}, nil
	}
	d, err := framework.DecodeDelivery(f)
	if f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpView {
		v.last, v.known = protocol.View{Tick: d.Tick, Time: d.Time, Seq: d.Seq, State: append(v.last.State[:0], d.Payload...)}, err == nil
	}
	return d, err
}

func (v *viewDecoder) apply(payload []byte) error {
	var m protocol.Delta
	if err := m.Decode(payload); err != nil {
		return err
	} else if !v.known {
		return errors.New("the view before it is missing")
	}
	state, err := delta.Apply(v.spare[:0], v.last.State, m.State, maxInbound)
	if err == nil {
		v.last, v.spare = m.After(v.last, state), v.last.State
	}
	return err
}
