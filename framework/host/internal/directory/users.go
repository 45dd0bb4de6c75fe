package directory

import (
	"errors"
	"slices"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// UserSeat is one of a user's seats.
type UserSeat struct {
	Room   message.Room
	Player framework.PlayerID
	Game   message.Game
}

// Users has the seats of each user, in rooms that are running or being restored.
type Users struct {
	mu    sync.Mutex
	seats map[string][]UserSeat
}

// Get returns a user's seats, the latest last.
func (u *Users) Get(user string) []UserSeat {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.seats[user])
}

// Add lists a seat, even if it is listed already. The empty user has none.
func (u *Users) Add(user string, seat UserSeat) {
	if user == "" {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.seats == nil {
		u.seats = map[string][]UserSeat{}
	}
	u.seats[user] = append(u.seats[user], seat)
}

// Remove undoes one Add.
func (u *Users) Remove(user string, seat UserSeat) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch i := slices.Index(u.seats[user], seat); {
	case i < 0:
	case len(u.seats[user]) == 1:
		delete(u.seats, user)
	default:
		u.seats[user] = slices.Delete(u.seats[user], i, i+1)
	}
}

// Reclaim sends a ticket that has Reclaim set to its user's latest seat in game. It reports
// whether there was one.
func (u *Users) Reclaim(t message.Ticket, game message.Game) bool {
	if !t.Reclaim {
		return false
	}
	for _, seat := range slices.Backward(u.Get(t.User)) {
		if seat.Game != game {
			continue
		}
		err := seat.Room.Request(message.Request{Kind: message.Reclaim, Seat: seat.Player, Ticket: t})
		if errors.Is(err, message.ErrBusy) {
			t.Peer.Fail(message.RoomBusy)
		}
		if !errors.Is(err, message.ErrNoRoom) {
			return true
		}
	}
	return false
}

func (u *Users) len() int {
	u.mu.Lock()
	defer u.mu.Unlock()
	return len(u.seats)
}
