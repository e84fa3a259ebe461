package service

import (
	"context"
	"slices"

	"hanbeon/shared/payment"
)

// Sync asks the gateway about every attempt that reached it. It fails with
// ErrUnknown if the gateway left a question open.
func (s *Service) Sync(ctx context.Context, orderNo string) (*payment.Order, error) {
	order, err := s.Order(ctx, orderNo)
	if err != nil {
		return nil, err
	}
	answered := true
	for _, a := range slices.Backward(order.Attempts) {
		if a.Status == payment.AttemptReady {
			continue
		}
		t := s.newTurn(ctx, order, a.PGOrderID)
		if order, err = t.look(ctx, inPassing, noChange); err != nil {
			return nil, err
		}
		answered = answered && t.heard
	}
	if !answered {
		return nil, payment.Errorf(payment.CodeOutcomeUnknown, "the gateway did not answer; it will be asked again")
	}
	return order, nil
}

// Resolve closes a case. One that stands for unsettled money is closed under the lock.
func (s *Service) Resolve(ctx context.Context, orderNo string, number int, res payment.Resolution) (Outcome, error) {
	if err := res.Check(); err != nil {
		return Outcome{}, err
	}
	order, err := s.read(ctx, TheShop, orderNo)
	if err != nil {
		return Outcome{}, err
	}
	if err := order.CheckResolution(number, res); err != nil {
		return Outcome{}, err
	}
	c := order.Case(number)
	if !c.Open() {
		return Outcome{Order: order, Replayed: true}, nil
	}
	resolve := func(o *payment.Order, at payment.Moment) error { return o.Resolve(number, res, at) }
	if !c.Kind.HoldsMoney() {
		order, err = s.update(ctx, order, Write{}, resolve)
		return Outcome{Order: order}, err
	}

	// The operator may be about to pay the buyer, so ask whether the gateway just has.
	t := s.newTurn(ctx, order, c.PGOrderID)
	if err := t.begin(ctx, Write{}, noChange); err != nil {
		return Outcome{}, err
	}
	t.lookUp(ctx, s.Timing.GatewayTimeout/3)
	if !t.heard && c.Kind == payment.CaseStrayMoney {
		err = payment.Errorf(payment.CodeUnavailable, "the gateway must first say that it still holds the money")
	} else {
		err = t.try(resolve)
	}
	if order = t.end(ctx, nil); err == nil && order.Case(number).Open() {
		err = payment.ErrUnknown
	}
	return Outcome{Order: order}, err
}
