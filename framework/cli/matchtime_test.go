package cli

import (
	"testing"
	"time"
)

func TestMatchTimes(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1m30s": 90 * time.Second, "1:30": 90 * time.Second, "0:00.334": 334 * time.Millisecond,
		"1:02:03.000004": time.Hour + 123*time.Second + 4*time.Microsecond, "90": -1, "1:60": -1, "1:": -1,
	} {
		var got matchTime
		if err := got.Set(text); (err != nil) != (want < 0) || err == nil && time.Duration(got) != want {
			t.Errorf("%q is %v, %v", text, &got, err)
		}
	}
	if got := roundUp(time.Second/3, time.Microsecond); got != 333334*time.Microsecond {
		t.Errorf("a third of a second is listed as %v", got)
	}
}

func FuzzMatchTime(f *testing.F) {
	f.Add("1:02:03.5")
	f.Fuzz(func(t *testing.T, text string) {
		var first, again matchTime
		if first.Set(text) == nil && (again.Set(first.String()) != nil || again != first) {
			t.Errorf("%q is %v, and then %v", text, &first, &again)
		}
	})
}
