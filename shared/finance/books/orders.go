package books

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/spool"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

const (
	// indexLag is how long a change may take to appear in the table's eventually consistent indexes. Each
	// pass starts this much before the end of the previous pass.
	indexLag = 10 * time.Minute
	// longestPass limits a pass's time span, because every invocation that resumes a pass lists its orders again.
	longestPass    = 32 * 24 * time.Hour
	ordersPerBatch = 100
	parallelReads  = 8
)

// pass is the job of copying every order that changed between From and To, one daybook at a time. It is
// stored in the index, so that a later invocation can resume it.
type pass struct {
	// UpdateID identifies the update that asked for a month to be read again.
	UpdateID string    `json:"for,omitempty"`
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	// LastDaybook is the last daybook that the pass has finished.
	LastDaybook string `json:"done,omitempty"`
	Finished    bool   `json:"finished,omitempty"`
}

// newChanges is the key in Index.Passes of the pass over the changes since ReadThrough. Every other key is a
// month that was asked to be read again.
const newChanges = "new"

// readOrders copies the entries of every changed order into the order's daybook. An entry counts on the day
// on which its money moved, so an entry that was recorded late still lands in the right month.
func (r run) readOrders(ctx context.Context) error {
	if err := r.retryUnreadable(ctx); err != nil {
		return err
	}
	if r.Reread != "" {
		if err := r.rereadMonth(ctx, r.Reread); err != nil {
			return err
		}
	}
	// The unknown outcomes are read before the changes. An outcome that is settled in between is then either among the
	// changes, or still listed as unknown.
	if err := r.readUnknownOutcomes(ctx); err != nil {
		return err
	}
	return r.readNewChanges(ctx)
}

// rereadMonth starts or resumes this update's pass over the orders that changed in a month.
func (r run) rereadMonth(ctx context.Context, month Month) error {
	p := r.index.Passes[string(month)]
	if p == nil || p.UpdateID != r.ID {
		to := month.End().Add(indexLag)
		if r.index.ReadThrough.Before(to) {
			to = r.index.ReadThrough // readNewChanges reads the rest
		}
		p = &pass{UpdateID: r.ID, From: month.Start(), To: to, Finished: !to.After(month.Start())}
		r.index.Passes[string(month)] = p
	}
	return r.finishPass(ctx, p)
}

// readNewChanges makes passes until ReadThrough has reached the present.
func (r run) readNewChanges(ctx context.Context) error {
	upTo := r.Orders.Host.Now().Add(time.Millisecond)
	for {
		if r.index.Passes[newChanges] == nil {
			next, err := r.nextPass(ctx, upTo)
			if err != nil {
				return err
			}
			r.index.Passes[newChanges] = next
		}
		p := r.index.Passes[newChanges]
		if err := r.finishPass(ctx, p); err != nil {
			return err
		}
		r.index.ReadThrough = p.To
		delete(r.index.Passes, newChanges)
		if !p.To.Before(upTo) {
			return nil
		}
	}
}

// nextPass returns the next time span to read. If the books are empty, the span has no start, and its end is
// counted from the oldest event.
func (r run) nextPass(ctx context.Context, upTo time.Time) (*pass, error) {
	from := r.index.ReadThrough
	if from.IsZero() {
		first, _, err := r.Catalog.EventsIn(ctx, engine.Span{Limit: ordersPerBatch})
		if err != nil {
			return nil, err
		}
		from = upTo
		if len(first) > 0 {
			from = first[0].At
		}
	}
	to := clock.Earliest(from.Add(longestPass), upTo)
	if r.index.ReadThrough.IsZero() {
		return &pass{To: to}, nil // an entry may be older than any event
	}
	return &pass{From: from.Add(-indexLag), To: to}, nil
}

