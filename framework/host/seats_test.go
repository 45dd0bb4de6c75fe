package host_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/protocol"
)

// dropIn is a diary that takes late joiners.
func dropIn(seats int, features framework.Features) framework.Game {
	game := diaryGame(seats)
	game.LateJoin, game.Features = true, features
	return game
}

// joins returns a player who has asked for a place.
func (r *rig) joins(name string, join protocol.Join) *peer {
	r.t.Helper()
	p := r.greet(name)
	p.send(join)
	pass(0)
	return p
}

func (r *rig) enters(name string, join protocol.Join) *peer {
	r.t.Helper()
	p := r.joins(name, join)
	p.enter()
	return p
}

func TestAKickedPlayerIsToldWhyAndMayAskAgain(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir})
		ann, bob := r.pair()
		must(t, r.Kick(t.Context(), ann.RoomID, bob.Self, 7, "rude"))
		equal(t, "the text", next[protocol.Dismissed](bob).Text, "rude")
		equal(t, "the result", next[protocol.Result](bob).Reason, uint8(framework.EndExited))
		contains(t, ann.diary(), "2 left;2 taken over;")
		for _, id := range []framework.PlayerID{bob.Self, 9} {
			equal(t, "kicking nobody", errors.Is(r.Kick(t.Context(), ann.RoomID, id, 0, ""), host.ErrNoSeat), true)
		}
		bob.send(anyDiary)
		next[protocol.Waiting](bob)
		late := r.greet("late")
		late.send(protocol.Resume{Token: bob.Token})
		late.refused(protocol.CodeNoSeat)

		must(t, r.Kick(t.Context(), ann.RoomID, ann.Self, 0, ""))
		ann.dismissed(framework.SeatKicked, 0)
		pass(0)
		equal(t, "the end of the deserted room", verify(t, diaryGame(2), files(t, dir, "recordings")[0]).Reason, framework.EndAborted)
	})
}

func TestAUnityClientHearsOfAKickAndGetsRoomEnd(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		r.joins("ann", anyDiary)
		p := r.connect()
		p.send(protocol.MatchRequest{GameID: "diary", Version: 1})
		found := next[protocol.MatchFound](p)
		must(t, r.Kick(t.Context(), found.RoomID, found.Self, 0, ""))
		equal(t, "the text", p.refused(protocol.CodeDismissed), "kicked")
		next[protocol.RoomEnd](p)
	})
}

func TestASeatIsVacatedAndItsPlayerLearnsOfItOnResuming(t *testing.T) {
	for _, roomEnds := range []bool{false, true} {
		bubble(t, func(t *testing.T) {
			r := serve(t, host.Options{Limits: host.Limits{Vacate: time.Minute, BotWait: time.Hour}}, dropIn(2, 0))
			ann, bob := r.pair()
			bob.drop()
			pass(time.Minute - time.Second)
			bob, _ = r.resume(bob)
			bob.drop()
			cy := r.joins("cy", anyDiary)
			pass(time.Minute - time.Second)
			next[protocol.Waiting](cy)
			cy.hearsNothing()
			pass(time.Second)
			contains(t, cy.enter(), "2 returned;2 dropped;2 taken over;", "2 left;3 joined;")
			if roomEnds {
				ann.call(opWin, "")
			}
			back := r.greet("bob")
			back.send(protocol.Resume{Token: bob.Token})
			back.Entered = next[protocol.Entered](back)
			back.dismissed(framework.SeatVacated, 0)
		})
	}
}

func TestVacateNeedsLateJoiningAndOutlivesARestart(t *testing.T) {
	for game, want := range map[*framework.Game]bool{new(diaryGame(2)): false, new(dropIn(2, 0)): true} {
		bubble(t, func(t *testing.T) {
			opts := host.Options{DataDir: t.TempDir(), Limits: host.Limits{Vacate: time.Minute}}
			r := serve(t, opts, *game)
			ann, bob := r.pair()
			bob.drop()
			pass(time.Minute / 2)
			ann, _ = r.restart(opts, *game).resume(ann)
			pass(time.Minute)
			equal(t, "vacated", strings.Contains(ann.diary(), "2 left"), want)
		})
	}
}

func TestABotGivesItsSeatToAPersonAndComesBack(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := dropIn(3, framework.FeatureBotsYield)
		game.MinPlayers = 3
		r := serve(t, host.Options{}, game)
		ann := r.enters("ann", anyDiary)
		bob := r.enters("bob", anyDiary)
		contains(t, bob.diary(), "-2 left;2 joined;")
		bob.send(protocol.Leave{})
		pass(2 * time.Second)
		contains(t, ann.diary(), "2 left;", "-3 joined;-3 says beep;")

		unwelcome := anyDiary
		unwelcome.Private = []byte("unwelcome")
		r.joins("cy", unwelcome)
		pass(2 * time.Second)
		contains(t, ann.diary(), "-3 left;-4 joined;")
	})
}

func reclaiming(_ context.Context, req *host.Request) error {
	req.Reclaim = true
	return nil
}

