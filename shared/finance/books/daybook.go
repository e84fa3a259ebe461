package books

import (
	"context"
	"maps"

	"hanbeon/shared/payments/payment"
)

// daybook holds the orders that were created on one day, by order number.
type daybook map[string]*orderRecord

// daybookOf returns the day of an order's daybook, which is the creation date in the order number.
func daybookOf(orderNo string) string {
	_, day := payment.SplitOrderNo(orderNo)
	return day
}

func (index *Index) fileOf(day string) string {
	if index.Livemode {
		return "books/live/" + day + ".json.gz"
	}
	return "books/test/" + day + ".json.gz"
}

func (k Keeper) loadDaybook(ctx context.Context, index *Index, day string) (daybook, error) {
	book := daybook{}
	_, err := k.load(ctx, index.fileOf(day), &book)
	book.markUnlisted(k.Gateways.Drivers)
	return book, err
}

// updateDaybook loads a daybook, applies change to it and saves it. It then refreshes the daybook's summary in
// the index, which the caller must save.
func (r run) updateDaybook(ctx context.Context, day string, change func(daybook) error) error {
	book, version, err := r.beginDaybook(ctx, day)
	if err != nil {
		return err
	}
	unreadable := r.index.Unreadable
	if err := change(book); err != nil {
		return err
	}
	maps.DeleteFunc(book, func(_ string, rec *orderRecord) bool { return len(rec.Lines)+len(rec.Rows) == 0 })
	if len(book) == 0 && version == "" && r.index.Daybooks[day] == nil {
		r.index.Writing = ""
		return nil
	}
	if err = r.commitDaybook(ctx, day, book, version); err != nil {
		r.index.Unreadable = unreadable // change may have taken an order off the list, but its lines were not stored
	}
	return err
}
