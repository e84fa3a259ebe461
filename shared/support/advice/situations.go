package advice

import (
	"slices"

	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// hanbeon cannot refuse a cancel in the gateway's console, and it takes a manual refund on trust. If a colleague
// has paid the buyer since the page was opened, either would pay twice. So advice to move money ends with this.
const (
	reloadKorean  = " 취소하거나 환불하기 직전에 이 건을 새로 고치고, 건이 닫혔거나 안내가 바뀌었으면 멈추세요."
	reloadEnglish = " Just before you cancel or refund, reload this case, and stop if it has closed or its advice has changed."
)

// Row is the advice for one situation.
type Row struct {
	Situation record.Situation
	Advice    Text
}

// Situations has the advice for each situation. "The console" in it is always the gateway's own.
var Situations = slices.Concat(paymentSituations, receiptSituations, escrowSituations)

var paymentSituations = []Row{
	{payment.SituationChargeUnknown, Text{
		"구매자에게 청구됐는지 알 수 없습니다. 송금하지 마세요. PG사가 답하면 이 건은 저절로 닫힙니다. 끝내 답하지 않으면 PG사 관리자 화면에서 이 시도의 결제를 찾아 취소한 뒤 처리하세요." + reloadKorean,
		"Nobody knows whether the buyer was charged. Transfer nothing. The case closes by itself when the gateway answers. If it never will, look for this attempt's payment in the gateway's console, cancel it there if it exists, and then resolve the case." + reloadEnglish,
	}},
	{payment.SituationDepositUnknown, Text{
		"닫아야 할 가상계좌가 아직 열려 있을 수 있고, 입금됐는지도 알 수 없습니다. 송금하지 마세요. PG사가 답하면 이 건은 저절로 닫힙니다. 끝내 답하지 않으면 PG사 관리자 화면에서 가상계좌를 취소한 뒤 처리하세요." + reloadKorean,
		"A virtual account may still be open, and nobody knows whether the buyer has deposited. Transfer nothing. The case closes by itself when the gateway settles it. If it never will, cancel the account in the gateway's console, and then resolve the case." + reloadEnglish,
	}},
	{payment.SituationCancelPending, Text{
		"PG사가 우리의 취소 요청을 처리 중이라고 답하고 있습니다. 송금하거나 다시 취소하지 마세요. 취소가 끝나면 이 건은 저절로 닫힙니다. 며칠이 지나도 그대로면 PG사에 문의하세요.",
		"The gateway says that it is still working on our cancel. Transfer nothing, and do not cancel again. The case closes by itself when the cancel is done. If that takes days, ask the gateway.",
	}},
	{payment.SituationReturnUnknown, Text{
		"주문에 쓰이지 않은 돈을 돌려줘야 하는데 PG사가 답하지 않아, 이미 돌려줬는지 알 수 없습니다. PG사가 답하면 hanbeon이 이어서 처리합니다. 끝내 답하지 않으면 PG사 관리자 화면에서 이 시도의 결제를 확인하고, 취소돼 있지 않으면 거기서 취소하세요." + reloadKorean,
		"Money that paid for no order must go back, and the gateway does not answer, so it may have gone back already. hanbeon carries on when the gateway answers. If it never will, look at this attempt's payment in the gateway's console, and cancel it there unless it is cancelled." + reloadEnglish,
	}},
	{payment.SituationReturnInDoubt, Text{
		"주문에 쓰이지 않은 돈이 PG사에 남아 있지만, 앞서 보낸 취소가 뒤늦게 처리되거나 은행이 입금을 취소할 수 있습니다. 아직 송금하지 마세요. PG사 관리자 화면에서 취소하세요. 입금을 취소하려면 구매자의 환불 계좌가 필요합니다. 취소할 수 없으면 기다리세요. 이 안내는 취소 요청 한 시간 뒤, 입금은 사흘 뒤에 바뀝니다." + reloadKorean,
		"The gateway holds money that paid for no order, but an earlier cancel of ours could still arrive, or the bank could still undo the deposit. Transfer nothing yet. Cancel the payment in the gateway's console; for a deposit, you need the buyer's bank account. If you cannot, wait: this advice changes an hour after a cancel, or three days after a deposit." + reloadEnglish,
	}},
	{payment.SituationReturnRefused, Text{
		"주문에 쓰이지 않은 돈이 PG사에 남아 있고, PG사가 취소해 주지 않습니다. PG사 관리자 화면에서 취소하면 이 건은 저절로 닫힙니다. 그럴 수 없으면 먼저 이 건을 처리하고, 그때 표시되는 금액을 송금하세요." + reloadKorean,
		"The gateway holds money that paid for no order, and does not return it. Cancel the payment in the gateway's console, and the case closes by itself. If you cannot, resolve the case first, and only then transfer the sum that is shown." + reloadEnglish,
	}},
	{payment.SituationRefundUnknown, Text{
		"환불이 지급됐는지 알 수 없습니다. 송금하거나 다시 환불하지 마세요. PG사가 답하면 이 건은 저절로 닫힙니다. 그렇지 않으면 PG사 관리자 화면의 취소 내역에 이 환불이 있는지 확인한 뒤 처리하세요.",
		"Nobody knows whether the gateway has paid a refund. Transfer nothing, and make no second refund. The case closes by itself if the gateway settles it. Otherwise find out in the gateway's console whether one of the cancels is this refund.",
	}},
	{payment.SituationRefundDisproved, Text{
		"PG사가 환불한 것으로 처리했지만 PG사에는 그 취소 내역이 없습니다. 구매자는 돈을 받지 못했습니다. 이 건을 처리해 환불 기록을 철회한 뒤 다시 환불하세요.",
		"A refund was recorded as paid by the gateway, but the gateway shows no such cancel, so the buyer does not have the money. Resolve the case to take the refund back, and then refund again.",
	}},
	{payment.SituationRefundMayLand, Text{
		"환불이 실패로 끝났지만 PG사가 뒤늦게 지급할 수 있습니다. 아직 송금하거나 다시 환불하지 마세요. 보통 한 시간 안에 이 안내가 바뀝니다.",
		"A refund has failed, but the gateway could still pay it late. Transfer nothing, and do not refund again yet. This advice usually changes within an hour.",
	}},
	{payment.SituationRefundInSum, Text{
		"PG사의 취소 합계가 실패한 환불 금액보다 더 늘었지만, 어떤 취소 때문인지 PG사가 알려 주지 않습니다. 구매자가 이 환불을 이미 받았을 수 있습니다. PG사 관리자 화면에서 이 결제의 취소 내역을 확인하세요. 금액과 시각이 이 환불과 같은 취소가 있으면 더 지급하지 말고, 이 환불의 두 건을 모두 처리하세요. 없으면 뒤늦은 환불 건을 처리한 뒤 새로 환불하세요.",
		"The gateway's cancelled sum has risen by more than a failed refund, and the gateway does not say by which cancels. So the buyer may already have this refund. Read the payment's cancels in the gateway's console. If one has this refund's amount and time, pay nothing more, and resolve both of the refund's cases. If none has, resolve the late_refund case, and make a new refund.",
	}},
	{payment.SituationRefundOwed, Text{
		"환불이 실패해 구매자가 돈을 받지 못했습니다. 계좌 오류 같은 원인을 고친 뒤 주문에서 다시 환불하세요. 직접 송금하려면 먼저 수동 환불로 기록하세요. 같은 금액을 환불하면 이 건은 저절로 닫힙니다." + reloadKorean,
		"A refund has failed, and the buyer is still owed the money. Fix the cause, such as a wrong account, and refund again under a new id. To pay by transfer, record a manual refund first. A refund of the same amount closes the case." + reloadEnglish,
	}},
	{payment.SituationOverpaid, Text{
		"기록상 구매자가 낸 돈보다 더 많이 돌려받았습니다. 더 송금하거나 환불하지 마세요. 수동 환불 중 실제로 송금하지 않은 것이 있으면 주문에서 그 기록을 철회하세요. 실제로 더 받았다면 구매자와 정리한 뒤 처리하세요.",
		"By the record, the buyer has been given back more than they paid. Transfer and refund nothing more. If a manual refund was never really paid, take it back, which closes the case. If the buyer did get too much, settle that with them, and then resolve the case.",
	}},
	{payment.SituationNothingAtStake, Text{
		"이 시도는 이미 끝났고 움직여야 할 돈도 없지만, 확인용 조회에 PG사가 답하지 않습니다. 결제를 취소하거나 송금하지 마세요. 관리자에게 PG사 키 확인을 요청하세요. PG사가 답하면 이 건은 저절로 닫힙니다.",
		"The attempt is settled and no money needs to move, but routine look-ups get no answer. Cancel nothing, and transfer nothing. Have your administrator check the gateway's keys. The case closes by itself when the gateway answers.",
	}},

	{record.Situation(payment.CaseBalanceMismatch), Text{
		"PG사가 보여 주는 금액을 우리 기록으로 설명할 수 없습니다. 원인을 알기 전에는 송금하거나 취소하지 마세요. 주문의 타임라인을 PG사 관리자 화면과 비교하세요.",
		"Our record cannot explain what the gateway shows. Move no money until you know why. Compare the order's timeline with the gateway's console.",
	}},
	{record.Situation(payment.CaseAuditDifference), Text{
		"PG사의 거래 내역이 우리 기록과 다르고, 조회로도 설명되지 않습니다. 주문의 타임라인을 PG사 관리자 화면과 비교하세요. 대사를 다시 실행해 차이가 없으면 저절로 닫힙니다.",
		"The gateway's list differs from our record, and a look-up does not explain it. Compare the order's timeline with the gateway's console. An audit that finds no difference closes the case.",
	}},
	{record.Situation(payment.CaseUnrecordedPayment), Text{
		"PG사에는 이 주문의 결제가 있는데 우리 기록에는 없습니다. 상품을 보내거나 PG사 관리자 화면에서 환불하고, 주문을 취소한 뒤 처리하세요.",
		"The gateway lists a charge that the order has no record of, as after a restore. Deliver the goods or refund in the gateway's console, and cancel the order before you resolve the case.",
	}},
	{record.Situation(payment.CaseLateRefund), Text{
		"끝난 것으로 처리한 환불이 뒤늦게 지급됐습니다. 기록에는 이미 반영됐습니다. 주문의 환불 내역을 확인하세요. 그 사이 같은 금액을 다시 환불했다면 구매자가 두 번 받은 것입니다. 그것이 아직 송금하지 않은 수동 환불이라면 그 기록을 철회하세요. 처리할 때까지 이 주문은 환불할 수 없습니다.",
		"A refund was paid after it had ended, and the record includes it. Look at the order's refunds: if the same amount was refunded again meanwhile, the buyer got both. If that was a manual refund which you have not transferred yet, take it back. Further refunds wait until you resolve the case.",
	}},
	{record.Situation(payment.CaseShortRefund), Text{
		"전액 환불하기 직전에 PG사 관리자 화면에서 일부가 먼저 취소됐습니다. 구매자는 전액을 돌려받았습니다. 쇼핑몰 장부에 두 번 잡히지 않았는지 확인하세요.",
		"A cancel in the gateway's console took part of the money just before a full refund. The buyer has all of it back. Check that your shop has not counted it twice.",
	}},
	{record.Situation(payment.CaseRefundBounced), Text{
		"환불금이 구매자의 계좌에 들어가지 않았습니다. 구매자에게 올바른 계좌를 받아 PG사에 재송금을 요청하세요. 다시 환불하거나 직접 송금하지 마세요. 돈이 들어간 것을 확인한 뒤에만 이 건을 닫으세요.",
		"A refund did not reach the buyer's bank account. Get a working account from the buyer, and ask the gateway to send the money again. Make no second refund, and transfer nothing. Close the case only once the money has arrived.",
	}},
	{record.Situation(payment.CaseForeignPayment), Text{
		"구매자가 다른 시스템의 결제 키를 보냈습니다. 그 결제는 건드리지 않았습니다. 그 시스템에서 의도된 결제인지 확인하세요.",
		"The buyer sent another system's payment key. That payment was left alone. Check in that system whether it was meant.",
	}},
	{record.Situation(payment.CaseTaxFreeMismatch), Text{
		"결제는 정상이지만 승인된 면세 금액이 주문과 다릅니다. 세무 자료를 바로잡거나 환불하세요.",
		"The payment is good, but it was approved with another tax-free part than the order's. Correct the tax records, or refund it.",
	}},
	{record.Situation(payment.CaseCardAccount), Text{
		"지금 설정된 키가 이 카드를 등록한 가맹점 계정의 것인지 확인되지 않아 청구하지 않았습니다. 관리자에게 그 계정의 키를 다시 설정해 달라고 하세요. 그러면 이 건은 저절로 닫힙니다. 키만 재발급한 것이고 같은 계정으로 처리하는 선택지가 있다면, 확인 건 하나를 그렇게 처리하세요. 키에 대해 확인된 내용은 `hanbeon accounts`로 볼 수 있고, 잘못 처리한 것도 취소할 수 있습니다. 이 건을 닫기만 해서는 청구되지 않습니다. 이 건을 닫기만 했거나 다른 계정임이 확인되었다면, 14일째에 카드는 사용할 수 없게 되고 쇼핑몰에 알립니다.",
		"A saved card was not charged, because no configured keys are known to be of its merchant account. Ask your administrator to set that account's keys again, and the case closes by itself. If the case offers it and the keys were only rotated, resolve one case as the same account. `hanbeon accounts` shows what is known of the keys, and takes a wrong finding back. Only closing the case does not get the card charged. If you only close it, or the keys are shown to be of another account, the card fails after 14 days, and your shop gets an event.",
	}},
	{record.Situation(payment.CaseKeyNotDeleted), Text{
		"카드를 삭제한 지 일주일이 지났지만 PG사에서 빌링키가 삭제됐는지 확인되지 않았습니다. 이 카드로는 청구하지 않으며, 삭제는 계속 요청합니다. 카드를 등록한 가맹점 계정의 키를 다시 설정하면 이 건은 저절로 닫힙니다. 그 계정을 해지했거나 PG사가 삭제를 확인해 주었다면 이 건을 닫으세요.",
		"A card was deleted a week ago, and its merchant account has not confirmed that the billing key is deleted. The card is never charged, and the deletion is still retried. Set that account's keys again, and the case closes by itself. Close it yourself only if the account is closed, or the gateway's support has confirmed the deletion.",
	}},
	{record.Situation(billing.CaseNoticeUndelivered), Text{
		"무료 기간이 끝나거나 금액이 오른다는 사전 안내를 쇼핑몰이 받지 않아, 회원이 곧 있을 청구를 모를 수 있습니다. 청구는 예정대로 진행됩니다. 쇼핑몰의 알림 수신 주소를 고치면 이 건은 저절로 닫힙니다. 청구일 전에 고치지 못하면 회원에게 직접 안내한 뒤 이 건을 닫거나, 무료 기간을 늘리거나, 정기결제를 해지하세요. 이미 청구됐다면 회원에게 알리고 원하면 환불하세요.",
		"Your shop has not accepted the notice that a member's free time ends or their price rises, so the member may not expect the charge. The charge goes ahead on its date. Fix your receiver, and the case closes by itself. If you cannot fix it before that date, tell the member yourself and close the case, or give free time, or cancel the subscription. If the date has passed, tell the member, and refund them if they ask.",
	}},
	{record.Situation(billing.CaseRiseLapsed), Text{
		"7일 전 안내와 30일 이내 동의를 모두 갖춘 회차가 없어 금액 인상을 취소했습니다. 회원에게는 계속 예전 금액을 청구합니다. 인상하려면 회원의 동의를 다시 받아 금액을 변경한 뒤 이 건을 닫으세요.",
		"A price rise was dropped, because no renewal had both seven days of notice and a consent from the 30 days before it. The member goes on paying the old price. To raise it, take the member's consent again and send the change again. Then close the case.",
	}},
	{record.Situation(billing.CaseImportKeyRefused), Text{
		"가져온 카드의 키를 PG사가 거절했고, 이 가맹점 계정에서는 가져온 키로 결제된 적이 아직 없습니다. 가져오기가 잘못됐을 수 있어 회원에게는 카드 오류를 알리지 않았습니다. 빌링키를 발급한 가맹점 계정의 키가 설정되어 있는지, 파일의 customerKey가 정확한지 관리자에게 확인해 달라고 하세요. 잘못된 파일은 `hanbeon import --replace-keys`로 바로잡습니다. 카드를 삭제하면 PG사의 빌링키도 삭제되니 삭제하지 마세요. 이 카드나 다른 가져온 카드가 결제되면 다음 시도 때 이 건은 저절로 닫힙니다.",
		"The gateway refused the keys of an imported card, and no imported key has paid at this account yet. So the import may be wrong, and the member has not been told that the card failed. Ask your administrator to check that the stack has the keys of the merchant account that issued the billing keys, and that the file had each exact customerKey. `hanbeon import --replace-keys` corrects a wrong file. Do not delete the card, because that deletes its key at the gateway. The case closes by itself at the next try after this card or any other imported card has paid.",
	}},
	{record.Situation(payment.CaseMissedPeriods), Text{
		"장애 때문에 이 정기결제의 지난 회차를 청구하지 못했고, 이번 회차만 청구합니다. 지난 회차를 받으려면 구매자에게 알린 뒤 별도 주문으로 결제받으세요.",
		"An outage kept earlier periods of a subscription from being charged, and only the present one will be. To collect them, tell the buyer, and make an order of your own.",
	}},
	{record.Situation(record.CaseUndeliveredEvent), Text{
		"쇼핑몰이 사흘 동안 주문의 알림을 받지 않았습니다. 상품이 나가지 않았을 수 있습니다. 쇼핑몰을 고친 뒤 주문에서 알림을 다시 보내면 닫힙니다.",
		"Your shop has refused an order's event for three days, so goods may not have gone out. Fix the receiver and resend the order's events, which closes the case.",
	}},
	{billing.SituationEventRetried, Text{
		"쇼핑몰이 사흘 동안 알림을 받지 않았습니다. 쇼핑몰이 카드나 정기결제의 바뀐 상태를 모르고 있을 수 있습니다. 알림은 한 시간마다 계속 다시 보내며, 쇼핑몰을 고치면 이 건은 저절로 닫힙니다.",
		"Your shop has refused an event of a card or a subscription for three days, so it may not know its present state. The event is still retried every hour. Fix the receiver, and the case closes by itself.",
	}},
}
