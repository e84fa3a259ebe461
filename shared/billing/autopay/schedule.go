package autopay

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
)

// RunWindow is how long a run keeps starting new work. After that, the schedule starts the next run.
const RunWindow = time.Minute

// RunDue does the scheduled work of cards and subscriptions: charges, notices, endings, retries and events.
func (svc Service) RunDue(ctx context.Context) (engine.Report, error) {
	t, now := svc.Subscriptions, svc.Orders.Host.Now()
	cardItems, cardsErr := svc.Cards.DueItems(ctx, now)
	items, err := t.DueItems(ctx, now)
	if err := errors.Join(cardsErr, err); err != nil {
		return engine.Report{}, err
	}
	queues := engine.QueuesOf(items, now)
	renewals := queues[billing.QueueRenewals]
	delete(queues, billing.QueueRenewals)
	svc.logOverdue(ctx, items, renewals, now)

	// Only charges may use the invocation's whole time. The other work gets an earlier deadline, and the next
	// run continues it.
	shortCtx, cancel := t.Host.WithDeadline(ctx, now.Add(RunWindow+t.Timing.GatewayTimeout))
	defer cancel()
	var renewed, ofCalendar, ofCards, ofReports engine.Report
	err = t.RunConcurrently(
		func() error { renewed = svc.renewBacklog(ctx, renewals); return nil },
		func() error { ofCalendar = t.RunQueues(shortCtx, queues, svc.followCalendar); return nil },
		func() error {
			ofCards = svc.Cards.RunQueues(shortCtx, engine.QueuesOf(cardItems, now), svc.syncAndWorkOnCard)
			return nil
		},
		func() (err error) { ofReports, err = svc.applyDueReports(shortCtx); return err },
	)
	report := renewed.Add(ofCalendar).Add(ofCards).Add(ofReports)
	t.Log.LogAttrs(ctx, slog.LevelInfo, "billed", slog.Int("due", report.Due), slog.Int("failed", report.Failed), slog.Int("left", report.Left))
	return report, err
}

func (svc Service) followCalendar(ctx context.Context, _ record.Queue, s *billing.Subscription) error {
	// A subscription on hold must not end, because it may have been paid or resumed in the lost interval.
	if restore, err := svc.Orders.RestoreFor(ctx, s.CreatedAt); err != nil || restore.Holds(s.CreatedAt) {
		return err
	}
	s, cardErr := svc.noticeLostCard(ctx, s) // a card that cannot be read must not keep a cancel from taking effect
	// The end of a pause makes a charge due, which should not wait for the next run.
	_, err := svc.Subscriptions.Update(ctx, s, engine.Options{Wake: s.Pause != ""}, ifChanged((*billing.Subscription).FollowCalendar))
	return errors.Join(cardErr, err)
}

// logOverdue logs the id and the age of the renewal that has waited longest, whether it is in the queue or
// blocked by a fault. An alarm watches that age.
func (svc Service) logOverdue(ctx context.Context, items []engine.DueItem, due []engine.Job, now time.Time) {
	oldest := engine.Job{At: now}
	if len(due) > 0 {
		oldest = due[0]
	}
	for _, item := range items {
		if !item.UnknownSince.IsZero() && item.UnknownSince.Before(oldest.At) {
			oldest = engine.Job{ID: item.ID, At: item.UnknownSince}
		}
	}
	svc.Orders.Log.LogAttrs(svc.Orders.WithID(ctx, oldest.ID), slog.LevelInfo, "renewals due", slog.Int("due", len(due)),
		telemetry.OldestOverdueRenewalSeconds.Of(int(now.Sub(oldest.At).Seconds())))
}
