package gametest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/minigame/minigame/framework"
)

const (
	// watchedDraws is how many draws from the start of the secret stream are looked for.
	watchedDraws = 256
	prefixSize   = 8
)

// secretFinder looks for the secret, and draws from its stream, in the ways
// that a game might write them.
type secretFinder struct {
	secret   [32]byte
	patterns map[[prefixSize]byte]pattern
	// starts has the first two bytes of each pattern, to pass over most places
	// without a look at the map.
	starts [1 << 16]bool
}

type pattern struct {
	bytes []byte
	draw  int // from 1; 0 for the secret itself
}

func newSecretFinder(secret [32]byte, draws bool) (*secretFinder, error) {
	f := &secretFinder{secret: secret, patterns: map[[prefixSize]byte]pattern{}}
	f.add(0, secret[:], fmt.Appendf(nil, "%x", secret), fmt.Append(nil, secret))
	if !draws {
		return f, nil
	}
	// Only a match gives access to the stream, so start one that just draws from it.
	drawAll := framework.Callbacks{OnStart: func(ctx *framework.Context, _ framework.Config) error {
		for i := 1; i <= watchedDraws; i++ {
			v := ctx.Secret().Uint64()
			f.add(i, binary.LittleEndian.AppendUint64(nil, v), binary.BigEndian.AppendUint64(nil, v),
				binary.AppendUvarint(nil, v), binary.AppendVarint(nil, int64(v)),
				strconv.AppendUint(nil, v, 10), strconv.AppendInt(nil, int64(v), 10), strconv.AppendUint(nil, v, 16))
		}
		return nil
	}}
	game := framework.Game{
		ID: "secret", Version: 1, MinPlayers: 1, MaxPlayers: 1,
		NewRoom: func(framework.Env) (framework.Room, error) { return drawAll.Room(), nil },
	}
	m, err := framework.NewMatch(game, framework.Config{Seats: []framework.Seat{newSeat(0, false)}, Secret: secret}, framework.MatchOptions{})
	if err != nil {
		return nil, err
	}
	for step := range m.Advance(0) {
		err = step.Failure
	}
	return f, err
}

func (f *secretFinder) add(draw int, forms ...[]byte) {
	for _, b := range forms {
		if len(b) >= prefixSize { // anything shorter could be there by chance
			f.patterns[[prefixSize]byte(b)] = pattern{bytes: b, draw: draw}
			f.starts[binary.LittleEndian.Uint16(b)] = true
		}
	}
}

func (f *secretFinder) find(data []byte) (pattern, bool) {
	for ; len(data) >= prefixSize; data = data[1:] {
		if f.starts[binary.LittleEndian.Uint16(data)] {
			if p, ok := f.patterns[[prefixSize]byte(data)]; ok && bytes.HasPrefix(data, p.bytes) {
				return p, true
			}
		}
	}
	return pattern{}, false
}

// check searches each output as it would go over the wire.
func (f *secretFinder) check(game framework.Game, step *framework.Step) error {
	var frame []byte
	for i := range step.Outputs {
		o := &step.Outputs[i]
		frame = o.AppendFrame(frame[:0])
		p, found := f.find(frame)
		if !found {
			continue
		}
		what := "the secret"
		if p.draw > 0 {
			what = fmt.Sprintf("draw %d of the secret stream", p.draw)
		}
		return &fault{
			headline: fmt.Sprintf("The %v for %s holds %s.", o.Kind, viewerName(o.To), what),
			detail:   fmt.Sprintf("Its bytes are %x, among these outputs:\n%s", p.bytes, outputsText(game, step)),
			fix: "whoever has a seed can work out all that was shuffled with it, so keep it out of events, views, refusals and results. " +
				"If it is shown on purpose, set Options.RevealsDraws.",
		}
	}
	return nil
}
