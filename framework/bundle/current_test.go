package bundle

import (
	"bytes"
	"crypto/rsa"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
)

type versions = map[string]int32

// withThreeVersions runs a test in a bubble, whose clock starts in the year 2000.
func withThreeVersions(t *testing.T, test func(t *testing.T, s *site)) {
	synctest.Test(t, func(t *testing.T) {
		s := newMemorySite(t)
		for version := range 3 {
			s.publish(game(version + 1))
		}
		test(t, s)
	})
}

// makeCurrent publishes a record that is valid for an hour, and returns its text.
func (s *site) makeCurrent(changes versions) string {
	must(PublishCurrent(s.t.Context(), s.base, changes, time.Hour, testKey()))
	return string(must(os.ReadFile(filepath.Join(s.base, recordName))))
}

func (s *site) serveRecord(text string) { files{recordName: text}.writeTo(s.base) }

func (s *site) wantCurrent(version int32, offline bool) {
	s.t.Helper()
	got, err := s.cache.Current(s.t.Context())
	if err != nil || got.Versions["duel"] != version || got.Offline != offline {
		s.t.Errorf("got %+v, %v; want version %d and offline %v", got, err, version, offline)
	}
}

func (s *site) currentError() error {
	_, err := s.cache.CurrentVersion(s.t.Context(), "duel")
	return err
}

func TestRecordBytes(t *testing.T) {
	withThreeVersions(t, func(t *testing.T, s *site) {
		odd := " 斗 地主"
		s.publish(files{manifestName: `{"gameId":" 斗 地主","version":7,"module":"m"}`, "m": ""})
		s.makeCurrent(versions{"duel": 2})
		text := s.makeCurrent(versions{odd: 7})
		signed, _, _ := strings.Cut(text, "signature ")
		equal(t, "record", signed, "minigame-current 1\nissued 2000-01-01T00:00:00.001Z\nexpires 2000-01-01T01:00:00Z\ngame 7  斗 地主\ngame 2 duel\n")
		for name, form := range savedAs(text) {
			s.serveRecord(form)
			s.cache.Dir = t.TempDir()
			equal(t, name, must(s.cache.Current(t.Context())).Versions, versions{"duel": 2, odd: 7})
		}
		s.makeCurrent(versions{"duel": 0})
		refused(t, s.currentError(), ErrNotFound, `does not name the game "duel"`)
	})
}

func TestOlderRecordCannotReplaceNewer(t *testing.T) {
	withThreeVersions(t, func(_ *testing.T, s *site) {
		first, second := s.makeCurrent(versions{"duel": 1}), s.makeCurrent(versions{"duel": 3})
		s.wantCurrent(3, false)
		s.serveRecord(first)
		s.wantCurrent(3, true)

		// A Cache with another key, in the same folder, does not make it forget.
		other := Cache{Base: s.t.TempDir(), Dir: s.cache.Dir, Keys: []*rsa.PublicKey{&otherKey().PublicKey}}
		must(Publish(s.t.Context(), other.Base, game(2).fs(), otherKey()))
		must(PublishCurrent(s.t.Context(), other.Base, versions{"duel": 2}, time.Hour, otherKey()))
		equal(s.t, "the other's version", must(other.CurrentVersion(s.t.Context(), "duel")), 2)
		s.wantCurrent(3, true)

		// Going back takes a newer record.
		s.serveRecord(second)
		s.makeCurrent(versions{"duel": 2})
		s.wantCurrent(2, false)
	})
}

