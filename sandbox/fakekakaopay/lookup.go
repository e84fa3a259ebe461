package fakekakaopay

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// lookUp serves the order call. There is no look-up by the merchant's order id.
func lookUp(g *fakepg.Gateway, tid string) fakepg.Reply {
	p, err := g.Payment(tid)
	switch {
	case tid == "":
		return fail(codeBadRequest)
	case err != nil, p.Balance > 0 && g.Has(fakepg.HidesPayments):
		return unknownTID.reply(g)
	}
	p = lagging(g, p)
	if p.Status == fakepg.Paid {
		return g.OK(showOrder(g, p))
	}

	expired := p.Lapsed(g.Now())
	running := !p.Session.ApprovingSince.IsZero() && !expired
	switch {
	case running && g.Has(BusyDuringApproval):
		return fail(codeUserLocked)
	case expired && g.Has(ForgetsExpired):
		return unknownTID.reply(g)
	}
	status := "AUTH_PASSWORD"
	switch {
	case p.Session.Left:
		status = "QUIT_PAYMENT"
	case p.Status == fakepg.Declined, expired && !g.Has(KeepsStatusAfterExpiry), g.Has(fakepg.FailureIsNotFinal) && (running || p.DeclineCode != ""):
		status = "FAIL_PAYMENT"
	case p.Status == fakepg.Begun:
		status = "READY"
	}
	return g.OK(showUnapproved(g, p, status))
}

// lagging returns the payment without the changes that a look-up does not show yet.
func lagging(g *fakepg.Gateway, p fakepg.Payment) fakepg.Payment {
	isRecent := func(at time.Time) bool { return g.Now().Sub(at) < g.Lag() }
	if p.Status == fakepg.Paid && g.Has(LagsBehindApproval) && isRecent(p.ApprovedAt) {
		// The payment was approved in time, so the old view of it has not expired.
		p.Status, p.NeverLapses = fakepg.Authenticated, true
	}
	if g.Has(LagsBehindCancel) {
		if first := slices.IndexFunc(p.Cancels, func(e fakepg.Entry) bool { return isRecent(e.At) }); first >= 0 {
			p.Cancels, p.Balance = p.Cancels[:first], p.Balance-fakepg.Entries(p.Cancels[first:]).Net()
		}
	}
	return p
}
