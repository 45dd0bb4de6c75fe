package framework

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/minigame/minigame/internal/preamble"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

const (
	checksumSize  = 4
	minMemberSize = 3
	minTimerSize  = 2
)

// stateFormat has one version for each engine.
var stateFormat = preamble.Format{Magic: "MGMS", Latest: LatestEngineVersion, Malformed: protocol.ErrMalformed, Newer: ErrNewerFormat}

// AppendState appends all of m to dst, for [RestoreMatch]: the config with its
// secret, the clock, both streams, the seats, the timers and the room. Equal
// matches give equal bytes. It fails only if the game does.
func (m *Match) AppendState(dst []byte) ([]byte, error) {
	w := protocol.NewWriter(stateFormat.Append(dst, m.game.Engine()))
	w.Text(m.game.ID)
	w.Varint32(m.game.Version)
	w.BlobFunc(m.cfg.append)
	out := w.Bytes()
	if err := Guard(func() (err error) { out, err = m.appendMutable(out); return err }); err != nil {
		return dst, fmt.Errorf("saving a match of %q: %w", m.game.ID, err)
	}
	return binary.LittleEndian.AppendUint32(out, crc32.Checksum(out[len(dst):], castagnoli)), nil
}

// appendMutable appends the part of a match that changes. It is also what
// StateHash covers, so a change here needs a new EngineVersion.
func (m *Match) appendMutable(dst []byte) ([]byte, error) {
	c, w := m.ctx, protocol.NewWriter(dst)
	w.Varint64(m.steps)
	w.Varint64(int64(c.now))
	w.Varint64(m.tick)
	w.Uvarint32(uint32(m.timerBurst))
	w.Uint64(m.rand.State())
	w.Uvarint64(m.secret.drawn)
	m.writeMembers(w)
	if c.features != 0 {
		m.writeAsks(w)
	}
	w.Count(len(c.timers))
	for _, t := range c.timers {
		w.Text(t.Key)
		w.Varint64(int64(t.Due))
	}
	w.Bool(c.result != nil)
	if c.result != nil {
		w.BlobFunc(c.result.message().Append)
	}
	w.Bool(m.failed)
	out := w.Bytes()
	if !m.hasRoomState() {
		return out, nil
	}
	// The room's state is last, so it needs no length.
	all := m.room.AppendState(out)
	switch size := len(all) - len(out); {
	case size < 0:
		return dst, errors.New("AppendState must append to dst, and return the whole of it")
	case size > maxStepBytes:
		return dst, errLimit("bytes of state", maxStepBytes)
	}
	return all, nil
}

// RestoreMatch returns the match that [Match.AppendState] saved, which must be
// of this game and version. It keeps no part of data. The caller closes it.
//
// Damaged data matches protocol.ErrMalformed, another game's [ErrInvalid], and
// a later library's [ErrNewerFormat]. The room's own error is wrapped.
func RestoreMatch(game Game, data []byte, opts MatchOptions) (*Match, error) {
	checked := data[:max(len(data)-checksumSize, 0)]
	engine, body, err := stateFormat.Read(checked)
	if err != nil {
		return nil, fmt.Errorf("saved match: %w", err)
	}
	if crc32.Checksum(checked, castagnoli) != binary.LittleEndian.Uint32(data[len(checked):]) {
		return nil, fmt.Errorf("saved match: %w: its checksum is wrong", protocol.ErrMalformed)
	}
	r := protocol.NewReader(body)
	id, version, config := r.Text(), r.Varint32(), r.Blob()
	if r.Err() != nil {
		return nil, fmt.Errorf("saved match: %w", r.Err())
	}
	if id != game.ID || version != game.Version {
		return nil, fmt.Errorf("%w: the saved match is of %.128q version %d, not %q version %d", ErrInvalid, id, version, game.ID, game.Version)
	}
	if engine != game.Engine() {
		return nil, fmt.Errorf("%w: the saved match is of engine %d, and the game's Features select %d", ErrInvalid, engine, game.Engine())
	}
	var cfg Config
	if err := cfg.UnmarshalBinary(config); err != nil {
		return nil, fmt.Errorf("saved match: %w", err)
	}
	m, err := NewMatch(game, cfg, opts)
	if err != nil {
		return nil, err
	}
	if err := m.restoreMutable(r, body); err != nil {
		return nil, errors.Join(fmt.Errorf("saved match: %w", err), m.Close())
	}
	return m, nil
}

