package receipts

import (
	"context"
	"errors"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

var (
	errNotListed      = apperr.Errorf(apperr.CodeOutcomeUnknown, "the gateway did not list the payment's cash receipts")
	errNothingToAdopt = errors.New("the book needs no change")
)

// Adopt records the attempt's issues and cancels of a restore's lost interval. days are all the days of that interval
// whose lists have a row of the attempt. Adopt changes nothing at the gateway, and is idempotent.
// [Receipts.Lists] must be set.
func (r Receipts) Adopt(ctx context.Context, order *payment.Order, pgOrderID string, days []string) error {
	var facts cashreceipt.Facts
	_, book, err := r.work(ctx, order, pgOrderID, forRestore, func(w *run) error {
		facts = w.facts()
		if !w.book.MayLackSlips(facts) {
			return errNothingToAdopt
		}
		return w.adopt(ctx, days)
	})
	switch {
	case errors.Is(err, errNothingToAdopt):
		return nil
	case err == nil && book.MayLackSlips(facts):
		return apperr.ErrUnknown // the book was not stored
	default:
		return err
	}
}

func (w *run) adopt(ctx context.Context, days []string) error {
	g, lists := w.issuer.(gateway.ReceiptLister)
	if !lists || w.unusable != nil {
		return errNotListed
	}
	var rows []cashreceipt.Row
	for _, day := range days {
		list, _ := w.cachedList(ctx, g, w.Lists, day)
		if len(list.byAttempt[w.book.PGOrderID]) == 0 {
			return errNotListed
		}
		rows = append(rows, list.byAttempt[w.book.PGOrderID]...)
	}
	w.book.Adopt(rows, w.facts(), w.Orders.Moment())
	if len(w.book.Requests) == 0 {
		return errNothingToAdopt
	}
	if !w.lookUpSlips(ctx) {
		return errNotListed
	}
	w.book.RetireCanceled()
	return nil
}
