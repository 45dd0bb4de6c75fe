package metrics_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/message/messagetest"
	"github.com/minigame/minigame/framework/host/metrics"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

func TestAScrapeHasEachGameAndQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game, _ := messagetest.Game(2)
		odd := game
		game.TickRate, odd.ID = 10, "\xff"
		h, err := host.New(t.Context(), host.Options{Games: []framework.Game{game, odd}})
		if err != nil {
			t.Fatal(err)
		}
		defer h.Close()
		for _, id := range []string{game.ID, odd.ID} {
			near, far := transport.Pipe()
			h.ServeConn(far)
			if err := near.WriteFrames(protocol.AppendControl(nil, protocol.MatchRequest{GameID: id, Version: 1})); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(12 * time.Second)
		h.Drain(0)

		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(metrics.NewCollector(h))
		scrape := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(scrape, httptest.NewRequest("GET", "/metrics", nil))
		for _, line := range []string{
			"minigame_connections 2", "minigame_draining 1", "# TYPE minigame_resumes_total counter", `minigame_players{game="game",version="1"} 1`,
			`minigame_rooms{game="\"\\xff\"",version="1"} 1`, `minigame_tick_seconds_count{game="game",version="1"} 19`,
			`minigame_queue_wait_seconds_bucket{game="game",queue="",version="1",le="5"} 0`,
			`minigame_queue_wait_seconds_bucket{game="game",queue="",version="1",le="10"} 1`,
		} {
			if !strings.Contains(scrape.Body.String(), line+"\n") {
				t.Errorf("%s is missing from\n%s", line, scrape.Body)
			}
		}
	})
}
