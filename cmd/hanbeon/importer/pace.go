package importer

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// pace limits the rows a second. The shop's own requests share the stack's limits, so the rate is halved when the
// stack throttles, and then recovers slowly.
type pace struct {
	*rate.Limiter
	ceiling rate.Limit

	mu       sync.Mutex
	slowedAt time.Time
}

func newPace(rowsPerSecond int) *pace {
	return &pace{Limiter: rate.NewLimiter(rate.Limit(rowsPerSecond), 1), ceiling: rate.Limit(rowsPerSecond)}
}

// slowDown halves the rate. All workers are throttled at about the same time, which counts as once.
func (p *pace) slowDown(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Sub(p.slowedAt) >= time.Second/2 {
		p.slowedAt = now
		p.SetLimit(max(p.Limit()/2, 1))
	}
}

// speedUp is called for each imported row. It raises the rate by about a twentieth each second.
func (p *pace) speedUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.SetLimit(min(p.Limit()+0.05, p.ceiling))
}
