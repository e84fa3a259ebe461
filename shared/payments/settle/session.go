package settle

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// Session is the work on one attempt under its lock. The caller uses it in this sequence: [Settler.Open],
// [Session.Lock], [Session.Run], [Session.End].
type Session struct {
	*engine.LockHolder[*payment.Order]
	// LookUpTimeout limits each look-up that Run makes. A caller may shorten it.
	LookUpTimeout time.Duration
	// Authorization is what the browser brought back. A first confirm sets it, and it is never stored. So an approval
	// can be resent only at a gateway whose authorization is the payment key.
	Authorization string
	// Gateway is nil if the attempt's gateway cannot be called. unusable then holds the reason.
	Gateway  gateway.Gateway
	unusable error
	// Escrow is what the latest look-up showed of the attempt's escrow, or nil.
	Escrow *payment.EscrowState
	// restoreErr is set if the session could not learn whether the table was restored.
	restoreErr error
	// accounts are the configured accounts that the attempt may belong to. Gateway is one of them, and standing
	// says how well it is known to be the attempt's own.
	accounts  gateway.Accounts
	standing  payment.Standing
	merchants merchants.Directory

	orders    orders.Table
	health    *gateway.Health
	pgOrderID string
	lease     time.Duration
	run       payment.Run
	// sendCharge is set in a session that may charge a saved card.
	sendCharge SendCharge
	// planned is a placeholder for the attempt of a saved card's charge, until Lock adds the real attempt to
	// the order.
	planned *payment.Attempt
	// answered is true once the gateway has given a conclusive answer about the payment's state.
	answered bool
	// firstAnswer is the answer to the session's first call. reportHealth judges the gateway by it.
	firstAnswer *payment.Answer
	// cancelAnswer is the answer to the latest cancel. It is judged together with the look-up that follows.
	cancelAnswer payment.Answer
}

// Open starts a session for an attempt, and loads its gateway's keys. It does not take the lock.
func (s Settler) Open(ctx context.Context, order *payment.Order, pgOrderID string) *Session {
	return s.open(ctx, order, order.Attempt(pgOrderID))
}

// SendCharge asks a gateway to charge a saved card for an order.
type SendCharge func(ctx context.Context, g gateway.Gateway, order *payment.Order) payment.Answer

// OpenCharge is Open for a session that may charge a saved card. The order need not have the attempt yet. The
// lease is longer, because a charge can take longer than an approval.
func (s Settler) OpenCharge(ctx context.Context, order *payment.Order, pgOrderID string, name payment.GatewayName, send SendCharge) *Session {
	planned := &payment.Attempt{PGOrderID: pgOrderID, Gateway: name, Status: payment.AttemptReady, Charge: &payment.Charge{}}
	session := s.open(ctx, order, cmp.Or(order.Attempt(pgOrderID), planned))
	session.sendCharge, session.planned, session.lease = send, planned, payment.ChargeLease(s.Orders.Timing)
	return session
}

func (s Settler) open(ctx context.Context, order *payment.Order, attempt *payment.Attempt) *Session {
	session := &Session{
		LockHolder: &engine.LockHolder[*payment.Order]{Stored: order, Draft: order}, LookUpTimeout: s.Orders.Timing.GatewayTimeout,
		orders: s.Orders, health: s.Health, pgOrderID: attempt.PGOrderID, lease: s.Orders.Timing.LockLease, run: payment.Run{Policy: s.Policy},
		merchants: s.Merchants,
	}
	session.openAccount(ctx, s.Gateways, attempt)
	session.followRestore(ctx)
	return session
}

// Keys identifies the API keys that the session's calls are sent with.
func (s *Session) Keys() payment.Keys { return s.run.Gateway.Keys }

// CheckUsable fails if the gateway cannot be called, or a restore forbids that. Call it before storing an intent, so that no intent is
// stored for a request that cannot be sent.
func (s *Session) CheckUsable(ctx context.Context) error {
	if err := s.checkRestoreAllows(ctx); err != nil || s.unusable == nil {
		return err
	}
	s.logUnusable(ctx)
	return apperr.Errorf(apperr.CodeUnavailable, "the keys for %s cannot be used now; nothing was sent", s.attempt().Gateway)
}

func (s *Session) attempt() *payment.Attempt { return cmp.Or(s.Draft.Attempt(s.pgOrderID), s.planned) }

var errOtherLock = errors.New("the attempt has moved to another lock since it was read")