func TestRecordExpires(t *testing.T) {
	withThreeVersions(t, func(t *testing.T, s *site) {
		must(PublishCurrent(t.Context(), s.base, versions{"duel": 1}, 100*time.Hour, testKey()))
		longLived := string(must(os.ReadFile(filepath.Join(s.base, recordName))))
		s.wantCurrent(1, false)
		second := s.makeCurrent(versions{"duel": 2})
		s.wantCurrent(2, false)

		s.on("", signInPage(200, 0))
		time.Sleep(time.Hour - time.Nanosecond)
		s.wantCurrent(2, true)
		time.Sleep(time.Nanosecond)
		refused(t, s.currentError(), ErrExpired, "sign-in")
		s.on("", nil)
		refused(t, s.currentError(), ErrExpired, "valid until 2000-01-01T01:00:00Z")
		s.serveRecord(longLived)
		refused(t, s.currentError(), ErrExpired, "must renew")

		s.serveRecord(second)
		s.makeCurrent(nil)
		s.wantCurrent(2, false)
	})
}

func TestRecordAcrossKeyRotation(t *testing.T) {
	withThreeVersions(t, func(t *testing.T, s *site) {
		old := s.makeCurrent(versions{"duel": 1})
		s.cache.Keys = append(s.cache.Keys, &otherKey().PublicKey)
		s.wantCurrent(1, false)
		time.Sleep(time.Second)
		_, err := PublishCurrent(t.Context(), s.base, versions{"duel": 2}, time.Hour, otherKey())
		refused(t, err, ErrSignature, "delete it")
		check(os.Remove(filepath.Join(s.base, recordName)))
		must(PublishCurrent(t.Context(), s.base, versions{"duel": 2}, time.Hour, otherKey()))
		s.wantCurrent(2, false)
		s.serveRecord(old)
		s.wantCurrent(2, true)
	})
}

func TestRecordRefusals(t *testing.T) {
	withThreeVersions(t, func(t *testing.T, s *site) {
		refused(t, s.currentError(), ErrNotFound, "has no current.txt")
		text := s.makeCurrent(versions{"duel": 2})
		_, signature, _ := strings.Cut(text, "signature")
		for _, c := range []struct {
			old, replacement string
			kind             error
			says             string
		}{
			{"game 2", "game 1", ErrSignature, "no trusted key signed"},
			{"expires 2000", "expires 2001", ErrSignature, "no trusted key signed"},
			{"issued 2000", "issued 2001", ErrSignature, "no trusted key signed"},
			{"current 1", "current 2", framework.ErrNewerFormat, "current.txt has format 2"},
			{"minigame", "maxigame", ErrInvalid, "line 1: want"},
			{"game 2 duel", "game 2 ../duel", ErrInvalid, "line 4"},
			{"game 2 duel", "game 2 duel\ngame 1 duel", ErrInvalid, "appears twice"},
			{"==\n", "==\ngame 1 tag", ErrInvalid, "line 6"},
			{"signature" + signature, "", ErrInvalid, "ends before its signature"},
		} {
			s.serveRecord(strings.Replace(text, c.old, c.replacement, 1))
			refused(t, s.currentError(), c.kind, c.says)
			// Nor does the publisher sign it afresh.
			_, err := PublishCurrent(t.Context(), s.base, nil, time.Hour, testKey())
			refused(t, err, c.kind, recordName)
		}

		// The cache is believed no more than the network.
		s.serveRecord(text)
		s.wantCurrent(2, false)
		kept := filepath.Join(s.cache.Dir, cachedRecordName(s.cache.Keys[0]))
		edit(kept, "issued 2000", "issued 2001")
		edit(kept, "game 2", "game 1")
		s.wantCurrent(2, false)
	})
}

func TestKeptRecordNeedsNoWriting(t *testing.T) {
	withThreeVersions(t, func(t *testing.T, s *site) {
		s.makeCurrent(versions{"duel": 1})
		s.wantCurrent(1, false)
		// A lock that cannot be made stands for a read-only cache, even to root.
		lock := filepath.Join(s.cache.Dir, recordLockName)
		check(os.Remove(lock))
		if err := os.Symlink(filepath.Join("missing", "lock"), lock); err != nil {
			needs(t, "symbolic links", err)
		}
		s.wantCurrent(1, false)
		s.makeCurrent(versions{"duel": 2})
		refused(t, s.currentError(), nil, recordLockName)
	})
}

