package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine/record"
)

// DeliveryTimeout is how long the shop's receiver has to answer one event. Standard Webhooks recommends
// 15 to 30 seconds. The shortest of these leaves most of a one-minute run for starting deliveries.
const DeliveryTimeout = 15 * time.Second

// RetryAfterError is a failed delivery whose receiver said how long to wait before the next try.
type RetryAfterError struct {
	Err  error
	Wait time.Duration
}

func (e RetryAfterError) Error() string { return fmt.Sprintf("%v, with Retry-After %s", e.Err, e.Wait) }

func (e RetryAfterError) Unwrap() error { return e.Err }

// Events reach the shop by the transactional outbox pattern. The write that stores an event also lists
// it in the record's outbox, and the code here posts it later. Posting never holds a lock, so a slow
// receiver delays no other work on the record.

// DeliverNew posts the events that nobody has tried to deliver yet. It writes only afterwards. If the
// process dies first, the events become due and [Table.DeliverDue] posts them.
func (t *Table[R]) DeliverNew(ctx context.Context, r R) error {
	return t.deliver(ctx, r, slices.DeleteFunc(slices.Clone(r.Head().Outbox), func(d record.Delivery) bool { return d.Tried }))
}

// DeliverDue posts the events whose retry is due. It schedules their next retry first, so that two
// overlapping runs do not both post them.
func (t *Table[R]) DeliverDue(ctx context.Context, r R) error {
	var due record.Outbox
	r, err := t.Update(ctx, r, Options{}, func(r R, at clock.Moment) error {
		due = slices.DeleteFunc(slices.Clone(r.Head().Outbox), func(d record.Delivery) bool { return !clock.Reached(d.At, at.Now) })
		if len(due) == 0 {
			return ErrUnchanged
		}
		for _, d := range due {
			r.Head().ScheduleRetry(d.Sequence, at)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.deliver(ctx, r, due)
}

// mayStartDelivery reports whether the invocation has time for a whole delivery, and for storing its result.
// A shorter timeout would count a receiver that answers in time as failed.
func (r Runtime) mayStartDelivery(ctx context.Context) bool {
	return r.hasTimeFor(ctx, DeliveryTimeout)
}

// deliveryResult is the outcome of one try at delivering an event.
type deliveryResult struct {
	sequence int
	accepted bool
	// retryAfter is the wait that the receiver asked for, if any.
	retryAfter time.Duration
}

// deliver posts the events in turn for as long as the invocation has time, and stores the results in one write.
func (t *Table[R]) deliver(ctx context.Context, r R, deliveries record.Outbox) error {
	if len(deliveries) == 0 {
		return nil
	}
	results, readErr := t.postEach(ctx, r.ID(), deliveries)
	_, err := t.Update(ctx, r, Options{}, func(r R, at clock.Moment) error {
		head := r.Head()
		for _, result := range results {
			if result.accepted {
				head.Delivered(result.sequence, at)
			} else {
				head.DeliveryFailed(result.sequence, t.Kind.Events.RetryForever, at)
				head.PostponeRetry(result.sequence, result.retryAfter, at)
			}
		}
		// DeliverDue has moved the retries of the remaining events too. Those events were not tried, so make
		// them due again. Otherwise a few events that hang would use up every run, and starve the later ones.
		for _, untried := range deliveries[len(results):] {
			head.UndoScheduleRetry(untried)
		}
		return nil
	})
	return errors.Join(readErr, err)
}

// postEach returns a result for each of the first deliveries. It stops when the time runs out or the store
// fails. Each event is read by its key, so the cost does not depend on how many events the record has.
func (t *Table[R]) postEach(ctx context.Context, id string, deliveries record.Outbox) (results []deliveryResult, _ error) {
	for _, d := range deliveries {
		event, err := t.Event(ctx, id, d.Sequence)
		switch {
		case errors.Is(err, ErrNotFound), errors.Is(err, errUnreadable):
			// The event counts as failed, and so ends up as a case.
			results = append(results, deliveryResult{sequence: d.Sequence})
		case err != nil:
			return results, err
		case !t.mayStartDelivery(ctx):
			return results, nil
		default:
			results = append(results, t.post(ctx, event, d))
		}
	}
	return results, nil
}

func (db *DB) post(ctx context.Context, event record.Event, delivery record.Delivery) deliveryResult {
	result := deliveryResult{sequence: delivery.Sequence, accepted: true}
	if db.Post == nil {
		return result // the shop has removed its receiver since the event was queued, and pulls events now
	}
	postCtx, cancel := db.Host.WithDeadline(ctx, db.Host.Now().Add(DeliveryTimeout))
	defer cancel()
	err := db.Post(postCtx, event)
	if err == nil {
		return result
	}
	asked, _ := errors.AsType[RetryAfterError](err)
	// Only a failed try feeds UndeliveredEventsAlarm. So count the wait that the receiver asked for as part
	// of the event's age, or a Retry-After would delay the alarm.
	age := db.Host.Now().Sub(delivery.Since) + min(asked.Wait, record.LongestRetryGap)
	db.Log.LogAttrs(ctx, slog.LevelWarn, "event not delivered", slog.String("eventId", event.Meta().ID()), slog.Any("error", err),
		telemetry.OldestUndeliveredSeconds.Of(int(age.Seconds())))
	return deliveryResult{sequence: delivery.Sequence, retryAfter: asked.Wait}
}
