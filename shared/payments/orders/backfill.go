package orders

import (
	"context"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Earlier releases wrote no index items for refunds, failed attempts and virtual accounts. The backfill follows the
// list of events, and adds the items that are missing. It reads each event once. It never ends, so it also picks up
// what an earlier release wrote during a rollback.

const (
	// backfillLag is how long an event may take to appear in the eventually consistent list of events.
	backfillLag = 2 * time.Minute
	// backfillPage is how many events are read before the progress is saved.
	backfillPage = 500
	// backfillRun limits a run, so that it ends before the schedule starts the next run a minute later.
	backfillRun = 45 * time.Second
)

// BackfillKey is where the [BackfillProgress] is stored.
var BackfillKey = engine.Key{Kind: "BACKFILL"}

// BackfillProgress says that the events before Through are done, and those up to Cursor if it is set.
type BackfillProgress struct {
	Through time.Time `store:"through"`
	Cursor  string    `store:"cursor,omitempty"`
}

// outcomeEvents are the events that come with an item of [outcomeItems].
var outcomeEvents = []payment.EventType{
	payment.EventRefundCompleted, payment.EventPaymentFailed, payment.EventPaymentAbandoned, payment.EventPaymentNetCanceled,
	payment.EventPaymentWaitingForDeposit,
}

// Backfill goes on until no event is left or backfillRun has passed. It is idempotent, so runs may overlap.
func (c Catalog) Backfill(ctx context.Context) error {
	started := c.table.Host.Now()
	end := started.Add(-backfillLag).UTC().Truncate(time.Millisecond)
	progress, err := c.backfillProgress(ctx)
	if err != nil {
		return err
	}
	for progress.Through.Before(end) && c.table.Host.Now().Sub(started) < backfillRun {
		span := engine.Span{From: progress.Through, To: end, Cursor: progress.Cursor, Limit: backfillPage}
		found, next, err := c.table.ListEvents(ctx, span, Kind)
		if err != nil {
			return err
		}
		if len(found) == 0 && next == "" && progress.Cursor == "" {
			return nil // there is no new event, so the progress needs no write
		}
		if err := c.addMissingItems(ctx, engine.EventsAs[payment.Event](found)); err != nil {
			return err
		}
		progress.Cursor = next
		if next == "" {
			progress.Through = end
		} else if len(found) > 0 {
			progress.Through = found[len(found)-1].Meta().At
		}
		if err := c.table.Save(ctx, BackfillKey, progress); err != nil {
			return err
		}
	}
	return nil
}

// BackfillReached returns how far a backfill has come that is working through a backlog. Otherwise it returns zero.
func (c Catalog) BackfillReached(ctx context.Context) (time.Time, error) {
	progress, err := c.backfillProgress(ctx)
	if progress.Cursor == "" || c.table.Host.Now().Sub(progress.Through) < 5*backfillLag {
		return time.Time{}, err
	}
	return progress.Through, err
}

func (c Catalog) backfillProgress(ctx context.Context) (progress BackfillProgress, _ error) {
	if err := c.table.Load(ctx, BackfillKey, &progress); !errors.Is(err, engine.ErrNotFound) {
		return progress, err
	}
	return progress, nil
}

func (c Catalog) addMissingItems(ctx context.Context, events []payment.Event) error {
	var orderNos []string
	for _, e := range events {
		if slices.Contains(outcomeEvents, e.Type) && !slices.Contains(orderNos, e.OrderNo) {
			orderNos = append(orderNos, e.OrderNo)
		}
	}
	found, err := c.Orders(ctx, orderNos)
	if err != nil {
		return err
	}
	var keys []engine.Key
	missing := map[engine.Key]engine.Item{}
	for _, order := range found {
		for _, item := range outcomeItems(new(payment.Order), order) {
			keys = append(keys, item.Key)
			missing[item.Key] = item
		}
	}
	stored, err := c.table.Store.GetAll(ctx, keys)
	for _, item := range stored {
		delete(missing, item.Key)
	}
	for _, key := range keys {
		if item, ok := missing[key]; ok && err == nil {
			err = c.table.Put(ctx, item)
		}
	}
	return err
}
