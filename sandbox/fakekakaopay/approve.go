package fakekakaopay

import (
	"errors"
	"time"

	"hanbeon/sandbox/fakepg"
)

// givesUpAfter is Kakao Pay's own timeout.
const givesUpAfter = 11 * time.Second

// approval is one approve call. It starts, and then finishes, is declined or fails.
type approval struct {
	g         *fakepg.Gateway
	req       request
	startedAt time.Time
}

func (a *approval) start() {
	a.startedAt = a.g.Now()
	a.markRunning(a.startedAt)
}

func (a *approval) markRunning(since time.Time) {
	a.g.Amend(a.req.TID, func(p *fakepg.Payment) { p.Session.ApprovingSince = since })
}

// check returns the reply that refuses the request before the buyer's card or bank is asked, if there is one.
func (a *approval) check() (reply fakepg.Reply, refused bool) {
	g, req := a.g, a.req
	p, err := g.Payment(req.TID)
	var why refusal
	switch {
	case req.TID == "" || req.OrderID == "" || req.UserID == "" || req.Token == "" || !fits(req.Payload, mostPayload):
		return fail(codeBadRequest), true
	case err != nil:
		return unknownTID.reply(g), true
	case p.Status == fakepg.Paid && !g.Has(fakepg.ApprovesTwice):
		return fail(codeAlreadyPaid), true
	case p.Status == fakepg.Declined || p.Session.Left || p.Lapsed(g.Now()):
		return ended.reply(g), true
	case p.Status == fakepg.Begun:
		why = notAuthenticated
	case req.Token != p.Session.Token && !g.Has(IgnoresToken):
		why = badToken
	case req.OrderID != p.OrderID || req.UserID != p.Session.UserID || req.Total != nil && int64(*req.Total) != p.Amount:
		why = mismatch
	default:
		return fakepg.Reply{}, false
	}
	if g.Has(fakepg.ChargesDespiteRefusal) {
		_, _ = g.Approve(p.Key, "", p.Amount) // if it fails, nothing moves
	}
	if g.Has(RefusalEndsPayment) {
		_ = g.Decline(p.Key, why.own) // an approved payment stays as it is
	}
	return why.reply(g), true
}

func (a *approval) finish() fakepg.Reply {
	defer a.markRunning(time.Time{})
	if reply, refused := a.check(); refused {
		return reply
	}
	g := a.g
	p, _ := g.Payment(a.req.TID)
	p, err := g.Approve(p.Key, "", p.Amount)
	switch {
	case errors.Is(err, fakepg.ErrApproved):
		return fail(codeAlreadyPaid)
	case errors.Is(err, fakepg.ErrOrderUsed):
		return orderPaid.reply(g)
	case err != nil:
		return ended.reply(g)
	}
	g.Amend(p.Key, func(p *fakepg.Payment) { p.Session.Tag = a.req.Payload })
	if g.Has(UndoesLateApproval) && !a.startedAt.IsZero() && g.Now().Sub(a.startedAt) > givesUpAfter {
		_, _ = g.Cancel(p.Key, fakepg.CancelRequest{Reason: "망취소"}) // it fails only if the merchant was quicker
		return fail(codeInternal)
	}
	return g.OK(showApproval(g, p, a.req.Payload))
}

func (a *approval) decline(code string) fakepg.Reply {
	defer a.markRunning(time.Time{})
	if reply, refused := a.check(); refused {
		return reply
	}
	if a.g.Has(RetriesFailedApproval) {
		a.g.Amend(a.req.TID, func(p *fakepg.Payment) { p.DeclineCode = code })
	} else if a.g.Decline(a.req.TID, code) != nil {
		return fail(codeAlreadyPaid)
	}
	return fail(code)
}

func (a *approval) fail(code string) {
	if a.g.Has(ApprovesAfterError) && isUnclear(code) {
		a.g.Later(a.g.Lag(), func() { a.finish() })
		return
	}
	a.markRunning(time.Time{})
}
