package report_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework/host/internal/report"
)

func TestThrottleDropsRepeatsAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		log := report.Throttle(slog.New(slog.NewTextHandler(&text, nil)))
		for i := range 100 {
			log.With("n", i).Info("flood")
		}
		log.Info("other")
		time.Sleep(time.Second)
		log.Info("flood")
		if got := text.String(); strings.Count(got, "flood") != 21 || !strings.Contains(got, "other") || !strings.HasSuffix(got, "dropped=80\n") {
			t.Fatal(got)
		}
	})
}
