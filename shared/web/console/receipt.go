package console

import (
	"context"
	"slices"
	"strconv"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// receiptState says which change of the receipt the gateway has yet to confirm. A receipt's status does not tell that.
type receiptState int

const (
	receiptAtRest receiptState = iota
	receiptIssuing
	receiptCanceling
	// receiptReducing means that hanbeon issued the receipt, and has yet to reduce it after a refund.
	receiptReducing
)

// receiptView is the cash receipt's card on an order's page.
type receiptView struct {
	// Receipt is nil if the order has none.
	Receipt *payment.Receipt
	Badge   badge
	// Failure is the gateway's own text. Note says what happens next, or why no button is shown.
	Failure, Note string
	// Due is set if a required receipt is missing.
	Due                   *receiptDeadline
	IssueLink, CancelLink string

	state receiptState
}

// readReceipt returns nil for an order that has no receipt and cannot get one, such as a card's.
func (c *Console) readReceipt(ctx context.Context, l language, o *payment.Order) (*receiptView, error) {
	refusal := o.CheckTakesReceipt(false)
	takesReceipt := refusal == nil
	v := &receiptView{Receipt: o.Receipt(), Due: deadlineOf(o, c.Host.Now())}
	if v.Receipt == nil && !takesReceipt {
		return nil, nil
	}
	canceling, err := c.Receipts.Canceling(ctx, o)
	if err != nil {
		return nil, err
	}
	v.describe(l, o, canceling)
	switch r := v.Receipt; {
	case slices.ContainsFunc(o.Cases, func(c payment.Case) bool { return c.Kind == payment.CaseReceiptUnknown && c.IsOpen() }):
		v.Note = l.t("처리됐는지 알 수 없어 확인 필요 건이 열려 있습니다. 그 건의 안내를 따르고, 그 전에는 발급하거나 취소하지 마세요.",
			"The outcome is unknown, and a case is open. Follow its advice, and issue or cancel nothing until then.")
	case takesReceipt && c.Receipts.Offered(ctx, o):
		v.IssueLink = c.link(orderPath(o)+"/cash-receipt", "after", strconv.Itoa(receiptRequests(o)))
	case takesReceipt:
		v.Note = l.t("지금 설정된 PG사 키로는 현금영수증을 발급할 수 없습니다. PG사 관리자 화면에서 발급하거나, 관리자에게 hanbeon doctor로 확인해 달라고 하세요.",
			"The gateway's present keys cannot issue cash receipts. Issue this one in the gateway's console, or ask your administrator to run hanbeon doctor.")
	case r.Status.Valid() && r.IssuedBy() == payment.IssuedByHanbeon && !canceling:
		v.CancelLink = c.link(orderPath(o)+"/cash-receipt/cancel", "receipt", r.ID)
	case v.Due != nil:
		v.Note = l.word(apperr.CodeOf(refusal))
	}
	return v, nil
}

// describe sets the state, the badge and the texts of the order's receipt.
func (v *receiptView) describe(l language, o *payment.Order, canceling bool) {
	r := v.Receipt
	if r == nil {
		v.Badge = badge{plain, l.t("없음", "None")}
		return
	}
	v.Badge, v.Failure = badge{toneOf(r.Status), l.word(r.Status)}, gatewayReason(r.Failure)
	a := o.ActiveAttempt()
	switch cash, _ := o.CashToReceipt(a); {
	case !r.Status.Valid():
	case r.IssuedBy() == payment.IssuedByGateway:
		v.Note = l.t("이 영수증은 PG사 관리자 화면에서만 취소할 수 있습니다.", "This receipt can be cancelled only in the gateway's console.")
	case canceling:
		v.state, v.Badge = receiptCanceling, badge{waiting, l.t("취소 확인 중", "Cancel unconfirmed")}
		v.Note = l.t("취소를 요청했지만 PG사가 취소했는지 아직 알 수 없습니다. 자동으로 다시 요청하고, 끝내 안 되면 확인 필요 건이 열립니다. 그동안은 새로 발급할 수 없습니다.",
			"A cancel was asked for, and it is not known yet whether the gateway has made it. hanbeon keeps trying, and opens a case if it cannot finish. No other receipt can be issued meanwhile.")
	case a.OwnReceipt.Standing == 0:
		v.state, v.Badge = receiptIssuing, badge{waiting, l.t("결과 확인 중", "Outcome unknown")}
		v.Note = l.t("현금영수증이 발급됐는지 아직 알 수 없습니다. 다른 곳에서 발급하지 마세요. 자동으로 다시 확인하고, 끝내 알 수 없으면 확인 필요 건이 열립니다.",
			"It is not known yet whether the cash receipt was issued. Issue none elsewhere. hanbeon keeps asking, and opens a case if it cannot find out.")
	case r.Amount > cash:
		v.state, v.Note = receiptReducing, l.t("영수증 금액을 %s으로 줄여야 하며, 아직 PG사에 반영되지 않았습니다.", "The receipt must be reduced to %s, and the gateway has yet to show that.", l.won(cash))
	case r.Status == payment.ReceiptPending:
		v.Note = l.t("PG사가 접수했습니다. 국세청의 답은 보통 2영업일 안에 옵니다.", "The gateway has accepted it. The tax office usually answers within two business days.")
	}
}

func (v *receiptView) awaitsGateway() bool { return v != nil && v.state != receiptAtRest }

// issueResult says whether the submitted form was the one that asked for the order's receipt.
type issueResult string

const (
	// resultRepeat follows a form that repeats a request, and resultLate a form that another request came before.
	resultRepeat issueResult = "repeat"
	resultLate   issueResult = "late"
)

// afterIssue returns the notice that follows the form for a receipt. The URL carries no outcome, so a crafted link
// cannot show a receipt that does not exist.
func (v *receiptView) afterIssue(l language, receiptID string, result issueResult) *notice {
	if v == nil || v.Receipt == nil {
		return nil
	}
	switch r := v.Receipt; {
	case result == resultLate:
		return &notice{Tone: waiting, Text: l.t("그 사이에 다른 현금영수증 요청이 먼저 처리돼, 입력한 내용으로는 발급하지 않았습니다. 아래의 현금영수증을 확인하세요.",
			"Another request for a cash receipt got there first, so none was issued with what you entered. Check the cash receipt below.")}
	case r.ID != receiptID || r.Status == payment.ReceiptCanceled || v.state == receiptCanceling:
		return &notice{Tone: plain, Text: l.t("그 뒤에 현금영수증이 바뀌었습니다. 지금 상태는 아래에 있습니다.", "The cash receipt has changed since. Its present state is below.")}
	case r.Status == payment.ReceiptFailed:
		return &notice{Tone: bad, Text: l.t("현금영수증이 발급되지 않았습니다.", "The cash receipt was not issued."), Detail: v.Failure}
	case v.state == receiptIssuing:
		return &notice{Tone: waiting, Text: v.Note}
	case result == resultRepeat:
		return &notice{Tone: plain, Text: l.t("%s 앞으로 현금영수증이 이미 접수돼 있습니다. 이번 요청으로 새로 발급된 영수증은 없습니다.",
			"A cash receipt for %s had already been accepted, and this request issued no new one.", r.MaskedNumber)}
	default:
		return &notice{Tone: good, Text: l.t("%[2]s 앞으로 %[1]s의 현금영수증이 접수됐습니다.", "The gateway has accepted a cash receipt of %s for %s.", l.won(r.Amount), r.MaskedNumber)}
	}
}

// afterCancel returns the notice that follows the form that cancels a receipt.
func (v *receiptView) afterCancel(l language, receiptID string) *notice {
	if v == nil || v.Receipt == nil {
		return nil
	}
	switch r := v.Receipt; {
	case r.ID != receiptID:
		return &notice{Tone: waiting, Text: l.t("그 사이에 다른 현금영수증이 생겼고, 그 영수증은 취소하지 않았습니다. 아래에서 확인하세요.",
			"The order has had another cash receipt meanwhile, which was not cancelled. Check it below.")}
	case v.state == receiptCanceling:
		return &notice{Tone: waiting, Text: v.Note}
	case r.Status == payment.ReceiptCanceled:
		return &notice{Tone: good, Text: l.t("현금영수증이 취소됐습니다. 돈은 움직이지 않았습니다.", "The cash receipt is cancelled. No money moved.")}
	case r.Status == payment.ReceiptFailed:
		return &notice{Tone: plain, Text: l.t("발급에 실패한 영수증이라 취소할 것이 없습니다.", "The receipt has failed, so there is nothing to cancel.")}
	default:
		return &notice{Tone: bad, Text: l.t("현금영수증이 취소되지 않았습니다.", "The cash receipt is not cancelled.")}
	}
}

// receiptRequests counts the requests for a receipt over all of the order's attempts.
func receiptRequests(o *payment.Order) (count int) {
	for _, a := range o.Attempts {
		if a.OwnReceipt != nil {
			count += a.OwnReceipt.Requests
		}
	}
	return count
}

func cashToReceipt(o *payment.Order) (cash money.Won) {
	if a := o.ActiveAttempt(); a != nil {
		cash, _ = o.CashToReceipt(a)
	}
	return cash
}
