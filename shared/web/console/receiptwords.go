package console

import (
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/payment"
)

var receiptAndEscrowWords = map[any]translation{
	payment.CashReceiptPersonal:     {"소득공제", "Personal"},
	payment.CashReceiptBusiness:     {"지출증빙", "Business"},
	payment.CashReceiptUnidentified: {"자진발급", "Unidentified buyer"},

	payment.ReceiptPending:  {"국세청 확인 중", "Awaiting the tax office"},
	payment.ReceiptIssued:   {"발급 완료", "Issued"},
	payment.ReceiptFailed:   {"발급 실패", "Failed"},
	payment.ReceiptCanceled: {"취소됨", "Cancelled"},

	payment.IssuedByHanbeon: {"hanbeon (결제 후 요청)", "hanbeon, on request"},
	payment.IssuedByGateway: {"PG사 (결제할 때)", "The gateway, with the payment"},

	payment.EscrowAwaitingDeposit: {"입금 대기", "Awaiting deposit"},
	payment.EscrowInProgress:      {"구매 확정 전", "Not confirmed yet"},
	payment.EscrowCancelRequested: {"구매 취소 요청", "Cancel requested"},
	payment.EscrowConfirmed:       {"구매 확정", "Purchase confirmed"},
	payment.EscrowCanceled:        {"취소됨", "Cancelled"},
	payment.EscrowUntracked:       {"PG사에서 확인", "See the gateway"},

	payment.WaitEscrow:  {"에스크로의 구매 확정을 기다립니다.", "The buyer has yet to confirm the purchase in escrow."},
	payment.WaitReceipt: {"PG사의 현금영수증이 새로 생기거나 바뀌는지 한동안 자동으로 확인합니다.", "For a while, hanbeon checks whether a cash receipt of the gateway appears or changes."},

	payment.EventCashReceiptIssued:     {"현금영수증 발급 완료", "The cash receipt was issued"},
	payment.EventCashReceiptFailed:     {"현금영수증 발급 실패", "The cash receipt failed"},
	payment.EventEscrowConfirmed:       {"에스크로 구매 확정", "The purchase in escrow was confirmed"},
	payment.EventEscrowCancelRequested: {"구매자가 에스크로 구매 취소를 요청함", "The buyer asked to cancel the purchase in escrow"},

	actor.ActionIssueReceipt:     {"현금영수증 발급 요청", "Asked for a cash receipt"},
	actor.ActionCancelReceipt:    {"현금영수증 취소 요청", "Asked to cancel a cash receipt"},
	actor.ActionRegisterDelivery: {"배송 등록", "Registered a delivery"},

	payment.CaseReceiptUnknown:              {"처리됐는지 알 수 없는 현금영수증", "A cash receipt with an unknown outcome"},
	payment.CaseReceiptFailed:               {"거절된 현금영수증", "A cash receipt that was rejected"},
	payment.CaseReceiptTooLarge:             {"취소하거나 줄여야 할 현금영수증", "A cash receipt that must be cancelled or reduced"},
	payment.CaseReceiptTooSmall:             {"받은 돈보다 적은 현금영수증", "A cash receipt for less than was paid"},
	payment.SituationGatewayReceiptTooLarge: {"PG사에서 줄여야 할 현금영수증", "A cash receipt that must be reduced at the gateway"},
	payment.CaseEscrowCancelRequested:       {"구매자의 에스크로 취소 요청", "A buyer's request to cancel an escrow"},
	payment.SituationEscrowRefundedByHand:   {"직접 송금으로 환불한 뒤에도 남아 있는 에스크로", "An escrow that remains after a manual refund"},
	payment.CaseEscrowUndelivered:           {"배송이 등록되지 않은 에스크로", "An escrow with no delivery"},

	payment.FindingDone:    {"처리됐습니다: PG사에 그 발급·취소 내역이 있습니다", "Done: the gateway shows that issue or cancel"},
	payment.FindingNotDone: {"처리되지 않았습니다: PG사에 그 발급·취소 내역이 없습니다", "Not done: the gateway does not show that issue or cancel"},

	apperr.CodeNotCash:             {"현금영수증은 계좌이체나 가상계좌로 받은 돈이 남아 있는 주문에만 발급할 수 있습니다.", "A cash receipt is only for an order that still holds a bank transfer or a deposit."},
	apperr.CodeReceiptExists:       {"이미 현금영수증이 있거나 앞선 영수증의 취소가 끝나지 않아, 새로 발급하지 않았습니다.", "The order has a cash receipt, or an earlier one is not cancelled yet, so none was issued."},
	apperr.CodeReceiptRefused:      {"현금영수증이 발급되지 않았습니다. 아래 사유를 확인하세요.", "The cash receipt was not issued. The reason is below."},
	apperr.CodeTooManyReceipts:     {"이 주문은 현금영수증 요청 횟수를 다 썼습니다. PG사 관리자 화면에서 발급하세요.", "The order has had too many requests for a cash receipt. Issue this one in the gateway's console."},
	apperr.CodeNotEscrow:           {"에스크로 결제가 아니라서 배송을 등록할 필요가 없습니다.", "The order has no payment in escrow, so it needs no delivery registered."},
	apperr.CodeEscrowState:         {"에스크로의 지금 상태에서는 배송을 등록하거나 고칠 수 없습니다.", "The escrow's present state does not allow a delivery to be registered or corrected."},
	apperr.CodeEscrowForbidsRefund: {"에스크로 결제는 구매 확정 전에는 전액만 환불할 수 있습니다. 환불하지 않았습니다.", "Until the buyer confirms a purchase in escrow, it can only be refunded in full. Nothing was refunded."},
	apperr.CodeRegisterAtGateway:   {"이 에스크로의 배송은 PG사 관리자 화면에서 등록하세요.", "Register this escrow's delivery in the gateway's console."},
	apperr.CodeDeliveryRefused:     {"PG사가 배송 정보를 거절했습니다. 아래 사유를 확인하세요.", "The gateway has refused the delivery. The reason is below."},
}
