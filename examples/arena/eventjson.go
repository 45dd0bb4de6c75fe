package arena

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// skillFields is what tools are told of one behavior.Event.
type skillFields struct {
	Kind       string  `json:"kind"`
	Class      string  `json:"class"`
	ID         string  `json:"id"`
	Seat       *int64  `json:"seat,omitzero"`
	TargetSeat *int64  `json:"targetSeat,omitzero"`
	Name       string  `json:"name,omitzero"`
	Value      float32 `json:"value,omitzero"`
}

func eventJSON(m framework.Message) (string, error) {
	switch m.Opcode {
	case opDeath:
		r := protocol.NewReader(m.Payload)
		return fmt.Sprintf(`{"kind":"death","victim":%d,"killer":%d}`, r.Varint32(), r.Varint32()), r.End()
	case opWorld:
		return `{"kind":"world"}`, nil
	case opEvents:
		events, err := behavior.DecodeEvents(nil, m.Payload)
		if err != nil {
			return "", err
		}
		skills := make([]skillFields, len(events))
		for i, e := range events {
			skills[i] = skillFields{e.Kind.String(), e.Catalog, e.ID, seatOf(e.Source), seatOf(e.Target), e.Name, e.Value}
		}
		data, err := json.Marshal(skills)
		return `{"kind":"skills","skills":` + string(data) + "}", err
	}
	return "", fmt.Errorf("the arena has no event %d", m.Opcode)
}

// seatOf returns the seat of an actor, from 0, or nil for nobody.
func seatOf(actor behavior.ActorID) *int64 {
	if actor == 0 {
		return nil
	}
	return new(int64(actor) - 1)
}