func TestAnotherRecordOfTheSameTimeConfirmsNothing(t *testing.T) {
	withThreeVersions(t, func(_ *testing.T, s *site) {
		s.makeCurrent(versions{"duel": 1})
		s.wantCurrent(1, false)
		check(os.Remove(filepath.Join(s.base, recordName)))
		s.makeCurrent(versions{"duel": 2})
		s.wantCurrent(1, true)
	})
}

func TestRecordIsAskedForAfresh(t *testing.T) {
	s, header := newMemorySite(t), ""
	s.on(recordName, func(_ http.ResponseWriter, r *http.Request) bool {
		header = r.Header.Get("Cache-Control")
		return false
	})
	refused(t, s.currentError(), ErrNotFound, recordName)
	equal(t, "Cache-Control", header, "no-cache")
}

func TestRecordLimit(t *testing.T) {
	rec := &record{versions: versions{}, signature: []byte("x")}
	for i := range maxGames {
		rec.versions[fmt.Sprint(i)] = 1
	}
	must(parseRecord(rec.encode()))
	rec.versions["one more"] = 1
	_, err := parseRecord(rec.encode())
	refused(t, err, ErrInvalid, "more than 10000 games")
}

func TestPublishCurrentRefusals(t *testing.T) {
	s := published(t)
	for says, c := range map[string]struct {
		changes  versions
		validFor time.Duration
		kind     error
	}{
		"to renew":                   {nil, time.Hour, ErrNotFound},
		"version 2 is not published": {versions{"duel": 2}, time.Hour, ErrNotFound},
		"does not name":              {versions{"duel": 0}, time.Hour, ErrNotFound},
		`holds '\n'`:                 {versions{"a\ngame 1 b": 1}, time.Hour, ErrInvalid},
		"valid for some time":        {versions{"duel": 1}, 0, ErrInvalid},
	} {
		_, err := PublishCurrent(t.Context(), s.base, c.changes, c.validFor, testKey())
		refused(t, err, c.kind, says)
	}
	refused(t, s.currentError(), ErrNotFound, "has no current.txt")
}

func TestOnlyAWholeVersionIsMadeCurrent(t *testing.T) {
	for says, c := range map[string]struct {
		spoil func(*site)
		kind  error
	}{
		"listed but missing":       {func(s *site) { check(os.Remove(s.remote("rules_*"))) }, ErrCorrupt},
		"has MD5":                  {func(s *site) { edit(s.remote("rules_*"), "1", "2") }, ErrCorrupt},
		"files.txt.sig is missing": {func(s *site) { check(os.Remove(s.remote(signatureName))) }, ErrSignature},
	} {
		s := published(t)
		c.spoil(s)
		_, err := PublishCurrent(t.Context(), s.base, versions{"duel": 1}, time.Hour, testKey())
		refused(t, err, c.kind, says)
	}
}

func TestPublishersOfRecordsTakeTurns(t *testing.T) {
	s := newSite(t)
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			s.publish(files{manifestName: fmt.Sprintf(`{"gameId":"g%d","version":1,"module":"m"}`, i), "m": ""})
			s.makeCurrent(versions{fmt.Sprint("g", i): 1})
			must(s.cache.CurrentVersion(t.Context(), fmt.Sprint("g", i)))
		})
	}
	group.Wait()
	equal(t, "games", len(must(s.cache.Current(t.Context())).Versions), 6)
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte("minigame-current 1\nissued 2000-01-01T00:00:00.5Z\nexpires 2000-01-01T01:00:00Z\ngame 2 a b\nsignature AAAA\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		rec, err := parseRecord(data)
		if err != nil {
			return
		}
		if again := must(parseRecord(rec.encode())); !bytes.Equal(again.encode(), rec.encode()) {
			t.Fatalf("%s became %s", rec.encode(), again.encode())
		}
	})
}
