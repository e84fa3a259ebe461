package actor

import (
	"time"

	"hanbeon/shared/base/money"
)

// ActionKind is the type of an entry in the staff action log.
type ActionKind string

// The kinds of action.
const (
	ActionRefund              ActionKind = "refund"
	ActionManualRefund        ActionKind = "manual_refund"
	ActionTakeBackRefund      ActionKind = "take_back_refund"
	ActionRequestApproval     ActionKind = "request_approval"
	ActionRejectRequest       ActionKind = "reject_request"
	ActionWithdrawRequest     ActionKind = "withdraw_request"
	ActionIssueReceipt        ActionKind = "issue_receipt"
	ActionCancelReceipt       ActionKind = "cancel_receipt"
	ActionRegisterDelivery    ActionKind = "register_delivery"
	ActionCancel              ActionKind = "cancel"
	ActionCancelSubscription  ActionKind = "cancel_subscription"
	ActionResumeSubscription  ActionKind = "resume_subscription"
	ActionPauseSubscription   ActionKind = "pause_subscription"
	ActionExtendSubscription  ActionKind = "extend_subscription"
	ActionRetrySubscription   ActionKind = "retry_subscription"
	ActionCreateLink          ActionKind = "create_link"
	ActionDeleteCard          ActionKind = "delete_card"
	ActionSync                ActionKind = "sync"
	ActionResend              ActionKind = "resend"
	ActionResolve             ActionKind = "resolve"
	ActionTakeBackSameAccount ActionKind = "take_back_same_account"
	ActionPauseGateway        ActionKind = "pause_gateway"
	ActionResumeGateway       ActionKind = "resume_gateway"
	ActionRevealPaymentLink   ActionKind = "reveal_payment_link"
	ActionAudit               ActionKind = "audit"
	ActionRemakeStatement     ActionKind = "remake_statement"
	ActionDownloadStatement   ActionKind = "download_statement"
	ActionExport              ActionKind = "export"
	ActionSignIn              ActionKind = "sign_in"
	ActionSetRole             ActionKind = "set_role"
	ActionRemoveMember        ActionKind = "remove_member"
	ActionEndSessions         ActionKind = "end_sessions"
)

// Action is one entry in the staff action log, which records who did what.
type Action struct {
	At   time.Time  `store:"at"`
	By   string     `store:"by"`
	Kind ActionKind `store:"kind"`
	// Subject is what the action was done to: an order number, a subscription's id, a member's e-mail
	// address, a gateway, a day or a month.
	Subject string `store:"subject"`
	// Part is a detail that depends on Kind: a refund's or a receipt's id, a parcel, a finding, a role, a file, or when a subscription
	// is to end or next to be charged.
	Part   string `store:"part,omitempty"`
	Amount int64  `store:"amount,omitempty"`
	Reason string `store:"reason,omitempty"`
	// RequestedBy is the member whose request By approved or rejected.
	RequestedBy string `store:"requestedBy,omitempty"`
	// RefundLimit is the limit that a member has after a set_role, or nil if they have none.
	RefundLimit *money.Won `store:"refundLimit,omitempty"`
}
