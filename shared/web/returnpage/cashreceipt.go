package returnpage

import (
	"cmp"
	_ "embed"
	"errors"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/pagekit"
)

// The form with which a buyer asks for a cash receipt. The hosted checkout shows it too.
var (
	//go:embed receiptform.html
	ReceiptFormBody string
	//go:embed receiptform.css
	ReceiptFormStyle string
	//go:embed receiptform.js
	ReceiptFormScript string
)

// CashReceiptOffer tells a page that its buyer can ask for a cash receipt.
type CashReceiptOffer struct {
	OrderNo string    `json:"orderNo"`
	When    OfferTime `json:"when"`
}

// OfferTime says when the buyer can ask for a cash receipt.
type OfferTime string

// The values of [OfferTime].
const (
	OfferNow          OfferTime = "now"
	OfferAfterDeposit OfferTime = "after_deposit"
)

// withCashReceipt adds the cash receipt, or the offer of one, to the notice of a paid order or of an open account.
func (s Situation) withCashReceipt(n Notice) Notice {
	o := s.Order
	switch {
	case !s.IssuesReceipts:
	// A receipt that an undone deposit has cancelled is issued again with the next deposit.
	case n.Result == Waiting && (o.Receipt() == nil || o.Receipt().Status == payment.ReceiptFailed):
		n.CashReceiptOffer = &CashReceiptOffer{OrderNo: o.OrderNo, When: OfferAfterDeposit}
	case n.Result == Paid && o.CheckTakesReceipt(true) == nil:
		n.CashReceiptOffer = &CashReceiptOffer{OrderNo: o.OrderNo, When: OfferNow}
		// A shop with its own payment page expects its buyer back at once, and can offer the receipt there.
		if checkout.IsHosted(s.Attempt) {
			n = n.leavingAfterReading()
		}
	}
	if n.Result == Paid {
		n.Facts = append(n.Facts, pagekit.Facts("현금영수증", receiptWords(o, n.CashReceiptOffer != nil))...)
	}
	return n
}

// receiptWords gives only the status and the amount, because anybody may have the buyer's link.
func receiptWords(o *payment.Order, mayAskAgain bool) string {
	switch r := o.Receipt(); {
	case r == nil:
		return ""
	case r.Status.Valid() && r.Type == payment.CashReceiptUnidentified:
		// The buyer must not believe that such a receipt counts for their own tax.
		return pagekit.Won(r.Amount) + " 자진발급 (본인 번호로 받으시려면 상점에 문의해 주세요)"
	case r.Status == payment.ReceiptPending:
		return pagekit.Won(r.Amount) + " 발급 신청됨"
	case r.Status == payment.ReceiptIssued:
		return pagekit.Won(r.Amount) + " 발급 완료"
	case r.Status == payment.ReceiptCanceled && o.CheckTakesReceipt(false) == nil:
		return "취소됨 (다시 받으시려면 상점에 문의해 주세요)"
	case r.Status == payment.ReceiptCanceled:
		return "취소됨"
	case mayAskAgain:
		return "발급 실패 (다시 신청해 주세요)"
	default:
		return "발급 실패 (상점에 문의해 주세요)"
	}
}

var numberFaultWords = map[cashreceipt.NumberFault]string{
	cashreceipt.NumberMissing:       "현금영수증을 받을 번호를 입력해 주세요.",
	cashreceipt.NumberReserved:      "010-000-1234는 국세청이 지정한 번호입니다. 본인의 번호를 입력해 주세요.",
	cashreceipt.NumberIsPhone:       "휴대폰 번호를 입력하셨습니다. 소득공제를 선택하거나, 사업자등록번호를 입력해 주세요.",
	cashreceipt.NumberIsBusiness:    "사업자등록번호를 입력하셨습니다. 지출증빙을 선택하거나, 휴대폰 번호를 입력해 주세요.",
	cashreceipt.NumberTooLong:       "번호가 너무 깁니다. 주민등록번호나 카드 번호가 아닌, 휴대폰 번호를 입력해 주세요.",
	cashreceipt.NumberBadCheckDigit: "올바른 사업자등록번호가 아닙니다. 잘못 입력한 숫자가 없는지 확인해 주세요.",
	cashreceipt.NumberNotBusiness:   "사업자등록번호는 숫자 10자리입니다. 번호를 다시 확인해 주세요.",
	cashreceipt.NumberNotMobile:     "국내 휴대폰 번호가 아닙니다. 010-0000-0000처럼 입력해 주세요.",
}

var receiptRefusalWords = map[apperr.Code]string{
	apperr.CodeReceiptExists:       "이미 현금영수증이 신청된 주문이어서, 이번 번호로는 신청하지 않았습니다. 번호를 바꾸시려면 상점에 문의해 주세요.",
	apperr.CodeIdempotencyMismatch: "앞서 다른 번호로 신청하셨습니다. 번호를 바꾸시려면 상점에 문의해 주세요.",
	apperr.CodeNotCash:             "현금영수증은 계좌이체나 가상계좌로 결제를 마치고, 전액 환불되지 않은 주문에만 발급됩니다.",
	apperr.CodeReceiptRefused:      "결제사에서 현금영수증을 발급하지 못했습니다. 번호가 맞다면 상점에 문의해 주세요.",
	apperr.CodeNeedsReview:         "발급 결과를 상점에서 확인하고 있습니다. 다시 신청하지 않으셔도 됩니다.",
}

// ReceiptErrorForBuyer rewrites the error of a request for a cash receipt. A refusal that a buyer can meet gets a Korean
// detail. The gateway's own message is dropped, because it may repeat a part of the number.
func ReceiptErrorForBuyer(err error) error {
	refusal, ok := errors.AsType[*apperr.Error](err)
	if !ok {
		return err
	}
	mistake, _ := errors.AsType[cashreceipt.NumberError](err)
	return &apperr.Error{Code: refusal.Code, Detail: cmp.Or(numberFaultWords[mistake.Fault], receiptRefusalWords[refusal.Code], refusal.Detail)}
}
