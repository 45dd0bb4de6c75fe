package host_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

func describe(room host.RoomInfo) string {
	text := fmt.Sprint(room.Stage, " ", room.Params, " ", room.FreeSeats, " free, ", room.Spectators, " watching")
	for _, s := range room.Seats {
		text += fmt.Sprintf("; %s %v", s.User, s.Presence)
		if s.Connected {
			text += "*"
		}
	}
	return text
}

func TestRoomsAreListedAtEveryStageAndAdmitSeesThem(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var admitted string
		opts := host.Options{DataDir: t.TempDir(), Authenticate: userByName, Admit: func(_ context.Context, req *host.Request) error {
			if req.Room != nil {
				admitted = describe(*req.Room)
			}
			return nil
		}}
		r := serve(t, opts, dropIn(4, 0))
		listed := func(want string) {
			t.Helper()
			pass(0)
			equal(t, "the room", describe(r.Rooms()[0]), want)
		}
		party, code := r.party("ann", "bob", "cy")
		equal(t, "what Admit saw", admitted, "gathering map[topic:private] 2 free, 0 watching; ann joined*; bob joined*")
		listed("gathering map[topic:private] 1 free, 0 watching; ann joined*; bob joined*; cy joined*")
		party[0].send(protocol.Begin{})
		party[0].enter()
		party[1].drop()
		party[2].send(protocol.Leave{})
		pass(0)
		r.enters("watcher", protocol.Join{Mode: protocol.JoinWatch, Code: code})
		equal(t, "what Admit saw", admitted, "running map[topic:private] 2 free, 0 watching; ann joined*; bob dropped; cy left")

		// A room that is stuck is listed all the same.
		party[0].command(false, opStall, "1s")
		listed("running map[topic:private] 2 free, 1 watching; ann joined*; bob dropped; cy left")
		id := party[0].RoomID
		equal(t, "seats", fmt.Sprint(r.Seats("bob")[0].RoomID, len(r.Seats("cy")), len(r.Seats(""))), fmt.Sprint(id, 0, 0))
		contains(t, r.stateOf(id), `player 2 "bob": dropped`)

		other := diaryGame(2)
		other.ID = "other"
		r = r.restart(opts, other)
		listed("restoring map[topic:private] 0 free, 0 watching; ann dropped; bob dropped; cy dropped")
		di := r.joins("di", protocol.Join{Mode: protocol.JoinCode, Code: code})
		contains(t, admitted, "restoring map[topic:private]")
		must(t, r.AddGame(dropIn(4, 0), nil))
		di.enter()
		listed("running map[topic:private] 1 free, 0 watching; ann dropped; bob dropped; cy left; di joined*")
		equal(t, "seats", fmt.Sprint(len(r.Seats("ann")), len(r.Seats("cy"))), "1 0")

		di.call(opWin, "")
		await[protocol.Result](di)
		_, running := r.Room(id)
		equal(t, "after the end", fmt.Sprint(running, r.Rooms(), r.Seats("ann")), "false [] []")
	})
}

func TestGamesAreWarnedOfADrainIfTheyListen(t *testing.T) {
	for features, want := range map[framework.Features]string{0: "[]", framework.FeatureDrain: "[0s 1m0s 30s]"} {
		bubble(t, func(t *testing.T) {
			var warnings []time.Duration
			game := hookedGame(func(in input) error {
				if in.Kind == framework.InputDrain {
					warnings = append(warnings, in.Remaining)
				}
				return nil
			})
			game.Features = features
			dir := t.TempDir()
			r := serve(t, host.Options{DataDir: dir}, game)
			ann, _ := r.pair()
			waiting := r.joins("cy", anyDiary)
			equal(t, "draining", r.Draining(), false)
			for _, remaining := range []time.Duration{0, time.Minute, 0} {
				r.Drain(remaining)
				pass(time.Second)
			}
			equal(t, "draining", r.Draining(), true)
			waiting.refused(protocol.CodeUnavailable)
			equal(t, "refused", ann.call(opSay, "still here").Refused, false)
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			equal(t, "out of time", errors.Is(r.Shutdown(ctx), context.DeadlineExceeded), true)
			equal(t, "the warnings", fmt.Sprint(warnings), want)
			verify(t, game, files(t, dir, "recordings")[0])
		})
	}
}

func TestFiguresForEachGameAndQueue(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(3)
		game.TickRate = 10
		r := serveQueues(t, game, host.Queue{Name: "low"}, host.Queue{Name: "high", BotWait: -1})
		r.joins("ann", inQueue("high"))
		r.joins("bob", inQueue("low"))
		pass(8 * time.Second)
		r.enters("cy", inQueue("low")).drop()
		pass(time.Second + 50*time.Millisecond)
		var got []string
		for _, q := range r.QueueStats() {
			h := q.WaitTime
			got = append(got, fmt.Sprint(q.Queue, " ", q.Waiting, h.Count, h.Sum, h.AtMost[time.Second], h.AtMost[5*time.Second], h.AtMost[10*time.Second]))
		}
		equal(t, "the queues", strings.Join(got, "; "), "high 1 0 0s 0 0 0; low 0 2 12s 0 1 2")
		g := r.GameStats()[0]
		equal(t, "the game", fmt.Sprint(g.GameID, g.Rooms, g.Players, g.Away, g.Bots, g.RoomsStarted, g.TickTime.Count, r.Stats().Ticks), "diary1 1 1 1 1 9 9")
	})
}

func TestOldRecordingsAreDeleted(t *testing.T) {
	for want, limits := range map[string]host.Limits{
		"[1 2 3 4 note]": {}, "[1 2 note]": {RecordingAge: 150 * time.Minute}, "[1 2 3 note]": {RecordingBytes: 399},
		"[1 note]": {RecordingAge: 150 * time.Minute, RecordingBytes: 100},
	} {
		bubble(t, func(t *testing.T) {
			dir := t.TempDir()
			r := serve(t, host.Options{DataDir: dir, Limits: limits})
			pass(time.Second)
			for hours, name := range []string{1: "1.mgr", "2.mgr", "3.mgr", "4.mgr", "note.txt"}[1:] {
				path := filepath.Join(dir, "recordings", name)
				must(t, os.WriteFile(path, make([]byte, 100), 0o600))
				must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(hours+1)*time.Hour)))
			}
			pass(time.Minute)
			var names []string
			for _, path := range files(t, dir, "recordings") {
				names = append(names, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
			}
			slices.Sort(names)
			equal(t, "what is left", fmt.Sprint(names), want)
			equal(t, "deleted", int(r.Stats().RecordingsDeleted), 5-len(names))
		})
	}
}
