package console

import (
	"hanbeon/shared/payments/payment"
)

// escrowLimit says which refunds the order's escrow allows. It is empty if nothing is known to forbid a refund.
func (l language) escrowLimit(o *payment.Order) string {
	switch a := o.ActiveAttempt(); {
	case a == nil:
		return ""
	case o.FollowsEscrow(a) && o.RefundedByHand(a) > 0:
		return l.escrowAfterManualRefund()
	case o.FollowsEscrow(a):
		return l.t("에스크로 결제입니다. 구매자가 구매를 확정하기 전에는 전액만 환불할 수 있고, 일부 환불은 거절됩니다.",
			"The payment is in escrow. Until the buyer confirms the purchase it can only be refunded in full, and a part is refused.")
	case o.EscrowStatus(a) == payment.EscrowUntracked:
		return l.t("에스크로 결제입니다. 구매자가 구매를 확정하기 전에는 전액만 환불할 수 있습니다. 확정한 뒤에 환불이 거절되면, 직접 송금하고 여기에 기록하세요.",
			"The payment is in escrow. Until the buyer confirms the purchase it can only be refunded in full. If a refund is refused after that, transfer the money yourself and record it here.")
	default:
		return ""
	}
}

// escrowAfterManualRefund says why an escrow can no longer simply be refunded.
func (l language) escrowAfterManualRefund() string {
	return l.t("직접 송금한 환불이 있는 에스크로입니다. 구매 확정 전에는 전액만 취소되므로, PG사에서 취소하면 구매자가 그 돈을 두 번 받습니다. 취소하려면 먼저 송금한 돈을 돌려받고 그 환불 기록을 철회하세요.",
		"This escrow has a manual refund. Until the buyer confirms the purchase, the gateway can only cancel the whole payment, and the buyer would get that refund twice. To cancel, first get your transfer back and take the manual refund back.")
}

// manualRefundInEscrow warns against a manual refund while the gateway may keep the money. It is empty otherwise.
func (l language) manualRefundInEscrow(o *payment.Order) string {
	if a := o.ActiveAttempt(); a == nil || !o.EscrowStatus(a).MayKeepMoney() {
		return ""
	}
	return l.t("에스크로 결제입니다. 구매 확정 전에 직접 송금해도 PG사는 전액을 그대로 보관하므로, 그 뒤에 구매가 취소되면 구매자가 그 돈을 두 번 받습니다. 아직 송금하지 않았다면 구매 확정을 기다리거나, PG사를 거쳐 전액 환불하세요.",
		"The payment is in escrow. If you transfer money before the buyer confirms the purchase, the gateway still keeps the whole payment, so a later cancel pays the buyer twice. Unless you have made the transfer, wait for the confirmation, or refund in full through the gateway.")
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
