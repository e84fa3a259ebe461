package simulator

import (
	"math/rand/v2"
	"slices"
	"time"
)

// Fault is what goes wrong at one call.
type Fault string

// The faults.
const (
	noFault     Fault = ""
	lostRequest Fault = "lost request"
	lostReply   Fault = "lost reply"
	// With timeout, the call takes effect at once, but the caller gets no reply and waits until its deadline.
	timeout Fault = "timeout"
	// With lateArrival and slowEffect, the call takes effect after the caller has timed out. In the meantime
	// the gateway knows of a slow call, and does not know of a late call.
	lateArrival Fault = "late arrival"
	slowEffect  Fault = "slow effect"
	// stallBefore and stallAfter freeze the process until its lease has expired. The process then continues.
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
	// With slowCancelling, the gateway accepts a cancel, and shows it as in progress for up to hours.
	slowCancelling Fault = "cancel in progress"
)

// callSite is a kind of call, and the faults that can be injected into it.
type callSite struct {
	name   string
	faults []Fault
}

// writes reports whether the call changes the store or a gateway. Only such a call can take effect late.
func (s callSite) writes() bool { return slices.Contains(s.faults, lateArrival) }

// distinctFaults leaves out each fault that the simulation carries out exactly as it does another.
func (s callSite) distinctFaults() []Fault {
	return slices.DeleteFunc(slices.Clone(s.faults), func(fault Fault) bool {
		// A throttled store call is a lost request. A gateway with no code for "later" throttles instead.
		return fault == throttling && s.name == "store" || fault == toldLater && twinOf(s.name).Protocol.Codes().Later == ""
	})
}

var (
	storeRead  = callSite{"store", []Fault{lostRequest, throttling, stallAfter, deathBefore}}
	storeWrite = callSite{"store", []Fault{
		lostRequest, lostReply, lateArrival, stallBefore, stallAfter, deathBefore, deathAfter, throttling, conflict, staleIndex,
	}}
	shopCall = callSite{"shop", []Fault{lostRequest, lostReply, deathBefore, deathAfter}}

	lookUpFaults = []Fault{lostRequest, timeout, stallAfter, deathAfter, garbage, throttling, keysRefused, errorBefore}
	moneyFaults  = []Fault{
		lostRequest, lostReply, timeout, lateArrival, slowEffect, stallBefore, stallAfter, deathBefore, deathAfter,
		garbage, throttling, toldLater, refusal, keysRefused, errorBefore, errorAfter,
	}
)

// faultSource decides the fault of each call.
type faultSource interface {
	at(s callSite, now time.Time) Fault
}

// noFaults injects nothing. A world switches to it for its final phase, in which everything must settle.
type noFaults struct{}

func (noFaults) at(callSite, time.Time) Fault { return noFault }

// randomFaults injects faults into random calls, and takes whole services down for hours.
type randomFaults struct {
	rng *rand.Rand
	// rate is the chance of a fault for each call, by site.
	rate    map[string]float64
	outages map[string]span
}

func newRandomFaults(rng *rand.Rand, start time.Time) *randomFaults {
	s := &randomFaults{rng: rng, rate: map[string]float64{}, outages: map[string]span{}}
	for _, name := range append([]string{"store", "shop"}, gatewayNames...) {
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

func (s *randomFaults) at(site callSite, now time.Time) Fault {
	if s.outages[site.name].contains(now) {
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

// scriptedFaults injects faults into chosen calls, which are numbered from 0. It also records every call.
type scriptedFaults struct {
	strikes map[int]Fault
	calls   []callSite
}

func (s *scriptedFaults) at(site callSite, _ time.Time) Fault {
	s.calls = append(s.calls, site)
	return s.strikes[len(s.calls)-1]
}

// startRandomFaults draws the world's fault rates and outages.
func (w *world) startRandomFaults() *randomFaults {
	faults := newRandomFaults(w.rng, w.start)
	w.faults, w.outages = faults, faults.outages
	return faults
}

// stopFaults begins the final phase, in which everything must settle.
func (w *world) stopFaults() { w.faults, w.troubleOver = noFaults{}, true }
