package receipts

import (
	"context"

	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

// Canceling reports whether somebody has asked to cancel the order's receipt, and the gateway has yet to accept that.
// The order's summary shows such a receipt as valid.
func (r Receipts) Canceling(ctx context.Context, order *payment.Order) (bool, error) {
	shown := order.Receipt()
	if shown == nil || shown.IssuedBy() != payment.IssuedByHanbeon || !shown.Status.Valid() {
		return false, nil
	}
	book, err := r.bookWith(ctx, order, shown.ID)
	return err == nil && book != nil && book.Request(shown.ID).Canceled, err
}

// QuestionOf returns the issue or the cancel that one of the order's open cases asks about, or nil.
func (r Receipts) QuestionOf(ctx context.Context, order *payment.Order, c payment.Case) (*cashreceipt.Question, error) {
	a := order.Attempt(c.Subject)
	if a == nil || a.OwnReceipt == nil || !c.IsOpen() || c.Kind != payment.CaseReceiptUnknown && c.Kind != payment.CaseReceiptTooLarge {
		return nil, nil
	}
	book, err := r.books().Get(ctx, a.PGOrderID)
	if err != nil {
		return nil, err
	}
	return book.QuestionOf(c), nil
}
