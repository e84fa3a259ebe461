package settle

import (
	"cmp"
	"context"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// takeStep carries out one step, and applies its answer to the draft.
func (s *Session) takeStep(ctx context.Context, step payment.Step) error {
	previous := s.run.Seen
	s.run.Seen = payment.Observation{}
	switch step.Action {
	case payment.ActionLookUp:
		seen, err := s.lookUpAndObserve(ctx, step.Reason, s.LookUpTimeout)
		if s.run.Did(payment.ActionCancel) {
			s.Apply(func(o *payment.Order, at clock.Moment) { o.CancelFailed(s.pgOrderID, s.cancelAnswer, seen, at) })
		}
		return err
	case payment.ActionApprove:
		return s.approve(ctx, step)
	case payment.ActionCharge:
		return s.charge(ctx, step)
	case payment.ActionNetCancel:
		// Next chooses this step only for a gateway that has a NetCancelWindow.
		return s.cancel(ctx, step, func(ctx context.Context) payment.Answer {
			return s.Gateway.(gateway.NetCanceler).NetCancel(ctx, s.query())
		})
	case payment.ActionCancel:
		// A gateway replays an error for the same idempotency key, so each try gets a new key. That is safe,
		// because a payment cannot be cancelled in full twice.
		return s.cancel(ctx, step, func(ctx context.Context) payment.Answer {
			return s.Gateway.CancelAll(ctx, s.query(), s.attempt().CancelRefPrefix()+s.orders.NewID(1))
		})
	case payment.ActionRefund:
		return s.refund(ctx, step)
	case payment.ActionGiveUp:
		s.Apply(func(o *payment.Order, at clock.Moment) { o.StartNetCancel(s.pgOrderID, at) })
	case payment.ActionReject:
		s.run.Seen = previous // the cancel that follows needs no second look-up
		s.Apply(func(o *payment.Order, at clock.Moment) { o.Reject(s.pgOrderID, previous, at) })
	case payment.ActionAbandon:
		s.Apply(func(o *payment.Order, at clock.Moment) { o.Abandon(s.pgOrderID, s.run.Policy, at) })
	case payment.ActionWait:
	}
	return nil
}

func (s *Session) query() gateway.Query { return gateway.QueryFor(s.attempt()) }

// LookUp is for a caller that needs the payment's current state outside [Session.Run], before it decides
// something itself. It applies the answer to the draft. It fails only if part of a long answer could not be
// stored.
func (s *Session) LookUp(ctx context.Context, reason string, timeout time.Duration) (payment.Observation, error) {
	seen, err := s.lookUpAndObserve(ctx, reason, timeout)
	if err != nil {
		return seen, err
	}
	// The money of an unacceptable payment reaches the ledger only when the payment is rejected. An operator
	// who decided without that entry could pay the buyer the wrong amount, or pay a second time.
	if step := s.Draft.Next(s.pgOrderID, s.run, s.orders.Moment()); step.Action == payment.ActionReject {
		err = s.takeStep(ctx, step)
	}
	return seen, err
}

func (s *Session) lookUpAndObserve(ctx context.Context, reason string, timeout time.Duration) (payment.Observation, error) {
	s.findAccount(ctx)
	askedAt := s.orders.Host.Now()
	answer := s.callWithBackoff(ctx, payment.Step{Action: payment.ActionLookUp, Reason: reason}, timeout, s.lookUp)
	err := s.observe(ctx, payment.Observation{Answer: answer, AskedAt: askedAt, LookUp: true})
	s.Escrow = nil
	if err == nil && s.run.Seen.Verdict == payment.Found {
		s.readEscrow(ctx, min(timeout, s.orders.Timing.ShortTimeout()))
	}
	return s.run.Seen, err
}

// readEscrow completes the look-up of a payment in escrow, whose status the payment itself does not show.
func (s *Session) readEscrow(ctx context.Context, timeout time.Duration) {
	a := s.attempt()
	tracker, ok := s.Gateway.(gateway.EscrowTracker)
	if !ok || !s.Draft.FollowsEscrow(a) || a.Escrow.Key == "" {
		return
	}
	var state payment.EscrowState
	answer := s.Call(ctx, payment.Step{Action: payment.ActionReadEscrow, Reason: "the buyer may have decided"}, timeout, func(ctx context.Context) (answer payment.Answer) {
		state, answer = tracker.ReadEscrow(ctx, a.Escrow.Key)
		return answer
	})
	if answer.Verdict == payment.Found {
		s.Escrow = &state
		s.Apply(func(o *payment.Order, at clock.Moment) { o.ObserveEscrow(s.pgOrderID, state, at) })
	}
}

// approve sends the approval, but only if its whole timeout fits in the lock's lease. An approval that
// outlived the lease could succeed after the next lock holder has looked the payment up.
func (s *Session) approve(ctx context.Context, step payment.Step) error {
	timeout, askedAt := s.orders.Timing.GatewayTimeout, s.orders.Host.Now()
	if s.TimeLeft(ctx) < timeout {
		return nil
	}
	answer := s.Call(ctx, step, timeout, func(ctx context.Context) payment.Answer {
		return s.Gateway.Approve(ctx, s.query(), cmp.Or(s.Authorization, s.attempt().PaymentKey), s.Draft.Amount)
	})
	s.run.Approval = answer
	if answer.Verdict == payment.Found && s.run.Trigger == payment.FirstConfirm {
		return s.observe(ctx, payment.Observation{Answer: answer, AskedAt: askedAt})
	}
	s.Apply(func(o *payment.Order, at clock.Moment) { o.ApprovalAnswered(s.pgOrderID, answer, s.run, at) })
	return nil
}

// charge sends a saved card's charge. Like an approval, it is sent only if its whole timeout fits in the
// lease. A resend is stored first, and that write fails if the card was deleted or the subscription cancelled
// meanwhile.
func (s *Session) charge(ctx context.Context, step payment.Step) error {
	if s.run.Trigger != payment.FirstCharge {
		s.Apply(func(o *payment.Order, at clock.Moment) { o.ResendCharge(s.pgOrderID, at) })
		if err := s.Save(ctx); apperr.IsPublic(err) {
			return nil // the charge is no longer wanted
		} else if err != nil {
			return err
		}
	}
	askedAt := s.orders.Host.Now()
	if s.TimeLeft(ctx) < payment.ChargeTimeout {
		return nil
	}
	answer := s.Call(ctx, step, payment.ChargeTimeout, func(ctx context.Context) payment.Answer {
		return s.sendCharge(ctx, s.Gateway, s.Draft)
	})
	s.Apply(func(o *payment.Order, at clock.Moment) { o.ChargeAnswered(s.pgOrderID, answer, s.run, at) })
	if answer.Verdict == payment.Found && s.run.Trigger == payment.FirstCharge {
		return s.observe(ctx, payment.Observation{Answer: answer, AskedAt: askedAt})
	}
	return nil
}

// cancel undoes the whole payment. The intent to cancel is stored first. Otherwise, after a crash, a
// cancelled payment could still be reported as paid.
func (s *Session) cancel(ctx context.Context, step payment.Step, request func(context.Context) payment.Answer) error {
	racesOperator := s.Draft.CancelCouldRaceOperator(s.attempt())
	doubtBefore := cmp.Or(s.attempt().Poll, &payment.Poll{}).InDoubtUntil
	if racesOperator {
		// Stored first, so that nobody is told to pay by hand even if this process dies with the cancel in flight.
		s.Apply(func(o *payment.Order, at clock.Moment) { o.DoubtCancel(s.pgOrderID, at) })
	}
	if racesOperator || !s.Stored.WantsCancel(s.Stored.Attempt(s.pgOrderID)) {
		if err := s.Save(ctx); err != nil {
			return err
		}
	}
	askedAt := s.orders.Host.Now()
	answer := s.callWithBackoff(ctx, step, s.orders.Timing.GatewayTimeout, request)
	s.cancelAnswer = answer
	if racesOperator {
		s.Apply(func(o *payment.Order, _ clock.Moment) { o.CancelAnswered(s.pgOrderID, answer, doubtBefore) })
	}
	// Only a reply that shows the payment is an observation. Even "no such payment" needs a look-up to
	// confirm it.
	if answer.Verdict != payment.Found {
		return nil
	}
	return s.observe(ctx, payment.Observation{Answer: answer, AskedAt: askedAt})
}

// refund sends the unsettled refund. A deferred refund gets a new idempotency key, so it is first stored as
// no longer deferred. Otherwise, after a crash, the next lock holder would assume that the key is unused.
func (s *Session) refund(ctx context.Context, step payment.Step) error {
	deferred := s.Draft.UnsettledRefund().Deferred
	if deferred {
		s.Apply(func(o *payment.Order, _ clock.Moment) { o.ResumeRefund(s.Keys()) })
		if err := s.Save(ctx); err != nil {
			return err
		}
	}
	refund := *s.Draft.UnsettledRefund()
	onlySend := deferred || s.run.Trigger == payment.FirstRefund
	answer := s.Call(ctx, step, s.orders.Timing.GatewayTimeout, func(ctx context.Context) payment.Answer {
		return s.Gateway.Refund(ctx, s.query(), refund)
	})
	s.Apply(func(o *payment.Order, at clock.Moment) { o.RefundAnswered(answer, onlySend, at) })
	return nil
}

// observe applies what the gateway showed to the draft. If the answer holds more new refunds than one write
// can take, it stores them in batches.
func (s *Session) observe(ctx context.Context, seen payment.Observation) error {
	if err := s.identifyOwner(ctx, &seen); err != nil {
		s.orders.LogFailure(ctx, "could not tell whose payment it is", err)
		seen = payment.Observation{}
	}
	seen = s.Draft.Interpret(s.pgOrderID, seen, s.orders.Moment())
	s.run.Seen = seen
	s.answered = s.answered || seen.Conclusive(s.attempt())
	for {
		s.Apply(func(o *payment.Order, at clock.Moment) { o.Observe(s.pgOrderID, seen, at) })
		if !s.Draft.HasMoreToImport(s.pgOrderID, seen) {
			return nil
		}
		if err := s.Save(ctx); err != nil {
			return err
		}
	}
}

// identifyOwner sets seen.Foreign if the payment is somebody else's, and seen.OtherMerchant if a "no such
// payment" may come from the wrong merchant account.
func (s *Session) identifyOwner(ctx context.Context, seen *payment.Observation) error {
	a := s.attempt()
	seen.Keys = s.Keys()
	switch shownID := seen.Payment.PGOrderID; {
	case seen.Verdict == payment.NotFound && seen.Keys.DifferFrom(a):
		seen.Standing = s.standing
		seen.OtherMerchant = s.standing != payment.StandingProven && s.standing != payment.StandingDeclared
	case shownID != "" && shownID != s.pgOrderID: // a payment that never went through may have no order id
		_, other, err := s.orders.Attempt(ctx, actor.Self, shownID)
		switch {
		case apperr.CodeOf(err) == apperr.CodeNotFound:
			seen.Foreign = true
		case err != nil:
			return err
		default:
			// A payment under the order id of a saved card's charge belongs to that charge, even before the
			// charge has claimed the payment key.
			seen.Foreign = other.Charge != nil
		}
	}
	return nil
}
