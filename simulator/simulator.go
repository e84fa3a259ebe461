// Package simulator runs the production service and gateway adapters through
// injected faults on a fake clock, and checks guarantees G1 to G10 against the
// simulated gateways' ledgers. A seed reproduces a run exactly.
package simulator

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// paymentsPerWorld keeps memory flat: a run is many small worlds, each thrown
// away once it is judged.
const (
	paymentsPerWorld    = 25
	subscribersPerWorld = 4
)

// Report sums up a run.
type Report struct {
	Payments int `json:"payments"`
	// Subscribers are followed for two years each. Members counts what they did, and the other two what came of it.
	Subscribers int            `json:"subscribers"`
	Members     map[string]int `json:"members"`
	Endings     map[string]int `json:"endings"`
	Periods     map[string]int `json:"periods"`
	// Calls counts the calls to the store, the gateways and the shop.
	Calls    int            `json:"calls"`
	Faults   map[Fault]int  `json:"faults"`
	Orders   map[string]int `json:"orders"`
	Attempts map[string]int `json:"attempts"`
	// Alarms counts the cases that reached a person, by cause, but for those that an outage explains.
	Alarms map[string]int `json:"alarms"`
	// Operator counts what the operator did: syncs, resends, and resolutions by finding.
	Operator map[string]int `json:"operator"`
	// Limits counts the times that a documented limit was met.
	Limits map[string]int `json:"knownLimits"`
	// Digest is the same for two runs only if every call came at the same instant.
	Digest uint64 `json:"digest"`
	// Violation is the first one found, if any.
	Violation *Violation `json:"violation,omitempty"`
}

// Violation is a broken guarantee.
type Violation struct {
	Guarantee string   `json:"guarantee"`
	Detail    string   `json:"detail"`
	OrderNo   string   `json:"orderNo"`
	Where     string   `json:"where"`
	Timeline  []string `json:"timeline"`
}

func (v *Violation) Error() string {
	return fmt.Sprintf("%s is broken: %s\n%s, order %s:\n%s", v.Guarantee, v.Detail, v.Where, v.OrderNo, strings.Join(v.Timeline, "\n"))
}

func newReport() Report {
	return Report{
		Faults: map[Fault]int{}, Orders: map[string]int{}, Attempts: map[string]int{},
		Alarms: map[string]int{}, Operator: map[string]int{}, Limits: map[string]int{}, Members: map[string]int{},
		Endings: map[string]int{}, Periods: map[string]int{},
	}
}

func addCounts[K comparable](to, from map[K]int) {
	for key, n := range from {
		to[key] += n
	}
}

// Add counts another report in, and keeps the first violation.
func (r *Report) Add(other Report) {
	r.Payments, r.Calls, r.Digest = r.Payments+other.Payments, r.Calls+other.Calls, r.Digest+other.Digest
	r.Subscribers, r.Violation = r.Subscribers+other.Subscribers, cmp.Or(r.Violation, other.Violation)
	addCounts(r.Members, other.Members)
	addCounts(r.Endings, other.Endings)
	addCounts(r.Periods, other.Periods)
	addCounts(r.Faults, other.Faults)
	addCounts(r.Orders, other.Orders)
	addCounts(r.Attempts, other.Attempts)
	addCounts(r.Alarms, other.Alarms)
	addCounts(r.Operator, other.Operator)
	addCounts(r.Limits, other.Limits)
}

func (w *world) tally(fault Fault) {
	const prime = 1099511628211
	w.report.Calls++
	w.report.Digest = (w.report.Digest ^ uint64(w.now.UnixNano())) * prime
	if fault != noFault {
		w.report.Faults[fault]++
	}
}

func (w *world) violate(guarantee, subject, format string, args ...any) {
	if w.report.Violation == nil {
		w.report.Violation = &Violation{Guarantee: guarantee, OrderNo: orderNoIn(subject), Detail: fmt.Sprintf(format, args...)}
		w.note(subject, "VIOLATION of %s", guarantee)
	}
}

