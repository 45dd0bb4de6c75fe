package host_test

import (
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
)

var openTable = host.RoomConfig{GameID: "diary", Version: 1, Public: true, Lasting: true, Seats: []host.Seat{{Player: framework.Player{IsAI: true}}}}

// restartWithSlowTable returns a host whose one room is being restored until the storage is up.
func restartWithSlowTable(t *testing.T, seats int) (_ *rig, _ *outage, roomID string) {
	storage := new(outage)
	opts := host.Options{DataDir: t.TempDir(), Storage: storage, Limits: host.Limits{BotWait: time.Second, Silence: 20 * time.Second}}
	r := serve(t, opts, lateDiary(seats))
	room, err := r.StartRoom(t.Context(), openTable)
	must(t, err)
	ann := r.enters("ann", anyDiary)
	storage.down.Store(true)
	ann.command(true, opStore, "key value")
	pass(0)
	r.kill()
	r = serve(t, opts, lateDiary(seats))
	equal(t, "rooms being restored", r.Stats().Restoring, 1)
	return r, storage, room.ID
}

func TestAQueueWaitsForARoomThatIsBeingRestored(t *testing.T) {
	for name, c := range map[string]struct {
		seats    int
		sameRoom bool
	}{"with a free seat": {4, true}, "that turns out to be full": {2, false}} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				r, storage, table := restartWithSlowTable(t, c.seats)
				began, bob := time.Now(), r.joins("bob", anyDiary)
				pass(3 * time.Second)
				equal(t, "players waiting", r.Stats().Waiting, 1)
				storage.down.Store(false)
				bob.enter()
				equal(t, "he is in that room", bob.RoomID == table, c.sameRoom)
				equal(t, "he got in as it came back", time.Since(began) < 10*time.Second, true)
			})
		})
	}
}

func TestAQueueGivesUpOnARoomThatStaysAway(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r, _, table := restartWithSlowTable(t, 4)
		pass(10 * time.Second)
		bob := r.joins("bob", anyDiary)
		pass(5 * time.Second)
		equal(t, "players waiting within Silence", r.Stats().Waiting, 1)
		pass(6 * time.Second)
		equal(t, "and after it", r.Stats().Waiting, 0)
		bob.enter()
		equal(t, "he is in that room", bob.RoomID == table, false)

		must(t, r.Abort(t.Context(), bob.RoomID, "enough"))
		r.joins("cy", anyDiary)
		pass(time.Second)
		equal(t, "later players waiting after BotWait", r.Stats().Waiting, 0)
	})
}

// openTableOn starts a room, and returns once the database lists it under its host.
func (f *fleet) openTableOn(m *member) (roomID string) {
	room, err := m.StartRoom(f.t.Context(), openTable)
	must(f.t, err)
	db := f.server.Connect(f.t)
	eventually(f.t, "the host has told of its room", func() (told bool) {
		must(f.t, db.QueryRow(f.t.Context(), `SELECT sum(rooms) > 0 FROM `+f.db.Schema+`.hosts`).Scan(&told))
		return told
	})
	return room.ID
}

var hasty = host.Limits{BotWait: time.Millisecond}

func TestAQueueWaitsForTheRoomOfADeadHost(t *testing.T) {
	f := newFleet(t, testLease, host.Options{Limits: hasty})
	old, links := f.addBehindProxy(lateDiary(4))
	table := f.openTableOn(old)
	heir := f.add(lateDiary(4))
	eventually(t, "the hosts are linked", func() bool { return heir.Stats().Hosts == 2 })
	old.cutOff()
	links.cut()
	bob := heir.greet("bob")
	bob.send(anyDiary)
	bob.enter()
	equal(t, "his room", bob.RoomID, table)
}

func TestAQueueWaitsForARoomWithoutAHostAndThenForItsRestore(t *testing.T) {
	storage := new(outage)
	f := newFleet(t, longLease, host.Options{Limits: hasty, Storage: storage})
	old := f.add(lateDiary(4))
	table := f.openTableOn(old)
	ann := old.greet("ann")
	ann.send(anyDiary)
	ann.enter()
	storage.down.Store(true)
	ann.command(true, opStore, "key value")
	eventually(t, "her save has failed", func() bool { return strings.Contains(old.log.String(), "the database is down") })
	must(t, old.Close())
	claims, err := f.server.Connect(t).Begin(t.Context())
	must(t, err)
	_, err = claims.Exec(t.Context(), `SELECT FROM `+f.db.Schema+`.rooms FOR UPDATE`) // which holds them up
	must(t, err)
	heir := f.add(lateDiary(4))
	bob := heir.greet("bob")
	bob.send(anyDiary)
	time.Sleep(300 * time.Millisecond)
	must(t, claims.Commit(t.Context()))
	time.Sleep(2 * time.Second) // longer than a room counts as moving after its adoption
	equal(t, "rooms being restored", heir.Stats().Restoring, 1)
	storage.down.Store(false)
	bob.enter()
	equal(t, "his room", bob.RoomID, table)
}

func TestAQueueGivesUpOnAHostThatStaysOutOfReach(t *testing.T) {
	limits := hasty
	limits.Silence = 2 * time.Second
	f := newFleet(t, longLease, host.Options{Limits: limits})
	far, links := f.addBehindProxy(lateDiary(4))
	table := f.openTableOn(far)
	near := f.add(lateDiary(4))
	eventually(t, "the hosts are linked", func() bool { return near.Stats().Hosts == 2 })
	links.cut()
	time.Sleep(limits.Silence + time.Second)
	bob := near.greet("bob")
	bob.send(anyDiary)
	bob.enter()
	equal(t, "he is in that room", bob.RoomID == table, false)
}
