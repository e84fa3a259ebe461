package simulator

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// Backlog is a load test in which many stuck attempts and renewals become due at the same instant. The gateway has
// no faults, but it is slow and has a rate limit. The schedules fire exactly on the minute.
type Backlog struct {
	Stuck, Renewals int
	Latency         time.Duration
	CallsPerSecond  int
}

// Drained is the result of a backlog, measured in simulated time from the gateway's ledger.
type Drained struct {
	// LastReturn is the time from STUCK_AFTER to the last net-cancel. LastRenewal is the time from when the
	// renewals were due to the last charge.
	LastReturn, LastRenewal time.Duration
	// Throttled counts the calls that were answered with 429, and ThrottledCharges the charges among them.
	Throttled, ThrottledCharges int
}

// loadedGateway gives the gateway of a backlog its latency and its rate limit.
type loadedGateway struct {
	latency time.Duration
	limit   *rate.Limiter
	drained Drained
}

func (l *loadedGateway) answer(p *process, g *fakepg.Gateway, call fakepg.Call) fakepg.Reply {
	var fault fakepg.Fault
	p.sleep(l.latency / 2)
	if !l.limit.AllowN(p.now, 1) {
		fault.Kind = fakepg.Throttle
		l.drained.Throttled++
		if call.Op == fakepg.OpCharge {
			l.drained.ThrottledCharges++
		}
	}
	reply := g.Receive(call, fault)()
	p.killed = p.killed || call.Op == fakepg.OpApprove // dying after the approval leaves the attempt stuck
	p.sleep(l.latency / 2)
	return reply
}

// Drain runs the backlog. It fails unless each stuck attempt was returned once, and each renewal charged once.
func (b Backlog) Drain(ctx context.Context) (Drained, error) {
	const callers, giveUpAfter = 2000, time.Hour
	w := newWorld(1, 1)
	w.policy, w.streamOn, w.webhookLoss, w.load = payment.PolicyCancel, true, 1, &loadedGateway{latency: b.Latency, limit: rate.NewLimiter(rate.Inf, 0)}
	g, dueAt := w.cardGateway(), w.start.Add(2*week).Truncate(time.Minute)
	g.SetQuirks()
	stuckAt := dueAt
	w.run(func() {
		w.each(b.Renewals, callers, func(i int) {
			card := w.registerCard(&subscriber{name: fmt.Sprint("member-", i)})
			create := `{"reference":%[1]q,"cardId":%[1]q,"amount":%d,"orderName":"감귤 클럽","interval":"month","startsAt":%q}`
			w.post(subscribeRoute, "", fmt.Sprintf(create, card.CardID, price, dueAt.Format(time.RFC3339)), 0)
		})
		// The confirms start a minute before the renewals, so that they become stuck while the renewals are
		// running.
		w.sleep(dueAt.Sub(w.now) - time.Minute)
		w.each(b.Stuck, callers, func(i int) {
			s := w.createOrder(i, "")
			if w.cardPayer(s, g, w.prepare(s, g))().status == http.StatusOK {
				w.violate("G4", s.OrderNo, "the confirm was meant to die")
			}
		})
		stuckAt = w.now.Add(clock.DefaultTiming().StuckAfter)
		if b.Renewals == 0 {
			dueAt = stuckAt
		}
		w.load.limit = rate.NewLimiter(rate.Limit(b.CallsPerSecond), b.CallsPerSecond)
		w.sleep(dueAt.Sub(w.now))
		for len(g.Entries("")) < b.ledgerEntries() && w.now.Sub(dueAt) < giveUpAfter && ctx.Err() == nil {
			w.after(0, w.runReconcile)
			w.after(maxSkew, w.runBilling) // a run whose clock is behind would find nothing due yet
			w.sleep(time.Minute)
		}
	})
	if w.report.Violation != nil {
		return Drained{}, w.report.Violation
	}
	return b.judge(g.Entries(""), w.load.drained, stuckAt, dueAt)
}

// ledgerEntries is the length of the ledger once the backlog is drained. A stuck attempt has a charge and a cancel.
func (b Backlog) ledgerEntries() int { return 2*b.Stuck + b.Renewals }

func (b Backlog) judge(ledger fakepg.Entries, drained Drained, stuckAt, dueAt time.Time) (Drained, error) {
	renewed, returned := map[string]bool{}, map[string]bool{}
	for _, e := range ledger {
		switch {
		case e.CustomerKey != "":
			renewed[e.CustomerKey], drained.LastRenewal = true, e.At.Sub(dueAt)
		case e.Amount < 0:
			returned[e.OrderID], drained.LastReturn = true, e.At.Sub(stuckAt)
		}
	}
	if len(renewed) != b.Renewals || len(returned) != b.Stuck || len(ledger) != b.ledgerEntries() || ledger.Net() != int64(b.Renewals)*price {
		return drained, fmt.Errorf("the ledger has %d entries, with %d members charged and %d attempts returned", len(ledger), len(renewed), len(returned))
	}
	return drained, nil
}