func TestAUserGetsHerSeatBackWithoutItsToken(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir(), Admit: reclaiming, Authenticate: func(_ context.Context, login *host.Login) error {
			login.User = cmp.Or(login.Name, "ann")
			return nil
		}}
		r := serve(t, opts)
		ann, _ := r.pair()
		unity := r.connect()
		unity.send(protocol.MatchRequest{GameID: "diary", Version: 1})
		found := next[protocol.MatchFound](unity)
		equal(t, "the seat", fmt.Sprint(found.RoomID, found.Self), fmt.Sprint(ann.RoomID, ann.Self))
		ann.refused(protocol.CodeReplaced)

		// The next host knows only the hash of her token, and so gives her another.
		r = r.restart(opts)
		again := r.enters("ann", protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
		equal(t, "the seat", fmt.Sprint(again.RoomID, again.Self, again.Token != ""), fmt.Sprint(ann.RoomID, ann.Self, true))
		r = r.restart(opts)
		p := r.greet("ann")
		p.send(protocol.Resume{Token: ann.Token})
		p.refused(protocol.CodeNoSeat)
		p.send(protocol.Resume{Token: again.Token})
		p.enter()
		p.send(protocol.Leave{})
		await[protocol.Leave](p)
		pass(0)
		p.send(anyDiary)
		next[protocol.Waiting](p)
	})
}

func TestAUserWhoReclaimsWaitsOnlyOnce(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Admit: reclaiming, Authenticate: userByName})
		first, second := r.joins("ann", anyDiary), r.joins("ann", protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
		first.refused(protocol.CodeReplaced)
		code := next[protocol.Waiting](second).Code
		third := r.joins("ann", protocol.Join{Mode: protocol.JoinCode, Code: code})
		second.refused(protocol.CodeReplaced)
		equal(t, "her room", fmt.Sprint(next[protocol.Waiting](third).Code, r.Stats().Waiting), fmt.Sprint(code, 1))
	})
}

func TestInitTurnsOnePlayerAwayAndTheOthersPlay(t *testing.T) {
	bubble(t, func(t *testing.T) {
		b, barred := newBank(t), anyCash
		barred.Private = []byte("barred")
		r := serve(t, b.options(), cashGame())
		ann, bob := r.joins("ann", barred), r.joins("bob", anyCash)
		equal(t, "the text", ann.refused(cashtable.CodeBarred), "not at this table")
		bob.enter()
		b.heard("started, seated ann, seated bob, ask bob buys 100, seat ended ann freed")
		ann.send(barred)
		ann.Entered = await[protocol.Entered](ann)
		ann.dismissed(framework.SeatFreed, cashtable.CodeBarred)
	})
}

func TestNoBotTakesASeatThatTheGameHasFreed(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := cashtable.Game()
		game.LateJoin, game.MaxPlayers, game.Features = false, 2, framework.FeatureAsk|framework.FeatureFreeSeats
		opts := newBank(t).options()
		opts.DataDir = t.TempDir()
		r := serve(t, opts, game)
		ann, _ := r.pairFor(anyCash)
		ann.call(cashtable.OpStandUp, "")
		r = r.restart(opts, game)
		contains(t, r.stateOf(ann.RoomID), `"ann": left`)
		equal(t, "errors in the log", strings.Contains(r.log.String(), "ERROR"), false)
	})
}

// visit has so many people join a room by its code, give a command and leave.
func visit(p *peer, code string, visitors int) {
	for range visitors {
		p.send(protocol.Join{Mode: protocol.JoinCode, Code: code})
		p.enter()
		p.call(opStall, "0s")
		p.send(protocol.Leave{})
		await[protocol.Leave](p)
	}
}

// endlessRoom is a lasting room of a game that keeps nothing of its visitors.
func endlessRoom() (framework.Game, host.RoomConfig, host.Limits) {
	game := dropIn(8, framework.FeatureForgetLeavers)
	game.NewRoom = func(framework.Env) (framework.Room, error) {
		return framework.Callbacks{Restore: func(framework.Config, []byte) error { return nil }}.Room(), nil
	}
	return game, host.RoomConfig{GameID: "diary", Version: 1, WithCode: true, Lasting: true, Seats: []host.Seat{{Player: framework.Player{IsAI: true}}}},
		host.Limits{Joins: 1 << 30, FrameRate: 1 << 20}
}

func TestAnEndlessRoomKeepsNothingOfItsVisitors(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game, cfg, limits := endlessRoom()
		opts := host.Options{DataDir: t.TempDir(), Limits: limits, Authenticate: userByName}
		r := serve(t, opts, game)
		room, err := r.StartRoom(t.Context(), cfg)
		must(t, err)
		visit(r.greet("ann"), room.Code, 4200)
		bob := r.enters("bob", protocol.Join{Mode: protocol.JoinCode, Code: room.Code})
		equal(t, "his id, and the players", fmt.Sprint(bob.Self, len(bob.Players)), "4201 2")
		notes, err := os.Stat(files(t, opts.DataDir, "rooms")[0])
		if must(t, err); notes.Size() > 32<<10 || r.Residue() > 10 {
			t.Errorf("the notes have %d bytes, and the host holds %d things", notes.Size(), r.Residue())
		}
		r = r.restart(opts, game)
		pass(time.Hour)
		info, _ := r.Room(room.ID)
		equal(t, "the seats after a restart", fmt.Sprint(len(info.Seats), len(r.Seats("ann")), len(r.Seats("bob"))), "2 0 1")
		equal(t, "the next id", r.enters("cy", protocol.Join{Mode: protocol.JoinCode, Code: room.Code}).Self, 4202)
	})
}

