package console

import (
	"context"
	"net/http"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/xlsx"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// outcomeList is the list behind the home page's sales, or behind its count of buyers who left.
type outcomeList struct {
	*Console
	outcome support.Outcome
}

type outcomesData struct {
	support.AttemptFilter
	IsSales  bool
	From, To string
	Notice   *notice
	Orders   []*payment.Order
	// Total is the sum of the amounts of Orders, before any refund.
	Total money.Won
	Paged bool
	Next  string
}

func (l outcomeList) read(ctx context.Context, req *request, span engine.Span) (support.Page, error) {
	filter := support.OutcomeFilter{Outcome: l.outcome, Livemode: l.countsLive(ctx), AttemptFilter: attemptFilterOf(req)}
	return l.Support.WithOutcome(ctx, req.by, filter, span)
}

func (l outcomeList) show(ctx context.Context, req *request) (page, error) {
	d := &outcomesData{AttemptFilter: attemptFilterOf(req), IsSales: l.outcome == support.OutcomePaid, From: req.query("from"), To: req.query("to")}
	p := page{template: "outcomes", Section: "orders", Title: req.t("결제창 이탈", "Buyers who left"), Data: d}
	if d.IsSales {
		p.Title = req.t("매출 내역", "Sales")
	}
	span, fault := l.spanOf(req)
	if d.Notice = fault; fault != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}
	if !d.IsSales || d.AttemptFilter != (support.AttemptFilter{}) {
		span.Limit = filteredPageSize
	}
	found, err := l.read(ctx, req, span)
	d.Orders, d.Next, d.Paged = found.Orders, l.nextPage(req, found.Next), found.Next != "" || span.Cursor != ""
	for _, o := range d.Orders {
		d.Total += o.Amount
	}
	return p, err
}

func (l outcomeList) exportRows(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, err := l.read(ctx, req, span)
	return l.orderRows(req.language, found.Orders), found.Next, err
}
