package fakekakaopay

import "hanbeon/sandbox/fakepg"

// What the public record leaves open about cancels. With none set, the other answer holds.
const (
	// IgnoresBalanceGuard pays a cancel whose cancel_available_amount is not the balance.
	IgnoresBalanceGuard fakepg.Quirk = "ignores_balance_guard"
	// RowsLackAmount and RowsLackPayload leave that field out of a look-up's payment_action_details.
	RowsLackAmount  fakepg.Quirk = "rows_lack_amount"
	RowsLackPayload fakepg.Quirk = "rows_lack_payload"
	// HidesCancelRows gives a cancel no row there. Only canceled_amount shows it.
	HidesCancelRows fakepg.Quirk = "hides_cancel_rows"
	// LagsBehindCancel shows a cancel in a look-up only after the gateway's lag.
	LagsBehindCancel fakepg.Quirk = "lags_behind_cancel"
)

// What it leaves open about approvals.
const (
	// LagsBehindApproval shows an approval in a look-up only after the gateway's lag.
	LagsBehindApproval fakepg.Quirk = "lags_behind_approval"
	// ApprovesAfterError charges for an approval that was answered with an unclear error, after the gateway's lag.
	ApprovesAfterError fakepg.Quirk = "approves_after_error"
	// UndoesLateApproval cancels an approval at once if it lands after Kakao Pay's own timeout of 11 seconds.
	UndoesLateApproval fakepg.Quirk = "undoes_late_approval"
	// RetriesFailedApproval lets a declined approval be sent again with the same pg_token.
	RetriesFailedApproval fakepg.Quirk = "retries_failed_approval"
	// BusyDuringApproval answers a look-up with an error while an approval is running.
	BusyDuringApproval fakepg.Quirk = "busy_during_approval"
)

// What it leaves open about a payment that was not approved, and about the form of replies.
const (
	// BareBeforeApproval shows only the tid, the cid and the status.
	BareBeforeApproval fakepg.Quirk = "bare_before_approval"
	// KeepsStatusAfterExpiry and ForgetsExpired replace FAIL_PAYMENT for a payment whose 15 minutes have passed:
	// with its last status, or with the error for an unknown tid.
	KeepsStatusAfterExpiry fakepg.Quirk = "keeps_status_after_expiry"
	ForgetsExpired         fakepg.Quirk = "forgets_expired"
	// OtherCodes gives a general code for each refusal whose own code is not known.
	OtherCodes fakepg.Quirk = "other_codes"
	// OmitsNulls leaves the unused fields of an approval out, instead of writing null.
	OmitsNulls fakepg.Quirk = "omits_nulls"
	// WritesUTC writes times in UTC instead of KST. Neither has an offset.
	WritesUTC fakepg.Quirk = "writes_utc"
)

// What Kakao Pay may refuse.
const (
	// RefusalEndsPayment fails a payment after an approval with a wrong pg_token, amount or id.
	RefusalEndsPayment fakepg.Quirk = "refusal_ends_payment"
	// RefusesOldCancels refuses a cancel more than 90 days after the payment. The real deadline is not known.
	RefusesOldCancels fakepg.Quirk = "refuses_old_cancels"
)

// IgnoresToken is a defect: an authenticated payment is approved with any pg_token.
const IgnoresToken fakepg.Quirk = "ignores_pg_token"

// Quirks implements [fakepg.Protocol].
func (Protocol) Quirks() fakepg.Behaviours {
	return fakepg.Behaviours{
		Open: []fakepg.Quirk{
			IgnoresBalanceGuard, RowsLackAmount, RowsLackPayload, HidesCancelRows, LagsBehindCancel,
			LagsBehindApproval, ApprovesAfterError, UndoesLateApproval, RetriesFailedApproval, BusyDuringApproval,
			fakepg.FailureIsNotFinal, fakepg.PaysOrderIDOnce,
			BareBeforeApproval, KeepsStatusAfterExpiry, ForgetsExpired, OtherCodes, OmitsNulls, WritesUTC,
		},
		Restrictions: []fakepg.Quirk{RefusalEndsPayment, RefusesOldCancels},
		Defects:      []fakepg.Quirk{fakepg.ChargesInWindow, fakepg.ApprovesTwice, fakepg.ChargesDespiteRefusal, fakepg.HidesPayments, IgnoresToken},
	}
}
