package framework_test

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
	"github.com/minigame/minigame/protocol"
)

func TestSavingAndRestoringChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		moves, cfg := script.Moves().Draw(t, "moves"), tally.Config(rapid.Uint64().Draw(t, "seed"))
		play := func(restore bool) (steps []string) {
			storage := script.Storage{}
			opts := framework.MatchOptions{Load: storage.Load}
			m := must(framework.NewMatch(tally.Game(nil), cfg, opts))
			for i := range moves {
				if restore {
					m = must(framework.RestoreMatch(m.Game(), must(m.AppendState(nil)), opts))
				}
				storage.Play(m, moves[i:i+1], func(s *framework.Step) {
					steps = append(steps, fmt.Sprintf("%d %v %x %x %x", s.Index, s.Time, s.StateHash, s.OutputHash, must(m.AppendState(nil))))
				})
			}
			return steps
		}
		wantEqual(t, play(true), play(false))
	})
}

// The stream is worked out here from its definition in docs/match.md.
func TestGoldenSecretStream(t *testing.T) {
	var want, got []uint64
	secret := tally.Config(1).Secret
	for block := range uint64(3) {
		chacha := rand.NewChaCha8(sha256.Sum256(binary.LittleEndian.AppendUint64(secret[:], block)))
		for range 1024 {
			want = append(want, chacha.Uint64())
		}
	}
	room := framework.Callbacks{
		Restore: func(framework.Config, []byte) error { return nil },
		OnMessage: func(ctx *framework.Context, _ framework.PlayerID, m framework.Message) error {
			for range 768 {
				if v := ctx.Secret().Uint64(); m.Opcode == 0 {
					got = append(got, v)
				}
			}
			if m.Opcode != 0 {
				return framework.Refuse(1, "take it back")
			}
			return nil
		},
	}.Room()
	m := started(gameOf(room))
	for range 4 {
		must(m.Apply(tally.Command(1, 1, 0)))
		must(m.Apply(tally.Command(1, 0, 0)))
		m = must(framework.RestoreMatch(m.Game(), must(m.AppendState(nil)), framework.MatchOptions{}))
	}
	if !slices.Equal(got, want) || got[0] != 0xc84c8bbf9e8a65c2 {
		t.Errorf("the stream starts with %#x, or strays from its definition", got[0])
	}
}

func savedTally() []byte {
	m := started(tally.Game(nil))
	moves := script.Everything()
	script.Storage{}.Play(m, moves[:len(moves)-1], func(*framework.Step) {})
	return must(m.AppendState(nil))
}

func TestRestoreRefusesByName(t *testing.T) {
	saved := savedTally()
	for bit := range 8 * len(saved) {
		damaged := slices.Clone(saved)
		damaged[bit/8] ^= 1 << (bit % 8)
		_, err := framework.RestoreMatch(tally.Game(nil), damaged, framework.MatchOptions{})
		if !errors.Is(err, protocol.ErrMalformed) && (bit/8 != 4 || !errors.Is(err, framework.ErrNewerFormat)) {
			t.Fatalf("bit %d flipped: %v", bit, err)
		}
	}
	newer := tally.Game(nil)
	newer.Version = 2
	if _, err := framework.RestoreMatch(newer, saved, framework.MatchOptions{}); !errors.Is(err, framework.ErrInvalid) || !strings.Contains(err.Error(), `"tally" version 1, not "tally" version 2`) {
		t.Errorf("another version: %v", err)
	}
	saved[4] = 3
	if _, err := framework.RestoreMatch(newer, saved, framework.MatchOptions{}); !errors.Is(err, framework.ErrNewerFormat) || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("a newer format: %v", err)
	}
}

func FuzzRestoreMatch(f *testing.F) {
	saved := savedTally()
	f.Add(saved[:len(saved)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		// With a right checksum, the fuzzer reaches what a forger would.
		data := binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
		var m *framework.Match
		var err error
		proptest.BoundAlloc(t, 4*len(data), 32<<10, func() { m, err = framework.RestoreMatch(tally.Game(nil), data, framework.MatchOptions{}) })
		if err != nil {
			return
		}
		again := must(m.AppendState(nil))
		wantEqual(t, must(must(framework.RestoreMatch(m.Game(), again, framework.MatchOptions{})).AppendState(nil)), again)
		if steps := advance(m, m.Now()+time.Second); len(steps) > len(data) || m.StateText() == "" {
			t.Errorf("a second took %d steps", len(steps))
		}
	})
}

func TestConfigRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cfg := rapid.Make[framework.Config]().Draw(t, "config")
		for i := range cfg.Seats {
			cfg.Seats[i].IsAI = cfg.Seats[i].ID < 0
		}
		var got framework.Config
		if err := got.UnmarshalBinary(must(cfg.AppendBinary(nil))); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, got, cfg)
		wantEqual(t, must(got.AppendBinary(nil)), must(cfg.AppendBinary(nil)))
	})
}
