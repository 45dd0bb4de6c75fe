package store_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// A host gets by without a checkpoint or a trial that it cannot read, so only this test would notice.
func TestFrozenFolderIsReadWhole(t *testing.T) {
	const frozen = "../../../../internal/testfixtures/v2/"
	dir, token := t.TempDir(), message.HashToken(string(must(os.ReadFile(frozen+"cash-host-token"))))
	must(0, os.CopyFS(dir, os.DirFS(frozen+"cash-host")))
	got := map[string][]string{}
	must(0, store.WalkFolder(dir, func(store.FolderValue) error { return nil }, func(r store.FolderRoom) error {
		found := must(r.Decode())
		n, notices := found.Notes, found.Notices
		say := func(format string, args ...any) {
			got[n.Game.ID] = append(got[n.Game.ID], fmt.Sprintf(format, args...))
		}
		say("version %d, code %t, public %t in %q, lasting %t, saved %v", n.Game.Version, n.Code != "" && n.Code == notices.Room.Code, n.Public, n.Queue, n.Lasting, n.Saved)
		say("trial %v", found.Trial)
		for _, s := range n.Seats {
			say("seat %d, %s, %q, reserved %t, has the token %t", s.ID, s.Name, s.User, s.Reserved, s.Token == token)
		}
		if c := n.Checkpoint; c != nil {
			say("checkpoint at step %d, byte %d", c.Step, c.Offset)
			for _, s := range c.Seats {
				say("seat %d has sent %d, refused with %d", s.ID, s.LastSeq, s.Answers[0].Refusal.Code)
			}
		}
		say("%d notices given, closed %t, params %v", notices.Given, notices.Closed, notices.Room.Params)
		for _, p := range notices.Pending {
			say("notice %d of kind %d, ask %d %x, seat %q, %d seats, result %t", p.Number, p.Kind, p.Ask.Number, p.Ask.Payload, p.Seat.User, len(p.Seats), p.Result != nil)
		}
		return found.Damage
	}))
	want := map[string][]string{
		"cash": {
			`version 1, code true, public true in "high", lasting true, saved {0 0}`,
			`trial {1 0}`,
			`seat 1, ann, "user ann", reserved true, has the token true`,
			`seat 2, bob, "user bob", reserved true, has the token false`,
			`checkpoint at step 255, byte 9109`,
			`seat 1 has sent 1, refused with -1`,
			`9 notices given, closed false, params map[blind:5]`,
			`notice 10 of kind 4, ask 5 c801, seat "user ann", 0 seats, result false`,
		},
		"tally": {
			`version 1, code false, public false in "", lasting false, saved {1 1}`,
			`trial {0 0}`,
			`seat 1, dee, "", reserved false, has the token false`,
			`2 notices given, closed true, params map[]`,
			`notice 3 of kind 5, ask 0 , seat "", 1 seats, result true`,
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
