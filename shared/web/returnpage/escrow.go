package returnpage

import (
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/pagekit"
)

var escrowWords = map[payment.EscrowStatus]string{
	payment.EscrowAwaitingDeposit: "입금 후 적용",
	payment.EscrowInProgress:      "적용됨 (결제사가 보관 중)",
	payment.EscrowCancelRequested: "취소 요청됨",
	payment.EscrowConfirmed:       "구매 확정됨",
	payment.EscrowCanceled:        "취소됨",
	payment.EscrowUntracked:       "적용됨",
}

// withEscrow adds what the gateway has said about escrow to the notice of a paid order or of an open account. A gateway
// can approve a payment without the escrow that the buyer asked for, as when the shop has no contract.
func (s Situation) withEscrow(n Notice) Notice {
	o, active := s.Order, s.Order.ActiveAttempt()
	if n.Result == Pending {
		return n
	}
	n.Facts = append(n.Facts, pagekit.Facts("에스크로", escrowWords[o.EscrowStatus(active)])...)

	// An attempt has no details if an operator settled it and the gateway has never shown its payment.
	withheld := checkout.AskedForEscrow(active) && active.Escrow == nil && active.Details != nil
	if !withheld || o.Status() == payment.OrderRefunded {
		return n
	}
	advice := "에스크로가 필요하시면 상점에 문의해 주세요."
	if n.Result == Waiting {
		advice = "에스크로가 필요하시면 입금 전에 상점에 문의해 주세요."
	}
	n.Message = pagekit.Lines("에스크로를 선택하셨지만, 이 결제에는 적용되지 않았습니다. "+advice, n.Message)
	return n.leavingAfterReading()
}
