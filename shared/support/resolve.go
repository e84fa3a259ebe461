package support

import (
	"context"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// Resolve closes a case with an operator's finding. The operator may pay the buyer by hand once Resolve
// succeeds, so it returns nil only if the stored resolution is the one in this request.
func (s Support) Resolve(ctx context.Context, by actor.Actor, orderNo string, number int, res record.Resolution) (orders.Outcome, error) {
	res.Operator = by.Operator(res.Operator)
	if err := payment.CheckResolution(res); err != nil {
		return orders.Outcome{}, err
	}
	order, err := s.Orders.ReadAs(ctx, by, actor.Support, orderNo)
	if err != nil {
		return orders.Outcome{}, err
	}
	c := order.Cases.Find(number)
	if c != nil && c.IsOpen() && order.DecidesMoney(*c) {
		// Which findings are safe depends on what the gateway says now, so the finding is checked afterwards.
		order, err = s.resolveUnsettled(s.Orders.WithID(ctx, c.Subject), by, order, *c, res)
		return orders.Outcome{Order: order}, err
	}
	if err := order.CheckResolves(number, res); err != nil {
		return orders.Outcome{}, err
	}
	if !c.IsOpen() {
		return orders.Outcome{Order: order, Replayed: true}, nil
	}
	option, _ := order.Assess(*c).Option(res.Finding)
	// These effects leave work for dispatch: a look-up, or a run of the cash receipts.
	wake := []record.Effect{payment.EffectTakesBackRefund, payment.EffectRecordsReceiptCall, payment.EffectRetriesReceiptCall}
	options := engine.Options{Wake: slices.Contains(wake, option.Effect)}
	order, err = s.Orders.Update(ctx, order, options, func(o *payment.Order, at clock.Moment) error {
		if c := o.Cases.Find(number); c != nil && o.DecidesMoney(*c) {
			return payment.ErrBusy // the case now decides money, so the retry must take the lock
		}
		return resolution(by, number, res, payment.Observation{})(o, at)
	})
	return orders.Outcome{Order: order}, err
}

// resolution returns the change that resolves a case. It checks the refund limit and logs the action in the same write.
func resolution(by actor.Actor, number int, res record.Resolution, seen payment.Observation) orders.Change {
	return func(o *payment.Order, at clock.Moment) error {
		// The second request of a double click finds the case closed, and is not logged again.
		if c := o.Cases.Find(number); c != nil && c.IsOpen() {
			option, _ := o.Assess(*c).Option(res.Finding)
			if err := orders.CheckRefundLimit(o, by, option.Transfer); err != nil {
				return err
			}
			orders.LogAction(o, by, actor.Action{Kind: actor.ActionResolve, Part: string(res.Finding), Amount: int64(option.Transfer), Reason: res.Reason}, at)
		}
		return o.Resolve(number, res, seen, at)
	}
}

// resolveUnsettled resolves a case whose finding decides what happened to money. It takes the lock and looks
// the payment up first, because the gateway may have moved the money since the case was opened.
func (s Support) resolveUnsettled(ctx context.Context, by actor.Actor, order *payment.Order, c payment.Case, res record.Resolution) (*payment.Order, error) {
	session := s.Open(ctx, order, c.Subject)
	if err := session.Lock(ctx, nil, settle.NoChange); err != nil {
		return nil, err
	}
	seen, err := session.LookUp(ctx, "an operator is about to decide", s.Orders.Timing.GatewayTimeout/3)
	// Declaring two pairs of keys to be one account affects other records too. The look-up may have closed the case or
	// ruled that finding out, so check the draft first.
	if err == nil && res.Finding == payment.FindingSameAccount {
		if err = session.Draft.CheckResolves(c.Number, res); err == nil && session.Draft.Cases.Find(c.Number).IsOpen() {
			err = session.DeclareSameAccount(ctx, c.Key, res)
		}
	}
	if err == nil {
		err = session.Try(resolution(by, c.Number, res, seen))
	}
	// Even if the resolution was refused, what the look-up showed is stored and the lock is freed.
	session.End(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	// The lock may have expired during the look-up, and its next holder may have closed the case differently.
	// So answer from the stored order, not from the draft.
	if err := session.Stored.CheckResolves(c.Number, res); err != nil {
		return nil, err
	}
	if session.Stored.Cases.Find(c.Number).IsOpen() {
		return nil, apperr.ErrUnknown
	}
	return session.Stored, nil
}
