package service

import (
	"context"

	"hanbeon/shared/payment"
)

// Refund returns money once for each refund id. It returns no error only if
// the stored refund is completed.
func (s *Service) Refund(ctx context.Context, orderNo string, req payment.RefundRequest) (Outcome, error) {
	if err := req.Check(); err != nil {
		return Outcome{}, err
	}
	order, err := s.read(ctx, TheShop, orderNo)
	if err != nil {
		return Outcome{}, err
	}
	refund := order.Refund(req.RefundID)
	if refund != nil {
		if err := refund.CheckRepeat(req); err != nil {
			return Outcome{}, err
		}
	}

	replayed := false
	switch {
	case refund == nil:
		order, err = s.refundFirst(ctx, order, req)
	case refund.Status == payment.RefundInProgress:
		order, err = s.newTurn(ctx, order, refund.PGOrderID).look(ctx, onRetry, noChange)
	default:
		replayed = true
	}
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Order: order, Replayed: replayed}, order.Refund(req.RefundID).Result()
}

func (s *Service) refundFirst(ctx context.Context, order *payment.Order, req payment.RefundRequest) (*payment.Order, error) {
	start := func(o *payment.Order, at payment.Moment) error { return o.StartRefund(req, at) }
	dryRun := func(o *payment.Order, at payment.Moment) error { return start(o.Clone(), at) }
	if err := dryRun(order, s.moment()); err != nil {
		return nil, s.refusal(ctx, order, err)
	}
	id := order.ActiveAttempt().PGOrderID
	ctx = About(ctx, id)
	t := s.newTurn(ctx, order, id)
	if !req.Manual {
		if err := t.checkUsable(ctx); err != nil {
			return nil, err
		}
	}
	err := t.begin(ctx, Write{}, func(o *payment.Order, at payment.Moment) error {
		if a := o.ActiveAttempt(); a == nil || a.PGOrderID != id {
			return payment.ErrBusy
		}
		return dryRun(o, at)
	})
	if err != nil {
		return nil, err
	}

	// Learn of console refunds first: they change the balance, and one could
	// later pass for ours. Only an earlier refund in doubt makes the answer vital.
	if !req.Manual {
		t.lookUp(ctx, s.Timing.GatewayTimeout/3)
	}
	if !req.Manual && !t.heard && t.draft.WatchesRefund() {
		err = payment.Errorf(payment.CodeUnavailable, "the gateway must first say whether an earlier refund was paid; nothing was sent")
	} else {
		err = t.try(start)
	}
	if err != nil {
		t.end(ctx, nil)
		return nil, err
	}
	// Phase 1: the reservation and the id that every send will use.
	if err := t.save(ctx); err != nil {
		t.end(ctx, nil)
		return nil, payment.ErrUnknown
	}
	if !req.Manual {
		t.sendRefund(ctx, true)
		if t.draft.UnsettledRefund() != nil {
			t.lookUp(ctx, s.Timing.GatewayTimeout)
		}
	}
	// Phase 2.
	return t.end(ctx, nil), nil
}

func (t *turn) sendRefund(ctx context.Context, firstSend bool) {
	refund := *t.draft.UnsettledRefund()
	answer := t.call(ctx, "refund", t.Timing.GatewayTimeout, func(ctx context.Context) payment.Answer {
		return t.gateway.Refund(ctx, t.attempt().PaymentKey, refund)
	})
	t.apply(func(o *payment.Order, at payment.Moment) { o.RefundAnswered(answer, firstSend, at) })
}
