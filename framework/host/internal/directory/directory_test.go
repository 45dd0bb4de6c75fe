package directory_test

import (
	"regexp"
	"testing"

	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
)

func TestCodesAreEasyToReadOutAndNeverRepeat(t *testing.T) {
	const codes = 200_000 // enough for some draws to collide
	var d directory.Directory
	plain := regexp.MustCompile("^[A-HJ-NP-Z2-9]{6}$")
	for range codes {
		if code := d.ListCode(message.Game{}, ""); !plain.MatchString(code) {
			t.Fatal(code)
		}
	}
	if d.Len() != codes {
		t.Fatalf("%d codes are listed", d.Len())
	}
}

func TestAnEntryIsRemovedOnlyByItsOwner(t *testing.T) {
	var table directory.Table[string, int]
	table.Put("key", 1)
	table.Put("key", 2)
	table.Remove("key", 1)
	if got, _ := table.Get("key"); got != 2 {
		t.Fatal(got)
	}
	table.Remove("key", 2)
	if _, listed := table.Get("key"); listed {
		t.Fatal("it is still listed")
	}
}
