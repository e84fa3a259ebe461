package console

import (
	"context"
	"net/http"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/xlsx"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/sales"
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
	listState
	IsSales bool
	Orders  []*payment.Order
	// PageTotal is the sum of the amounts of Orders, before any refund. RangeTotal is that of all pages of a list of
	// sales, or nil if there is only one page or that total is not known.
	PageTotal  money.Won
	RangeTotal *money.Won
}

func (list outcomeList) read(ctx context.Context, req *request, span engine.Span) (support.Page, error) {
	filter := support.OutcomeFilter{Outcome: list.outcome, Livemode: list.countsLive(ctx), AttemptFilter: attemptFilterOf(req)}
	return list.Support.WithOutcome(ctx, req.by, filter, span)
}

func (list outcomeList) show(ctx context.Context, req *request) (page, error) {
	state, span := list.openList(req)
	d := &outcomesData{AttemptFilter: attemptFilterOf(req), IsSales: list.outcome == support.OutcomePaid, listState: state}
	p := page{template: "outcomes", Section: "orders", Title: req.t("결제창 이탈", "Buyers who left"), Data: d}
	if d.IsSales {
		p.Title = req.t("매출 내역", "Sales")
	}
	if d.Notice != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}
	listsAllSales := d.IsSales && d.AttemptFilter == support.AttemptFilter{}
	if !listsAllSales {
		span.Limit = filteredPageSize
	}
	found, err := list.read(ctx, req, span)
	d.Orders = found.Orders
	d.setNext(list.nextPage(req, found.Next))
	for _, o := range d.Orders {
		d.PageTotal += o.Amount
	}
	if err == nil && d.Paged && listsAllSales {
		d.RangeTotal, err = list.totalOfDays(ctx, req, span, func(day sales.Day) money.Won { return day.Charged })
	}
	return p, err
}

func (list outcomeList) exportRows(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, err := list.read(ctx, req, span)
	return list.orderRows(req.language, found.Orders), found.Next, err
}
