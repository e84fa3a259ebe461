package returnpage

import (
	"cmp"
	"strconv"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/pagekit"
)

// Deadline formats a time by which the buyer must act. It returns "" for the zero time.
func Deadline(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(clock.KST).Format("2006년 1월 2일 15:04까지")
}

func accountFacts(account *payment.Account) []pagekit.Fact {
	return pagekit.Facts("은행", account.Bank(), "계좌번호", account.Number, "입금 기한", Deadline(account.DueAt))
}

// paymentFacts say how the order was paid, and nothing of who paid it.
func paymentFacts(o *payment.Order, a *payment.Attempt) []pagekit.Fact {
	d, refunded := cmp.Or(a.PresentDetails(), &payment.Details{}), ""
	if o.Refunded() > 0 && o.WorstArrival() == payment.Arrived {
		refunded = pagekit.Won(o.Refunded())
	}
	method := cmp.Or(d.EasyPayProvider, d.Kind.Korean())
	if d.Issuer != "" {
		method += " (" + d.Issuer + ")"
	}
	return pagekit.Facts("환불한 금액", refunded, "결제 수단", text.OneLine(method))
}

// receiptFacts are for the payer alone.
func receiptFacts(a *payment.Attempt) []pagekit.Fact {
	d := cmp.Or(a.PresentDetails(), &payment.Details{})
	var months string
	if d.Installments != nil {
		months = "일시불"
		if *d.Installments > 1 {
			months = strconv.Itoa(*d.Installments) + "개월"
		}
	}
	issueNumber := cmp.Or(d.CashReceipt, &payment.CashReceipt{}).IssueNumber
	return pagekit.Facts("카드 번호", d.CardNumber, "할부", months, "승인 번호", d.ApprovalNumber, "현금영수증 번호", issueNumber)
}
