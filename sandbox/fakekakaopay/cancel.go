package fakekakaopay

import (
	"errors"
	"time"

	"hanbeon/sandbox/fakepg"
)

// cancelWithin is the deadline under [RefusesOldCancels].
const cancelWithin = 90 * 24 * time.Hour

// cancel has no memory of earlier requests. Only the balance guard can stop a repeat from being paid again.
func cancel(g *fakepg.Gateway, req request) fakepg.Reply {
	if req.TID == "" || req.CancelAmount == nil || *req.CancelAmount < 1 || req.CancelTaxFree == nil || !fits(req.Payload, mostPayload) {
		return fail(codeBadRequest)
	}
	if p, _ := g.Payment(req.TID); g.Has(RefusesOldCancels) && p.Status == fakepg.Paid && g.Now().Sub(p.PaidAt) > cancelWithin {
		return pastDeadline.reply(g)
	}
	wanted := fakepg.CancelRequest{Amount: new(int64(*req.CancelAmount)), TaxFree: int64(*req.CancelTaxFree), Ref: req.Payload}
	if req.Guard != nil && !g.Has(IgnoresBalanceGuard) {
		wanted.IfBalance = new(int64(*req.Guard))
	}
	switch p, err := g.Cancel(req.TID, wanted); {
	case err == nil:
		return g.OK(showCancel(g, p))
	case errors.Is(err, fakepg.ErrNoPayment):
		return unknownTID.reply(g)
	case errors.Is(err, fakepg.ErrUnapproved):
		return notApproved.reply(g)
	case p.Balance == 0:
		return nothingLeft.reply(g)
	case errors.Is(err, fakepg.ErrOtherBalance):
		return otherBalance.reply(g)
	default:
		return overBalance.reply(g)
	}
}
