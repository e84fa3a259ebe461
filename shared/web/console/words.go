package console

import (
	"maps"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// translation is a text in both languages.
type translation struct{ ko, en string }

// words holds the labels of the domain's values. Keys of different types never collide, even if their strings
// are equal.
var words = func() map[any]translation {
	all := maps.Clone(paymentWords)
	maps.Copy(all, receiptAndEscrowWords)
	maps.Copy(all, gatewayWords)
	return all
}()

var paymentWords = map[any]translation{
	actor.Viewer:     {"조회", "Viewer"},
	actor.Accountant: {"회계", "Accountant"},
	actor.Support:    {"고객지원", "Support"},
	actor.Finance:    {"재무", "Finance"},

	orders.FieldOrderNo:    {"주문번호", "order number"},
	orders.FieldReference:  {"쇼핑몰 주문번호", "reference"},
	orders.FieldPaymentKey: {"결제 키", "payment key"},
	orders.FieldCustomer:   {"고객 ID", "customer id"},
	orders.FieldApproval:   {"카드 승인번호", "approval number"},
	orders.FieldAmount:     {"금액", "amount"},
	orders.FieldAccount:    {"가상계좌", "virtual account"},
	orders.FieldBuyerName:  {"구매자 이름", "buyer's name"},
	orders.FieldBuyerPhone: {"구매자 전화번호", "buyer's phone number"},
	orders.FieldBuyerEmail: {"구매자 이메일", "buyer's e-mail address"},

	payment.OrderOpen:              {"결제 전", "Unpaid"},
	payment.OrderProcessing:        {"결과 확인 중", "Outcome unknown"},
	payment.OrderWaitingForDeposit: {"입금 대기", "Awaiting deposit"},
	payment.OrderPaid:              {"결제 완료", "Paid"},
	payment.OrderPartiallyRefunded: {"부분 환불", "Partly refunded"},
	payment.OrderRefunded:          {"전액 환불", "Refunded"},
	payment.OrderCanceled:          {"주문 취소", "Canceled"},
	payment.OrderExpired:           {"기한 만료", "Expired"},

	payment.AttemptReady:             {"승인 요청 없음", "Never confirmed"},
	payment.AttemptInProgress:        {"결과 확인 중", "Outcome unknown"},
	payment.AttemptCompleted:         {"승인됨", "Approved"},
	payment.AttemptFailed:            {"실패", "Failed"},
	payment.AttemptNetCanceling:      {"망취소 중", "Being net-cancelled"},
	payment.AttemptAbandoned:         {"망취소 중", "Being net-cancelled"},
	payment.AttemptNetCanceled:       {"망취소됨", "Net-cancelled"},
	payment.AttemptWaitingForDeposit: {"입금 대기", "Awaiting deposit"},
	payment.AttemptClosing:           {"계좌 닫는 중", "Closing the account"},

	payment.RefundInProgress: {"결과 확인 중", "Outcome unknown"},
	payment.RefundCompleted:  {"환불 완료", "Refunded"},
	payment.RefundFailed:     {"환불 실패", "Failed"},

	payment.MethodCard:           {payment.MethodCard.Korean(), "Card"},
	payment.MethodEasyPay:        {payment.MethodEasyPay.Korean(), "Easy pay"},
	payment.MethodTransfer:       {payment.MethodTransfer.Korean(), "Bank transfer"},
	payment.MethodVirtualAccount: {payment.MethodVirtualAccount.Korean(), "Virtual account"},
	payment.MethodPhone:          {payment.MethodPhone.Korean(), "Phone bill"},
	payment.MethodGift:           {payment.MethodGift.Korean(), "Gift certificate"},
	payment.MethodOther:          {"기타", "Other"},

	payment.WaitPerson:    {"담당자가 확인할 건이 있습니다. PG사에도 계속 묻고 있습니다.", "A case needs a person. The gateway is still being asked."},
	payment.WaitApproval:  {"승인됐는지 PG사가 아직 답하지 않았습니다. 구매자에게 청구됐을 수 있습니다.", "The gateway has yet to say whether it approved the payment. The buyer may have been charged."},
	payment.WaitCharge:    {"등록된 카드로 청구했고 PG사에 아직 결과가 없습니다. 구매자에게 청구됐을 수 있습니다. 30분 동안 없으면 실패로 끝납니다.", "The gateway has yet to show the charge of a saved card, so the buyer may have been charged. It fails if it does not show within 30 minutes."},
	payment.WaitClosing:   {"가상계좌가 닫혔는지 PG사가 아직 답하지 않았습니다.", "The gateway has yet to confirm that the virtual account is closed."},
	payment.WaitReturn:    {"청구된 금액이 있다면 돌려주는 중입니다. PG사의 확인을 기다립니다.", "Any charge is being returned. The gateway has yet to confirm that."},
	payment.WaitRefund:    {"환불됐는지 PG사가 아직 답하지 않았습니다. 다시 환불하지 마세요.", "The gateway has yet to confirm a refund. Do not refund again."},
	payment.WaitDeposit:   {"구매자의 입금을 기다립니다.", "The buyer has yet to deposit."},
	payment.WaitRequested: {"PG사의 알림이나 대사에 따라 곧 다시 조회합니다.", "A webhook or an audit has asked for a look-up."},
	payment.WaitPayout:    {"환불금이 구매자의 은행으로 가는 중입니다.", "A refund is on its way to the buyer's bank."},
	payment.WaitUndoable:  {"은행이 입금을 취소하지 않는지 한동안 자동으로 확인합니다.", "For a while, hanbeon checks that the bank does not undo the deposit."},
	payment.WaitLateCall:  {"PG사 기록이 뒤늦게 바뀌지 않는지 한동안 자동으로 확인합니다.", "For a while, hanbeon checks that no late call changes the gateway's record."},

	payment.EventPaymentCompleted:         {"결제 완료", "Payment completed"},
	payment.EventPaymentFailed:            {"결제 실패", "The payment failed"},
	payment.EventPaymentAbandoned:         {"이 시도를 포기함. 구매자는 다시 결제할 수 있음", "The attempt was given up, and the buyer may pay again"},
	payment.EventPaymentNetCanceled:       {"망취소로 시도 종료", "The attempt ended in a net-cancel"},
	payment.EventPaymentReversed:          {"잘못 들어온 돈 반환", "Stray money was returned"},
	payment.EventPaymentWaitingForDeposit: {"가상계좌 발급", "A virtual account was issued"},
	payment.EventPaymentDepositReversed:   {"입금 취소", "The deposit was undone"},
	payment.EventRefundCompleted:          {"환불 완료", "Refund completed"},
	payment.EventRefundFailed:             {"환불 실패", "The refund failed"},
	payment.EventRefundTakenBack:          {"환불 기록 철회. 돈은 나가지 않았음", "The refund was taken back, since it was never paid"},
	payment.EventRefundBounced:            {"환불금이 구매자의 계좌에 들어가지 않음", "The refund did not reach the buyer's account"},
	payment.EventOrderCanceled:            {"주문 취소", "The order was canceled"},
	payment.EventOrderExpired:             {"결제 기한 만료", "The order expired"},

	billing.Pending: {"첫 결제 전", "Not paid yet"},
	billing.Active:  {"이용 중", "Active"},
	billing.PastDue: {"결제 실패", "Past due"},
	billing.Paused:  {"일시정지", "Paused"},
	billing.Ended:   {"종료", "Ended"},

	billing.CardPending: {"등록 중", "Being registered"},
	billing.CardActive:  {"사용 가능", "Active"},
	billing.CardFailed:  {"사용 불가", "Failed"},
	billing.CardDeleted: {"삭제됨", "Deleted"},

	billing.PhaseBilled:   {"유료 기간", "Paid time"},
	billing.PhaseTrial:    {"무료 체험 기간", "Trial"},
	billing.PhaseFree:     {"무료 기간", "Free time"},
	billing.PhaseImported: {"이전 시스템에서 결제한 기간", "Time paid for in the earlier system"},
	billing.PhasePaused:   {"일시정지", "Pause"},

	billing.Weekly:  {"매주", "weekly"},
	billing.Monthly: {"매월", "monthly"},
	billing.Yearly:  {"매년", "yearly"},

	billing.AtPeriodEnd:      {"기간이 끝날 때 해지", "At the period's end"},
	billing.Now:              {"즉시 해지", "At once"},
	billing.EndCanceled:      {"해지", "canceled"},
	billing.EndPaymentFailed: {"결제 실패", "the payment failed"},
	billing.EndNeverStarted:  {"가입을 마치지 않음", "the member never finished joining"},

	billing.EventUpcoming:       {"쇼핑몰 알림: 결제 예정", "Event for the shop: a charge is coming"},
	billing.EventRenewed:        {"결제됨", "Charged"},
	billing.EventPaymentFailed:  {"결제 실패", "The payment failed"},
	billing.EventPaymentDelayed: {"청구 지연", "The charge is held up"},
	billing.EventUpdated:        {"정기결제 변경", "The subscription was changed"},
	billing.EventEnded:          {"정기결제 종료", "The subscription ended"},

	actor.ActionCancelSubscription:  {"정기결제 해지", "Canceled a subscription"},
	actor.ActionResumeSubscription:  {"정기결제 재개", "Resumed a subscription"},
	actor.ActionPauseSubscription:   {"정기결제 일시정지", "Paused a subscription"},
	actor.ActionExtendSubscription:  {"무료 기간 제공", "Gave free time"},
	actor.ActionRetrySubscription:   {"재청구 요청", "Asked for a retry of the charge"},
	actor.ActionCreateLink:          {"회원 페이지 링크 발급", "Made a member's link"},
	actor.ActionDeleteCard:          {"카드 삭제", "Deleted a card"},
	actor.ActionRefund:              {"환불 요청", "Asked for a refund"},
	actor.ActionManualRefund:        {"직접 송금한 환불 기록", "Recorded a refund paid by hand"},
	actor.ActionRequestApproval:     {"환불 승인 요청", "Asked for approval"},
	actor.ActionRejectRequest:       {"승인 요청 반려", "Rejected a request"},
	actor.ActionWithdrawRequest:     {"승인 요청 취소", "Withdrew a request"},
	actor.ActionTakeBackRefund:      {"환불 기록 철회", "Took back a refund"},
	actor.ActionCancel:              {"주문 취소 요청", "Canceled the order"},
	actor.ActionSync:                {"PG사 조회", "Asked the gateway"},
	actor.ActionResend:              {"알림 재전송", "Resent the events"},
	actor.ActionResolve:             {"확인 처리", "Resolved a case"},
	actor.ActionTakeBackSameAccount: {"같은 계정 확인 철회", "Took back a same-account finding"},
	actor.ActionPauseGateway:        {"PG사 일시 중지", "Paused a gateway"},
	actor.ActionResumeGateway:       {"PG사 다시 사용", "Resumed a gateway"},
	actor.ActionRevealPaymentLink:   {"결제 링크 확인", "Saw the payment link"},
	actor.ActionAudit:               {"대사 실행", "Ran an audit"},
	actor.ActionRemakeStatement:     {"정산서 다시 만들기", "Made a statement again"},
	actor.ActionDownloadStatement:   {"정산서 내려받기", "Downloaded a statement"},
	actor.ActionExport:              {"목록 내려받기", "Exported a list"},
	actor.ActionSignIn:              {"로그인", "Signed in"},
	actor.ActionSetRole:             {"직원 역할 지정", "Gave a member a role"},
	actor.ActionRemoveMember:        {"직원 삭제", "Removed a member"},
	actor.ActionEndSessions:         {"직원 강제 로그아웃", "Signed a member out"},

	audit.Clean:         {"일치", "Clean"},
	audit.Different:     {"차이 있음", "Differences"},
	audit.Incomplete:    {"비교 못 함", "Incomplete"},
	audit.OnlyAtGateway: {"PG사에만 있음", "Only at the gateway"},
	audit.OnlyHere:      {"우리 기록에만 있음", "Only in our record"},
	audit.AmountDiffers: {"금액이 다름", "The amounts differ"},

	payment.CaseStrayMoney:        {"돌려주지 못한 돈", "Money that could not be returned"},
	payment.CaseForeignPayment:    {"다른 시스템의 결제", "Another system's payment"},
	payment.CaseAmbiguousRefund:   {"어느 취소인지 모르는 환불", "A refund that several cancels could be"},
	payment.CaseLateRefund:        {"뒤늦게 지급된 환불", "A refund that was paid late"},
	payment.CaseShortRefund:       {"요청보다 적게 나간 환불", "A refund that took less than was asked"},
	payment.CaseRefundBounced:     {"입금되지 않은 환불금", "A refund that did not reach the bank"},
	payment.CaseRefundFailed:      {"지급되지 않은 환불", "A refund that is still owed"},
	payment.CaseOverdue:           {"오래 끝나지 않은 PG사 확인", "A check with the gateway that is overdue"},
	payment.CaseBalanceMismatch:   {"PG사와 잔액이 다름", "The gateway's balance differs"},
	payment.CaseTaxFreeMismatch:   {"면세 금액이 다름", "The tax-free part differs"},
	payment.CaseMerchantChanged:   {"PG사 키가 바뀜", "The gateway's keys have changed"},
	payment.CaseAuditDifference:   {"대사에서 발견된 차이", "A difference in the audit"},
	payment.CaseUnrecordedPayment: {"기록에 없는 결제", "A payment that is not recorded"},
	payment.CaseCardAccount:       {"다른 키로 등록된 카드", "A card that was registered with other keys"},
	payment.CaseKeyNotDeleted:     {"삭제가 확인되지 않은 빌링키", "A billing key that may not be deleted"},
	billing.CaseImportKeyRefused:  {"PG사가 거절한 가져온 빌링키", "An imported billing key that the gateway refuses"},
	payment.CaseMissedPeriods:     {"청구하지 못한 회차", "Periods that were never charged"},
	billing.CaseNoticeUndelivered: {"쇼핑몰이 받지 않은 결제 예정 알림", "A notice of a charge that the shop has not accepted"},
	billing.CaseRiseLapsed:        {"적용하지 못한 요금 인상", "A price rise that was dropped"},
	record.CaseUndeliveredEvent:   {"쇼핑몰이 받지 않은 알림", "An event that the shop never accepted"},

	payment.SituationChargeUnknown:   {"청구됐는지 알 수 없는 결제", "A payment that may have been charged"},
	payment.SituationDepositUnknown:  {"입금됐는지 알 수 없는 가상계좌", "A virtual account that may have a deposit"},
	payment.SituationCancelPending:   {"PG사가 아직 처리 중인 취소", "A cancel that the gateway is still working on"},
	payment.SituationReturnUnknown:   {"돌려줬는지 알 수 없는 돈", "Money that may not have gone back"},
	payment.SituationReturnInDoubt:   {"아직 돌려주지 못한 돈", "Money that has not gone back yet"},
	payment.SituationReturnRefused:   {"돌려주지 못한 돈", "Money that could not be returned"},
	payment.SituationRefundUnknown:   {"지급됐는지 알 수 없는 환불", "A refund that may not have been paid"},
	payment.SituationRefundDisproved: {"PG사에 내역이 없는 환불", "A refund that the gateway does not show"},
	payment.SituationRefundInSum:     {"이미 지급됐을 수 있는 환불", "A failed refund that may have been paid"},
	payment.SituationRefundMayLand:   {"실패했지만 뒤늦게 지급될 수 있는 환불", "A failed refund that could still be paid"},
	payment.SituationRefundOwed:      {"지급되지 않은 환불", "A refund that is still owed"},
	payment.SituationOverpaid:        {"낸 돈보다 많이 돌려받은 구매자", "The buyer got back more than they paid"},
	payment.SituationNothingAtStake:  {"응답이 없는 확인용 조회", "Routine look-ups get no answer"},

	payment.FindingReturned:    {"PG사가 구매자에게 돌려줬습니다", "The gateway paid the buyer"},
	payment.FindingPaidByHand:  {"구매자에게 직접 송금합니다", "We pay the buyer ourselves"},
	payment.FindingNotReturned: {"환불되지 않았습니다", "Nobody paid the refund"},
	payment.FindingSameAccount: {"새 키도 같은 가맹점 계정입니다", "The new keys are of the same merchant account"},
	payment.FindingNoted:       {"확인했고, 기록할 돈은 없습니다", "Checked, and no money needs recording"},

	payment.UnknownCharge:  {"구매자에게 청구됐는지", "Whether the buyer was charged"},
	payment.UnknownDeposit: {"구매자가 입금했는지", "Whether the buyer has deposited"},
	payment.UnknownReturn:  {"PG사가 돈을 돌려줬거나 돌려줄지", "Whether the gateway has returned the money, or still will"},
	payment.UnknownRefund:  {"PG사가 환불했거나 환불할지", "Whether the gateway has paid the refund, or still will"},

	apperr.CodeInvalidRequest:       {"입력한 내용으로는 처리할 수 없습니다.", "That cannot be done as it was entered."},
	apperr.CodeForbidden:            {"이 역할로는 할 수 없는 작업입니다.", "Your role does not allow this."},
	apperr.CodeNotFound:             {"그런 페이지나 주문이 없습니다. 위 검색창에서 찾아보세요.", "There is no such page or order. Try the search box above."},
	apperr.CodeInProgress:           {"이 주문에 다른 작업이 진행 중이라 처리하지 않았습니다. 끝난 뒤 다시 해 주세요.", "Other work on this order is under way, so nothing was done. Try again once it has ended."},
	apperr.CodeOrderPaid:            {"이미 결제된 주문입니다. 돈을 돌려주려면 환불하세요.", "The order is paid. To give the money back, refund it."},
	apperr.CodeOrderRefunded:        {"이미 전액 환불된 주문입니다.", "The order has been refunded in full."},
	apperr.CodeOrderCanceled:        {"취소된 주문입니다.", "The order is canceled."},
	apperr.CodeOrderExpired:         {"결제 기한이 지난 주문입니다.", "The order has expired."},
	apperr.CodeAwaitingDeposit:      {"아직 입금되지 않은 주문입니다.", "The order is waiting for a deposit."},
	apperr.CodeTooManyRefunds:       {"이 주문은 환불 횟수를 다 썼습니다. PG사 관리자 화면에서 환불하세요.", "The order has had too many refunds. Make this one in the gateway's console."},
	apperr.CodeNeedsReview:          {"앞선 환불이나 확인 필요 건이 정리되지 않아 지금은 할 수 없습니다.", "An earlier refund or a case must be settled first."},
	apperr.CodeIdempotencyMismatch:  {"그 사이에 다른 사람이나 PG사가 먼저 처리해서, 이 요청은 처리하지 않았습니다.", "Somebody else, or the gateway, got there first, so nothing was done."},
	apperr.CodeRefundExceedsBalance: {"환불할 수 있는 금액을 넘습니다.", "That is more than is left to refund."},
	apperr.CodeRefundedMeanwhile:    {"그 사이에 환불된 금액이 달라져 이 환불은 처리하지 않았습니다. 주문을 다시 확인하세요.", "The refunded total has changed meanwhile, so this refund was not made. Check the order again."},
	apperr.CodeSubscriptionOrder:    {"정기결제의 주문입니다. 그 정기결제를 해지하세요.", "The order is a period of a subscription. Cancel that subscription."},
	apperr.CodeSubscriptionEnded:    {"이미 끝난 정기결제입니다.", "The subscription has ended."},
	apperr.CodeSubscriptionState:    {"정기결제의 지금 상태에서는 할 수 없습니다.", "The subscription's present state does not allow that."},
	apperr.CodeNothingOwed:          {"지금 청구할 회차가 없습니다.", "No period is owed now."},
	apperr.CodeCardUnusable:         {"청구할 수 있는 카드가 없습니다. 회원이 새 카드를 등록해야 합니다.", "There is no card that can be charged. The member must register another."},
	apperr.CodeConsentOutOfWindow:   {"첫 결제는 회원이 가입 때 동의한 날부터 30일 뒤까지만 미룰 수 있습니다.", "The first charge must be within 30 days of the member's consent at joining."},
	apperr.CodeOutcomeUnknown:       {"PG사가 답하지 않았거나 우리 키를 거절해 결과를 모릅니다. 자동으로 다시 묻습니다. 계속되면 관리자에게 알리세요.", "The gateway gave no answer, or refused our keys. It is asked again. If this lasts, tell your administrator."},
	apperr.CodeUnavailable:          {"지금은 처리할 수 없습니다. 잠시 뒤 다시 해 주세요.", "That cannot be done now. Try again in a moment."},
}

// toneOf returns the colour of a status.
func toneOf(status any) tone {
	switch status {
	case payment.OrderPaid, payment.OrderPartiallyRefunded, payment.AttemptCompleted, payment.RefundCompleted, audit.Clean, billing.Active, billing.CardActive,
		payment.ReceiptIssued, payment.EscrowConfirmed:
		return good
	case payment.OrderProcessing, payment.OrderWaitingForDeposit, payment.RefundInProgress, audit.Incomplete, billing.Pending, billing.CardPending,
		payment.AttemptInProgress, payment.AttemptNetCanceling, payment.AttemptAbandoned, payment.AttemptWaitingForDeposit, payment.AttemptClosing,
		payment.ReceiptPending, payment.EscrowAwaitingDeposit, payment.EscrowInProgress:
		return waiting
	case payment.AttemptFailed, payment.RefundFailed, audit.Different, billing.PastDue, billing.CardFailed, payment.ReceiptFailed, payment.EscrowCancelRequested:
		return bad
	default:
		return plain
	}
}