func (r run) finishPass(ctx context.Context, p *pass) error {
	if p.Finished {
		return nil
	}
	var changed orderNosByDaybook
	defer changed.Close()
	if err := r.Catalog.EachOrderNoChanged(ctx, p.From, p.To, changed.add); err != nil {
		return err
	}
	return r.copyOrders(ctx, &changed, p)
}

func (r run) retryUnreadable(ctx context.Context) error {
	var unreadable orderNosByDaybook
	defer unreadable.Close()
	for _, orderNo := range r.index.Unreadable {
		unreadable.add(orderNo)
	}
	return r.copyOrders(ctx, &unreadable, new(pass))
}

// orderNosByDaybook collects a pass's order numbers on disk, because a month's may not fit in memory.
type orderNosByDaybook struct {
	spool.Groups[string]
	// err is the first error of add.
	err error
}

func (o *orderNosByDaybook) add(orderNo string) {
	if o.err == nil {
		o.err = o.Add(daybookOf(orderNo), []byte(orderNo))
	}
}

// in returns a daybook's order numbers, sorted and without repeats.
func (o *orderNosByDaybook) in(day string) ([]string, error) {
	records, err := o.Records(day)
	orderNos := make([]string, len(records))
	for i, record := range records {
		orderNos[i] = string(record)
	}
	return union(orderNos), err
}

func (r run) copyOrders(ctx context.Context, changed *orderNosByDaybook, p *pass) error {
	if changed.err != nil {
		return changed.err
	}
	days := changed.Keys()
	for i, day := range days {
		if day <= p.LastDaybook {
			continue
		}
		if !r.HasTime(ctx) {
			return ErrOutOfTime
		}
		r.Progress(fmt.Sprintf("reading orders, day %d of %d", i+1, len(days)))
		orderNos, err := changed.in(day)
		if err != nil {
			return err
		}
		if err := r.updateDaybook(ctx, day, func(book daybook) error { return r.copyInto(ctx, book, orderNos) }); err != nil {
			return err
		}
		p.LastDaybook = day
	}
	p.Finished = true
	return nil
}

// copyInto replaces the lines of these orders in a daybook, and notes the orders that could not be read.
func (r run) copyInto(ctx context.Context, book daybook, orderNos []string) error {
	found, err := r.readLines(ctx, orderNos)
	if err != nil {
		return err
	}
	unreadable := slices.DeleteFunc(slices.Clone(r.index.Unreadable), func(orderNo string) bool { return slices.Contains(orderNos, orderNo) })
	for _, orderNo := range orderNos {
		if lines, read := found[orderNo]; read {
			getOrAdd(book, orderNo).Lines = lines
		} else {
			unreadable = append(unreadable, orderNo)
		}
		if prefix, _ := payment.SplitOrderNo(orderNo); !slices.Contains(r.index.Prefixes, prefix) {
			r.index.Prefixes = append(r.index.Prefixes, prefix)
		}
	}
	r.index.Unreadable = unreadable
	return nil
}

// readLines returns the lines of each of these orders that can be read. It converts each batch as soon as it
// arrives, because an order takes far more memory than its lines.
func (r run) readLines(ctx context.Context, orderNos []string) (map[string][]*Line, error) {
	batches := slices.Collect(slices.Chunk(orderNos, ordersPerBatch))
	linesByBatch, errs := make([]map[string][]*Line, len(batches)), make([]error, len(batches))
	r.Orders.Host.Each(len(batches), parallelReads, func(i int) {
		found, err := r.Catalog.ReadAndReindex(ctx, batches[i])
		errs[i] = err
		linesByBatch[i] = make(map[string][]*Line, len(found))
		for _, order := range found {
			linesByBatch[i][order.OrderNo] = linesOf(order.Bookings(), r.index.Livemode, r.Gateways.Drivers)
		}
	})
	lines := make(map[string][]*Line, len(orderNos))
	for _, batch := range linesByBatch {
		maps.Copy(lines, batch)
	}
	return lines, cmp.Or(errs...)
}
