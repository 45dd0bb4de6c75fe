package quota

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhoSharesAnAccount(t *testing.T) {
	type client struct{ user, addr string }
	for _, c := range []struct {
		a, b                client
		shared, ifByAddress bool
	}{
		{client{"ann", "192.0.2.1:1"}, client{"ann", "192.0.2.2:1"}, true, true},
		{client{"ann", "192.0.2.1:1"}, client{"bob", "192.0.2.1:2"}, false, false},
		{client{"", "192.0.2.1:1"}, client{"", "[::ffff:192.0.2.1]:2"}, false, true},
		{client{"", "192.0.2.1"}, client{"", "192.0.2.2"}, false, false},
		{client{"", "[2001:db8::1]:1"}, client{"", "2001:db8::ffff:2"}, false, true},
		{client{"", "[2001:db8:0:1::1]:1"}, client{"", "[2001:db8:0:2::1]:1"}, false, false},
		{client{"192.0.2.1", ""}, client{"", "192.0.2.1"}, false, false},
		{client{}, client{}, false, false},
	} {
		for byAddress, want := range map[bool]bool{false: c.shared, true: c.ifByAddress} {
			book := NewAccounts(Limits{ByAddress: byAddress})
			a, _ := book.Connect(c.a.user, c.a.addr)
			if b, _ := book.Connect(c.b.user, c.b.addr); (a == b) != want {
				t.Errorf("%+v, by address %t: %q and %q", c, byAddress, a, b)
			}
		}
	}
}

func TestOnlyAccountsWithNothingToRememberAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := NewAccounts(Limits{Places: 1, Joins: 60, WrongCodes: 1})
		book.Hold("seated")
		for i := range 20_000 {
			if i%1000 == 0 {
				book.WrongCode("guesser")
			}
			if refusal := book.Request(fmt.Sprint(i), false); refusal != nil {
				t.Fatal(refusal)
			}
			book.Release(fmt.Sprint(i))
			time.Sleep(10 * time.Millisecond)
		}
		if len(book.accounts) > firstSweep || book.Request("seated", false) == nil || book.Request("guesser", true) == nil {
			t.Fatalf("%d accounts are kept, or a limit was forgotten", len(book.accounts))
		}
	})
}
