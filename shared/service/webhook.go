package service

import (
	"context"
	"errors"
	"net/http"

	"hanbeon/shared/payment"
)

// Webhook marks the attempt that a gateway's notice is about for a look-up, and
// does nothing else. It fails only if the gateway should send the notice again.
func (s *Service) Webhook(ctx context.Context, name payment.GatewayName, header http.Header, body []byte) error {
	gateway, err := s.Gateways(ctx, name)
	if errors.Is(err, ErrNotSetUp) {
		return nil
	} else if err != nil {
		return err
	}
	notice, ok := gateway.ReadWebhook(header, body)
	if !ok {
		s.Log.InfoContext(ctx, "webhook ignored: wrongly signed, or about no payment", "gateway", name)
		return nil
	}
	order, attempt, err := s.Locate(ctx, notice.PGOrderID, notice.PaymentKey)
	switch {
	case payment.CodeOf(err) == payment.CodeNotFound:
		return nil
	case err != nil:
		return err
	case attempt.Gateway != name || notice.HasSecret && !attempt.Account.AcceptsSecret(notice.Secret):
		return nil
	case notice.PlainApproval && attempt.Account == nil && order.ActiveAttempt() == attempt:
		// Every payment sends one of these. It is known, or being settled already.
		return nil
	}
	s.Log.InfoContext(About(ctx, attempt.PGOrderID), "webhook asks for a look-up", "gateway", name)
	return s.Hint(ctx, order, attempt.PGOrderID)
}

// Locate finds the attempt that answers for a gateway's payment: the holder of
// its key's claim, which need not be the attempt that its order id names.
func (s *Service) Locate(ctx context.Context, pgOrderID, paymentKey string) (*payment.Order, *payment.Attempt, error) {
	order, attempt, err := s.Attempt(ctx, TheShop, pgOrderID)
	if err != nil || paymentKey == "" || attempt.PaymentKey == paymentKey {
		return order, attempt, err
	}
	holder := ""
	if payment.CheckPaymentKey(paymentKey) == nil {
		if holder, err = s.Store.ClaimOn(ctx, paymentKey); err != nil && !errors.Is(err, ErrNotFound) {
			return nil, nil, err
		}
	}
	return s.Attempt(ctx, TheShop, holder)
}

// Hint durably asks for a look at an attempt. A repeat writes nothing.
func (s *Service) Hint(ctx context.Context, order *payment.Order, pgOrderID string) error {
	_, err := s.update(About(ctx, pgOrderID), order, Write{Wake: true}, func(o *payment.Order, at payment.Moment) error {
		if !o.Hint(pgOrderID, at) {
			return errUnchanged
		}
		return nil
	})
	return err
}
