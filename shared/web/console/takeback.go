package console

import (
	"context"
	"net/http"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/payments/payment"
)

type takeBackData struct {
	Order  *payment.Order
	Refund payment.Refund
	// RefundedAfter is the order's refunded total once the refund is taken back.
	RefundedAfter money.Won
	Reason        string
	Notice        *notice
}

// takeBackPage returns the confirmation page. If the refund cannot be taken back, it returns a redirect to the
// refund's present status, and no data. The refund id is in the query, because a shop's id may contain a slash.
func (c *Console) takeBackPage(ctx context.Context, req *request) (page, *takeBackData, error) {
	o, err := c.Support.Orders.ReadAndExpire(ctx, req.by, actor.Finance, req.PathValue("orderNo"))
	if err != nil {
		return page{}, nil, err
	}
	r := o.Refund(req.query("refund"))
	if r == nil {
		return page{}, nil, errNoPage
	}
	if !r.CanTakeBack() {
		p, err := c.redirect(orderPath(o), "refund", r.RefundID)
		return p, nil, err
	}
	d := &takeBackData{Order: o, Refund: *r, RefundedAfter: o.Refunded() - r.Amount, Reason: text.OneLine(req.PostFormValue("reason"))}
	return page{
		template: "take-back", Section: "orders", Title: req.t("환불 기록 철회", "Take a refund back"), Data: d,
		Address: withQuery(orderPath(o)+"/take-back", "refund", r.RefundID),
	}, d, nil
}

func (c *Console) takeBack(ctx context.Context, req *request) (page, error) {
	p, d, err := c.takeBackPage(ctx, req)
	if d == nil {
		return p, err
	}
	request := payment.TakeBack{RefundID: d.Refund.RefundID, Operator: req.member.Email, Reason: d.Reason}
	if apperr.CodeOf(request.Check()) == apperr.CodeInvalidRequest || req.PostFormValue("unpaid") == "" {
		p.status, d.Notice = http.StatusBadRequest, &notice{Tone: bad, Text: req.t("돈이 나가지 않은 것을 확인했다고 표시하고, 근거를 %d자 이내로 입력하세요.",
			"Tick the box to say that the money was never paid, and give a reason of up to %d characters.", maxReason)}
		return p, nil
	}
	failure := c.retryWhileBusy(ctx, func() error { return errorOf(c.Refunds.TakeBack(ctx, req.by, d.Order.OrderNo, request)) })
	// Read the order again whatever happened. The use case's look-up may have shown that the refund was paid.
	if p, d, err = c.takeBackPage(ctx, req); d != nil && failure != nil {
		d.Notice, p.status = c.explain(ctx, req, failure)
	}
	return p, err
}
