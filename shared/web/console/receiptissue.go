package console

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
)

// Like a refund's form, this form carries the order's count of requests from when it was opened, and the receipt's id
// is derived from that count. So a double click, Back and a colleague's form all name the same request.

type receiptFormData struct {
	Order  *payment.Order
	Notice *notice
	Amount money.Won
	// Type and Number are as they were typed.
	Type   payment.CashReceiptType
	Number string
	// after is the number of requests that the order had when the form was opened, or -1.
	after int
}

func (d *receiptFormData) receiptID() string { return "console-" + strconv.Itoa(d.after+1) }

// isStale reports whether the order has had a request since the form was opened.
func (d *receiptFormData) isStale() bool { return d.after != receiptRequests(d.Order) }

// ownReceipt returns the order's receipt if it has this form's id, and otherwise nil.
func (d *receiptFormData) ownReceipt() *payment.Receipt {
	if r := d.Order.Receipt(); r != nil && r.ID == d.receiptID() {
		return r
	}
	return nil
}

func (d *receiptFormData) page(l language) page {
	return page{
		template: "receipt", Section: "orders", Title: l.t("현금영수증 발급", "Issue a cash receipt"), Data: d,
		Address: withQuery(orderPath(d.Order)+"/cash-receipt", "after", strconv.Itoa(d.after)),
	}
}

func (c *Console) openReceiptForm(ctx context.Context, req *request) (*receiptFormData, error) {
	o, err := c.Support.Orders.ReadAndExpire(ctx, req.by, actor.Support, req.PathValue("orderNo"))
	if err != nil {
		return nil, err
	}
	d := &receiptFormData{Order: o, Amount: cashToReceipt(o), Type: payment.CashReceiptType(req.PostFormValue("type")), Number: req.PostFormValue("number")}
	if d.after, err = strconv.Atoi(req.query("after")); err != nil {
		d.after = -1
	}
	return d, nil
}

func (c *Console) showReceiptForm(ctx context.Context, req *request) (page, error) {
	d, err := c.openReceiptForm(ctx, req)
	switch {
	case err != nil:
		return page{}, err
	case d.ownReceipt() != nil:
		return c.redirectToReceipt(d, resultRepeat)
	case d.Order.CheckTakesReceipt(false) != nil:
		return c.orderPageWith(ctx, req, d.Order.CheckTakesReceipt(false))
	case d.isStale():
		return c.redirect(orderPath(d.Order)+"/cash-receipt", "after", strconv.Itoa(receiptRequests(d.Order)))
	}
	return d.page(req.language), nil
}

func (c *Console) redirectToReceipt(d *receiptFormData, result issueResult) (page, error) {
	return c.redirect(orderPath(d.Order), "receipt", d.receiptID(), "result", string(result))
}

func (c *Console) issueReceipt(ctx context.Context, req *request) (page, error) {
	d, err := c.openReceiptForm(ctx, req)
	if err != nil {
		return page{}, err
	}
	// A stored request with this form's id is either a repeat or a colleague's request for another number. The use case
	// finds out which.
	if d.isStale() && d.ownReceipt() == nil {
		return c.redirectToReceipt(d, resultLate)
	}
	if _, err := cashreceipt.NewTerms(d.receiptID(), d.Type, d.Number); err != nil {
		p := d.page(req.language)
		d.Notice, p.status = &notice{Tone: bad, Text: req.numberFault(d.Type, err)}, http.StatusBadRequest
		return p, nil
	}
	var outcome receipts.Outcome
	failure := c.retryWhileBusy(ctx, func() (err error) {
		outcome, err = c.Receipts.Issue(ctx, req.by, d.Order.OrderNo, receipts.Request{ReceiptID: d.receiptID(), Type: d.Type, Number: d.Number})
		return err
	})
	switch {
	case failure != nil:
		return c.afterFailedIssue(ctx, req, failure)
	case outcome.Replayed:
		return c.redirectToReceipt(d, resultRepeat)
	default:
		return c.redirectToReceipt(d, "")
	}
}

