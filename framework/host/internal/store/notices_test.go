package store_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/host/internal/store/storetest"
	"github.com/minigame/minigame/internal/proptest"
)

func someNotices() *store.Notices {
	ask := framework.Ask{Number: 2, Player: 1, Message: framework.Message{Opcode: 7, Payload: []byte("a")}}
	return &store.Notices{
		Room: message.RoomInfo{ID: "R", Queue: "q", Game: message.Game{ID: "g", Version: 1}, Params: map[string]string{"k": "v"}}, Given: 3,
		Pending: []message.Notice{{Kind: message.NoticeAsk, Number: 4, Step: 5, Seat: message.Seat{Player: framework.Player{ID: 1, Name: "n"}, User: "u"}, Ask: ask}},
		Replies: []store.Reply{{Step: 6, Reply: framework.Reply{Ask: ask, Refusal: &framework.Refusal{Code: 1, Text: "no"}}}},
	}
}

const noticeBytes = "MGNT\x01" +
	"\x01\x01\x00\x12\x01R\x00\x01q\x01g\x00\x02\x01\x01k\x01v[\xb8\xd9\x1c" +
	"\x01\x02\x00'\x03\x00\x01\x04\x04\n\x02\x01n\x01u\x00\x00\x02\x02\a\x00\x01a\x00\x00\x00\x01\f\x02\x02\a\x00\x01a\x01\x02\x02no!#\x8b\xf4"

func TestNoticeBytes(t *testing.T) {
	if got := string(store.EncodeNotices(someNotices())); got != noticeBytes {
		t.Errorf("got %q", got)
	}
	if _, err := store.DecodeNotices([]byte("MGNT\x02")); !errors.Is(err, framework.ErrNewerFormat) {
		t.Error(err)
	}
}

func TestDamagedNoticesGoOnPastEveryNumber(t *testing.T) {
	data := []byte(noticeBytes)
	data[len(data)-9]++
	if n, err := store.DecodeNotices(data); err == nil || n.Given < 1<<60 || len(n.Pending) > 0 || n.Room.ID != "R" {
		t.Errorf("%+v, %v", n, err)
	}
}

func FuzzNotices(f *testing.F) {
	f.Add([]byte(noticeBytes))
	f.Add(store.EncodeNotices(storetest.Notices().Example(1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var n *store.Notices
		proptest.BoundAlloc(t, 2*len(data), 8<<10, func() { n, _ = store.DecodeNotices(data) })
		again, err := store.DecodeNotices(store.EncodeNotices(n))
		if diff := cmp.Diff(n, again, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}
