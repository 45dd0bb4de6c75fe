package host_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/proxytest"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

// peerNetwork is the way by which later hosts reach one.
type peerNetwork struct {
	*proxytest.Proxy
	target string
}

func (n peerNetwork) cut() {
	n.SetTargets()
	n.Cut()
}

func (n peerNetwork) mend() { n.SetTargets(n.target) }

func (f *fleet) addBehindProxy(games ...framework.Game) (*member, peerNetwork) {
	addr, err := pgtest.FreeAddr()
	must(f.t, err)
	db, network := f.db, peerNetwork{proxytest.New(f.t, addr), addr}
	db.PeerAddr, db.Advertise = addr, network.Addr
	return f.addAs(db, games...), network
}

// The client has given up a connection that its host still holds.
func TestAnOldConnectionDoesNotTakeASeatBack(t *testing.T) {
	f := newFleet(t, testLease, host.Options{})
	runner, links := f.addBehindProxy(diaryGame(1))
	gate := f.addGateway()
	stale := gate.greet("ann")
	stale.send(anyDiary)
	stale.enter()
	links.cut()
	eventually(t, "she has dropped", func() bool { return !runner.Rooms()[0].Seats[0].Connected })
	fresh, _ := runner.resume(stale)
	links.mend()
	stale.closed()
	fresh.quietly(opSay, "still here")
}

func TestALostLinkIsMadeAgain(t *testing.T) {
	f := newFleet(t, testLease, host.Options{})
	runner, links := f.addBehindProxy(diaryGame(1))
	gate := f.addGateway()
	a := gate.greet("ann")
	a.send(anyDiary)
	a.enter()
	links.Stall(true)
	a.command(true, opSay, "once")
	eventually(t, "the link counts as lost", func() bool { return gate.Stats().Hosts == 1 })
	links.Stall(false)
	a.answered(1)
	equal(t, "how often she said it", strings.Count(runner.text(a.RoomID), "once"), 1)
}

func TestAnOldConnectionNeitherTakesAWaitBackNorWaitsTwice(t *testing.T) {
	f := newFleet(t, testLease, host.Options{})
	runner, links := f.addBehindProxy()
	stale := f.addGateway().greet("ann")
	stale.send(anyDiary)
	token := next[protocol.Waiting](stale).Token
	links.cut()
	time.Sleep(testLease / 3)
	fresh := runner.greet("ann")
	fresh.send(protocol.Resume{Token: token})
	next[protocol.Waiting](fresh)
	links.mend()
	stale.closed()
	equal(t, "who waits, and the rooms", fmt.Sprint(runner.Stats().Waiting, runner.Stats().Rooms), "1 0")
	runner.greet("bob").send(anyDiary)
	fresh.enter()
}

// Its gateway asks again for it, after its user has asked from another device.
func TestAnOldConnectionReclaimsNothing(t *testing.T) {
	t.Parallel()
	for name, begun := range map[string]bool{"a wait": false, "a seat": true} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, testLease, host.Options{Authenticate: userByName, Admit: reclaimAlways})
			runner, links := f.addBehindProxy()
			stale, fresh, bob := f.addGateway().greet("ann"), runner.greet("ann"), runner.greet("bob")
			stale.send(anyDiary)
			next[protocol.Waiting](stale)
			links.cut()
			eventually(t, "she has dropped", func() bool { return runner.Stats().Waiting == 0 })
			fresh.send(anyDiary)
			if next[protocol.Waiting](fresh); begun {
				bob.send(anyDiary)
				fresh.enter()
			}
			links.mend()
			if stale.closed(); !begun {
				bob.send(anyDiary)
				fresh.enter()
			}
			fresh.quietly(opSay, "still here")
		})
	}
}

func TestTheOwnerOfAPrivateRoomOutlastsALostLink(t *testing.T) {
	f := newFleet(t, testLease, host.Options{})
	runner, links := f.addBehindProxy(diaryGame(3))
	a, b := f.addGateway().greet("ann"), runner.greet("bob")
	a.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
	b.send(protocol.Join{Mode: protocol.JoinCode, Code: next[protocol.Waiting](a).Code})
	a.waitingWith(2)
	links.cut()
	b.waitingWith(1)
	time.Sleep(testLease / 3)
	a.send(protocol.Begin{})
	contains(t, a.refused(protocol.CodeOutOfPlace), "ask again")
	links.mend()
	equal(t, "she is the owner", a.waitingWith(2).Owner, true)
}

func TestAClientIsSentAwayFromAHostThatCannotReachItsRoom(t *testing.T) {
	tooltest.Long(t)
	f := newFleet(t, testLease, host.Options{})
	runner, links := f.addBehindProxy(diaryGame(1))
	a := f.addGateway().greet("ann")
	a.send(anyDiary)
	a.enter()
	links.cut()
	a.closed()
	runner.resume(a)
}

func TestALateLeaveSparesASeatThatHasBeenReclaimed(t *testing.T) {
	f := newFleet(t, testLease, host.Options{Authenticate: userByName, Admit: reclaimAlways})
	runner, links := f.addBehindProxy(diaryGame(1))
	gate := f.addGateway()
	stale, fresh := gate.greet("ann"), runner.greet("ann")
	stale.send(anyDiary)
	stale.enter()
	links.cut()
	eventually(t, "the link is lost", func() bool { return gate.Stats().Hosts == 1 })
	stale.send(protocol.Leave{})
	await[protocol.Leave](stale)
	fresh.send(anyDiary)
	fresh.enter()
	links.mend()
	eventually(t, "the gateway is done", func() bool { return gate.Stats().Hosts == 2 && gate.Residue() == 0 })
	fresh.quietly(opSay, "still here")
}

func TestAHostThatDiesDuringAnOutageCostsNoOtherItsClients(t *testing.T) {
	tooltest.Long(t)
	f := newFleet(t, testLease, host.Options{})
	old, gate := f.add(diaryGame(1)), f.addGateway()
	a := gate.greet("ann")
	a.send(anyDiary)
	a.enter()
	heir := f.add(diaryGame(1))
	for _, m := range []*member{old, gate, heir} {
		m.cutOff()
	}
	must(t, old.Close())
	time.Sleep(3 * testLease)
	f.reconnect(gate)
	f.reconnect(heir)
	a.quietly(opSay, "still here")
}
