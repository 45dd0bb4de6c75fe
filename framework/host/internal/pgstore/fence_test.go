package pgstore

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/proxytest"
)

var races = flag.Int("races", 2000, "how often an append is raced against a claim")

// race has an owner append for as long as it can, while another host takes its room. It
// reports whether the new owner has every append that was answered.
func race(t *testing.T, owner, heir *member, room string) (whole bool) {
	ctx := t.Context()
	owner.config.Key = candidate(0).Key
	owner.seq, owner.tails = 0, tails{}
	must(0, owner.insertHost(ctx))
	l := owner.newLog(room)
	must(0, owner.exec(ctx, `INSERT INTO rooms (id, host, game) VALUES ($1, $2, '')`, room, owner.id))
	answered := make(chan int)
	go func() {
		for n := 0; ; n++ {
			owner.seq++
			b := &batch{seq: owner.seq}
			if owner.tails.append(b, &l.tail, []byte{1}); owner.send(ctx, b) != nil {
				answered <- n
				return
			}
		}
	}()
	time.Sleep(rand.N(time.Millisecond))
	for removed := false; !removed; {
		removed, _ = heir.remove(ctx, owner.id, owner.config.Key, false)
	}
	got := len(recordingOf(heir, room))
	return got == <-answered
}

func racers(t *testing.T) (owner, heir *member) {
	db := openNew(t)
	owner, heir = must(db.join(t.Context(), candidate(time.Minute))), join(t, db, time.Minute)
	t.Cleanup(owner.closeConnections)
	return owner, heir
}

func TestNoAnsweredAppendIsMissedByAClaim(t *testing.T) {
	t.Parallel()
	owner, heir := racers(t)
	for i := range *races {
		if !race(t, owner, heir, fmt.Sprint("R", i)) {
			t.Fatalf("race %d lost a write", i)
		}
	}
}

// This shows that the race above can tell.
func TestWithoutTheLockAClaimMissesAppends(t *testing.T) {
	t.Parallel()
	owner, heir := racers(t)
	owner.fenceSQL = `SELECT require_turn(count(*)), $3::bigint, $4::interval, $5::bigint FROM hosts WHERE id = $1 AND key = $2`
	for i := range *races {
		if !race(t, owner, heir, fmt.Sprint("R", i)) {
			t.Logf("race %d lost a write", i)
			return
		}
	}
	t.Fatal("no write was lost")
}

func TestAWriteWhoseAnswerIsLostAppliesOnce(t *testing.T) {
	t.Parallel()
	server, schema := pgtest.Shared(t), pgtest.NewSchema()
	network := proxytest.New(t, server.Addr)
	m, other := join(t, open(t, server.URLAt(network.Addr), schema), time.Minute), join(t, open(t, server.URL(), schema), time.Minute)
	log := must(m.Create("A", store.Notes{})).(store.SharedLog)
	var want []byte
	for i := range byte(4) {
		must(0, log.Append([]byte{9})) // so that the connection has prepared the statement
		before := count(other.DB, "batches")
		// The write waits for a lock, and is cut off there or once it has been stored.
		blocker := must(other.pool.Begin(t.Context()))
		must(blocker.Exec(t.Context(), `LOCK batches`))
		answer := make(chan error)
		go func() { answer <- log.Append([]byte{i}) }()
		eventually(t, "it waits", func() bool {
			return count(other.DB, "pg_locks WHERE relation = 'batches'::regclass AND NOT granted") > 0
		})
		if network.Stall(true); i%2 == 0 {
			must(0, blocker.Commit(t.Context()))
			eventually(t, "it is stored", func() bool { return count(other.DB, "batches") > before })
		}
		network.Cut()
		network.Stall(false)
		if i%2 == 1 {
			time.Sleep(3 * retryPause)
			must(0, blocker.Commit(t.Context()))
		}
		want = append(want, 9, i)
		eventually(t, "it is answered", func() bool {
			select {
			case err := <-answer:
				return must(true, err)
			default:
				return false
			}
		})
	}
	if must(0, log.Release()); !bytes.Equal(recordingOf(other, "A"), want) {
		t.Error(recordingOf(other, "A"))
	}
	if err := log.Append([]byte{1}); !errors.Is(err, store.ErrLost) {
		t.Error("after its release:", err)
	}
}

func TestAFencedHostStoresNothingMore(t *testing.T) {
	t.Parallel()
	db := openNew(t)
	owner, heir := join(t, db, time.Minute), join(t, db, time.Minute)
	log := must(owner.Create("A", store.Notes{})).(store.SharedLog)
	must(0, log.AppendSaving([]byte{1}, []store.Save{{Key: "k", Value: []byte("first")}}, store.SavePoint{Count: 1}))
	if _, _, err := heir.Claim("A"); !errors.Is(err, store.ErrTaken) || must(heir.remove(t.Context(), owner.id, owner.config.Key, true)) {
		t.Fatal("the room of a live host was taken:", err)
	}
	must(heir.remove(t.Context(), owner.id, owner.config.Key, false))
	late := make(chan error)
	go func() {
		late <- log.AppendSaving([]byte{2}, []store.Save{{Key: "k", Value: []byte("late")}}, store.SavePoint{Count: 2})
	}()
	<-owner.Lost()
	if _, _, err := owner.Claim("A"); !errors.Is(err, store.ErrTaken) {
		t.Error("its claim:", err)
	}
	must(0, owner.Close())
	_, found, err := heir.Claim("A")
	got := fmt.Sprintf("%v %s %v", recordingOf(heir, "A"), must(heir.Load(t.Context(), "", "k")), found.Notes.Saved)
	if answer := <-late; !errors.Is(answer, store.ErrLost) || err != nil || got != "[1] first {0 1}" {
		t.Error(answer, err, got)
	}
}

