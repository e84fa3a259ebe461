package payment

import "hanbeon/shared/engine/record"

// This file names what an assessment of a case can say. [Order.Assess] chooses among these values.

// A finding means the same on every case.
const (
	// FindingReturned says that the gateway has given the money back to the buyer. Nobody transfers anything.
	FindingReturned record.Finding = "returned"
	// FindingNotReturned says that the gateway has not paid a refund.
	FindingNotReturned record.Finding = "not_returned"
	// FindingPaidByHand says that the operator will send the money to the buyer by bank transfer.
	FindingPaidByHand record.Finding = "paid_by_hand"
	// FindingSameAccount says that the current keys belong to the same merchant account as the keys that the
	// attempt was sent with, or that the card was registered with.
	FindingSameAccount record.Finding = "same_account"
	// FindingDone says that the gateway's console shows a cash receipt as issued, or as cancelled, as the case asks.
	FindingDone record.Finding = "done"
	// FindingNotDone says that the gateway's console does not show that issue or cancel.
	FindingNotDone record.Finding = "not_done"
	// FindingNoted says that no money needs to be recorded.
	FindingNoted record.Finding = "noted"
)

// The situations that depend on what is known about the money. Every other case has its kind as its situation.
const (
	// SituationChargeUnknown is an attempt that may or may not have charged the buyer.
	SituationChargeUnknown record.Situation = "charge_unknown"
	// SituationDepositUnknown is a virtual account that may still be open, and may have a deposit.
	SituationDepositUnknown record.Situation = "deposit_unknown"
	// SituationCancelPending is a cancel of ours that the gateway says it is still working on.
	SituationCancelPending record.Situation = "cancel_pending"
	// SituationReturnUnknown is money that must go back, at a gateway that no longer answers about it.
	SituationReturnUnknown record.Situation = "return_unknown"
	// SituationReturnInDoubt is money that must go back, and that could still leave the gateway by itself: a
	// cancel of ours may be in flight, or the bank may still undo a deposit.
	SituationReturnInDoubt record.Situation = "return_in_doubt"
	// SituationReturnRefused is money that must go back, and that the gateway holds and does not return.
	SituationReturnRefused record.Situation = "return_refused"
	// SituationRefundUnknown is a refund that the gateway may or may not have paid.
	SituationRefundUnknown record.Situation = "refund_unknown"
	// SituationRefundDisproved is a refund that an operator reported as paid, and that the gateway does not show.
	SituationRefundDisproved record.Situation = "refund_disproved"
	// SituationRefundMayLand is a failed refund that the gateway could still pay.
	SituationRefundMayLand record.Situation = "refund_may_land"
	// SituationRefundInSum is a failed refund that may have been paid after all, as a part of a larger cancelled sum.
	SituationRefundInSum record.Situation = "refund_in_sum"
	// SituationRefundOwed is a failed refund that the gateway will not pay.
	SituationRefundOwed record.Situation = "refund_owed"
	// SituationOverpaid is a buyer who, by the ledger, has been given back more than they paid.
	SituationOverpaid record.Situation = "overpaid"
	// SituationGatewayReceiptTooLarge is a cash receipt that the gateway issued, for more than the shop still holds.
	SituationGatewayReceiptTooLarge record.Situation = "gateway_receipt_too_large"
	// SituationEscrowRefundedByHand is a case about an escrow, after a manual refund. The gateway can only cancel the whole
	// payment, which would give the buyer that refund twice.
	SituationEscrowRefundedByHand record.Situation = "escrow_refunded_by_hand"
	// SituationNothingAtStake is a settled attempt whose routine look-ups get no answer.
	SituationNothingAtStake record.Situation = "nothing_at_stake"
)

// What can be unknown about a case's money.
const (
	UnknownCharge  record.Unknown = "whether_charged"
	UnknownDeposit record.Unknown = "whether_deposited"
	UnknownReturn  record.Unknown = "whether_returned"
	UnknownRefund  record.Unknown = "whether_refunded"
)

// What a finding can do, besides [record.EffectClosesCase].
const (
	// EffectEndsAttempt ends the attempt unpaid. Money that shows up later is still returned.
	EffectEndsAttempt record.Effect = "ends_attempt"
	// EffectRecordsReturn records a return on the operator's word. A later look-up checks it.
	EffectRecordsReturn record.Effect = "records_return"
	// EffectRecordsTransfer records a return by hand, and stops our cancels.
	EffectRecordsTransfer record.Effect = "records_transfer"
	// EffectCompletesRefund records a refund as paid by the gateway. A later look-up checks it.
	EffectCompletesRefund record.Effect = "completes_refund"
	// EffectFailsRefund ends a refund unpaid, and opens a refund_failed case.
	EffectFailsRefund record.Effect = "fails_refund"
	// EffectTakesBackRefund corrects the ledger, and opens a refund_failed case.
	EffectTakesBackRefund record.Effect = "takes_back_refund"
	// EffectDropsRefund accepts that the buyer gets nothing for a failed refund.
	EffectDropsRefund record.Effect = "drops_refund"
	// EffectRecordsReceiptCall records the issue or the cancel of a cash receipt on the operator's word.
	EffectRecordsReceiptCall record.Effect = "records_receipt_call"
	// EffectRetriesReceiptCall lets hanbeon send that issue or cancel again under a new id, if it is still wanted.
	EffectRetriesReceiptCall record.Effect = "retries_receipt_call"
	// EffectDropsEvents stops the delivery of the events that the shop never accepted.
	EffectDropsEvents record.Effect = "drops_events"
	// EffectLinksAccounts trusts the current keys for everything that was done with the earlier keys.
	EffectLinksAccounts record.Effect = "links_accounts"
	// EffectForgetsKey erases our copy of a billing key, and stops asking the gateway to delete the key.
	EffectForgetsKey record.Effect = "forgets_key"
)

// The options that cards and subscriptions offer too.
var (
	OptionNoted       = record.Option{Finding: FindingNoted, Effect: record.EffectClosesCase}
	OptionSameAccount = record.Option{Finding: FindingSameAccount, Effect: EffectLinksAccounts}
)
