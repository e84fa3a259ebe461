package console

import (
	"context"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
)

// A refund or a receipt is logged when it is asked for, before anybody knows its outcome. So the log's page reads the
// outcomes from the records, in one batch of orders and one batch of receipts.

// outcomes holds the records that a page of the log refers to, by order number.
type outcomes struct {
	orders map[string]*payment.Order
	books  map[string][]*cashreceipt.Book
}

func isRefund(a actor.Action) bool {
	return a.Kind == actor.ActionRefund || a.Kind == actor.ActionManualRefund
}

func isReceipt(a actor.Action) bool {
	return a.Kind == actor.ActionIssueReceipt || a.Kind == actor.ActionCancelReceipt
}

func (c *Console) readOutcomes(ctx context.Context, actions []actor.Action) (outcomes, error) {
	found := outcomes{orders: map[string]*payment.Order{}, books: map[string][]*cashreceipt.Book{}}
	var orderNos, bookIDs []string
	for _, a := range actions {
		if (isRefund(a) || isReceipt(a)) && !slices.Contains(orderNos, a.Subject) {
			orderNos = append(orderNos, a.Subject)
		}
	}
	orders, err := c.Support.Orders.GetAll(ctx, orderNos)
	if err != nil {
		return found, err
	}
	for _, o := range orders {
		found.orders[o.OrderNo] = o
		for _, a := range o.Attempts {
			if a.OwnReceipt != nil {
				bookIDs = append(bookIDs, a.PGOrderID)
			}
		}
	}
	books, err := engine.NewTable(c.DB, receipts.Kind).GetAll(ctx, bookIDs)
	for _, book := range books {
		orderNo, _ := payment.OrderNoOf(book.PGOrderID)
		found.books[orderNo] = append(found.books[orderNo], book)
	}
	return found, err
}

// of returns the present state of an action's refund or receipt, and nil for any other action.
func (found outcomes) of(l language, a actor.Action) *badge {
	if !isRefund(a) && !isReceipt(a) {
		return nil
	}
	if o := found.orders[a.Subject]; o != nil && isRefund(a) && o.Refund(a.Part) != nil {
		return new(l.refundBadge(o, *o.Refund(a.Part)))
	}
	for _, book := range found.books[a.Subject] {
		if isReceipt(a) && book.Request(a.Part) != nil {
			return new(l.receiptOutcome(book, a))
		}
	}
	return &badge{waiting, l.t("결과를 읽을 수 없음", "Outcome cannot be read")}
}

func (l language) receiptOutcome(book *cashreceipt.Book, a actor.Action) badge {
	switch r := book.Request(a.Part); {
	case a.Kind == actor.ActionCancelReceipt && book.CancelErr(a.Part, nil) != nil:
		return badge{waiting, l.t("취소 확인 중", "Cancel unconfirmed")}
	case a.Kind == actor.ActionCancelReceipt:
		return badge{plain, l.word(payment.ReceiptCanceled)}
	case r.Issued == 0 && r.Receipt.Status.Valid():
		return badge{waiting, l.t("결과 확인 중", "Outcome unknown")}
	default:
		return badge{toneOf(r.Receipt.Status), l.word(r.Receipt.Status)}
	}
}
