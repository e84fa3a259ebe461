package books

import (
	"context"
	"maps"
	"slices"
)

// OpenQuestions is what keeps a month from being final although each of its entries has a settlement row.
type OpenQuestions struct {
	// UnknownOutcomes lists the orders with a payment or a refund that began before the month's end, and has no known
	// outcome. Its money may have moved in the month.
	UnknownOutcomes []string
	// UnmatchedRows counts the month's settlement rows that have no entry.
	UnmatchedRows int
	// UndecidedReceipts counts the entries whose cash receipt is waiting for the tax office.
	UndecidedReceipts int
}

func (q OpenQuestions) none() bool {
	return len(q.UnknownOutcomes)+q.UnmatchedRows+q.UndecidedReceipts == 0
}

// readUnknownOutcomes replaces the index's list of unknown outcomes.
func (r run) readUnknownOutcomes(ctx context.Context) error {
	found, err := r.Catalog.UnknownOutcomes(ctx, r.Orders.Host.Now())
	if err != nil {
		return err
	}
	r.index.UnknownSince = map[string]Month{}
	for _, order := range found {
		if since := order.OutcomeUnknownSince(r.index.Livemode); !since.IsZero() {
			r.index.UnknownSince[order.OrderNo] = MonthOf(since)
		}
	}
	return nil
}

// unknownOutcomesOf lists the orders whose unknown outcome keeps a month from being final. It lists none for a month
// that has not ended, since such a month always has payments in flight.
func (index *Index) unknownOutcomesOf(o Overview) []string {
	if !o.Ended {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(index.UnknownSince)), func(orderNo string) bool { return index.UnknownSince[orderNo] > o.Month })
}
