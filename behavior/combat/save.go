package combat

import (
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/preamble"
	"github.com/minigame/minigame/protocol"
)

const (
	minUnitSize = 26 // in bytes, for checking a count
	maxPushTime = 1_000_000 * time.Second
)

var format = preamble.Format{Magic: "MGBC", Latest: 1, Malformed: protocol.ErrMalformed, Newer: behavior.ErrMismatch}

// AppendState appends the whole battle to dst, its world included. Equal battles
// give equal bytes on every machine. Once its buffer has grown, it allocates nothing if
// dst has room.
func (b *Battle) AppendState(dst []byte) []byte {
	b.requireBetweenSteps("AppendState")
	w := protocol.NewWriter(format.Append(dst, format.Latest))
	w.Varint64(int64(b.step))
	w.Varint64(int64(b.leftover))
	w.Count(len(b.units))
	for _, u := range b.units {
		w.Varint32(int32(u.id))
		w.Varint32(int32(u.chase))
		w.Float32(u.reach)
		w.Text(u.attack)
		w.Bool(u.anchored)
		w.Bool(u.vanishes)
		for _, v := range [...]geom.Vec3{u.heading, u.push} {
			w.Float32(v.X)
			w.Float32(v.Z)
		}
		w.Varint64(int64(u.pushTime))
	}
	b.saved = b.world.AppendState(b.saved[:0])
	w.Blob(b.saved)
	return w.Bytes()
}

// Restore replaces the battle with what [Battle.AppendState] wrote, its walls
// included, and drops undrained events. The battle needs the Step of the one that
// was saved. Otherwise errors are as for [behavior.World.Restore], and leave the
// battle unchanged.
func (b *Battle) Restore(data []byte) error {
	b.requireBetweenSteps("Restore")
	_, body, err := format.Read(data)
	if err != nil {
		return fmt.Errorf("combat: saved battle: %w", err)
	}
	r := protocol.NewReader(body)
	require := func(ok bool, otherwise string) {
		if !ok && r.Err() == nil {
			r.Fail(errors.New(otherwise))
		}
	}
	if step := time.Duration(r.Varint64()); r.Err() == nil && step != b.step {
		return fmt.Errorf("%w: saved with a Step of %v", behavior.ErrMismatch, step)
	}
	leftover := time.Duration(r.Varint64())
	require(leftover >= 0 && leftover < b.step, "the time left over is out of range")

	units := make([]*unit, r.Count(minUnitSize))
	for i := range units {
		u := &unit{
			id: behavior.ActorID(r.Varint32()), chase: behavior.ActorID(r.Varint32()), reach: r.Float32(), attack: r.Text(),
			anchored: r.Bool(), vanishes: r.Bool(),
			heading: geom.Vec3{X: r.Float32(), Z: r.Float32()}, push: geom.Vec3{X: r.Float32(), Z: r.Float32()},
			pushTime: time.Duration(r.Varint64()),
		}
		require(i == 0 || units[i-1].id < u.id, "units are out of order")
		require(isSize(u.reach) && u.heading.Len() <= 1.001 && u.push.Len() <= 2*behavior.MaxCoordinate &&
			u.pushTime >= 0 && u.pushTime <= maxPushTime, "a unit is invalid")
		units[i] = u
	}
	world := r.Blob()
	if err := r.End(); err != nil {
		return fmt.Errorf("combat: saved battle: %w", err)
	}
	if err := b.world.Restore(world); err != nil {
		return err
	}
	b.units, b.leftover, b.events = units, leftover, b.events[:0]
	return nil
}
