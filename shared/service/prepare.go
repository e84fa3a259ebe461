package service

import (
	"context"
	"errors"
	"slices"

	"hanbeon/shared/payment"
)

// PrepareRequest asks for the next attempt at paying an order.
type PrepareRequest struct {
	OrderNo string
	// Gateway may be empty: the first that is set up is used.
	Gateway payment.GatewayName
	// AbandonDeposit closes an unfunded virtual account first.
	AbandonDeposit bool
	// Key is optional. A repeat with the same key gets the same attempt.
	Key string
}

// Prepared is an attempt that is ready for the payment window.
type Prepared struct {
	Outcome
	Attempt *payment.Attempt
	Gateway Gateway
}

// Prepare opens an attempt. No money moves.
func (s *Service) Prepare(ctx context.Context, caller Caller, req PrepareRequest) (Prepared, error) {
	order, err := s.read(ctx, caller, req.OrderNo)
	if err != nil {
		return Prepared{}, err
	}
	if err := payment.CheckPrepareKey(req.Key); err != nil {
		return Prepared{}, err
	}
	name, gateway, err := s.chooseGateway(ctx, req.Gateway)
	if err != nil {
		return Prepared{}, err
	}
	if req.AbandonDeposit && order.PreparedWith(req.Key) == nil {
		// Do not take the account away if no other attempt could follow.
		if err := order.CheckAttemptsLeft(); err != nil {
			return Prepared{}, err
		}
		if order, err = s.closeAccount(ctx, order, payment.CloseAbandoned); err != nil {
			return Prepared{}, err
		}
	}

	replayed := false
	order, err = s.update(ctx, order, Write{}, func(o *payment.Order, at payment.Moment) error {
		if replayed = o.PreparedWith(req.Key) != nil; replayed {
			return errUnchanged
		}
		return o.Prepare(name, gateway.Traits().Livemode, req.Key, at)
	})
	if err != nil {
		return Prepared{}, s.refusal(ctx, order, err)
	}
	attempt := order.PreparedWith(req.Key)
	if attempt == nil {
		attempt = &order.Attempts[len(order.Attempts)-1]
	}
	if attempt.Gateway != name {
		return Prepared{}, payment.Errorf(payment.CodeIdempotencyMismatch, "this Idempotency-Key prepared an attempt at %s", attempt.Gateway)
	}
	return Prepared{Outcome: Outcome{Order: order, Replayed: replayed}, Attempt: attempt, Gateway: gateway}, nil
}

func (s *Service) chooseGateway(ctx context.Context, wanted payment.GatewayName) (payment.GatewayName, Gateway, error) {
	names := payment.GatewayNames()
	if wanted != "" {
		if !slices.Contains(names, wanted) {
			return "", nil, payment.Invalidf("gateway must be one of %v", names)
		}
		names = []payment.GatewayName{wanted}
	}
	for _, name := range names {
		if gateway, err := s.Gateways(ctx, name); !errors.Is(err, ErrNotSetUp) {
			return name, gateway, err
		}
	}
	return "", nil, payment.Invalidf("gateway: no keys are set up for %v", names)
}