// afterFailedIssue reads the order again, because an error does not say whether the request was stored.
func (c *Console) afterFailedIssue(ctx context.Context, req *request, failure error) (page, error) {
	d, err := c.openReceiptForm(ctx, req)
	if err != nil {
		return page{}, apperr.ErrUnknown
	}
	own, code := d.ownReceipt(), apperr.CodeOf(failure)
	switch {
	case code == apperr.CodeIdempotencyMismatch || own == nil && d.isStale():
		return c.redirectToReceipt(d, resultLate)
	case own != nil && own.Status == payment.ReceiptFailed:
		d.after = receiptRequests(d.Order) // the corrected form is a new request
	case own != nil:
		return c.redirectToReceipt(d, "")
	case d.Order.CheckTakesReceipt(false) != nil:
		return c.orderPageWith(ctx, req, failure)
	}
	p := d.page(req.language)
	d.Notice, p.status = c.explain(ctx, req, failure)
	if code == apperr.CodeOutcomeUnknown {
		d.Notice.Text = req.t("요청이 접수됐는지 알 수 없습니다. 그대로 다시 보내세요. 두 번 발급되지 않습니다.",
			"It is not known whether the request was taken. Send it again as it is: that cannot issue two receipts.")
	}
	return p, nil
}

var numberFaults = map[cashreceipt.NumberFault]translation{
	cashreceipt.NumberMissing:       {"번호를 입력하세요. 구매자가 번호를 주지 않았다면 자진발급을 고르세요.", "Give the number. If the buyer gave none, choose Unidentified buyer."},
	cashreceipt.NumberReserved:      {"국세청이 정한 자진발급용 번호입니다. 자진발급을 고르세요.", "That is the tax office's number for a buyer who gave none. Choose Unidentified buyer."},
	cashreceipt.NumberIsPhone:       {"휴대폰 번호입니다. 소득공제를 고르거나 사업자등록번호를 입력하세요.", "That is a mobile number. Choose Personal, or give the business number."},
	cashreceipt.NumberIsBusiness:    {"사업자등록번호입니다. 지출증빙을 고르거나 휴대폰 번호를 입력하세요.", "That is a business number. Choose Business, or give a mobile number."},
	cashreceipt.NumberTooLong:       {"주민등록번호나 카드 번호는 받지 않습니다. 휴대폰 번호를 입력하세요.", "A resident registration number or a card number is not accepted. Give a mobile number."},
	cashreceipt.NumberBadCheckDigit: {"사업자등록번호의 검증 숫자가 맞지 않습니다. 잘못 입력한 숫자가 없는지 확인하세요.", "The business number's check digit is wrong, so a digit is probably mistyped."},
	cashreceipt.NumberNotBusiness:   {"사업자등록번호는 000-00-00000처럼 숫자 열 자리입니다.", "A business number has ten digits, such as 000-00-00000."},
	cashreceipt.NumberNotMobile:     {"010-0000-0000처럼 국내 휴대폰 번호를 입력하세요.", "Give a Korean mobile number, such as 010-0000-0000."},
}

// numberFault explains an error of [cashreceipt.NewTerms].
func (l language) numberFault(kind payment.CashReceiptType, err error) string {
	if wrong, ok := errors.AsType[cashreceipt.NumberError](err); ok {
		return l.translate(numberFaults[wrong.Fault])
	}
	if kind == payment.CashReceiptUnidentified {
		return l.t("자진발급에는 번호를 넣지 않습니다. 번호를 지우거나, 소득공제 또는 지출증빙을 고르세요.", "A receipt for an unidentified buyer takes no number. Clear the number, or choose Personal or Business.")
	}
	return l.t("영수증의 종류를 고르세요.", "Choose the type of receipt.")
}
