package console

import (
	"cmp"
	"slices"
	"strings"

	"hanbeon/shared/payments/payment"
)

// orderBadge shows an order's status. The status counts every refund that is recorded as paid, so the badge
// replaces it while a refund is not known to have reached the buyer.
func (l language) orderBadge(o *payment.Order) badge {
	if arrival := o.WorstArrival(); arrival != payment.Arrived && o.Refunded() > 0 {
		return l.arrivalBadge(arrival)
	}
	// A period's order is never left for a buyer to pay, so "unpaid" and "expired" would hide what happened.
	if latestDecline(o) != nil {
		return badge{bad, l.t("결제 거절", "Declined")}
	}
	if o.SubscriptionID != "" && o.Status() == payment.OrderOpen && len(o.Attempts) > 0 {
		// After many failed tries a period moves on to a new order, so such an order is not a debt of its own.
		return badge{plain, l.t("청구되지 않음", "Not charged")}
	}
	return badge{toneOf(o.Status()), l.word(o.Status())}
}

func (l language) arrivalBadge(arrival payment.RefundArrival) badge {
	switch arrival {
	case payment.ArrivalBounced:
		return badge{bad, l.t("환불금 미입금", "Refund bounced")}
	case payment.ArrivalDisproved:
		return badge{bad, l.t("환불 미지급", "Refund not paid")}
	default:
		return badge{waiting, l.t("환불 미확인", "Refund unconfirmed")}
	}
}

func (l language) refundBadge(o *payment.Order, r payment.Refund) badge {
	switch {
	case r.TakenBack():
		return badge{plain, l.t("철회됨", "Taken back")}
	case r.Status == payment.RefundCompleted && r.Source == payment.SourceManual:
		return badge{good, l.t("직접 송금 기록", "Recorded as by hand")}
	case r.Status == payment.RefundCompleted && o.ArrivalOf(&r) != payment.Arrived:
		return l.arrivalBadge(o.ArrivalOf(&r))
	default:
		return badge{toneOf(r.Status), l.word(r.Status)}
	}
}

// formResult says how a refund's form led to the order's page.
type formResult string

const (
	formSent     formResult = "sent"
	formRepeated formResult = "repeated"
	// formLost follows a form that asked for something else than the refund which got there first.
	formLost formResult = "lost"
)

// afterRefundForm returns the notice for the member who used a refund's form. Whose refund it is comes from the order, so
// a colleague's refund is never reported as the member's own.
func afterRefundForm(req *request, o *payment.Order, refundID string, result formResult) *notice {
	r := o.Refund(refundID)
	if r == nil || result == "" || result != formLost && r.Operator == req.member.Email {
		return refundNotice(req.language, o, refundID, result == formRepeated)
	}
	who := cmp.Or(r.Operator, req.t("쇼핑몰 시스템", "Your shop's backend"))
	if r.Source == payment.SourceGateway {
		who = req.t("PG사 관리자 화면", "The gateway's console")
	}
	return &notice{
		Tone: bad,
		Text: req.t("입력하신 환불은 처리되지 않았습니다. 그 사이에 아래의 다른 %s 환불이 먼저 접수됐고, 이번 요청으로 새로 나간 돈은 없습니다. 따로 송금하지 마세요. 더 환불해야 한다면 환불을 새로 시작하세요.",
			"Your refund was not made. Another refund of %s, shown below, got there first, and your request moved no money. Transfer nothing. If more is still owed, start a new refund.", req.won(r.Amount)),
		Detail: strings.Join(notes(who, second(r.RequestedAt), req.refundBadge(o, *r).Text, r.Reason), " · "),
	}
}

