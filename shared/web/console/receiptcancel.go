package console

import (
	"context"
	"net/http"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/payment"
)

type cancelReceiptData struct {
	Order *payment.Order
	*receiptView
	Notice *notice
}

// cancelReceiptPage returns the confirmation page. The query names the receipt, so that an old page cannot cancel a
// newer receipt. If that receipt cannot be cancelled, it returns a redirect to the order, and no data.
func (c *Console) cancelReceiptPage(ctx context.Context, req *request) (page, *cancelReceiptData, error) {
	o, err := c.Support.Orders.ReadAndExpire(ctx, req.by, actor.Support, req.PathValue("orderNo"))
	if err != nil {
		return page{}, nil, err
	}
	v, err := c.readReceipt(ctx, req.language, o)
	if err != nil {
		return page{}, nil, err
	}
	receiptID := req.query("receipt")
	if v == nil || v.CancelLink == "" || v.Receipt.ID != receiptID {
		p, err := c.redirect(orderPath(o), "canceledReceipt", receiptID)
		return p, nil, err
	}
	d := &cancelReceiptData{Order: o, receiptView: v}
	return page{
		template: "receipt-cancel", Section: "orders", Title: req.t("현금영수증 취소", "Cancel the cash receipt"), Data: d,
		Address: withQuery(orderPath(o)+"/cash-receipt/cancel", "receipt", receiptID),
	}, d, nil
}

func (c *Console) cancelReceipt(ctx context.Context, req *request) (page, error) {
	p, d, err := c.cancelReceiptPage(ctx, req)
	if d == nil {
		return p, err
	}
	if req.PostFormValue("agreed") == "" {
		p.status, d.Notice = http.StatusBadRequest, &notice{Tone: bad, Text: req.t("구매자의 뜻에 어긋나지 않는 취소임을 확인했다고 표시하세요.",
			"Tick the box to say that the cancel is not against the buyer's will.")}
		return p, nil
	}
	failure := c.retryWhileBusy(ctx, func() error {
		_, err := c.Receipts.Cancel(ctx, req.by, d.Order.OrderNo, d.Receipt.ID)
		return err
	})
	// Read the order again whatever happened. A cancel that is stored goes on by itself, even after an error.
	if p, d, err = c.cancelReceiptPage(ctx, req); d != nil && failure != nil {
		d.Notice, p.status = c.explain(ctx, req, failure)
		if apperr.CodeOf(failure) == apperr.CodeOutcomeUnknown {
			d.Notice.Text = req.t("취소 요청이 접수됐는지 알 수 없습니다. 다시 보내세요. 두 번 취소되지 않습니다.",
				"It is not known whether the request to cancel was taken. Send it again: that cannot cancel twice.")
		}
	}
	return p, err
}
