package clienttest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework/predict"
	"github.com/minigame/minigame/internal/lagtest"
	"github.com/minigame/minigame/internal/tooltest"
)

// troubledCalls returns a predictor's calls on a bad network, with an outage in which commands are lost, a
// pause of the match, and a round trip that changes.
func troubledCalls(t *testing.T) (calls []lagtest.Call) {
	var later time.Duration
	for i, rtt := range []time.Duration{100, 10, 400} {
		trial := lagtest.RunnerTrial(rtt*time.Millisecond, rtt*time.Millisecond/3)
		trial.TellRTT, trial.Pumped, trial.Length = i == 1, i == 2, 20*time.Second
		for _, c := range trial.Run(t, uint64(i)) {
			if c.Kind == "view" && c.Delivery.Time/time.Second/2 == 5 {
				continue
			}
			if c.Kind != "rtt" {
				c.Now += later
			}
			c.Delivery.Seq += uint32(i) << 16
			// Every language has microseconds.
			c.Now, c.Delivery.Time = c.Now.Round(time.Microsecond), c.Delivery.Time.Round(time.Microsecond)
			calls = append(calls, c)
		}
		later += trial.Length + 3*time.Second
	}
	return calls
}

func TestPredictionIsTheSameInEveryLanguage(t *testing.T) {
	t.Parallel()
	read(t, "testdata/*")
	var script strings.Builder
	var want []float64
	predictor, timeline := predict.New(lagtest.RunnerTrial(0, 0).Rules), new(predict.Timeline[float64])
	for _, c := range troubledCalls(t) {
		d := c.Delivery
		fmt.Fprintln(&script, strings.TrimSpace(fmt.Sprintln(c.Kind, c.Now.Microseconds(), d.Seq, d.Tick, d.Time.Microseconds(), strings.Trim(fmt.Sprintf("%d", d.Payload), "[]"))))
		switch c.Kind {
		case "rtt":
			predictor.SetRTT(c.Now)
		case "sent":
			predictor.Sent(c.Now, d.Seq, d.Message)
		case "view":
			correction, err := predictor.View(c.Now, d)
			must(t, err)
			timeline.Add(c.Now, d.Time, float64(d.Tick))
			want = append(want, correction)
		case "at":
			runner, position, _ := predictor.At(c.Now)
			moment, _ := timeline.At(c.Now)
			want = append(want, position.X, float64(runner.X), moment.From+(moment.To-moment.From)*moment.Blend, moment.Time.Seconds()*1000)
		}
	}
	for name, command := range map[string]func(t *testing.T) []string{
		"node": func(t *testing.T) []string { return node(t, "testdata/predict.mjs") },
		"dotnet": func(t *testing.T) []string {
			return []string{tooltest.BuildForDotnet(t, t.TempDir(), withCSharpPackage(t, "testdata/Predict.cs")...)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := strings.Fields(tooltest.Run(t, script.String(), name, command(t)...))
			equal(t, "numbers", len(got), len(want))
			for i, text := range got {
				if number, err := strconv.ParseFloat(text, 64); err != nil || !(math.Abs(number-want[i]) < 1e-3) {
					t.Fatalf("number %d of %d is %s, and in Go %v", i, len(got), text, want[i])
				}
			}
		})
	}
}