// refundNotice describes a refund's current status. The URL carries only the refund id and not the result, so
// a crafted link cannot show a false result.
func refundNotice(l language, o *payment.Order, refundID string, repeat bool) *notice {
	r := o.Refund(refundID)
	if r == nil {
		return &notice{Tone: bad, Text: l.t("이 환불은 기록되지 않았고 PG사에 보내지도 않았습니다. 다시 환불해 주세요.", "This refund was not recorded, and nothing was sent to the gateway. Refund again.")}
	}
	n, amount := &notice{Tone: l.refundBadge(o, *r).Tone}, l.won(r.Amount)
	switch {
	case r.Status == payment.RefundInProgress:
		n.Text = l.t("%s 환불의 결과를 아직 알 수 없습니다. 다시 환불하지 마세요. PG사가 답하면 이 화면이 바뀝니다.",
			"The outcome of the refund of %s is not known yet. Do not refund again. This page changes when the gateway answers.", amount)
	case r.TakenBack():
		n.Text, n.Detail = l.t("%s 환불 기록을 철회했습니다. 지급되지 않은 환불이며, 철회로 움직인 돈은 없습니다.",
			"The record of a refund of %s was taken back, since it was never paid. That moved no money.", amount), r.Failure.Message
	case r.Status == payment.RefundFailed:
		n.Text, n.Detail = l.t("%s 환불이 실패했습니다.", "The refund of %s failed.", amount)+afterFailure(l, o, r), r.Failure.Message+" "+r.Failure.Code
	case o.ArrivalOf(r) != payment.Arrived:
		n.Text = l.doubtAbout(o.ArrivalOf(r), r.Amount)
	case repeat:
		n.Tone = plain
		n.Text = l.t("%s 환불이 이미 처리돼 있습니다. 이번 요청으로 새로 나간 돈은 없습니다. 한 번 더 환불하려면 환불을 새로 시작하세요.",
			"A refund of %s had already been made, and this request moved no new money. For a further one, start a new refund.", amount)
		n.Detail = strings.Join(notes(second(r.RequestedAt), r.Operator, r.Reason), " · ")
	case r.Source == payment.SourceManual:
		n.Tone, n.Text = waiting, l.t("%s을 직접 송금한 환불로 기록했습니다. hanbeon은 돈을 보내지 않았습니다. 아직 송금하지 않았다면 한 번만 송금하세요.",
			"%s is recorded as refunded by hand. hanbeon moved no money. If you have not made that transfer yet, make it once.", amount)
	default:
		n.Text = l.t("%s을 환불했습니다.", "%s has been refunded.", amount)
	}
	return n
}

// afterFailure says what to do about a failed refund. The text starts with a space, or is empty.
func afterFailure(l language, o *payment.Order, r *payment.Refund) string {
	switch {
	case r.RefundID != o.Refunds[len(o.Refunds)-1].RefundID:
		return " " + l.t("그 뒤에 다른 환불이 있었으니, 다시 환불하기 전에 아래 내역을 확인하세요.", "There has been another refund since. Read the figures below before you refund again.")
	case !awaitsRetry(o, r):
		return ""
	case !r.WatchUntil.IsZero():
		return " " + l.t("PG사가 뒤늦게 지급할 수 있으니 아직 다시 환불하거나 송금하지 마세요.", "The gateway could still pay it late, so do not refund again or transfer anything yet.")
	default:
		return " " + l.t("구매자는 아직 돈을 받지 못했으니, 아래 원인을 해결한 뒤 다시 환불하세요.", "The buyer does not have the money, so deal with the cause below and refund again.")
	}
}

// awaitsRetry reports whether the buyer is still waiting for a refund that failed. If the refund's case has
// closed, nothing is owed any more. A refund that the gateway refused at once has no case.
func awaitsRetry(o *payment.Order, r *payment.Refund) bool {
	settled := func(c payment.Case) bool { return c.Kind == payment.CaseRefundFailed && c.Key == r.Ref && !c.IsOpen() }
	return r.Status == payment.RefundFailed && !r.TakenBack() && o.Status().Paid() && !slices.ContainsFunc(o.Cases, settled)
}
