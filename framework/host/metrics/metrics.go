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

// newMetric makes a counter if the name ends in _total, and otherwise a gauge.
func newMetric[T any, N int | int64 | float64](name, help string, read func(*T) N, labels ...string) metric[T] {
	kind := prometheus.GaugeValue
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	return metric[T]{newDesc(name, help, labels...), kind, func(v *T) float64 { return float64(read(v)) }}
}

func newDesc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("minigame_"+name, help, labels, nil)
}

type (
	stats = host.Stats
	game  = host.GameStats
	queue = host.QueueStats
)

var (
	hostMetrics = []metric[stats]{
		newMetric("connections", "Open connections.", func(s *stats) int { return s.Connections }),
		newMetric("waiting_players", "Players in queues, and in private rooms that have not begun.", func(s *stats) int { return s.Waiting }),
		newMetric("restoring_rooms", "Rooms of an earlier host that are not running yet.", func(s *stats) int { return s.Restoring }),
		newMetric("game_versions", "Versions of games being served.", func(s *stats) int { return s.Games }),
		newMetric("pending_notices", "Notices that the server has not taken yet.", func(s *stats) int { return s.NoticesPending }),
		newMetric("notice_failures_total", "Failures to give a notice.", func(s *stats) int64 { return s.NoticeFailures }),
		newMetric("rooms_restored_total", "Rooms that were restored.", func(s *stats) int64 { return s.RoomsRestored }),
		newMetric("rooms_set_aside_total", "Rooms that could not be restored.", func(s *stats) int64 { return s.RoomsSetAside }),
		newMetric("linked_hosts", "Hosts of the cluster that this one is linked to, with itself.", func(s *stats) int { return s.Hosts }),
		newMetric("stranded_rooms", "Rooms of the cluster that no host takes.", func(s *stats) int { return s.RoomsStranded }),
		newMetric("rooms_handed_over_total", "Rooms that were left to other hosts.", func(s *stats) int64 { return s.RoomsHandedOver }),
		newMetric("leases_lost_total", "Times that the other hosts took this one for dead.", func(s *stats) int64 { return s.LeasesLost }),
		newMetric("resumes_total", "Seats that were resumed.", func(s *stats) int64 { return s.Resumes }),
		newMetric("takeovers_total", "Seats that a bot took over.", func(s *stats) int64 { return s.Takeovers }),
		newMetric("received_frames_total", "Frames from clients.", func(s *stats) int64 { return s.FramesIn }),
		newMetric("sent_messages_total", "Messages to clients.", func(s *stats) int64 { return s.MessagesOut }),
		newMetric("sent_bytes_total", "Bytes in messages to clients.", func(s *stats) int64 { return s.BytesOut }),
		newMetric("expelled_total", "Connections closed for passing a limit.", func(s *stats) int64 { return s.Expelled }),
		newMetric("limited_total", "Requests and commands refused for the limits on one client.", func(s *stats) int64 { return s.Limited }),
		newMetric("inbox_full_total", "Requests and commands that a busy room refused.", func(s *stats) int64 { return s.InboxFull }),
		newMetric("disk_errors_total", "Failures to write a recording or a save.", func(s *stats) int64 { return s.DiskErrors }),
		newMetric("recordings_deleted_total", "Recordings deleted for their age or size.", func(s *stats) int64 { return s.RecordingsDeleted }),
		newMetric("lost_seconds_total", "Time given up by rooms that fell behind.", func(s *stats) float64 { return s.TimeLost.Seconds() }),
	}
	draining = newDesc("draining", "1 once the host takes no new matches.")

	gameLabels  = []string{"game", "version"}
	gameMetrics = []metric[game]{
		newMetric("rooms", "Running rooms.", func(g *game) int { return g.Rooms }, gameLabels...),
		newMetric("players", "People who are connected to a seat.", func(g *game) int { return g.Players }, gameLabels...),
		newMetric("away_players", "People who have a seat, and are not connected.", func(g *game) int { return g.Away }, gameLabels...),
		newMetric("bots", "Seats that a bot plays.", func(g *game) int { return g.Bots }, gameLabels...),
		newMetric("spectators", "Spectators.", func(g *game) int { return g.Spectators }, gameLabels...),
		newMetric("rooms_started_total", "Rooms that have started.", func(g *game) int64 { return g.RoomsStarted }, gameLabels...),
		newMetric("rooms_finished_total", "Rooms that have ended by their rules.", func(g *game) int64 { return g.RoomsFinished }, gameLabels...),
		newMetric("rooms_aborted_total", "Rooms that were aborted.", func(g *game) int64 { return g.RoomsAborted }, gameLabels...),
	}
	tickTime = newDesc("tick_seconds", "Time that a tick takes, with its recording and encoding.", gameLabels...)

	queueLabels  = []string{"game", "version", "queue"}
	queueMetrics = []metric[queue]{newMetric("queue_players", "Players who wait in a queue.", func(q *queue) int { return q.Waiting }, queueLabels...)}
	waitTime     = newDesc("queue_wait_seconds", "Time from joining a queue to getting a seat.", queueLabels...)
)

func (collector) Describe(out chan<- *prometheus.Desc) {
	describeAll(out, hostMetrics)
	describeAll(out, gameMetrics)
	describeAll(out, queueMetrics)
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
	collectAll(out, hostMetrics, new(c.host.Stats()))
	var isDraining float64
	if c.host.Draining() {
		isDraining = 1
	}
	out <- prometheus.MustNewConstMetric(draining, prometheus.GaugeValue, isDraining)
	for _, g := range c.host.GameStats() {
		labels := []string{labelValue(g.GameID), strconv.Itoa(int(g.Version))}
		collectAll(out, gameMetrics, &g, labels...)
		out <- histogram(tickTime, g.TickTime, labels)
	}
	for _, q := range c.host.QueueStats() {
		labels := []string{labelValue(q.GameID), strconv.Itoa(int(q.Version)), labelValue(q.Queue)}
		collectAll(out, queueMetrics, &q, labels...)
		out <- histogram(waitTime, q.WaitTime, labels)
	}
}

// labelValue quotes a name that is not UTF-8, which would fail the whole scrape.
func labelValue(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strconv.Quote(name)
}

func collectAll[T any](out chan<- prometheus.Metric, metrics []metric[T], from *T, labels ...string) {
	for _, m := range metrics {
		out <- prometheus.MustNewConstMetric(m.desc, m.kind, m.read(from), labels...)
	}
}

func histogram(desc *prometheus.Desc, h host.Histogram, labels []string) prometheus.Metric {
	buckets := make(map[float64]uint64, len(h.AtMost))
	for bound, count := range h.AtMost {
		buckets[bound.Seconds()] = uint64(count)
	}
	return prometheus.MustNewConstHistogram(desc, uint64(h.Count), h.Sum.Seconds(), buckets, labels...)
}
