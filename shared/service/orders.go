package service

import (
	"context"
	"errors"

	"hanbeon/shared/payment"
)

// maxCreateTries bounds the order numbers drawn for one order. A second holds
// 65,536 of them, so several collisions in a row mean something else is wrong.
const maxCreateTries = 8

// TokenPrefix starts every checkout token, which tells it from an API key.
const TokenPrefix = "ct_"

// CreateOrder opens an order, or returns the live one with the same reference.
func (s *Service) CreateOrder(ctx context.Context, terms payment.Terms) (Outcome, error) {
	if err := terms.Check(); err != nil {
		return Outcome{}, err
	}
	previous := ""
	for range maxCreateTries {
		now := s.moment().Now
		order := payment.NewOrder(terms, payment.NewOrderNo(s.Prefix, now, uint16(s.Host.Random())), TokenPrefix+s.newID(3), now)
		order.Previous = previous
		order, err := s.update(ctx, order, Write{}, noChange)
		if errors.Is(err, ErrStale) {
			continue
		}
		if !errors.Is(err, ErrReferenceTaken) {
			return Outcome{Order: order}, err
		}

		holderNo, err := s.Store.OrderNoByReference(ctx, terms.Reference)
		if err != nil {
			return Outcome{}, err
		}
		holder, err := s.Order(ctx, holderNo)
		if err != nil {
			return Outcome{}, err
		}
		if holder.Closed == "" {
			if err := holder.CheckSameTerms(terms); err != nil {
				return Outcome{}, err
			}
			return Outcome{Order: holder, Replayed: true}, nil
		}
		previous = holderNo
	}
	return Outcome{}, payment.ErrBusy
}

// Order returns an order, expired if its time is up.
func (s *Service) Order(ctx context.Context, orderNo string) (*payment.Order, error) {
	order, err := s.read(ctx, TheShop, orderNo)
	if err != nil {
		return nil, err
	}
	return s.expireIfDue(ctx, order)
}

// CancelOrder closes an unpaid order. Against a confirm, the version decides.
func (s *Service) CancelOrder(ctx context.Context, orderNo string) (Outcome, error) {
	order, err := s.read(ctx, TheShop, orderNo)
	if err != nil {
		return Outcome{}, err
	}
	replayed := order.Closed == payment.OrderCanceled
	if order, err = s.closeAccount(ctx, order, payment.CloseOrderCanceled); err != nil {
		return Outcome{}, err
	}
	order, err = s.update(ctx, order, Write{}, func(o *payment.Order, at payment.Moment) error {
		if o.Closed == payment.OrderCanceled {
			return errUnchanged
		}
		return o.Cancel(at)
	})
	return Outcome{Order: order, Replayed: replayed}, s.refusal(ctx, order, err)
}

// closeAccount closes the order's virtual account if it is waiting on one. It
// returns no error if the account is closed, or a deposit came first.
func (s *Service) closeAccount(ctx context.Context, order *payment.Order, why payment.CloseReason) (*payment.Order, error) {
	if order.Status() != payment.OrderWaitingForDeposit {
		return order, nil
	}
	id := order.ActiveAttempt().PGOrderID
	order, err := s.newTurn(ctx, order, id).look(ctx, inPassing, func(o *payment.Order, at payment.Moment) error {
		o.StartClosing(id, why, at)
		return nil
	})
	if err == nil && order.Status() == payment.OrderWaitingForDeposit {
		err = payment.ErrUnknown
	}
	return order, err
}
