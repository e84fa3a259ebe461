package fakenicepay

import (
	"cmp"
	"errors"
	"time"

	"hanbeon/sandbox/fakepg"
)

func approve(g *fakepg.Gateway, tid string, amount int64) fakepg.Reply {
	if p, _ := g.Payment(tid); p.ApprovedAt.IsZero() && g.Has(NetCancelBlocksApproval) && g.Used("netcancel "+p.OrderID) {
		return fail("A245")
	}
	const leastByCard = 1000
	if p, err := g.Payment(tid); err == nil && p.Amount == amount && p.ByCard() && amount < leastByCard {
		_ = g.Decline(tid, "3041") // so small a payment was never approved
		return fail("3041")
	}
	p, err := g.Approve(tid, "", amount)
	switch {
	case err == nil:
		return g.OK(show(g, p))
	case errors.Is(err, fakepg.ErrApproved), errors.Is(err, fakepg.ErrOrderUsed):
		return failEither(g, "U112", "2201")
	case errors.Is(err, fakepg.ErrWrongAmount):
		return fail("A123")
	case errors.Is(err, fakepg.ErrLapsed):
		return fail("A245")
	default:
		return fail("U121")
	}
}

func lookUp(g *fakepg.Gateway, tid string) fakepg.Reply {
	p, err := g.Payment(tid)
	shown := show(g, p)
	switch unapproved := p.Status == fakepg.Authenticated; {
	case unapproved && g.Has(ShowsUnapprovedAsFailed):
		shown.Status = "failed"
	case err != nil, unapproved && !g.Has(ShowsUnapprovedAsReady), p.Balance > 0 && g.Has(fakepg.HidesPayments):
		return failEither(g, "U107", "U126")
	}
	return g.OK(shown)
}

func find(g *fakepg.Gateway, orderID, day string) fakepg.Reply {
	p, err := g.ApprovedFor(orderID)
	switch {
	case day == "":
		return fail("U100")
	case err != nil || p.ApprovedAt.In(fakepg.KST).Format("20060102") != day:
		return failEither(g, "U107", "U126")
	}
	return lookUp(g, p.Key)
}

// netCancelRef marks a net-cancel in the ledger. Unlike a cancel, it is sent with no id of its own.
const netCancelRef = "netcancel"

func netCancel(g *fakepg.Gateway, orderID string) fakepg.Reply {
	g.Use("netcancel " + orderID)
	p, err := g.ApprovedFor(orderID)
	if err != nil {
		return failEither(g, "U107", "2012")
	}
	if g.Now().Sub(p.ApprovedAt) > time.Hour {
		return fail("2020")
	}
	p, err = g.Cancel(p.Key, fakepg.CancelRequest{Reason: "망취소", Ref: netCancelRef})
	return cancelled(g, p, err)
}

func cancel(g *fakepg.Gateway, tid string, req request) fakepg.Reply {
	switch {
	case req.Reason == "" || req.OrderID == "":
		return fail("U100")
	case len(req.Reason) > 100 || len(req.OrderID) > 64 || len(req.Account) > 16 || len(req.Holder) > 10:
		return fail("U105")
	case req.Account != "" && len(req.Bank) != 3:
		return fail("U124")
	}
	if _, err := g.Receipt(tid); err == nil {
		return fail("U106")
	}
	p, _ := g.Payment(tid)
	mayRepeat := g.Has(ReusesCancelID) || req.CancelAmount == nil && g.Has(FullCancelIgnoresID)
	if fresh := g.Use(req.OrderID) && req.OrderID != p.OrderID; !fresh && !mayRepeat {
		return fail("U112")
	}
	if p.Status == fakepg.Waiting && !g.Now().Before(p.DueAt) {
		return fail("2016")
	}
	if code := partialRefusal(g, p, req.CancelAmount); code != "" {
		return fail(code)
	}
	p, err := g.Cancel(tid, fakepg.CancelRequest{Amount: req.CancelAmount, TaxFree: *cmp.Or(req.TaxFree, new(int64)), Bank: req.Bank, Reason: req.Reason, Ref: req.OrderID})
	return cancelled(g, p, err)
}

// partialRefusal returns the code, if any, that refuses a cancel for naming an amount.
func partialRefusal(g *fakepg.Gateway, p fakepg.Payment, amount *int64) string {
	switch {
	case amount == nil:
		return ""
	case p.Escrow:
		return "2052"
	case g.Has(RefusesPartials):
		return "U128"
	case p.Status == fakepg.Waiting, fakepg.DayOf(p.PaidAt).Equal(fakepg.DayOf(g.Now())) && (*amount == p.Amount || g.Has(RefusesSameDayPartials)):
		return "2033"
	default:
		return ""
	}
}

func cancelled(g *fakepg.Gateway, p fakepg.Payment, err error) fakepg.Reply {
	switch {
	case err == nil:
		shown := show(g, p)
		shown.CancelledTID = &shown.Cancels[len(shown.Cancels)-1].TID
		shown.OrderID = orderIDOf(g, p.Cancels[len(p.Cancels)-1])
		return g.OK(shown)
	case errors.Is(err, fakepg.ErrCancelled):
		return failEither(g, "2013", "2015")
	case errors.Is(err, fakepg.ErrOverBalance):
		return fail("2032")
	case errors.Is(err, fakepg.ErrEscrowConfirmed):
		return fail("2014")
	case errors.Is(err, fakepg.ErrNeedsAccount):
		return fail("U100")
	default:
		return fail("2012")
	}
}