func TestARoomOfTheServersMakingTakesPlayersInEveryWay(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{Authenticate: userByName, Admit: wishes, Queues: []host.Queue{{Name: "low", GameID: "diary", Params: map[string]string{"topic": "low"}}}}
		r := serve(t, opts, dropIn(4, 0))
		room, err := r.StartRoom(t.Context(), host.RoomConfig{
			GameID: "diary", Version: 1, WithCode: true, Public: true, Queue: "low", Lasting: true, Seats: []host.Seat{{Player: framework.Player{IsAI: true}}},
		})
		must(t, err)
		pass(time.Hour)
		ann := r.enters("ann", inQueue("low"))
		r.enters("bob", protocol.Join{Mode: protocol.JoinCode, Code: room.Code})
		_, err = r.AddSeat(t.Context(), room.ID, host.Seat{Private: []byte("unwelcome")})
		refusal, _ := errors.AsType[*framework.Refusal](err)
		equal(t, "the game's refusal", refusal.Code, codeNo)
		seat, err := r.AddSeat(t.Context(), room.ID, host.Seat{Player: framework.Player{Name: "Cy"}, User: "cy"})
		must(t, err)
		_, err = r.AddSeat(t.Context(), room.ID, host.Seat{})
		equal(t, "a fifth seat", errors.Is(err, host.ErrRoomFull), true)
		equal(t, "her token", r.enters("cy", anyDiary).Token, seat.Token)
		contains(t, ann.diary(), "topic low;", "1 joined;2 joined;3 joined;3 dropped;3 returned;")

		for _, cfg := range []host.RoomConfig{{Queue: "low"}, {Queue: "none", Public: true}, {Queue: "low", Public: true, Params: map[string]string{"a": ""}}} {
			cfg.GameID, cfg.Version, cfg.Seats = "diary", 1, []host.Seat{{}}
			_, err := r.StartRoom(t.Context(), cfg)
			equal(t, fmt.Sprint(cfg, " is invalid"), errors.Is(err, framework.ErrInvalid), true)
		}
	})
}

func TestASeatThatWasEndedStillCountsAgainstJoins(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts, barred := newBank(t).options(), anyCash
		opts.Limits.Joins, barred.Private = 3, []byte("barred")
		r := serve(t, opts, cashGame())
		r.sit("ann")
		bob := r.greet("bob")
		for range opts.Limits.Joins {
			bob.send(barred)
			bob.Entered = await[protocol.Entered](bob)
			bob.dismissed(framework.SeatFreed, cashtable.CodeBarred)
			pass(0)
		}
		bob.send(barred)
		equal(t, "the code", next[protocol.Error](bob).Code, protocol.CodeBusy)
	})
}

func TestASeatIsReclaimedWhereNoNewOneIsGiven(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Admit: reclaiming, Authenticate: userByName}, dropIn(4, 0))
		room, err := r.StartRoom(t.Context(), host.RoomConfig{GameID: "diary", Version: 1, WithCode: true, Lasting: true, Seats: []host.Seat{{User: "ann"}}})
		must(t, err)
		equal(t, "lasting", r.Rooms()[0].Lasting, true)
		byCode := protocol.Join{Mode: protocol.JoinCode, Code: room.Code}
		r.Drain(0)
		r.joins("bob", byCode).refused(protocol.CodeUnavailable)
		equal(t, "her seat", r.enters("ann", byCode).Self, 1)
		r.RetireGame("diary", 1)
		r.joins("bob", anyDiary).refused(protocol.CodeUnknownGame)
		equal(t, "her seat", r.enters("ann", anyDiary).Self, 1)
	})
}

func TestOldTokenNeitherTakesNorEndsAReclaimedSeat(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Authenticate: asOneUser, Admit: reclaimAlways}, diaryGame(1))
		phone, laptop, phoneAgain := r.greet("ann"), r.greet("ann"), r.greet("ann")
		for _, p := range []*peer{phone, laptop} {
			p.send(anyDiary)
			p.enter()
		}
		phoneAgain.send(protocol.Leave{Token: phone.Token})
		next[protocol.Leave](phoneAgain)
		phoneAgain.send(protocol.Resume{Token: phone.Token})
		phoneAgain.refused(protocol.CodeNoSeat)
		laptop.call(opSay, "still here")

		unity := r.connect()
		unity.send(askForDiary)
		next[protocol.MatchFound](unity)
		phoneAgain.send(protocol.Resume{Token: laptop.Token})
		phoneAgain.refused(protocol.CodeNoSeat)
	})
}
