package host_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

var askForDiary = protocol.MatchRequest{GameID: "diary", Version: 1}

const opUnityView, opUnityRefusal = 100, 101

func unityDiary(options framework.UnityOptions) framework.Game {
	game := diaryGame(1)
	game.ViewOpcode, game.RefusalOpcode, game.Unity = opUnityView, opUnityRefusal, options
	return game
}

func asOneUser(_ context.Context, login *host.Login) error {
	login.User = "ann"
	return nil
}

// quitAndAskAgain wants a new room for each request, and the one before it left.
func quitAndAskAgain(t *testing.T, p *peer) {
	rooms := map[string]bool{}
	for range 10 {
		p.send(askForDiary)
		rooms[next[protocol.MatchFound](p).RoomID] = true
		equal(t, "the view", string(next[protocol.Snapshot](p).State), "")
		equal(t, "the game's view", p.frame().String(), "game 0x0064 []")
	}
	equal(t, "rooms", len(rooms), 10)
}

func TestUnityLoaderQuitsByAskingAgain(t *testing.T) {
	for name, opts := range map[string]host.Options{
		"anonymous":  {},
		"reclaiming": {Authenticate: asOneUser, Admit: reclaimAlways, Limits: host.Limits{Places: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				r := serve(t, opts, unityDiary(framework.UnityBothChannels))
				quitAndAskAgain(t, r.connect())
				pass(time.Second)
				equal(t, "rooms that run", r.Stats().Rooms, 1)
			})
		})
	}
}

func TestUnityLoaderQuitsInACluster(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Authenticate: asOneUser, Admit: reclaimAlways, Limits: host.Limits{Places: 1}})
	f.add(unityDiary(framework.UnityBothChannels))
	f.add(unityDiary(framework.UnityBothChannels))
	quitAndAskAgain(t, f.addGateway().connect())
}

func TestUnsentFramesOfAQuitMatchDoNotReachTheNextGame(t *testing.T) {
	for name, ends := range map[string]bool{"running": false, "ended": true} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				game := diaryGame(1)
				game.TickRate = 100
				r := serve(t, host.Options{}, game)
				conn := r.dial() // a pipe, which takes nothing while it is not read
				defer conn.Close()
				send := func(m protocol.Control) { must(t, conn.WriteFrames(protocol.AppendControl(nil, m))) }
				read := func() string {
					f, err := conn.ReadFrame(1 << 20)
					must(t, err)
					kind, _, _ := strings.Cut(f.String(), " ")
					return kind
				}
				send(askForDiary)
				for range 3 { // which leaves some frames being written, and more waiting
					pass(time.Second)
					read()
				}
				pass(time.Second)
				send(protocol.Heartbeat{})
				if ends {
					send(protocol.GameInput{GameOpcode: opWin})
					pass(time.Second)
				}
				send(askForDiary)
				pass(time.Second)
				equal(t, "the frame in the pipe, and then", fmt.Sprint([]string{read(), read(), read()}), "[Snapshot Heartbeat MatchFound]")
			})
		})
	}
}

func TestFullClientCannotQuitByAskingAgain(t *testing.T) {
	bubble(t, func(t *testing.T) {
		a, _ := serve(t, host.Options{}).pair()
		a.send(askForDiary)
		a.refused(protocol.CodeOutOfPlace)
		a.call(opSay, "still here")
	})
}

func TestUnityLoaderIsLetOutOfEveryRequestThatFails(t *testing.T) {
	no := framework.Refuse(codeNo, "no")
	for name, c := range map[string]struct {
		opts    host.Options
		version int32
		asks    int
		code    int32
	}{
		"unknown version": {host.Options{}, 2, 1, protocol.CodeUnknownGame},
		"not admitted":    {host.Options{Admit: func(context.Context, *host.Request) error { return no }}, 1, 1, codeNo},
		"not signed in":   {host.Options{Authenticate: func(context.Context, *host.Login) error { return no }}, 1, 1, codeNo},
		"asks too often":  {host.Options{Limits: host.Limits{Joins: 1}}, 2, 2, protocol.CodeBusy},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				p := serve(t, c.opts).connect()
				var code int32
				for range c.asks {
					p.send(protocol.MatchRequest{GameID: "diary", Version: c.version})
					code = next[protocol.Error](p).Code
					equal(t, "the winner", next[protocol.RoomEnd](p).Winner, 0)
				}
				equal(t, "the code", code, c.code)
			})
		})
	}
}

func TestFullClientGetsNoRoomEnd(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{Authenticate: func(context.Context, *host.Login) error { return framework.Refuse(codeNo, "no") }}).connect()
		p.send(protocol.Hello{Version: 1})
		p.refused(codeNo)
		frames, open := p.rest()
		equal(t, "what follows", fmt.Sprint(frames, open), "[] false")
	})
}

func TestUnityOptions(t *testing.T) {
	for options, want := range map[framework.UnityOptions]string{
		0: `[game 0x0064 [] game 0x0065 [54026e6f] game 0x0064 [] RoomEnd winner=1 result=[]]`,
		framework.UnityBothChannels: `[Snapshot tick=0 state=[] game 0x0064 [] Error code=42 message="no" game 0x0065 [54026e6f] ` +
			`Snapshot tick=0 state=[] game 0x0064 [] RoomEnd winner=1 result=[]]`,
		framework.UnityStandings: `[game 0x0064 [] game 0x0065 [54026e6f] game 0x0064 [] RoomEnd winner=1 result=[00010201000000]]`,
	} {
		bubble(t, func(t *testing.T) {
			p := serve(t, host.Options{}, unityDiary(options)).connect()
			p.send(askForDiary)
			next[protocol.MatchFound](p)
			p.send(protocol.GameInput{GameOpcode: opRefuse})
			p.send(protocol.GameInput{GameOpcode: opWin})
			frames, _ := p.rest()
			equal(t, "frames", fmt.Sprint(frames), want)
		})
	}
}

func TestUnityClientThatIsFarBehindSkipsViewsOnBothChannels(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := unityDiary(framework.UnityBothChannels)
		game.TickRate = 1000
		r := serve(t, host.Options{Limits: host.Limits{OutboxBytes: 4 << 10}}, game)
		conn := r.dial()
		defer conn.Close()
		must(t, conn.WriteFrames(protocol.AppendControl(nil, askForDiary)))
		pass(4 * time.Second)
		var kinds []uint16
		for range 1001 {
			f, err := conn.ReadFrame(1 << 20)
			must(t, err)
			kinds = append(kinds, f.Opcode)
		}
		equal(t, "opcodes", fmt.Sprint(kinds), "[3"+strings.Repeat(" 5 100", 500)+"]")
	})
}

func TestViewThatIsTooLargeTwiceOverIsExplained(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{Limits: host.Limits{OutboxBytes: 4 << 10}}, unityDiary(framework.UnityBothChannels)).connect()
		p.send(askForDiary)
		for range 3 {
			pass(time.Second)
			p.send(protocol.GameInput{GameOpcode: opSay, Payload: make([]byte, 700)})
		}
		equal(t, "the code", await[protocol.Error](p).Code, protocol.CodeOverflow)
		next[protocol.RoomEnd](p)
	})
}
