// Package advice puts the assessment of a case into words. The API, the console and the command line
// all take their advice from here, so they cannot disagree.
package advice

import (
	"strings"

	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// Text is one piece of advice, for the console in Korean and for everything else in English.
type Text struct{ Korean, English string }

// For says what has happened in a situation, and what to do about it.
func For(situation record.Situation) Text {
	for _, row := range Situations {
		if row.Situation == situation {
			return row.Advice
		}
	}
	return Text{}
}

// OnOption says what choosing an option will do.
func OnOption(option record.Option) Text {
	for _, row := range effects {
		if row.Effect == option.Effect {
			sum := strings.NewReplacer("{sum}", option.Transfer.Grouped())
			return Text{sum.Replace(row.Text.Korean), sum.Replace(row.Text.English)}
		}
	}
	return Text{}
}

// effects has the words for each effect of a finding. {sum} is the sum to transfer.
var effects = []struct {
	Effect record.Effect
	Text   Text
}{
	{record.EffectClosesCase, Text{
		"이 건만 닫습니다. 돈은 움직이지 않습니다.",
		"Closes the case. No money moves.",
	}},
	{payment.EffectEndsAttempt, Text{
		"이 시도를 결제되지 않은 것으로 끝냅니다. PG사에는 계속 조회하며, 나중에 돈이 확인되면 돌려줍니다. 송금하지 마세요.",
		"Ends the attempt unpaid. hanbeon keeps asking the gateway, and returns any money that shows up later. Transfer nothing.",
	}},
	{payment.EffectRecordsReturn, Text{
		"PG사가 돈을 돌려준 것으로 기록합니다. 송금하지 마세요. 나중에 PG사에 돈이 남아 있는 것으로 확인되면 기록을 바로잡고 다시 취소합니다.",
		"Records that the gateway has returned the money. Transfer nothing. If the gateway later shows that it still holds the money, hanbeon corrects the record and cancels again.",
	}},
	{payment.EffectRecordsTransfer, Text{
		"{sum}원을 직접 송금하는 것으로 기록하고, PG사에 대한 취소 요청을 멈춥니다. hanbeon은 돈을 보내지 않습니다. 처리한 뒤에 표시되는 금액을 한 번만 송금하고, 그 뒤에는 PG사에서 취소하지 마세요.",
		"Records {sum} won as paid by your own transfer, and stops hanbeon's cancels. hanbeon sends no money. Afterwards, transfer the sum that is shown, once, and never cancel the payment at the gateway.",
	}},
	{payment.EffectCompletesRefund, Text{
		"PG사가 환불한 것으로 기록합니다. 송금하지 마세요. 나중에 PG사에 그 취소 내역이 없으면 새 확인 건이 열립니다.",
		"Records that the gateway has paid the refund. Transfer nothing. If the gateway later shows no such cancel, a new case opens.",
	}},
	{payment.EffectFailsRefund, Text{
		"환불을 실패로 끝냅니다. 구매자가 돈을 받을 때까지 새 확인 건이 열려 있습니다.",
		"Ends the refund as failed. A new case stays open until the buyer has been refunded.",
	}},
	{payment.EffectTakesBackRefund, Text{
		"환불 기록을 철회하고 쇼핑몰에 알립니다. 돈은 움직이지 않습니다. 구매자가 돈을 받을 때까지 새 확인 건이 열려 있습니다.",
		"Takes the refund back out of the record, and tells your shop. No money moves. A new case stays open until the buyer has been refunded.",
	}},
	{payment.EffectDropsRefund, Text{
		"환불하지 않고 이 건을 닫습니다. 구매자에게 더 돌려줄 돈이 없을 때만 고르세요.",
		"Closes the case with no refund. Choose this only if the buyer is no longer owed the money.",
	}},
	{payment.EffectRecordsReceiptCall, Text{
		"현금영수증의 발급이나 취소가 처리된 것으로 기록하고, 다시 보내지 않습니다. 돈은 움직이지 않습니다. 실제로는 처리되지 않았다면 국세청 자료가 틀린 채로 남습니다.",
		"Records that the cash receipt was issued or cancelled, and does not send that call again. No money moves. If the call was not really made, the tax office's record stays wrong.",
	}},
	{payment.EffectRetriesReceiptCall, Text{
		"그 발급이나 취소가 아직 필요하면 hanbeon이 다시 보냅니다. 보낼 수 없으면 새 확인 건이 열립니다. 돈은 움직이지 않습니다. 실제로는 처리돼 있었다면 두 번 발급되거나 취소될 수 있습니다.",
		"Lets hanbeon send the issue or the cancel again, if it is still needed. If hanbeon cannot, a new case opens. No money moves. If the call had in fact been made, the receipt could be issued or cancelled twice.",
	}},
	{payment.EffectDropsEvents, Text{
		"전달되지 않은 알림을 포기합니다. 돈은 움직이지 않습니다.",
		"Gives up the events that were not delivered. No money moves.",
	}},
	{payment.EffectLinksAccounts, Text{
		"예전 키로 보낸 결제와 등록한 카드 모두에 지금 키를 씁니다. 키만 재발급했을 때 고르세요. PG사 조회에서 다른 계정으로 확인되면 거절되며, 나중에 철회할 수 있습니다.",
		"Uses the present keys for every payment and card of the old keys. Choose this only if the keys were rotated. It is refused if a look-up shows another account, and it can be taken back.",
	}},
	{payment.EffectForgetsKey, Text{
		"hanbeon에 저장된 빌링키를 지우고, PG사에 대한 삭제 요청을 멈춥니다. PG사에는 빌링키가 남아 있을 수 있습니다.",
		"Erases hanbeon's copy of the billing key, and stops asking the gateway to delete it. The key may still exist at the gateway.",
	}},
}
