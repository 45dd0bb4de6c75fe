package client

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/minigame/minigame/protocol"
)

const (
	// defaultFrameRate is the limit of a host that was not given another.
	defaultFrameRate = 120
	// rateMargin allows for a host whose clock runs slower than ours.
	rateMargin = 0.99
)

// pacer keeps a link within the host's limit of frames. Only commands wait; every
// other frame goes at once, and is counted. The Conn's lock guards it.
type pacer struct {
	frames *rate.Limiter // nil while the limit is unknown
	timer  *time.Timer   // while a command waits
}

// newPacer uses only half of the host's burst. The rest is for frames that the
// network bunches together.
func newPacer(welcome protocol.Welcome, guessedRate float64) pacer {
	perSecond, burst := float64(welcome.FrameRate), int(welcome.FrameBurst/2)
	if perSecond == 0 {
		perSecond, burst = guessedRate, int(guessedRate)
	}
	if perSecond == 0 {
		return pacer{}
	}
	p := pacer{frames: rate.NewLimiter(rate.Limit(rateMargin*perSecond), max(burst, 1))}
	p.count() // Hello
	return p
}

// nextRateGuess returns the next guess at the limit of a host that does not announce one.
func nextRateGuess(guessedRate float64) float64 {
	if guessedRate == 0 {
		return defaultFrameRate
	}
	return max(guessedRate/2, 1)
}

func (p *pacer) count() {
	if p.frames != nil {
		p.frames.Reserve()
	}
}

// ready reports whether a command may go now. If not, it sets a timer to transmit when one may.
func (p *pacer) ready(c *Conn) bool {
	if p.frames == nil {
		return true
	}
	missing := 1 - p.frames.Tokens()
	if missing > 0 && p.timer == nil {
		wait := time.Duration(missing / float64(p.frames.Limit()) * float64(time.Second))
		p.timer = time.AfterFunc(wait+time.Microsecond, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			p.timer = nil
			if c.match != nil {
				c.match.transmit()
			}
		})
	}
	return missing <= 0
}

func (p *pacer) waiting() bool { return p.timer != nil }

func (p *pacer) stop() {
	if p.timer != nil {
		p.timer.Stop()
	}
}