// Lock takes the attempt's lock. The same transaction applies the change, and stores the claim, which
// may be nil. If somebody else holds the lock, Lock does not wait, and returns [payment.Order.BusyError].
func (s *Session) Lock(ctx context.Context, claim *engine.Claim, change orders.Change) (err error) {
	name := s.Stored.LockOf(s.pgOrderID)
	s.LockHolder, err = s.orders.Lock(ctx, s.Stored, name, s.lease, claim, func(o *payment.Order, at clock.Moment) error {
		if o.LockOf(s.pgOrderID) != name {
			return errOtherLock
		}
		return change(o, at)
	})
	if errors.Is(err, errOtherLock) {
		return s.Lock(ctx, claim, change) // this recurses at most once, since an attempt changes locks only once
	}
	return err
}

// HoldsAttempt reports whether the session's lock still guards its attempt. Once an attempt stops holding its order, a
// different lock guards it, and this session must make no further call.
func (s *Session) HoldsAttempt() bool { return s.Draft.LockOf(s.pgOrderID) == s.LockName() }

// Run asks [payment.Order.Next] for a step and carries it out, until the next step is to wait. A gateway's
// error is not an error of Run. Run fails only if a write that must come before the next call has failed.
func (s *Session) Run(ctx context.Context, why payment.Trigger) error {
	s.run.Trigger, s.run.Done, s.run.Seen = why, nil, payment.Observation{}
	for s.HoldsAttempt() {
		step := s.Draft.Next(s.pgOrderID, s.run, s.orders.Moment())
		if step.Action == payment.ActionWait {
			break
		}
		if err := s.takeStep(ctx, step); err != nil {
			return err
		}
		s.run.Done = append(s.run.Done, step.Action)
	}
	if wait := s.Draft.Waiting(s.attempt()); wait.Reason != "" {
		s.orders.Log.LogAttrs(ctx, slog.LevelInfo, "waiting", slog.String("reason", wait.Reason), slog.Time("until", wait.Until))
	}
	return nil
}

// End stores the draft and the claim, which may be nil, and releases the lock. It reports whether the draft
// was stored. err is the result of Run. If err is not nil, End logs it and stores nothing, and the lock is
// left to expire.
func (s *Session) End(ctx context.Context, err error, claim *engine.Claim) (stored bool) {
	if err == nil {
		err = s.Release(ctx, claim)
	}
	switch {
	case errors.Is(err, engine.ErrLockLost):
		s.orders.Log.WarnContext(ctx, "lost the lock; discarded what the gateway said")
	case apperr.IsPublic(err):
		s.orders.Log.WarnContext(ctx, "the order changed meanwhile, and now refuses the change; discarded what the gateway said")
	case err != nil:
		s.orders.LogFailure(ctx, "could not record the gateway's answer; reconcile will ask again", err)
	}
	s.reportHealth(ctx)
	return err == nil
}

// reportHealth records whether the gateway answered, for the automatic choice of a gateway. A first confirm
// is judged by the answer to the approval alone, because a gateway can answer look-ups while its approvals
// fail.
func (s *Session) reportHealth(ctx context.Context) {
	if s.firstAnswer == nil {
		return
	}
	a, first := s.attempt(), *s.firstAnswer
	approving, background := s.run.Trigger == payment.FirstConfirm, s.run.Trigger == payment.Background
	recovered := s.answered && background
	switch {
	case a.Charge != nil:
		// A saved card's charge may use another merchant account and takes longer, so it
		// says nothing about which gateway buyers should be sent to. Staff still see its failure.
		if first.Cause == payment.CauseSetup || first.Verdict == payment.Unknown && !s.answered {
			s.health.NoteFailure(ctx, a.Gateway, first)
		}
	case first.Cause != payment.CauseSetup && first.Verdict != payment.Unknown:
		// A buyer's retry starts with a look-up, and its success does not show that approvals work again.
		if approving || background {
			s.health.Answered(ctx, a.Gateway)
		}
	case approving && s.answered && a.Session != nil && first.IsError() && first.Cause == "":
		// Nothing can verify such an attempt's authorization beforehand, so a buyer can cause this error at will.
	case approving || !s.answered:
		s.health.Failed(ctx, a.Gateway, s.pgOrderID, first)
		// The approval got no usable answer, but the look-up that followed has shown the payment.
		recovered = s.answered && a.Err() == nil
	}
	if recovered {
		s.health.NoteAnswer(ctx, a.Gateway)
	}
}
