package console

import (
	"strconv"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/approval"
)

// requestPath returns the path of a request's page. The number lets the page say so if a later request has replaced it.
func requestPath(r *approval.Request) string {
	return withQuery("/orders/"+r.OrderNo+"/approval", "number", strconv.Itoa(r.Number))
}

func (l language) requestKind(r *approval.Request) string {
	switch {
	case r.Terms.Case != 0:
		return l.t("확인 필요 건을 직접 송금으로 처리", "Resolve a case as paid by hand")
	case r.Terms.Manual:
		return l.t("직접 송금하는 환불", "A refund by hand")
	default:
		return l.t("PG사를 통한 환불", "A refund through the gateway")
	}
}

// requestBadge is never green, because the refund of an approved request can still fail.
func (l language) requestBadge(r *approval.Request) badge {
	switch {
	case r.Waiting():
		return badge{waiting, l.t("승인 대기", "Awaiting approval")}
	case r.Status == approval.Approved:
		return badge{plain, l.t("승인됨", "Approved")}
	case r.Status == approval.Rejected:
		return badge{bad, l.t("반려됨", "Rejected")}
	case r.Status == approval.Withdrawn:
		return badge{plain, l.t("요청 취소됨", "Withdrawn")}
	default:
		return badge{bad, l.t("승인할 수 없음", "Lapsed")}
	}
}

var obstacleWords = map[approval.Obstacle]translation{
	approval.Expired:       {"기한 안에 승인되지 않았습니다.", "Nobody approved it in time."},
	approval.OrderChanged:  {"요청한 뒤에 이 주문의 환불 내역이나 확인 필요 건이 바뀌었습니다.", "The order's refunds or its case have changed since."},
	approval.RequesterGone: {"요청한 직원에게 환불 권한이 없어졌습니다.", "The member who asked has lost the right to refund."},
	approval.Restored:      {"백업에서 복구하기 전의 요청입니다.", "It is from before a restore from a backup."},
}

// requestNotice describes a request that has not been approved.
func (l language) requestNotice(r *approval.Request) *notice {
	n, amount := &notice{Tone: l.requestBadge(r).Tone, Detail: r.Note}, l.won(r.Terms.Amount)
	switch {
	case r.Waiting():
		n.Text = l.t("%[2]s 님이 요청한 %[1]s 환불이 다른 직원의 승인을 기다립니다. 아직 환불되지 않았습니다.",
			"A refund of %s that %s asked for awaits a second member's approval. It has not been made.", amount, r.RequestedBy)
		if r.Terms.Manual {
			n.Text += " " + l.t("승인되기 전에는 송금하지 마세요.", "Transfer nothing until it is approved.")
		}
		return n
	case r.Status == approval.Rejected:
		n.Text = l.t("%[2]s 님이 %[1]s 환불 요청을 반려했습니다.", "The request for a refund of %s was rejected by %s.", amount, r.DecidedBy)
	case r.Status == approval.Withdrawn:
		n.Text = l.t("%[2]s 님이 %[1]s 환불 요청을 취소했습니다.", "The request for a refund of %s was withdrawn by %s.", amount, r.DecidedBy)
	default:
		n.Text = l.t("%s 환불 요청은 승인할 수 없습니다.", "The request for a refund of %s can no longer be approved.", amount) + " " + l.translate(obstacleWords[r.Obstacle])
	}
	n.Text += " " + l.t("이 요청으로 나간 돈은 없습니다.", "This request moved no money.")
	if r.Terms.Manual {
		n.Text += " " + l.t("송금하지 마세요.", "Transfer nothing for it.")
	}
	return n
}

// approvedNotice says what became of an approved request's refund.
func (l language) approvedNotice(r *approval.Request, o *payment.Order) *notice {
	if refund := o.Refund(r.Terms.RefundID); !r.Terms.Manual || refund != nil && refund.TakenBack() {
		return refundNotice(l, o, r.Terms.RefundID, false)
	}
	return &notice{Tone: waiting, Text: l.t("승인되어 %[1]s을 직접 송금하는 것으로 기록했습니다. hanbeon은 돈을 보내지 않습니다. 아직 송금하지 않았다면 요청한 %[2]s 님이 한 번만 송금하세요.",
		"Approved: %s is recorded as paid by hand. hanbeon moves no money. Unless the transfer has been made, %s, who asked, must make it, once.", l.won(r.Terms.Amount), r.RequestedBy)}
}
