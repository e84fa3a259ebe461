package console

import (
	"hanbeon/shared/payments/payment"
)

// escrowLimit says that the order's escrow allows only a full refund. It is empty if nothing is known to forbid a part.
func (l language) escrowLimit(o *payment.Order) string {
	switch a := o.ActiveAttempt(); {
	case a == nil:
		return ""
	case o.FollowsEscrow(a):
		return l.t("에스크로 결제입니다. 구매자가 구매를 확정하기 전에는 전액만 환불할 수 있고, 일부 환불은 거절됩니다.",
			"The payment is in escrow. Until the buyer confirms the purchase it can only be refunded in full, and a part is refused.")
	case o.EscrowStatus(a) == payment.EscrowUntracked:
		return l.t("에스크로 결제입니다. 구매자가 아직 구매를 확정하지 않았다면 PG사가 일부 환불을 거절할 수 있습니다.",
			"The payment is in escrow. Unless the buyer has confirmed the purchase, the gateway may refuse to refund a part.")
	default:
		return ""
	}
}

// receiptAfterRefund says what a refund does to the order's cash receipt. It is empty if there is no valid receipt.
func (l language) receiptAfterRefund(o *payment.Order, manual bool) string {
	switch r := o.Receipt(); {
	case r == nil || !r.Status.Valid():
		return ""
	case r.IssuedBy() == payment.IssuedByHanbeon:
		return l.t("현금영수증은 환불한 만큼 hanbeon이 자동으로 취소하고, 하지 못하면 확인 필요 건이 열립니다. 따로 취소하지 마세요.",
			"hanbeon reduces the cash receipt by the refund automatically, and opens a case if it cannot. Do not cancel it yourself.")
	case manual:
		return l.t("직접 송금한 환불은 PG사가 발급한 현금영수증을 줄이지 않습니다. PG사 관리자 화면에서 영수증을 줄이라는 확인 필요 건이 열립니다.",
			"A refund by hand does not reduce the cash receipt that the gateway issued. A case will ask you to reduce it in the gateway's console.")
	default:
		return l.t("PG사를 거친 환불이면 PG사가 현금영수증도 그만큼 줄입니다.", "With a refund through the gateway, the gateway reduces its cash receipt too.")
	}
}
