package fakepg

import (
	"slices"
	"time"
)

// DefaultLag is longer than a caller waits for a reply, and shorter than the sandbox watches a failed attempt.
const DefaultLag = 20 * time.Second

// Lag is how far the gateway is behind, under a quirk that delays a look-up or an approval.
func (g *Gateway) Lag() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.lag
}

// SetLag replaces [DefaultLag].
func (g *Gateway) SetLag(lag time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lag = lag
}

// deferred is work that the gateway does by itself, after it has replied.
type deferred struct {
	due time.Time
	do  func()
}

// Later runs do once the delay has passed. The clock may be a fake, so no timer is set: do runs before the
// first use of the book from then on.
func (b *Book) Later(delay time.Duration, do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.deferred = append(b.deferred, deferred{b.now().Add(delay), do})
}

// catchUp runs the deferred work that is due. It must be called without the lock.
func (b *Book) catchUp() {
	for {
		b.mu.Lock()
		i := slices.IndexFunc(b.deferred, func(d deferred) bool { return !b.now().Before(d.due) })
		if i < 0 {
			b.mu.Unlock()
			return
		}
		do := b.deferred[i].do
		b.deferred = slices.Delete(b.deferred, i, i+1)
		b.mu.Unlock()
		do()
	}
}