func (m *Match) restoreMutable(r *protocol.Reader, body []byte) error {
	c := m.ctx
	m.steps = r.Varint64()
	c.now = time.Duration(r.Varint64())
	m.tick = r.Varint64()
	m.timerBurst = int(min(r.Uvarint32(), maxTimerBurst+1))
	m.rand = *rng.New(r.Uint64())
	m.secret.drawn = r.Uvarint64()
	m.restoreMembers(r)
	if c.features != 0 {
		m.restoreAsks(r)
	}
	m.restoreTimers(r)
	if r.Bool() {
		var err error
		if c.result, err = decodeResult(r.Blob()); err != nil {
			r.Fail(err)
		}
	}
	m.failed = r.Bool()
	if !m.clockIsValid() || m.failed && c.result == nil {
		r.Fail(fmt.Errorf("step %d, tick %d and time %v do not fit together", m.steps, m.tick, c.now))
	}
	if r.Err() != nil || !m.hasRoomState() {
		return r.End()
	}
	return Guard(func() error { return m.room.Restore(m.cfg.forGame(), slices.Clone(body[r.Offset():])) })
}

// clockIsValid keeps a forged clock from firing ticks without end.
func (m *Match) clockIsValid() bool {
	now, rate := m.ctx.now, m.game.TickRate
	switch {
	case m.steps < 0 || m.steps > int64(maxTime) || m.tick < 0 || now < 0 || now > maxTime || m.steps == 0 && now != 0:
		return false
	case rate == 0:
		return m.tick == 0
	}
	return m.tick/int64(rate) <= int64(now/time.Second) && tickTime(m.tick, rate) <= now && now < tickTime(m.tick+1, rate)
}

// writeMembers leaves out what the config holds. On engine 2 some of its seats may
// have been forgotten, so each is written with its id.
func (m *Match) writeMembers(w *protocol.Writer) {
	c := m.ctx
	withIDs := c.features != 0
	if withIDs {
		w.Varint32(int32(m.lowestID))
		w.Varint32(int32(m.highestID))
	}
	w.Count(len(c.members))
	for i := range c.members {
		p, record := &c.members[i], m.records[i]
		if withIDs {
			w.Bool(p.Freed)
			w.Bool(record.late)
		}
		if record.late {
			writeSeat(w, p.Seat)
		} else if withIDs {
			w.Varint32(int32(p.ID))
		}
		w.Uint8(uint8(p.Presence))
		w.Uvarint32(record.person)
		w.Uvarint32(record.bot)
	}
}

func (m *Match) restoreMembers(r *protocol.Reader) {
	c := m.ctx
	withIDs, configSeats := c.features != 0, c.members
	if withIDs {
		m.reserveID(PlayerID(r.Varint32()))
		m.reserveID(PlayerID(r.Varint32()))
	}
	n := readCount(r, minMemberSize, maxSeats, "seats")
	if n < len(configSeats) && !c.features.Has(FeatureForgetLeavers) {
		r.Fail(fmt.Errorf("%d seats, but the match started with %d", n, len(configSeats)))
	}
	m.setSeats(nil, nil)
	for i := 0; i < n && r.Err() == nil; i++ {
		freed, late := false, len(configSeats) == 0
		if withIDs {
			freed, late = r.Bool(), r.Bool()
		}
		var s Seat
		if late {
			s = readSeat(r)
		} else {
			s, configSeats = nextConfigSeat(r, configSeats, withIDs)
		}
		if _, taken := c.seatOf[s.ID]; taken || s.validate() != nil {
			r.Fail(fmt.Errorf("a seat with the id %d", s.ID))
		}
		m.seat(s, late)
		// Engine 2 saves the range of ids, which leaves out a joiner whose step failed.
		if !withIDs {
			m.reserveID(s.ID)
		}
		p := Presence(r.Uint8())
		if p < Joined || p > TakenOver {
			r.Fail(fmt.Errorf("presence %v", p))
		}
		c.members[i].Presence, c.members[i].Freed = p, freed
		m.records[i].person, m.records[i].bot = r.Uvarint32(), r.Uvarint32()
	}
}

// nextConfigSeat returns the next of the config's seats or, with withIDs, the one whose id it reads
// from r. It returns the zero seat if there is none.
func nextConfigSeat(r *protocol.Reader, seats []Member, withIDs bool) (next Seat, rest []Member) {
	i := 0
	if withIDs {
		id := PlayerID(r.Varint32())
		i = slices.IndexFunc(seats, func(p Member) bool { return p.ID == id })
		if i < 0 {
			return Seat{}, nil
		}
	}
	return seats[i].Seat, seats[i+1:]
}

func (m *Match) restoreTimers(r *protocol.Reader) {
	c := m.ctx
	earliest := c.now
	for range readCount(r, minTimerSize, maxTimers, "timers") {
		t := Timer{Key: r.Text(), Due: time.Duration(r.Varint64())}
		if t.Due < earliest || t.Due > maxTime || c.findTimer(t.Key) >= 0 {
			r.Fail(fmt.Errorf("timer %.64q is repeated or out of order", t.Key))
			return
		}
		c.timers, earliest = append(c.timers, t), t.Due
	}
}
