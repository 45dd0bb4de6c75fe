// Package metrics shows a host's figures to Prometheus. It is a package of its own,
// so that a server which does not use Prometheus does not link it. docs/operating.md
// lists the metrics.
package metrics

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/minigame/minigame/framework/host"
)

// NewCollector returns a collector of h's figures, which it reads at each scrape. Their
// names start with minigame_.
func NewCollector(h *host.Host) prometheus.Collector { return collector{h} }

type collector struct{ host *host.Host }

// metric is one figure of a T.
type metric[T any] struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
	read func(*T) float64
}

// figure takes a name that ends in _total for a counter, and any other for a gauge.
func figure[T any, N int | int64 | float64](name, help string, read func(*T) N, labels ...string) metric[T] {
	kind := prometheus.GaugeValue
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	return metric[T]{describe(name, help, labels...), kind, func(v *T) float64 { return float64(read(v)) }}
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("minigame_"+name, help, labels, nil)
}

type (
	stats = host.Stats
	game  = host.GameStats
	queue = host.QueueStats
)

var (
	ofHost = []metric[stats]{
		figure("connections", "Open connections.", func(s *stats) int { return s.Connections }),
		figure("waiting_players", "Players in queues, and in private rooms that have not begun.", func(s *stats) int { return s.Waiting }),
		figure("restoring_rooms", "Rooms of an earlier host that are not running yet.", func(s *stats) int { return s.Restoring }),
		figure("game_versions", "Versions of games being served.", func(s *stats) int { return s.Games }),
		figure("pending_notices", "Notices that the server has not taken yet.", func(s *stats) int { return s.NoticesPending }),
		figure("notice_failures_total", "Failures to give a notice.", func(s *stats) int64 { return s.NoticeFailures }),
		figure("rooms_restored_total", "Rooms that were restored.", func(s *stats) int64 { return s.RoomsRestored }),
		figure("rooms_set_aside_total", "Rooms that could not be restored.", func(s *stats) int64 { return s.RoomsSetAside }),
		figure("linked_hosts", "Hosts of the cluster that this one is linked to, with itself.", func(s *stats) int { return s.Hosts }),
		figure("stranded_rooms", "Rooms of the cluster that no host takes.", func(s *stats) int { return s.RoomsStranded }),
		figure("rooms_handed_over_total", "Rooms that were left to other hosts.", func(s *stats) int64 { return s.RoomsHandedOver }),
		figure("leases_lost_total", "Times that the other hosts took this one for dead.", func(s *stats) int64 { return s.LeasesLost }),
		figure("resumes_total", "Seats that were resumed.", func(s *stats) int64 { return s.Resumes }),
		figure("takeovers_total", "Seats that a bot took over.", func(s *stats) int64 { return s.Takeovers }),
		figure("received_frames_total", "Frames from clients.", func(s *stats) int64 { return s.FramesIn }),
		figure("sent_messages_total", "Messages to clients.", func(s *stats) int64 { return s.MessagesOut }),
		figure("sent_bytes_total", "Bytes in messages to clients.", func(s *stats) int64 { return s.BytesOut }),
		figure("expelled_total", "Connections closed for passing a limit.", func(s *stats) int64 { return s.Expelled }),
		figure("limited_total", "Requests and commands refused for the limits on one client.", func(s *stats) int64 { return s.Limited }),
		figure("inbox_full_total", "Requests and commands that a busy room refused.", func(s *stats) int64 { return s.InboxFull }),
		figure("disk_errors_total", "Failures to write a recording or a save.", func(s *stats) int64 { return s.DiskErrors }),
		figure("recordings_deleted_total", "Recordings deleted for their age or size.", func(s *stats) int64 { return s.RecordingsDeleted }),
		figure("lost_seconds_total", "Time given up by rooms that fell behind.", func(s *stats) float64 { return s.TimeLost.Seconds() }),
	}
	draining = describe("draining", "1 once the host takes no new matches.")

	byGame = []string{"game", "version"}
	ofGame = []metric[game]{
		figure("rooms", "Running rooms.", func(g *game) int { return g.Rooms }, byGame...),
		figure("players", "People who are connected to a seat.", func(g *game) int { return g.Players }, byGame...),
		figure("away_players", "People who have a seat, and are not connected.", func(g *game) int { return g.Away }, byGame...),
		figure("bots", "Seats that a bot plays.", func(g *game) int { return g.Bots }, byGame...),
		figure("spectators", "Spectators.", func(g *game) int { return g.Spectators }, byGame...),
		figure("rooms_started_total", "Rooms that have started.", func(g *game) int64 { return g.RoomsStarted }, byGame...),
		figure("rooms_finished_total", "Rooms that have ended by their rules.", func(g *game) int64 { return g.RoomsFinished }, byGame...),
		figure("rooms_aborted_total", "Rooms that were aborted.", func(g *game) int64 { return g.RoomsAborted }, byGame...),
	}
	tickTime = describe("tick_seconds", "Time that a tick takes, with its recording and encoding.", byGame...)

	byQueue  = []string{"game", "version", "queue"}
	ofQueue  = []metric[queue]{figure("queue_players", "Players who wait in a queue.", func(q *queue) int { return q.Waiting }, byQueue...)}
	waitTime = describe("queue_wait_seconds", "Time from joining a queue to getting a seat.", byQueue...)
)

func (collector) Describe(out chan<- *prometheus.Desc) {
	describeAll(out, ofHost)
	describeAll(out, ofGame)
	describeAll(out, ofQueue)
	out <- draining
	out <- tickTime
	out <- waitTime
}

func describeAll[T any](out chan<- *prometheus.Desc, metrics []metric[T]) {
	for _, m := range metrics {
		out <- m.desc
	}
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	collectAll(out, ofHost, new(c.host.Stats()))
	var isDraining float64
	if c.host.Draining() {
		isDraining = 1
	}
	out <- prometheus.MustNewConstMetric(draining, prometheus.GaugeValue, isDraining)
	for _, g := range c.host.GameStats() {
		labels := []string{label(g.GameID), strconv.Itoa(int(g.Version))}
		collectAll(out, ofGame, &g, labels...)
		out <- histogram(tickTime, g.TickTime, labels)
	}
	for _, q := range c.host.QueueStats() {
		labels := []string{label(q.GameID), strconv.Itoa(int(q.Version)), label(q.Queue)}
		collectAll(out, ofQueue, &q, labels...)
		out <- histogram(waitTime, q.WaitTime, labels)
	}
}

// label quotes a name that is not UTF-8, which would fail the whole scrape.
func label(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strconv.Quote(name)
}

func collectAll[T any](out chan<- prometheus.Metric, metrics []metric[T], figures *T, labels ...string) {
	for _, m := range metrics {
		out <- prometheus.MustNewConstMetric(m.desc, m.kind, m.read(figures), labels...)
	}
}

func histogram(desc *prometheus.Desc, h host.Histogram, labels []string) prometheus.Metric {
	buckets := make(map[float64]uint64, len(h.AtMost))
	for bound, count := range h.AtMost {
		buckets[bound.Seconds()] = uint64(count)
	}
	return prometheus.MustNewConstHistogram(desc, uint64(h.Count), h.Sum.Seconds(), buckets, labels...)
}
