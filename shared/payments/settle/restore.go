package settle

import (
	"cmp"
	"context"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// followRestore limits a new session to what a restored table allows for its order.
func (s *Session) followRestore(ctx context.Context) {
	order := s.Stored
	restore, err := s.orders.RestoreFor(ctx, order.CreatedAt)
	if s.restoreErr = err; err != nil {
		// Whether the order is on hold is unknown, so the session acts as if it were.
		restore = record.Restore{NoticedAt: order.CreatedAt.Add(time.Millisecond)}
	}
	s.run.Restore, s.run.Policy = restore, order.PolicyAfter(restore, s.run.Policy)
	if restore.Holds(order.CreatedAt) {
		s.run.Gateway.NetCancelWindow = 0 // no net-cancel may be sent, so go straight to the look-up
	}
}

// OnHold reports whether a restore forbids, for now, every call that changes something at the gateway.
func (s *Session) OnHold() bool { return s.run.Restore.Holds(s.Stored.CreatedAt) }

// RestoreSerial returns the serial number of the table's restore if the order is older than that, and otherwise 0.
func (s *Session) RestoreSerial() (int, error) {
	if s.restoreErr != nil || !s.run.Restore.Affects(s.Stored.CreatedAt) {
		return 0, s.restoreErr
	}
	return s.run.Restore.Serial(), nil
}

// checkRestoreAllows fails if a restore forbids the new intent that the caller is about to store.
func (s *Session) checkRestoreAllows(ctx context.Context) error {
	switch {
	case s.restoreErr != nil || s.OnHold():
		return cmp.Or(s.restoreErr, engine.ErrHeld)
	case s.attempt().Status == payment.AttemptReady:
		return s.orders.CheckTakesAttempts(ctx, s.Stored)
	default:
		return nil
	}
}
