package quota

import (
	"maps"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// Limits bounds one account. host.Limits says what each field means.
type Limits struct {
	Places, Joins, WrongCodes int
	ByAddress                 bool
}

// Accounts keeps an account for each user and, for clients without one, for each
// address or connection. It is safe for concurrent use.
type Accounts struct {
	limits       Limits
	joins, codes Rate
	connections  atomic.Int64

	mu       sync.Mutex
	accounts map[string]*account
	sweepAt  int // the number of accounts at which the unused ones are dropped
}

type account struct {
	places, connections int32
	joins, codes        Bucket
}

const firstSweep = 1024

// NewAccounts returns accounts of which none is open.
func NewAccounts(limits Limits) *Accounts {
	perMinute := func(n int) Rate { return Rate{PerSecond: float64(n) / 60, Start: float64(n), Max: float64(n)} }
	return &Accounts{
		limits: limits, joins: perMinute(limits.Joins), codes: perMinute(limits.WrongCodes),
		accounts: map[string]*account{}, sweepAt: firstSweep,
	}
}

// UserAccount returns the name of a user's account, which is empty for no user.
func UserAccount(user string) string {
	if user == "" {
		return ""
	}
	return "user " + user
}

// connectionPrefix starts the name of an account that belongs to a single connection.
const connectionPrefix = "connection "

// ClusterAccount returns a cluster-wide name for one of a host's accounts. Each host numbers its
// own connections, so their accounts get the host's id added.
func ClusterAccount(host int64, name string) string {
	if !IsShared(name) {
		return name + " of host " + strconv.FormatInt(host, 10)
	}
	return name
}

// Connect returns the name of the account of a connection that has logged in, and
// counts the connection until Disconnect. An account may have twice as many
// connections as places, since lost ones take a while to be noticed.
func (b *Accounts) Connect(user, addr string) (string, *framework.Refusal) {
	const minConnections = 16
	name := UserAccount(user)
	if name == "" && b.limits.ByAddress && addr != "" {
		name = "address " + networkOf(addr)
	} else if name == "" {
		return connectionPrefix + strconv.FormatInt(b.connections.Add(1), 10), nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.getOrCreate(name)
	if a.connections >= minConnections && int(a.connections/2) >= b.limits.Places {
		return name, message.Refuse(protocol.CodeBusy, "%d connections are open already", a.connections)
	}
	a.connections++
	return name, nil
}

// Disconnect follows a Connect that was not refused.
func (b *Accounts) Disconnect(name string) {
	if IsShared(name) {
		b.update(name, func(a *account) { a.connections-- })
	}
}

// networkOf drops the port and, since one household has them all, the last 64
// bits of an IPv6 address.
func networkOf(addr string) string {
	ip, err := netip.ParseAddr(addr)
	if err != nil {
		withPort, err := netip.ParseAddrPort(addr)
		if err != nil {
			return addr
		}
		ip = withPort.Addr()
	}
	ip = ip.Unmap()
	if ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return ip.String()
}

// Request charges an account for a request and holds a place for it, or says
// which limit forbids that.
func (b *Accounts) Request(name string, byCode bool) *framework.Refusal {
	b.mu.Lock()
	defer b.mu.Unlock()
	a, now := b.getOrCreate(name), time.Now()
	switch {
	case byCode && a.codes.Level(b.codes, now) < 1:
		return message.Refuse(protocol.CodeBusy, "more than %d wrong room codes in a minute", b.limits.WrongCodes)
	case int(a.places) >= b.limits.Places:
		return TooManyPlaces(b.limits.Places)
	}
	refusal := b.charge(a)
	if refusal == nil {
		a.places++
	}
	return refusal
}

// Charge is Request without holding another place.
func (b *Accounts) Charge(name string) *framework.Refusal {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.charge(b.getOrCreate(name))
}

func (b *Accounts) charge(a *account) *framework.Refusal {
	if !a.joins.Take(b.joins, time.Now()) {
		return message.Refuse(protocol.CodeBusy, "more than %d requests in a minute", b.limits.Joins)
	}
	return nil
}

// Refund gives back the charge for a request that ended with a match's result, or that failed
// through no fault of the client.
func (b *Accounts) Refund(name string) {
	b.update(name, func(a *account) {
		a.joins.Level(b.joins, time.Now())
		a.joins.Add(1)
	})
}

// WrongCode charges an account for a code that led to no room.
func (b *Accounts) WrongCode(name string) {
	b.update(name, func(a *account) {
		a.codes.Level(b.codes, time.Now())
		a.codes.Add(-1)
	})
}

// Hold counts a place, even past the limit.
func (b *Accounts) Hold(name string) { b.update(name, func(a *account) { a.places++ }) }

// Release gives back a place of [Accounts.Request] or [Accounts.Hold].
func (b *Accounts) Release(name string) { b.update(name, func(a *account) { a.places-- }) }

// Held returns how many places an account holds.
func (b *Accounts) Held(name string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.accounts[name]; a != nil {
		return int(a.places)
	}
	return 0
}

// IsShared reports whether an account may be that of connections to several hosts.
func IsShared(name string) bool { return !strings.HasPrefix(name, connectionPrefix) }

// TooManyPlaces refuses a request past a limit.
func TooManyPlaces(limit int) *framework.Refusal {
	return message.Refuse(protocol.CodeBusy, "%d places in rooms and queues are held already", limit)
}

// Places returns how many places all accounts hold.
func (b *Accounts) Places() (n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, a := range b.accounts {
		n += int(a.places)
	}
	return n
}

// update does nothing for the empty name, which is no client's account.
func (b *Accounts) update(name string, apply func(*account)) {
	if name == "" {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	apply(b.getOrCreate(name))
}

func (b *Accounts) getOrCreate(name string) *account {
	if a := b.accounts[name]; a != nil {
		return a
	}
	if len(b.accounts) >= b.sweepAt {
		now := time.Now()
		maps.DeleteFunc(b.accounts, func(_ string, a *account) bool {
			return a.places == 0 && a.connections == 0 && a.joins.Level(b.joins, now) >= b.joins.Max && a.codes.Level(b.codes, now) >= b.codes.Max
		})
		b.sweepAt = max(2*len(b.accounts), firstSweep)
	}
	a := new(account)
	b.accounts[name] = a
	return a
}
