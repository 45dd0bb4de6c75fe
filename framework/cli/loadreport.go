package cli

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/internal/terminal"
	"github.com/minigame/minigame/protocol"
)

// maxCauses bounds the list of errors, whose texts may all differ by a port.
const maxCauses = 10

// loadTally is what the clients of a load test have seen so far.
type loadTally struct {
	command, roundTrip, matchmaking histogram

	mu       sync.Mutex
	finished map[string]bool // of each room that was entered
	totals   loadReport
}

func newLoadTally() *loadTally {
	return &loadTally{finished: map[string]bool{}, totals: loadReport{Causes: map[string]int{}}}
}

func (t *loadTally) enter(room string, waited time.Duration) {
	t.matchmaking.add(waited)
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, seen := t.finished[room]; !seen {
		t.finished[room] = false
	}
}

func (t *loadTally) finish(room string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.finished[room] {
		t.totals.Finished++
	}
	t.finished[room] = true
}

func (t *loadTally) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	cause := err.Error()
	if t.totals.Causes[cause] == 0 && len(t.totals.Causes) >= maxCauses {
		cause = "other causes"
	}
	t.totals.Errors++
	t.totals.Causes[cause]++
}

// refuse counts a refusal by the host as an error. One by the game is part of
// playing.
func (t *loadTally) refuse(r *framework.Refusal) {
	if r.Code <= protocol.CodeMalformed {
		t.fail(r)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.totals.Refused++
}

func (t *loadTally) hangUp(s client.Status) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.totals.Connected++
	t.totals.Reconnects += s.Reconnects
}

func (t *loadTally) report(game string, clients int, took time.Duration) loadReport {
	r := t.totals
	r.Game, r.Clients, r.Seconds, r.Started = game, clients, took.Seconds(), len(t.finished)
	r.Command, r.RoundTrip, r.Matchmaking = t.command.percentiles(), t.roundTrip.percentiles(), t.matchmaking.percentiles()
	return r
}

type loadReport struct {
	Game       string         `json:"game"`
	Clients    int            `json:"clients"`
	Connected  int            `json:"connected"`
	Seconds    float64        `json:"seconds"`
	Started    int            `json:"matchesStarted"`
	Finished   int            `json:"matchesFinished"`
	Refused    int            `json:"commandsRefused"`
	Reconnects int            `json:"reconnects"`
	Errors     int            `json:"errors"`
	Causes     map[string]int `json:"causes"`

	Command     percentiles `json:"command"`
	RoundTrip   percentiles `json:"roundTrip"`
	Matchmaking percentiles `json:"matchmaking"`
}

func (r loadReport) writeText(w io.Writer) {
	fmt.Fprintf(w, "%s: %d of %d clients connected, for %.1f s\n", terminal.Line(r.Game), r.Connected, r.Clients, r.Seconds)
	fmt.Fprintf(w, "matches finished: %d of %d started\n", r.Finished, r.Started)
	fmt.Fprintf(w, "commands refused by the game: %d\nreconnects: %d\nerrors: %d\n", r.Refused, r.Reconnects, r.Errors)
	for _, cause := range slices.Sorted(maps.Keys(r.Causes)) {
		fmt.Fprintf(w, "  %d x %s\n", r.Causes[cause], terminal.Line(cause))
	}
	fmt.Fprintf(w, "%-12s %9s %9s %9s %9s %9s\n", "latency, ms", "samples", "p50", "p90", "p99", "max")
	r.Command.writeRow(w, "command")
	r.RoundTrip.writeRow(w, "round trip")
	r.Matchmaking.writeRow(w, "matchmaking")
}

type percentiles struct {
	Samples int64   `json:"samples"`
	P50     float64 `json:"p50Ms"`
	P90     float64 `json:"p90Ms"`
	P99     float64 `json:"p99Ms"`
	Max     float64 `json:"maxMs"`
}

func (p percentiles) writeRow(w io.Writer, name string) {
	if p.Samples > 0 {
		fmt.Fprintf(w, "%-12s %9d %9.2f %9.2f %9.2f %9.2f\n", name, p.Samples, p.P50, p.P90, p.P99, p.Max)
	}
}

// histogram counts durations in buckets, each 1% above the last, from a
// microsecond to hours. Its size does not grow with a run's length.
type histogram struct {
	mu      sync.Mutex
	buckets [2400]int64
	samples int64
	longest time.Duration
}

const bucketGrowth = 1.01

func (h *histogram) add(d time.Duration) {
	i := int(math.Ceil(math.Log(max(d.Seconds()*1e6, 1)) / math.Log(bucketGrowth)))
	h.mu.Lock()
	defer h.mu.Unlock()
	h.buckets[min(i, len(h.buckets)-1)]++
	h.samples++
	h.longest = max(h.longest, d)
}

func (h *histogram) percentiles() percentiles {
	longest := float64(h.longest.Microseconds()) / 1e3
	at := func(percent int64) float64 {
		var below int64
		for i, n := range &h.buckets {
			if below += n; below*100 >= percent*h.samples {
				return min(math.Round(math.Pow(bucketGrowth, float64(i)))/1e3, longest)
			}
		}
		return longest
	}
	return percentiles{Samples: h.samples, P50: at(50), P90: at(90), P99: at(99), Max: longest}
}
