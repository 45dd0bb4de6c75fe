package main

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/web"
)

func (p *parlour) routes() http.Handler {
	mux, site := http.NewServeMux(), web.Handler(doudizhu.Game())
	mux.Handle("/ws", p.rooms)
	mux.HandleFunc("GET /me", p.serveAccount)
	mux.HandleFunc("GET /games/doudizhu/server.json", serveStakes) // in place of the game's own, which is empty
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			p.rooms.ServeHTTP(w, r) // for an address that is given without a path
		} else {
			site.ServeHTTP(w, r)
		}
	})
	return mux
}

func (p *parlour) serveAccount(w http.ResponseWriter, r *http.Request) {
	login := host.Login{Credentials: []byte(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))}
	if err := signIn(r.Context(), &login); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	a, err := p.accountOf(r.Context(), login.User, r.URL.Query().Get("room"))
	if err != nil {
		http.Error(w, "the chips cannot be counted just now", http.StatusServiceUnavailable)
		return
	}
	writeJSON(w, a)
}

type account struct {
	Chips     int64  `json:"chips"`
	Seated    bool   `json:"seated"`
	Queue     string `json:"queue,omitempty"`     // of her seat
	Unsettled bool   `json:"unsettled,omitempty"` // she has chips riding on a table that she no longer sits at
	Won       *int64 `json:"won,omitempty"`       // in the room that was asked about, once it is settled
}

func (p *parlour) accountOf(ctx context.Context, user, room string) (a account, err error) {
	if seats := p.rooms.Seats(user); len(seats) > 0 {
		table, found := p.rooms.Room(seats[len(seats)-1].RoomID)
		a.Seated, a.Queue = found, table.Queue
	}
	if !a.Seated {
		tables, err := p.ledger.unsettled(ctx, user)
		if err != nil {
			return a, err
		}
		a.Unsettled = len(tables) > 0
	}
	if room != "" {
		won, settled, err := p.ledger.wonIn(ctx, room, user)
		if err != nil {
			return a, err
		}
		if settled {
			a.Won = &won
		}
	}
	a.Chips, err = p.ledger.balance(ctx, user) // last, so that it includes Won
	return a, err
}

// serveStakes tells the game's page that guests sign in here, and what they can play for.
func serveStakes(w http.ResponseWriter, _ *http.Request) {
	type stake struct {
		Queue         string `json:"queue"`
		ChipsPerPoint int64  `json:"chipsPerPoint"`
		MinChips      int64  `json:"minChips"`
	}
	var offered []stake
	for queue, chips := range stakes {
		offered = append(offered, stake{queue, chips, minPoints * chips})
	}
	slices.SortFunc(offered, func(a, b stake) int { return cmp.Compare(a.ChipsPerPoint, b.ChipsPerPoint) })
	writeJSON(w, struct {
		Account   string  `json:"account"`
		Stakes    []stake `json:"stakes"`
		SeatQueue string  `json:"seatQueue"`
	}{"/me", offered, seatQueue})
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(value) // only the connection can fail
}
