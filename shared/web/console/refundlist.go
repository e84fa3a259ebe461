package console

import (
	"context"
	"net/http"

	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

type refundsData struct {
	listState
	// Incomplete is set while the list may lack older records.
	Incomplete *notice
	Rows       []refundRow
	// PageTotal is the sum of Rows. Total is that of the whole range, or nil if that is not known.
	PageTotal money.Won
	Total     *money.Won
}

type refundRow struct {
	support.Refund
	Badge badge
	// Through says which way the money went back.
	Through string
}

func (c *Console) readRefunds(ctx context.Context, req *request, span engine.Span) (rows []refundRow, next string, _ error) {
	found, next, err := c.Support.Refunds(ctx, req.by, span)
	live := c.countsLive(ctx)
	for _, r := range found {
		a := r.Order.Attempt(r.PGOrderID)
		if a.Livemode != live {
			continue
		}
		row := refundRow{Refund: r, Badge: req.refundBadge(r.Order, *r.Refund), Through: c.gatewayTitle(req.language, a.Gateway)}
		switch r.Source {
		case payment.SourceManual:
			row.Through = req.t("직접 송금", "By hand")
		case payment.SourceGateway:
			row.Through = req.t("%s 관리자 화면", "%s's console", row.Through)
		case payment.SourceAPI:
		}
		rows = append(rows, row)
	}
	return rows, next, err
}

func (c *Console) listRefunds(ctx context.Context, req *request) (page, error) {
	state, span := c.openList(req)
	d := &refundsData{listState: state}
	p := page{template: "refunds", Section: "refunds", Title: req.t("환불 내역", "Refunds"), Data: d}
	if d.Notice != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}
	rows, next, err := c.readRefunds(ctx, req, span)
	if err != nil {
		return p, err
	}
	d.Rows = rows
	d.setNext(c.nextPage(req, next))
	for _, row := range rows {
		d.PageTotal += row.Paid()
	}
	if d.Incomplete, err = c.backfillNotice(ctx, req); err != nil {
		return p, err
	}
	if !d.Paged {
		d.Total = &d.PageTotal
		return p, nil
	}
	d.Total, err = c.totalOfDays(ctx, req, span, func(day sales.Day) money.Won { return day.Refunded })
	return p, err
}