func TestAnOwnerThatStallsWithItsLockIsRemoved(t *testing.T) {
	t.Parallel()
	db := openNew(t)
	owner, heir := must(db.join(t.Context(), candidate(time.Millisecond))), join(t, db, 500*time.Millisecond)
	defer owner.closeConnections()
	stalled := must(owner.writePool.Begin(t.Context()))
	defer stalled.Rollback(t.Context()) //nolint:errcheck // its connection has been ended
	must(stalled.Exec(t.Context(), `UPDATE hosts SET seq = 1 WHERE id = $1`, owner.id))
	eventually(t, "it is removed", func() bool { return must(heir.Survey(t.Context())).Removed == 1 })
}

func TestNobodyIsRemovedForAWholeLeaseAfterAnOutage(t *testing.T) {
	t.Parallel()
	const lease = time.Second
	server, schema := pgtest.Shared(t), pgtest.NewSchema()
	network := proxytest.New(t, server.Addr)
	m := join(t, open(t, server.URLAt(network.Addr), schema), lease)
	eventually(t, "it is steady", m.isSteady)
	network.Stall(true)
	slow := must(open(t, server.URL(), schema).join(t.Context(), candidate(time.Millisecond)))
	defer slow.closeConnections()
	eventually(t, "it is silent", func() bool { return m.SinceLastWrite() > lease })
	back := time.Now()
	network.Stall(false)
	eventually(t, "the other is removed", func() bool { s, _ := m.Survey(t.Context()); return s.Removed == 1 })
	if took := time.Since(back); took < lease {
		t.Error("after", took)
	}
}

func TestADatabaseThatHasLostWritesEndsTheMember(t *testing.T) {
	t.Parallel()
	db := openNew(t)
	m := join(t, db, time.Minute)
	<-m.Publish()
	must(0, db.exec(t.Context(), `UPDATE hosts SET seq = seq - 1`))
	<-m.Lost()
}

// PostgreSQL then reports success, with a warning, though only the primary has the write.
func TestAWriteIsNotAnsweredWhenItsWaitForTheStandbyIsCancelled(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off")
	m, admin, ctx := join(t, open(t, server.URL(), ""), time.Minute), server.Connect(t), t.Context()
	log := must(m.Create("A", store.Notes{}))
	setStandby := func(name string) {
		must(admin.Exec(ctx, `ALTER SYSTEM SET synchronous_standby_names = '`+name+`'`))
		must(admin.Exec(ctx, `SELECT pg_reload_conf()`))
	}
	cancelWait := func() bool {
		rows, _ := admin.Query(ctx, `SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
		return len(must(pgx.CollectRows(rows, pgx.RowTo[bool]))) > 0
	}
	setStandby("absent")
	eventually(t, "a write waits", cancelWait)
	answered, answer := context.WithCancelCause(ctx)
	go func() { answer(log.Append([]byte{1})) }()
	for range 5 {
		eventually(t, "a write waits", cancelWait)
	}
	if answered.Err() != nil {
		t.Fatal("it was answered")
	}
	setStandby("")
	if <-answered.Done(); !errors.Is(context.Cause(answered), context.Canceled) {
		t.Error(context.Cause(answered))
	}
}

func TestARoomIsClaimedOnceEvenByOneHost(t *testing.T) {
	t.Parallel()
	m := join(t, openNew(t), time.Minute)
	must(0, must(m.Create("A", store.Notes{})).(store.SharedLog).Release())
	_, _, first := m.Claim("A")
	if _, _, second := m.Claim("A"); first != nil || !errors.Is(second, store.ErrTaken) || !m.Holds("A") {
		t.Error(first, second)
	}
}

func TestAWriteThatIsAlwaysRefusedEndsTheMember(t *testing.T) {
	t.Parallel()
	m := join(t, openNew(t), time.Minute)
	m.queueWrite(func(b *batch) { b.add(`INSERT INTO imported VALUES (NULL)`) })
	eventually(t, "it is lost", func() bool { return isClosed(m.Lost()) })
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestAHostThatStallsWithASavedValueHoldsUpNobody(t *testing.T) {
	t.Parallel()
	db := openNew(t)
	other, m := must(db.join(t.Context(), candidate(time.Minute))), join(t, db, 500*time.Millisecond)
	defer other.closeConnections()
	must(0, m.Save(t.Context(), "g", "k", []byte{1}))
	stalled := must(other.writePool.Begin(t.Context()))
	defer stalled.Rollback(t.Context()) //nolint:errcheck // its connection has been ended
	must(stalled.Exec(t.Context(), `UPDATE storage SET value = ''`))
	saved := m.queueWrite(func(b *batch) { b.save("g", "k", nil) })
	eventually(t, "it is saved", func() bool { _, _ = m.Survey(t.Context()); return isClosed(saved) })
	if count(db, "storage") > 0 {
		t.Error("the key was not deleted")
	}
}

func TestARemovalThatStallsIsTakenOver(t *testing.T) {
	t.Parallel()
	db := openNew(t)
	dead, remover, m := must(db.join(t.Context(), candidate(time.Millisecond))), join(t, db, time.Minute), join(t, db, 500*time.Millisecond)
	defer dead.closeConnections()
	stalled := must(remover.surveyPool.Begin(t.Context()))
	defer stalled.Rollback(t.Context()) //nolint:errcheck // its connection has been ended
	must(stalled.Exec(t.Context(), `SELECT FROM hosts WHERE id = $1 FOR UPDATE`, dead.id))
	eventually(t, "it is removed", func() bool { s, _ := m.Survey(t.Context()); return s.Removed == 1 })
}
