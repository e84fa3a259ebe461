// Package recovery does the background work on orders. It settles attempts and refunds whose outcome is
// unknown, follows up the gateways' webhooks, follows cash receipts, expires orders and delivers events.
package recovery

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/payments/settle"
)

// Recovery runs the background use cases. They take no actor, because hanbeon itself starts them.
type Recovery struct {
	settle.Settler
	// MaxRuns is the most runs of reconcile that may share a backlog, the scheduled run included. StartRun
	// starts one further run, and does not wait for it.
	MaxRuns  int
	StartRun func(ctx context.Context, share Share) error

	receiptLists *receipts.DayLists
}

// forOneRun returns a Recovery whose orders share what it reads of the gateways' lists of receipts.
func (r Recovery) forOneRun() Recovery {
	r.receiptLists = new(receipts.DayLists)
	return r
}

// Reconcile does all work that is due. It stops starting work shortly before ctx's deadline, and what is left
// stays due for the next run.
func (r Recovery) Reconcile(ctx context.Context) (engine.Report, error) {
	now := r.Orders.Host.Now()
	items, err := r.Orders.DueItems(ctx, now)
	if err != nil {
		return engine.Report{}, err
	}
	r.logUnknownOutcomes(ctx, items, now)
	queues := engine.QueuesOf(items, now)
	r.shareBacklog(ctx, queues)
	report := r.Orders.RunQueues(ctx, queues, r.forOneRun().work)
	return report, r.saveHeartbeat(ctx, report)
}

// logUnknownOutcomes emits the metrics for the alarm on old unknown outcomes. The log line names the order
// whose outcome has been unknown for longest.
func (r Recovery) logUnknownOutcomes(ctx context.Context, items []engine.DueItem, now time.Time) {
	unknown, oldest := 0, engine.DueItem{Due: record.Due{UnknownSince: now}}
	for _, item := range items {
		if !item.UnknownSince.IsZero() {
			unknown++
			if item.UnknownSince.Before(oldest.UnknownSince) {
				oldest = item
			}
		}
	}
	r.Orders.Log.LogAttrs(r.Orders.WithID(ctx, oldest.ID), slog.LevelInfo, "unknown outcomes",
		telemetry.UnknownOutcomes.Of(unknown), telemetry.OldestUnknownSeconds.Of(int(now.Sub(oldest.UnknownSince).Seconds())))
}

func (r Recovery) work(ctx context.Context, queue record.Queue, order *payment.Order) error {
	if queue == payment.QueueExpiry {
		_, err := r.Orders.ExpireIfDue(ctx, order)
		return err
	}
	return errors.Join(
		r.lookUp(ctx, order, func(a *payment.Attempt, now time.Time) bool { return a.LookUpDue(now) && order.QueueOf(a) == queue }),
		r.followReceipts(ctx, order, func(a *payment.Attempt) bool { return a.ReceiptQueue() == queue }),
	)
}

// followReceipts does the due work on the cash receipts of the attempts for which chosen is true.
func (r Recovery) followReceipts(ctx context.Context, order *payment.Order, chosen func(*payment.Attempt) bool) error {
	for i := range order.Attempts {
		if a := &order.Attempts[i]; chosen(a) && order.ReceiptWorkDue(a, r.Orders.Host.Now()) {
			_, err := receipts.Receipts{Settler: r.Settler, Lists: r.receiptLists}.FollowDue(ctx, order, a.PGOrderID)
			if err != nil && apperr.CodeOf(err) != apperr.CodeInProgress { // if the lock is held, the work stays due
				return err
			}
		}
	}
	return nil
}

// lookUp settles the order's attempts for which chosen is true. They run concurrently, since each attempt has
// its own lock.
func (r Recovery) lookUp(ctx context.Context, order *payment.Order, chosen func(*payment.Attempt, time.Time) bool) error {
	var work []func() error
	for i := range order.Attempts {
		if a := &order.Attempts[i]; chosen(a, r.Orders.Host.Now()) {
			work = append(work, func() error { return r.settle(ctx, order, a.PGOrderID) })
		}
	}
	return r.Orders.RunConcurrently(work...)
}

func (r Recovery) settle(ctx context.Context, order *payment.Order, pgOrderID string) error {
	order, err := r.SettleDue(ctx, order, pgOrderID)
	if apperr.CodeOf(err) == apperr.CodeInProgress {
		return nil // the lock is held, and the look-up stays due for a later run
	} else if err != nil {
		return err
	}
	_, err = r.Orders.ExpireIfDue(ctx, order)
	return err
}
