package gametest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/dump"
	"github.com/minigame/minigame/rng"
)

func snapshotFault(detail string) error {
	return &fault{
		headline: "A match that was saved and restored goes on differently.",
		detail:   detail,
		fix: "a field is left out of the snapshot. AppendState must write, and DecodeState must read, everything that a step or a view depends on. " +
			"What changes must be in the state, and not in a field of the rules.",
	}
}

// alwaysCheckedSteps is how many steps at the start of a match all get every check.
const alwaysCheckedSteps = 64

// checkCopies saves the live match, if this step is chosen for any of the checks
// that need a copy of it.
func (t *trial[S]) checkCopies(step *framework.Step) error {
	all := t.sample(sampleKey{kind: onStep}, alwaysCheckedSteps) || step.Result != nil
	fields, leaks := t.wantsFieldCheck(step), t.wantsLeakCheck(step)
	if t.cannotRestore || !all && !fields && !leaks {
		return nil
	}
	saved, err := t.live.AppendState(nil)
	if err != nil {
		return gameFault(err)
	}
	decoded, err := t.restore(saved)
	if errors.Is(err, errors.ErrUnsupported) {
		t.cannotRestore = true
		return nil
	}
	if err != nil {
		return &fault{
			headline: "The game cannot decode its own state: " + err.Error(),
			detail:   stackOf(err) + "The state:\n" + t.live.StateText(),
			fix:      "DecodeState must read the fields in the order of AppendState, and accept every state that the rules can reach.",
		}
	}
	if all {
		t.restored.close()
		t.restored = decoded
	} else {
		defer decoded.close()
	}
	if err := t.checkSameBytes(decoded, saved); err != nil {
		return err
	}
	if err := t.checkFields(step, decoded, saved); err != nil || !all && !leaks {
		return err
	}
	if err := t.checkViewsSurvive(decoded); err != nil {
		return err
	}
	if err := t.checkLeaks(step, decoded, saved); err != nil || !all {
		return err
	}
	return t.checkDamage()
}

func (t *trial[S]) checkSameBytes(decoded instance, saved []byte) error {
	again, err := decoded.AppendState(nil)
	if err != nil {
		return gameFault(err)
	}
	if bytes.Equal(saved, again) {
		return nil
	}
	return &fault{
		headline: "A state that was encoded and decoded encodes to other bytes.",
		detail:   difference("encoded", t.live.StateText(), "decoded", decoded.StateText()),
		fix:      "DecodeState must set every field that AppendState writes, and AppendState must write a map in sorted order.",
	}
}

func (t *trial[S]) restore(saved []byte) (instance, error) {
	return t.open(func(g framework.Game, o framework.MatchOptions) (*framework.Match, error) {
		return framework.RestoreMatch(g, saved, o)
	})
}

// drawViewer returns a player, or 0 for the spectators.
func (t *trial[S]) drawViewer() framework.PlayerID {
	players := append(t.live.Players(), framework.Member{})
	return players[t.rand.IntN(len(players))].ID
}

// checkViewsSurvive finds a field that only a view reads, and that the next
// step would set again: a player who resumes after a crash sees it missing.
func (t *trial[S]) checkViewsSurvive(decoded instance) error {
	viewer := t.drawViewer()
	diff, same, err := t.compareViews(viewer, "live", t.live, "restored", decoded)
	if err != nil || same {
		return err
	}
	return snapshotFault(fmt.Sprintf("The view of %s %s", viewerName(viewer), diff) + t.fieldDifference("live", t.live, "restored", decoded))
}

// fieldDifference compares the states field by field, including what the game's own
// printer and snapshot leave out.
func (t *trial[S]) fieldDifference(aName string, a instance, bName string, b instance) string {
	x, y := framework.StateOf[S](a.Match), framework.StateOf[S](b.Match)
	if x == nil {
		return ""
	}
	return difference(aName+" fields", dump.Text(x), bName, dump.Text(y))
}

func (t *trial[S]) compareViews(viewer framework.PlayerID, aName string, a instance, bName string, b instance) (diff string, same bool, err error) {
	x, errA := a.View(viewer)
	y, errB := b.View(viewer)
	if err := errors.Join(errA, errB); err != nil {
		return "", false, gameFault(err)
	}
	if bytes.Equal(x.Payload, y.Payload) {
		return "", true, nil
	}
	text := func(view []byte) string { return fmt.Sprintf("%sbytes: %x", t.game.ViewText(view), view) }
	return difference(aName, text(x.Payload), bName, text(y.Payload)), false, nil
}

func (t *trial[S]) checkDamage() error {
	state, err := t.live.roomState()
	if err != nil {
		return err
	}
	damaged := damage(state, t.rand)
	cfg := t.live.Config()
	cfg.Secret = [32]byte{}
	err = framework.Guard(func() error {
		room, err := t.game.NewRoom(t.game.Env(nil))
		if err != nil {
			return err
		}
		if closer, ok := room.(io.Closer); ok {
			defer closer.Close() //nolint:errcheck // it was only a copy
		}
		return room.Restore(cfg, slices.Clone(damaged))
	})
	if _, panicked := errors.AsType[*framework.PanicError](err); !panicked {
		return nil
	}
	return damageFault("DecodeState", state, damaged, err)
}

func damageFault(decoder string, sound, damaged []byte, err error) error {
	return &fault{
		headline: fmt.Sprintf("Decoding damaged bytes gave a %v", err),
		detail:   fmt.Sprintf("Sound:   %.512x\nDamaged: %.512x\n%s", sound, damaged, stackOf(err)),
		fix:      decoder + " must return an error for bytes that are cut short or out of range. protocol.Reader checks lengths and counts.",
	}
}

// damage returns a copy of data that is cut short, or has a byte changed or added.
func damage(data []byte, r *rng.SplitMix64) []byte {
	data = slices.Clone(data)
	at := r.IntN(len(data) + 1)
	switch kind := r.IntN(5); {
	case kind == 0 || at == len(data):
		return slices.Insert(data, at, byte(r.Uint64()))
	case kind == 1:
		return slices.Clip(data[:at])
	case kind == 2:
		data[at] ^= 1 << r.IntN(8)
	default:
		data[at] = []byte{0, 0x7f, 0x80, 0xff}[r.IntN(4)]
	}
	return data
}
