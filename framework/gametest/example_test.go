package gametest_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/protocol"
)

func Example() {
	// In a _test.go file, this is func TestGame(t *testing.T).
	_ = func(t *testing.T) {
		gametest.Check(t, rps.Game(), gametest.Options[rps.State]{})
		gametest.Golden(t, rps.Game(), "testdata/golden", framework.PlayOptions{Seed: 1})
	}
}

func TestAnyCodec(t *testing.T) {
	gametest.RoundTrip(t, rapid.Make[protocol.Snapshot](),
		func(dst []byte, m protocol.Snapshot) []byte { return m.Append(dst) },
		func(data []byte) (m protocol.Snapshot, err error) { err = m.Decode(data); return m, err })
}
