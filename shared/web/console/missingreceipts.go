package console

import (
	"context"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// overdueOnHome is how long after its deadline a sale with no receipt stays on the home page.
const overdueOnHome = 30 * 24 * time.Hour

// receiptDeadline is the last moment at which a required receipt can be issued without a penalty.
type receiptDeadline struct {
	At      time.Time
	Overdue bool
}

// deadlineOf returns nil unless the order lacks a required receipt.
func deadlineOf(o *payment.Order, now time.Time) *receiptDeadline {
	if !o.LacksRequiredReceipt() {
		return nil
	}
	return &receiptDeadline{At: payment.ReceiptDeadline(o.PaidAt()), Overdue: o.PaidAt().Before(payment.ReceiptInTimeFrom(now))}
}

type missingReceipt struct {
	Order *payment.Order
	Due   *receiptDeadline
}

// missingReceipts is a list of sales that lack a required receipt.
type missingReceipts struct {
	Sales []missingReceipt
	// More is true if the list may leave sales out.
	More bool
}

// addMissingReceipts reads one page of the sales that are still in time, soonest deadline first, or of those that are
// overdue, latest deadline first. The penalty is lower in the first days after the deadline.
func (c *Console) addMissingReceipts(ctx context.Context, req *request, list *missingReceipts, span engine.Span, overdue bool, now time.Time) (next string, _ error) {
	if overdue {
		span.To = payment.ReceiptInTimeFrom(now)
	} else {
		span.From = payment.ReceiptInTimeFrom(now)
	}
	found, err := c.Support.Unreceipted(ctx, req.by, span, overdue)
	for _, o := range found.Orders {
		list.Sales = append(list.Sales, missingReceipt{o, deadlineOf(o, now)})
	}
	list.More = list.More || found.Next != ""
	return found.Next, err
}

// mostUrgentMissingReceipts returns the home page's list: the sales that are still in time, and then overdue sales if
// there is room.
func (c *Console) mostUrgentMissingReceipts(ctx context.Context, req *request) (list missingReceipts, _ error) {
	now := c.Host.Now()
	if _, err := c.addMissingReceipts(ctx, req, &list, engine.Span{Limit: homeRows}, false, now); err != nil || list.More {
		return list, err
	}
	_, err := c.addMissingReceipts(ctx, req, &list, engine.Span{From: payment.ReceiptInTimeFrom(now).Add(-overdueOnHome), Limit: homeRows}, true, now)
	if len(list.Sales) > homeRows {
		list.Sales, list.More = list.Sales[:homeRows], true
	}
	return list, err
}

func (c *Console) listMissingReceipts(ctx context.Context, req *request) (page, error) {
	var list missingReceipts
	overdue := req.query("overdue") != ""
	next, err := c.addMissingReceipts(ctx, req, &list, engine.Span{Cursor: req.cursor("cursor"), Limit: pageSize}, overdue, c.Host.Now())
	return page{template: "missing-receipts", Section: "orders", Title: req.t("현금영수증이 없는 현금 매출", "Cash sales with no receipt"), Data: struct {
		Sales   []missingReceipt
		Overdue bool
		Next    string
	}{list.Sales, overdue, c.nextPage(req, next)}}, err
}
