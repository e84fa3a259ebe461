package advice

import (
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

var receiptSituations = []Row{
	{record.Situation(payment.CaseReceiptUnknown), Text{
		"현금영수증의 발급이나 취소가 처리됐는지 알 수 없습니다. 영수증을 새로 발급하거나 취소하지 마세요. PG사 관리자 화면의 현금영수증 내역에서 이 건에 적힌 영수증 주문번호를 찾으세요. 결제의 주문번호와는 다릅니다. 그 금액의 발급이나 취소가 있고 실패로 표시되지 않았으면 처리된 것이고, 없거나 실패했으면 처리되지 않은 것입니다.",
		"Nobody knows whether a cash receipt was issued or cancelled. Issue and cancel nothing. In the gateway's console, search the cash receipts for the order id that this case names, which is not the payment's own. If the issue or the cancel of that amount is there and has not failed, the finding is done. Otherwise it is not_done.",
	}},
	{record.Situation(payment.CaseReceiptFailed), Text{
		"현금영수증이 거절돼 이 결제에는 유효한 영수증이 없습니다. 주문에서 사유를 확인하세요. 번호가 틀렸다면 구매자에게 올바른 번호를 받고, 가맹점 등록 문제라면 PG사에 문의한 뒤 다시 발급하세요. 다시 발급하면 이 건은 저절로 닫힙니다. 영수증이 필요 없거나 다른 곳에서 발급했을 때만 이 건을 직접 닫으세요.",
		"A cash receipt was rejected, so the payment has no valid receipt. Read the reason on the order. If the number was wrong, get the right one from the buyer. If your shop is not registered for receipts, ask the gateway. Then issue the receipt again, which closes the case. Close it yourself only if no receipt is needed, or you have issued one elsewhere.",
	}},
	{record.Situation(payment.CaseReceiptTooLarge), Text{
		"hanbeon이 발급한 현금영수증을 취소하거나 줄여야 하는데 hanbeon이 하지 못했습니다. PG사 관리자 화면의 현금영수증 내역에서 이 건에 적힌 영수증 주문번호를 찾아, 적힌 금액 중 아직 취소되지 않은 만큼을 취소한 뒤 처리된 것으로 기록하세요. 영수증만 취소하고 결제는 취소하지 마세요. PG사가 거절한 원인을 해결했다면 처리되지 않은 것으로 기록하세요. hanbeon이 다시 취소합니다.",
		"A cash receipt that hanbeon issued must be cancelled or reduced, and hanbeon cannot do that. In the gateway's console, search the cash receipts for the order id that this case names. Cancel the amount that the case names, less any part of it that is cancelled already, and resolve the case as done. Cancel only the receipt, never the payment. If you have instead fixed why the gateway refused, choose not_done, and hanbeon tries again.",
	}},
	{payment.SituationGatewayReceiptTooLarge, Text{
		"PG사가 결제 때 발급한 현금영수증의 금액이 지금 남은 결제 금액보다 큽니다. 직접 송금한 환불은 영수증을 줄이지 않고, hanbeon은 이 영수증을 취소할 수 없습니다. PG사 관리자 화면에서 이 결제의 현금영수증을 차액만큼 취소하세요. 결제를 취소하면 구매자가 돈을 두 번 받으니 영수증만 취소하세요. PG사 조회에 취소가 보이면 이 건은 저절로 닫힙니다. 취소했는데도 닫히지 않으면 직접 닫으세요.",
		"The cash receipt that the gateway issued with the payment is for more than your shop still holds. A manual refund does not reduce it, and hanbeon cannot cancel it. In the gateway's console, cancel the difference on this payment's cash receipt. Cancel only the receipt: a cancel of the payment would pay the buyer twice. The case closes by itself once a look-up shows the cancel. If none does, close the case yourself.",
	}},
	{record.Situation(payment.CaseReceiptTooSmall), Text{
		"현금영수증의 금액이 지금 남은 결제 금액보다 적고, hanbeon이 다시 발급하지 못했습니다. 환불 기록을 철회한 뒤에 생길 수 있습니다. 구매자에게 알리고 번호를 받은 뒤, 주문에 유효한 영수증이 있으면 취소하고 새로 발급하세요. 그러면 이 건은 저절로 닫힙니다. PG사 관리자 화면에서 차액만 발급했다면 이 건을 직접 닫으세요.",
		"A cash receipt is for less than your shop holds, as after a refund was taken back, and hanbeon cannot issue it again. Tell the buyer, and get their number. Then cancel the order's receipt if it has a valid one, and issue a new one, which closes the case. If you issue only the difference in the gateway's console, close the case yourself.",
	}},
}

var escrowSituations = []Row{
	{record.Situation(payment.CaseEscrowCancelRequested), Text{
		"구매자가 PG사에 에스크로 구매 취소를 요청했습니다. 아직 보내지 않은 상품은 보내지 마세요. 동의하면 주문에서 전액 환불하고, 동의하지 않으면 PG사 관리자 화면에서 요청에 답하세요. 돈은 PG사에 있으니 직접 송금하지 마세요. 요청이 끝나면 이 건은 저절로 닫힙니다." + reloadKorean,
		"The buyer has asked the gateway to cancel a purchase in escrow. Ship nothing more. If you agree, refund the order in full. If you do not, answer the request in the gateway's console. The gateway has the money, so transfer nothing. The case closes by itself when the request ends." + reloadEnglish,
	}},
	{record.Situation(payment.CaseEscrowUndelivered), Text{
		"에스크로 결제 후 일주일이 지났지만 배송이 등록되지 않았습니다. 등록하기 전에는 PG사가 대금을 지급하지 않습니다. 상품을 보냈다면 주문에서 택배사와 운송장 번호를 등록하고, 보내지 않을 주문이면 전액 환불하세요. 어느 쪽이든 이 건은 저절로 닫힙니다.",
		"A payment has been in escrow for a week with no delivery registered, and the gateway pays nothing out until it has one. If you have shipped, register the courier and the tracking number. If you will not ship, refund the order in full. Either closes the case.",
	}},
	{payment.SituationEscrowRefundedByHand, Text{
		"이 결제의 일부나 전부를 직접 송금으로 환불했는데, PG사는 결제 금액 전부를 아직 에스크로로 보관하고 있습니다. PG사 관리자 화면에서 결제를 취소하지 마세요. 전액만 취소되므로 구매자가 그 환불을 두 번 받습니다. 구매를 취소하려면 송금한 돈을 구매자에게 돌려받고, 재무 역할의 직원이 그 환불 기록을 철회한 뒤, 주문에서 전액 환불하세요. 구매자가 상품을 그대로 받는다면 취소 요청은 PG사 관리자 화면에서 거절하고 배송을 등록하세요. 어느 쪽이든 이 건은 저절로 닫힙니다.",
		"Your shop has refunded a part or all of this payment by its own transfer, and the gateway still keeps the whole payment in escrow. Cancel nothing in the gateway's console: it can only cancel the whole, so the buyer would get that refund twice. To end the purchase, get your transfer back from the buyer, have finance take the manual refund back, and then refund the order in full. If the buyer keeps the goods, refuse any request to cancel in the gateway's console, and register the delivery. Either closes the case.",
	}},
}
