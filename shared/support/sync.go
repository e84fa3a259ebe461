package support

import (
	"context"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/payments/settle"
)

// Sync looks up each of the order's attempts that was sent to a gateway, and stores what the gateway shows.
// Attempts with money at stake are asked first, and Sync fails with "outcome unknown" if any of those look-ups
// had no conclusive answer. The look-up of any other attempt is retried later if it gets no answer. Last, it looks up
// the cash receipts that hanbeon has issued.
func (s Support) Sync(ctx context.Context, by actor.Actor, orderNo string) (*payment.Order, error) {
	order, err := s.Orders.ReadAndExpire(ctx, by, actor.Support, orderNo)
	if err != nil {
		return nil, err
	}
	// Only the first write logs the action, so logSync then becomes NoChange.
	var logSync orders.Change = func(o *payment.Order, at clock.Moment) error {
		orders.LogAction(o, by, actor.Action{Kind: actor.ActionSync}, at)
		return nil
	}
	atStake, ended := attemptsToSync(order)
	allAnswered := true
	for _, id := range atStake {
		var answered bool
		if order, answered, err = s.Settle(ctx, order, id, payment.Background, logSync); err != nil {
			return nil, err
		}
		allAnswered = allAnswered && answered
		logSync = settle.NoChange
	}
	if order, err = s.syncEnded(ctx, order, ended, logSync); err != nil {
		return nil, err
	}
	if !allAnswered {
		return nil, apperr.Errorf(apperr.CodeOutcomeUnknown, "the gateway did not answer; it will be asked again")
	}
	synced, err := receipts.Receipts{Settler: s.Settler}.Sync(ctx, order)
	if apperr.CodeOf(err) == apperr.CodeInProgress {
		return order, nil // the look-up showed a refund, and dispatch is already following it
	}
	return synced, err
}

// attemptsToSync returns the ids of the attempts that reached a gateway, newest first. ended has the attempts
// with nothing at stake, and atStake has the others.
func attemptsToSync(order *payment.Order) (atStake, ended []string) {
	for _, a := range slices.Backward(order.Attempts) {
		switch {
		case a.Status == payment.AttemptReady:
		case order.NothingAtStake(&a):
			ended = append(ended, a.PGOrderID)
		default:
			atStake = append(atStake, a.PGOrderID)
		}
	}
	return atStake, ended
}

// syncEnded looks up attempts with nothing at stake, with a short timeout. If an attempt is locked, time is
// short, or its gateway has just failed to answer, it only requests the look-up. first is applied in the first
// write that takes a lock.
func (s Support) syncEnded(ctx context.Context, order *payment.Order, ids []string, first orders.Change) (*payment.Order, error) {
	silent := map[payment.GatewayName]bool{}
	for _, id := range ids {
		if name := order.Attempt(id).Gateway; !silent[name] && s.Orders.MayStartWork(ctx) {
			session := s.Open(ctx, order, id)
			session.LookUpTimeout /= 3
			stored, answered, err := s.SettleIn(ctx, session, payment.Background, first)
			if err == nil {
				order, first = stored, settle.NoChange
				silent[name] = !answered
				continue
			} else if apperr.CodeOf(err) != apperr.CodeInProgress {
				return nil, err
			}
		}
		if err := s.Orders.RequestLookUp(ctx, order, id); err != nil {
			return nil, err
		}
	}
	return order, nil
}
