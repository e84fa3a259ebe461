package console

import (
	"hanbeon/shared/payments/payment"
)

// escrowView is the escrow's card on an order's page.
type escrowView struct {
	*payment.Escrow
	// Status takes the ledger into account, unlike the stored status that this field shadows.
	Status payment.EscrowStatus
	// NextStep says what staff must do, or wait for.
	NextStep string
	// DeliveryPath is set while a delivery can be registered or corrected.
	DeliveryPath string
}

// escrowOf returns nil unless the payment that holds the order is in escrow.
func escrowOf(l language, o *payment.Order) *escrowView {
	a := o.ActiveAttempt()
	if a == nil || a.Escrow == nil {
		return nil
	}
	v := &escrowView{Escrow: a.Escrow, Status: o.EscrowStatus(a)}
	v.NextStep = v.nextStep(l)
	if o.CheckTakesDelivery() == nil {
		v.DeliveryPath = orderPath(o) + "/delivery"
	}
	if v.Status == payment.EscrowCancelRequested && o.RefundedByHand(a) > 0 {
		v.NextStep = l.escrowAfterManualRefund()
	}
	return v
}

func (v *escrowView) nextStep(l language) string {
	switch v.Status {
	case payment.EscrowAwaitingDeposit:
		return l.t("아직 입금되지 않았습니다. 입금된 뒤에 상품을 보내세요.", "There is no deposit yet. Ship only after it has arrived.")
	case payment.EscrowUntracked:
		return l.t("hanbeon은 이 에스크로의 상태를 알 수 없습니다. 상품을 보낸 뒤 PG사 관리자 화면에서 배송을 등록하고, 구매 확정도 거기서 확인하세요. 등록하기 전에는 대금이 지급되지 않습니다.",
			"hanbeon cannot see this escrow. Once you have shipped, register the delivery in the gateway's console, which also shows the buyer's confirmation. Nothing is paid out until the delivery is registered.")
	case payment.EscrowCancelRequested:
		return l.t("구매자가 취소를 요청했습니다. 상품을 보내지 마세요. 동의하면 전액 환불하고, 아니면 PG사 관리자 화면에서 답하세요.",
			"The buyer has asked to cancel. Do not ship. If you agree, refund the order in full. Otherwise answer in the gateway's console.")
	case payment.EscrowConfirmed:
		return l.t("구매가 확정돼 PG사가 대금을 지급합니다. 할 일은 없습니다.", "The purchase is confirmed, so the gateway pays the money out. There is nothing to do.")
	case payment.EscrowCanceled:
		return l.t("에스크로가 취소됐습니다. 상품을 보내지 마세요.", "The escrow is cancelled. Do not ship.")
	case payment.EscrowInProgress:
	}
	if v.RegisteredAt.IsZero() {
		return l.t("상품을 보낸 뒤 배송을 등록하세요. 등록하기 전에는 대금이 지급되지 않습니다.", "Once you have shipped, register the delivery. Nothing is paid out until then.")
	}
	return l.t("배송이 등록됐습니다. 구매자가 구매를 확정하거나 확정 기한이 지나면 대금이 지급됩니다.",
		"The delivery is registered. The money is paid out once the buyer confirms the purchase, or lets the time for that pass.")
}

// afterDelivery names the parcel that is stored now, which a colleague may have corrected since.
func (v *escrowView) afterDelivery(l language) *notice {
	if v == nil || v.Delivery == nil {
		return nil
	}
	return &notice{Tone: good, Text: l.t("배송이 등록돼 있습니다: %s %s", "The delivery is registered as %s %s.", v.Delivery.CourierName(), v.Delivery.TrackingNumber)}
}
