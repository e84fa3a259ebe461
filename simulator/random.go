package simulator

import (
	"math/rand/v2"
	"time"
)

// Every random choice comes from the world's one generator. So adding, removing or reordering a draw changes the run of
// every seed, and the figures that docs/verification.md gives.

// chance returns true with the probability p.
func (w *world) chance(p float64) bool { return w.rng.Float64() < p }

// pick draws one of the choices. A choice that is listed several times is that much more likely.
func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// between draws a duration from low to high, inclusive.
func between(rng *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(rng.Int64N(int64(high-low)+1))
}
