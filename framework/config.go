package framework

import (
	"fmt"
	"maps"
	"slices"

	"github.com/minigame/minigame/internal/preamble"
	"github.com/minigame/minigame/protocol"
)

// Seat is a player, and bytes of theirs that only the rules see, such as a deck.
type Seat struct {
	_ struct{}
	Player
	Private []byte
}

// Config is what a match starts from, and what its recording keeps.
type Config struct {
	_      struct{}
	Seats  []Seat
	Params map[string]string
	// Seed starts the public stream, which clients can reproduce if the game
	// tells them the seed.
	Seed uint64
	// Secret keys the secret stream, for hidden cards: 64 bits cannot cover one
	// deal. A live match takes it from crypto/rand. A game is handed zeros here,
	// and sees only the stream.
	Secret [32]byte
}

func (c Config) clone() Config {
	c.Seats = slices.Clone(c.Seats)
	for i := range c.Seats {
		c.Seats[i].Private = cloneOrNil(c.Seats[i].Private)
	}
	c.Params = maps.Clone(c.Params)
	if len(c.Params) == 0 {
		c.Params = nil
	}
	return c
}

// forGame is a copy that the game may keep and change.
func (c Config) forGame() Config {
	c = c.clone()
	c.Secret = [32]byte{}
	return c
}

func (g Game) checkPlayers(n int) error {
	if n < g.MinPlayers || n > g.MaxPlayers {
		return fmt.Errorf("%w: %q takes %d to %d players, not %d", ErrInvalid, g.ID, g.MinPlayers, g.MaxPlayers, n)
	}
	return nil
}

func (c Config) validate(g Game) error {
	if err := g.checkPlayers(len(c.Seats)); err != nil {
		return err
	}
	seen := make(map[PlayerID]bool, len(c.Seats))
	for _, s := range c.Seats {
		if err := s.validate(); err != nil {
			return err
		}
		if seen[s.ID] {
			return fmt.Errorf("%w: two seats have the id %d", ErrInvalid, s.ID)
		}
		seen[s.ID] = true
	}
	if n := len(c.append(nil)); n > maxStepBytes {
		return fmt.Errorf("%w: a config of %d bytes, limit %d", ErrInvalid, n, maxStepBytes)
	}
	return g.ValidateParams(c.Params)
}

// ValidateParams runs g's CheckParams, as [NewMatch] does. Its error, or its
// panic, comes back in one that matches [ErrInvalid].
func (g Game) ValidateParams(params map[string]string) error {
	if g.CheckParams == nil {
		return nil
	}
	if err := Guard(func() error { return g.CheckParams(maps.Clone(params)) }); err != nil {
		return fmt.Errorf("%w: parameters of %q: %w", ErrInvalid, g.ID, err)
	}
	return nil
}

func (s Seat) validate() error {
	switch {
	case s.ID == 0 || s.IsAI != (s.ID < 0):
		return fmt.Errorf("%w: seat %d with IsAI %t: people have ids above 0, bots below", ErrInvalid, s.ID, s.IsAI)
	case len(s.Name) > maxKeyBytes:
		return fmt.Errorf("%w: seat %d has a name of %d bytes, limit %d", ErrInvalid, s.ID, len(s.Name), maxKeyBytes)
	case len(s.Private) > maxPayloadBytes:
		return fmt.Errorf("%w: seat %d has %d private bytes, limit %d", ErrInvalid, s.ID, len(s.Private), maxPayloadBytes)
	}
	return nil
}

const (
	minSeatSize  = 3
	minParamSize = 2
)

var configFormat = preamble.Format{Magic: "MGCF", Latest: 1, Malformed: protocol.ErrMalformed, Newer: ErrNewerFormat}

// AppendBinary appends c, with its secret, to dst. Equal configs give equal
// bytes. It never fails.
func (c Config) AppendBinary(dst []byte) ([]byte, error) { return c.append(dst), nil }

func (c Config) append(dst []byte) []byte {
	w := protocol.NewWriter(configFormat.Append(dst, configFormat.Latest))
	w.Count(len(c.Seats))
	for _, s := range c.Seats {
		writeSeat(w, s)
	}
	w.Count(len(c.Params))
	for _, key := range slices.Sorted(maps.Keys(c.Params)) {
		w.Text(key)
		w.Text(c.Params[key])
	}
	w.Uint64(c.Seed)
	return append(w.Bytes(), c.Secret[:]...)
}

// UnmarshalBinary reads what [Config.AppendBinary] wrote, and keeps no part of
// data. On failure c is unchanged, and the error matches protocol.ErrMalformed
// or [ErrNewerFormat].
func (c *Config) UnmarshalBinary(data []byte) error {
	_, body, err := configFormat.Read(data)
	if err != nil {
		return fmt.Errorf("config: %w", err)
	}
	r := protocol.NewReader(body)
	var got Config
	for range readCount(r, minSeatSize, maxSeats, "seats") {
		got.Seats = append(got.Seats, readSeat(r))
	}
	for range r.Count(minParamSize) {
		if got.Params == nil {
			got.Params = map[string]string{}
		}
		key := r.Text()
		got.Params[key] = r.Text()
	}
	got.Seed = r.Uint64()
	for i := range got.Secret {
		got.Secret[i] = r.Uint8()
	}
	if err := r.End(); err != nil {
		return fmt.Errorf("config: %w", err)
	}
	*c = got
	return nil
}

func writeSeat(w *protocol.Writer, s Seat) {
	w.Varint32(int32(s.ID))
	w.Text(s.Name)
	w.Blob(s.Private)
}

func readSeat(r *protocol.Reader) Seat {
	id := PlayerID(r.Varint32())
	return Seat{Player: Player{ID: id, Name: r.Text(), IsAI: id < 0}, Private: slices.Clone(r.Blob())}
}

func readCount(r *protocol.Reader, minSize, limit int, what string) int {
	n := r.Count(minSize)
	if n > limit {
		r.Fail(errLimit(what, limit))
		return 0
	}
	return n
}
