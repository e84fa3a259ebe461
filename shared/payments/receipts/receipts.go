// Package receipts has the use cases of cash receipts (현금영수증): issue one after a payment, cancel it, and follow the
// order's refunds and the tax office's answers. The rules are in package cashreceipt.
package receipts

import (
	"context"
	"errors"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// Kind describes how a book of receipts is stored. Its timer, cases and events are the order's.
var Kind = &engine.Kind[*cashreceipt.Book]{Name: "RECEIPT", New: func() *cashreceipt.Book { return new(cashreceipt.Book) }}

// Receipts runs the use cases.
type Receipts struct {
	settle.Settler
	// Lists, if set, shares the gateways' lists among the orders of one background run.
	Lists *DayLists
}

// Request asks for a receipt. ReceiptID is its idempotency key, and Number is as a person typed it.
type Request struct {
	ReceiptID string
	Type      payment.CashReceiptType
	Number    string
}

// Outcome is the order as it is stored afterwards, with the receipt that the request is about.
type Outcome struct {
	orders.Outcome
	Receipt payment.Receipt
}

// buyerPrefix starts the id of a buyer's request, so that a buyer can never read or repeat a request of the shop.
const buyerPrefix = "buyer:"

// Issue asks the gateway for a receipt for the cash that the shop holds. If the order already has a request with that
// id, Issue continues that request or replays its result. It returns nil once the gateway has accepted the receipt.
//
// A buyer may ask for the order's first receipt, under their own number.
func (r Receipts) Issue(ctx context.Context, by actor.Actor, orderNo string, req Request) (Outcome, error) {
	byBuyer := by.Kind == actor.KindBuyer
	order, err := r.readAs(ctx, by, orderNo)
	if err != nil {
		return Outcome{}, err
	}
	if byBuyer && req.ReceiptID != "" {
		req.ReceiptID = buyerPrefix + req.ReceiptID
	}
	terms, err := cashreceipt.NewTerms(req.ReceiptID, req.Type, req.Number)
	if err != nil {
		return Outcome{}, err
	}
	if byBuyer && req.Type == payment.CashReceiptUnidentified {
		return Outcome{}, apperr.Invalidf("type must be personal or business")
	}

	book, err := r.bookWith(ctx, order, terms.ReceiptID)
	if err != nil {
		return Outcome{}, err
	}
	if book == nil {
		return r.issueFirst(ctx, by, order, terms)
	}
	if err := book.CheckRepeat(terms); err != nil {
		return Outcome{}, err
	}
	replayed := apperr.CodeOf(book.IssueErr(terms.ReceiptID, order.Cases)) != apperr.CodeOutcomeUnknown
	if !replayed {
		if order, book, err = r.work(ctx, order, book.PGOrderID, forCaller, nil); err != nil {
			return Outcome{}, err
		}
	}
	return outcomeOf(order, book, terms.ReceiptID, replayed), book.IssueErr(terms.ReceiptID, order.Cases)
}

func (r Receipts) readAs(ctx context.Context, by actor.Actor, orderNo string) (*payment.Order, error) {
	if by.Kind == actor.KindBuyer {
		return r.Orders.Read(ctx, by, orderNo)
	}
	return r.Orders.ReadAs(ctx, by, actor.Support, orderNo)
}

func (r Receipts) issueFirst(ctx context.Context, by actor.Actor, order *payment.Order, terms cashreceipt.Terms) (Outcome, error) {
	byBuyer := by.Kind == actor.KindBuyer
	if err := order.CheckTakesReceipt(byBuyer); err != nil {
		return Outcome{}, err
	}
	pgOrderID := order.ActiveAttempt().PGOrderID
	order, book, err := r.work(ctx, order, pgOrderID, forCaller, func(run *run) error {
		if run.book.Request(terms.ReceiptID) != nil {
			return run.book.CheckRepeat(terms) // the first request of a double click has just stored it
		}
		if err := run.checkCanIssue(); err != nil {
			return err
		}
		err := run.session.Try(func(o *payment.Order, at clock.Moment) error {
			if err := o.CheckTakesReceipt(byBuyer); err != nil {
				return err
			}
			if o.ActiveAttempt().PGOrderID != pgOrderID {
				return payment.ErrBusy
			}
			cash, _ := o.CashToReceipt(o.ActiveAttempt())
			orders.LogAction(o, by, actor.Action{Kind: actor.ActionIssueReceipt, Part: terms.ReceiptID, Amount: int64(cash)}, at)
			return nil
		})
		if err == nil {
			run.book.Add(terms, r.Orders.Moment())
		}
		return err
	})
	if err != nil {
		return Outcome{}, err
	}
	if book.Request(terms.ReceiptID) == nil {
		return Outcome{}, apperr.ErrUnknown
	}
	return outcomeOf(order, book, terms.ReceiptID, false), book.IssueErr(terms.ReceiptID, order.Cases)
}

// Cancel cancels a receipt in full, for example because its number is wrong. Another can then be issued. Cancel returns
// nil once the gateway has accepted the cancel. After any later error, hanbeon goes on trying by itself.
func (r Receipts) Cancel(ctx context.Context, by actor.Actor, orderNo, receiptID string) (Outcome, error) {
	order, err := r.Orders.ReadAs(ctx, by, actor.Support, orderNo)
	if err != nil {
		return Outcome{}, err
	}
	if err := payment.CheckID("receiptId", receiptID); err != nil {
		return Outcome{}, err
	}
	book, err := r.bookWith(ctx, order, receiptID)
	if err != nil {
		return Outcome{}, err
	}
	if book == nil {
		return Outcome{}, apperr.Errorf(apperr.CodeNotFound, "hanbeon has issued no receipt with that receiptId for this order; a receipt that the gateway issued is cancelled in its console")
	}

	replayed := !book.IsActive(receiptID) && book.CancelErr(receiptID, order.Cases) == nil
	if !replayed {
		order, book, err = r.work(ctx, order, book.PGOrderID, forCaller, func(run *run) error {
			amount := run.book.Request(receiptID).Receipt.Amount
			if run.book.Cancel(receiptID) {
				run.session.Apply(func(o *payment.Order, at clock.Moment) {
					orders.LogAction(o, by, actor.Action{Kind: actor.ActionCancelReceipt, Part: receiptID, Amount: int64(amount)}, at)
				})
			}
			return nil
		})
		if err != nil {
			return Outcome{}, err
		}
		if book.IsActive(receiptID) {
			return Outcome{}, apperr.ErrUnknown // the request to cancel was not stored
		}
	}
	return outcomeOf(order, book, receiptID, replayed), book.CancelErr(receiptID, order.Cases)
}

// FollowDue does the work that the attempt's receipts have now. It does nothing if another run has done that work.
func (r Receipts) FollowDue(ctx context.Context, order *payment.Order, pgOrderID string) (*payment.Order, error) {
	order, _, err := r.work(ctx, order, pgOrderID, whenDue, nil)
	if errors.Is(err, settle.ErrSettled) {
		err = nil
	}
	return order, err
}

// Sync looks up every receipt that hanbeon has issued for the order, and does the work that follows.
func (r Receipts) Sync(ctx context.Context, order *payment.Order) (_ *payment.Order, err error) {
	for _, a := range order.Attempts {
		if a.OwnReceipt == nil {
			continue
		}
		if order, _, err = r.work(ctx, order, a.PGOrderID, forSync, nil); err != nil {
			break
		}
	}
	return order, err
}

// Offered reports whether the gateway of the order's payment issues receipts with our keys, so that a page knows whether
// to show its form.
func (r Receipts) Offered(ctx context.Context, order *payment.Order) bool {
	a := order.ActiveAttempt()
	if a == nil {
		return false
	}
	g, _ := r.Gateways.OpenFor(ctx, a) // a gateway that cannot be opened is nil, and offers nothing
	_, _, err := issuerOf(g)
	return err == nil
}

func issuerOf(g gateway.Gateway) (gateway.ReceiptIssuer, cashreceipt.Capabilities, error) {
	issuer, ok := g.(gateway.ReceiptIssuer)
	if !ok {
		return nil, cashreceipt.Capabilities{}, apperr.Errorf(apperr.CodeReceiptRefused, "this gateway issues no cash receipt after a payment; nothing was sent")
	}
	can, err := issuer.ReceiptCapabilities()
	return issuer, can, err
}

func (r Receipts) books() *engine.Table[*cashreceipt.Book] { return engine.NewTable(r.Orders.DB, Kind) }

// bookWith returns the book that has a request with that id, or nil. An order has several books only if a deposit with a
// receipt was undone, and the order was then paid in another attempt.
func (r Receipts) bookWith(ctx context.Context, order *payment.Order, receiptID string) (*cashreceipt.Book, error) {
	for _, a := range slices.Backward(order.Attempts) {
		if a.OwnReceipt == nil {
			continue
		}
		if book, err := r.books().Get(ctx, a.PGOrderID); err != nil || book.Request(receiptID) != nil {
			return book, err
		}
	}
	return nil, nil
}

func outcomeOf(order *payment.Order, book *cashreceipt.Book, receiptID string, replayed bool) Outcome {
	return Outcome{Outcome: orders.Outcome{Order: order, Replayed: replayed}, Receipt: book.Request(receiptID).Receipt}
}
