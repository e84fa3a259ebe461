package simulator

import (
	"math/rand/v2"
	"time"
)

// Fault is what goes wrong at one call.
type Fault string

// The faults.
const (
	noFault     Fault = ""
	lostRequest Fault = "lost request"
	lostReply   Fault = "lost reply"
	// timeout takes effect at once, and the caller waits out its deadline.
	timeout Fault = "timeout"
	// lateArrival and slowEffect both take effect after the caller has given up.
	// A gateway knows of a slow call meanwhile, but not of a late one.
	lateArrival Fault = "late arrival"
	slowEffect  Fault = "slow effect"
	// stallBefore and stallAfter freeze the process past its lease. It then goes on.
	stallBefore Fault = "stall before"
	stallAfter  Fault = "stall after"
	deathBefore Fault = "death before"
	deathAfter  Fault = "death after"
	garbage     Fault = "garbage"
	throttling  Fault = "throttling"
	refusal     Fault = "refusal"
	toldLater   Fault = "told to come back later"
	keysRefused Fault = "keys refused"
	errorBefore Fault = "error, no effect"
	errorAfter  Fault = "error after effect"
	conflict    Fault = "transaction conflict"
	staleIndex  Fault = "stale index"
	outage      Fault = "outage"
)

// site is a kind of call, with the faults that can strike it.
type site struct {
	name   string
	faults []Fault
}

var (
	storeRead  = site{"store", []Fault{lostRequest, throttling, stallAfter, deathBefore}}
	storeWrite = site{"store", []Fault{
		lostRequest, lostReply, lateArrival, stallBefore, stallAfter, deathBefore, deathAfter, throttling, conflict, staleIndex,
	}}
	shopCall = site{"shop", []Fault{lostRequest, lostReply, deathBefore, deathAfter}}

	lookUpFaults = []Fault{lostRequest, timeout, stallAfter, deathAfter, garbage, throttling, keysRefused, errorBefore}
	moneyFaults  = []Fault{
		lostRequest, lostReply, timeout, lateArrival, slowEffect, stallBefore, stallAfter, deathBefore, deathAfter,
		garbage, throttling, toldLater, refusal, keysRefused, errorBefore, errorAfter,
	}
)

// faultSource decides the fault of each call.
type faultSource interface {
	at(s site, now time.Time) Fault
}

// noFaults is the source once the world has healed.
type noFaults struct{}

func (noFaults) at(site, time.Time) Fault { return noFault }

// span is the time of an outage. The zero value is no outage.
type span struct{ from, to time.Time }

func (s span) holds(t time.Time) bool { return s.overlaps(span{t, t}) }

func (s span) overlaps(other span) bool { return s.from.Before(other.to) && s.to.After(other.from) }

// randomFaults strikes calls at random, and takes whole services down for hours.
type randomFaults struct {
	rng *rand.Rand
	// rate is the chance of a fault for each call, by site.
	rate    map[string]float64
	outages map[string]span
}

func newRandomFaults(rng *rand.Rand, start time.Time) *randomFaults {
	s := &randomFaults{rng: rng, rate: map[string]float64{}, outages: map[string]span{}}
	for _, name := range []string{"store", "shop", "toss", "nicepay"} {
		s.rate[name] = pick(rng, 0.02, 0.1, 0.25, 0.5)
		if name == "store" {
			s.rate[name] /= 3 // a request makes several of these calls
		}
		if rng.IntN(12) == 0 {
			from := start.Add(between(rng, 0, arrivalSpan))
			s.outages[name] = span{from, from.Add(between(rng, time.Minute, longestOutage))}
		}
	}
	return s
}

func (s *randomFaults) at(site site, now time.Time) Fault {
	if s.outages[site.name].holds(now) {
		return outage
	}
	if s.rng.Float64() < s.rate[site.name] {
		return pick(s.rng, site.faults...)
	}
	return noFault
}

// end is when the last outage is over.
func (s *randomFaults) end() (last time.Time) {
	for _, down := range s.outages {
		if down.to.After(last) {
			last = down.to
		}
	}
	return last
}

// script strikes chosen calls, counted from the first, and notes every call.
type script struct {
	strikes map[int]Fault
	calls   []site
}

func (s *script) at(site site, _ time.Time) Fault {
	s.calls = append(s.calls, site)
	return s.strikes[len(s.calls)-1]
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func between(rng *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(rng.Int64N(int64(high-low)+1))
}