// explained plays a world and, if it fails, plays it again for its timeline.
func explained(where string, play func(tracing bool) *world) Report {
	if w := play(false); w.report.Violation == nil {
		return w.report
	}
	w := play(true)
	v := w.report.Violation
	v.Where, v.Timeline = fmt.Sprintf("%s, policy %s", where, w.policy), w.timeline(v.OrderNo)
	return w.report
}

// World plays one world of a seed's run alone, with that many payments.
func World(seed uint64, number, payments int) Report {
	return explained(fmt.Sprintf("seed %d, world %d", seed, number), func(tracing bool) *world {
		w := newWorld(seed, uint64(number))
		randomFaults := newRandomFaults(w.rng, w.start)
		w.tracing, w.faults, w.closesBooks = tracing, randomFaults, true
		// Faults go on for the first part of every watch, even with no outage.
		until := w.start.Add(arrivalSpan + accountLife)
		if randomFaults.end().After(until) {
			until = randomFaults.end()
		}
		w.play(func() {
			w.crowd(min(payments, paymentsPerWorld))
			if w.chance(0.5) {
				w.actor(0, func() { w.operator(until) })
			}
		}, until)
		return w
	})
}

// Run simulates that many payments. It calls progress with each batch's size.
func Run(ctx context.Context, seed uint64, payments int, progress func(int)) Report {
	worlds := (payments + paymentsPerWorld - 1) / paymentsPerWorld
	return inParallel(ctx, worlds, progress, func(i int) Report { return World(seed, i, payments-i*paymentsPerWorld) })
}

// SubscriberWorld plays one world of a seed's subscribers alone, with that many.
func SubscriberWorld(seed uint64, number, subscribers int) Report {
	return explained(fmt.Sprintf("seed %d, subscriber world %d", seed, number), func(tracing bool) *world {
		w := newWorld(seed, ^uint64(number))
		randomFaults, until := newRandomFaults(w.rng, w.start), w.start.Add(subscribedFor)
		for _, down := range []*[2]time.Time{&w.stopped, &w.gatewayDown} {
			if from := w.start.Add(between(w.rng, 0, subscribedFor-longestBillingOutage)); w.chance(0.3) {
				*down = [2]time.Time{from, from.Add(between(w.rng, day, longestBillingOutage))}
			}
		}
		randomFaults.outages["toss"] = w.gatewayDown
		w.tracing, w.faults = tracing, randomFaults
		w.openBilling()
		w.playLong(func() { w.members(min(subscribers, subscribersPerWorld), until) }, until)
		w.report.Payments = 0 // their orders are not among the payments that were asked for
		return w
	})
}

// RunSubscribers simulates that many subscribers. It calls progress with each batch's size.
func RunSubscribers(ctx context.Context, seed uint64, subscribers int, progress func(int)) Report {
	worlds := (subscribers + subscribersPerWorld - 1) / subscribersPerWorld
	return inParallel(ctx, worlds, progress, func(i int) Report { return SubscriberWorld(seed, i, subscribers-i*subscribersPerWorld) })
}

// inParallel sums n independent reports. It stops at a violation, and reports
// the lowest-numbered one, so the result does not depend on the machine.
func inParallel(ctx context.Context, n int, progress func(int), play func(i int) Report) Report {
	var (
		mu       sync.Mutex
		next     atomic.Int64
		workers  sync.WaitGroup
		total    = newReport()
		failedAt = n
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for failed := false; !failed && ctx.Err() == nil; {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				report := play(i)
				mu.Lock()
				total.Add(report)
				if report.Violation != nil && i < failedAt {
					total.Violation, failedAt = report.Violation, i
				}
				failed = total.Violation != nil
				progress(cmp.Or(report.Subscribers, report.Payments))
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return total
}
