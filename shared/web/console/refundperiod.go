package console

import (
	"context"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
)

// A refund of a period's order leaves its subscription running. So the refund's pages warn of the next charge, and
// offer to cancel.

// periodOfOrder is what the pages of a period's order show about its subscription.
type periodOfOrder struct {
	membership
	// Warning says that the member will be charged again. It is "" if the subscription has ended or is canceled.
	Warning string
	// Cancels are the ways to cancel. They are offered with the warning.
	Cancels []choice
	// CreditReceived was taken off the order's price, for the unused time that CreditedOrder paid for. CreditedOrder is
	// "" if that time was imported.
	CreditReceived money.Won
	CreditedOrder  string
}

// readPeriodOf returns nil if the order belongs to no subscription.
func (c *Console) readPeriodOf(ctx context.Context, req *request, o *payment.Order) (*periodOfOrder, error) {
	if o.SubscriptionID == "" {
		return nil, nil
	}
	m, err := c.readMembership(ctx, req, o.SubscriptionID)
	if apperr.CodeOf(err) == apperr.CodeNotFound {
		return nil, nil // a restore can lose the subscription, and its order must still be refundable
	} else if err != nil {
		return nil, err
	}
	p := &periodOfOrder{membership: m, CreditReceived: m.CreditIn(o)}
	if i := slices.IndexFunc(m.Periods, func(p billing.Period) bool { return p.OrderNo == o.OrderNo }); i > 0 && p.CreditReceived > 0 {
		p.CreditedOrder = m.Periods[i-1].OrderNo
	}
	if m.Cancel != "" || m.Status() == billing.Ended {
		return p, nil
	}
	p.Cancels = cancelTimes(req.language, m)
	if next := m.NextChargeAt(); next.IsZero() {
		p.Warning = req.t("환불해도 정기결제는 해지되지 않습니다. 재개하거나 새 카드를 등록하면 회원에게 다시 청구됩니다.",
			"A refund does not cancel the subscription. The member will be charged again after a resume or with a new card.")
	} else {
		p.Warning = req.t("환불해도 정기결제는 해지되지 않습니다. %s에 회원에게 %s이 다시 청구됩니다.",
			"A refund does not cancel the subscription. At %s the member will be charged again, for %s.", minute(next), req.won(m.NextAmount()))
	}
	return p, nil
}

// ChosenCancel returns the cancel that the form asks for, or nil.
func (d *refundData) ChosenCancel() *choice { return d.Membership.cancelNamed(d.Form.Cancel) }

// cancelNamed returns the way to cancel that has that value, or nil. p may be nil.
func (p *periodOfOrder) cancelNamed(value string) *choice {
	if p == nil {
		return nil
	}
	if i := slices.IndexFunc(p.Cancels, func(c choice) bool { return c.Value == value }); i >= 0 {
		return &p.Cancels[i]
	}
	return nil
}

func subscriptionChanged(l language) *notice {
	return &notice{Tone: waiting, Text: l.t("그 사이에 정기결제가 바뀌어 환불도 해지도 하지 않았습니다. 내용을 다시 확인하세요.",
		"The subscription has changed meanwhile, so nothing was refunded or canceled. Review the refund again.")}
}

// cancelAfterRefund makes the cancel that was confirmed with a refund. The refund comes first, because a cancel at once
// could not be undone if the refund were refused. If the cancel fails, the order's page still has the warning.
func (c *Console) cancelAfterRefund(ctx context.Context, req *request, p *periodOfOrder, chosen *choice) {
	if chosen != nil {
		_, err := cancelChange.send(ctx, c.Billing.AtRevision(p.Revision()), changeRequest{by: req.by, id: p.SubscriptionID, value: chosen.Value})
		if err != nil {
			c.Log.WarnContext(ctx, "could not cancel the subscription after a refund", "error", err)
		}
	}
}
