package payment

import (
	"slices"
	"time"

	"hanbeon/shared/engine/record"
)

// This file has the input and the output of [Order.Next].

// Policy says what to do with a payment that the gateway approved, if the buyer never got the answer.
type Policy string

// The recovery policies.
const (
	// PolicyCancel returns the money (망취소).
	PolicyCancel Policy = "cancel"
	// PolicyComplete keeps the money and marks the order paid.
	PolicyComplete Policy = "complete"
)

// Trigger is why an attempt is being settled.
type Trigger int

const (
	// Background is reconcile, a webhook, an operator, or a repeated refund request.
	Background Trigger = iota
	// FirstConfirm is a confirm that has just stored its intent, and has not sent the approval yet.
	FirstConfirm
	// RepeatedConfirm is a buyer's retry of confirm. No other trigger may resend an approval.
	RepeatedConfirm
	// FirstRefund is a request that has just stored a refund, and has not sent it yet.
	FirstRefund
	// FirstCharge is a request that has just stored a saved card's charge, and has not sent it yet.
	FirstCharge
	// RepeatedCharge is a retry of a saved card's charge. No other trigger may resend a charge.
	RepeatedCharge
)

// Capabilities are everything that Next knows about a gateway. The zero value is a gateway that cannot be
// called.
type Capabilities struct {
	Usable bool
	Keys   Keys
	// ResendsApproval is true if the gateway's approval is idempotent, so that a resend cannot charge twice.
	ResendsApproval bool
	// ResendsRefund is true if the gateway pays each refund id at most once. Otherwise only a refund of the whole
	// balance is resent, since that cannot be paid twice.
	ResendsRefund bool
	// NetCancelWindow is how long after an approval the gateway accepts a net-cancel call. It is zero if the
	// gateway has no such call.
	NetCancelWindow time.Duration
}

// Run is what one lock holder has done about one attempt since it took the lock.
type Run struct {
	Trigger Trigger
	Policy  Policy
	Gateway Capabilities
	// Restore is the table's latest restore, which forbids some steps for an earlier order.
	Restore record.Restore
	// Done lists the steps that have been taken.
	Done []Action
	// Seen is what the latest call showed of the payment, if anything.
	Seen Observation
	// Approval is the answer to the approval that this run sent, if it sent one.
	Approval Answer
}

// Did reports whether a step of that kind has been taken.
func (r Run) Did(action Action) bool { return slices.Contains(r.Done, action) }

func (r Run) justDid(action Action) bool { return len(r.Done) > 0 && r.Done[len(r.Done)-1] == action }

// Action is a kind of step.
type Action string

// The actions that call the gateway.
const (
	// ActionBegin is made by prepare, before there is an attempt. [Order.Next] never chooses it.
	ActionBegin     Action = "begin"
	ActionLookUp    Action = "look up"
	ActionApprove   Action = "approve"
	ActionCharge    Action = "charge"
	ActionNetCancel Action = "net-cancel"
	ActionCancel    Action = "cancel"
	ActionRefund    Action = "refund"
)

// The calls about a cash receipt or an escrow. [Order.Next] never chooses them.
const (
	ActionIssueReceipt     Action = "issue receipt"
	ActionCancelReceipt    Action = "cancel receipt"
	ActionLookUpReceipt    Action = "look up receipt"
	ActionReadEscrow       Action = "read escrow"
	ActionRegisterDelivery Action = "register delivery"
)

// The actions that call no gateway.
const (
	// ActionGiveUp starts a net-cancel because the approval's outcome is unknown.
	ActionGiveUp Action = "give up"
	// ActionReject starts a net-cancel because the gateway shows a payment that must not pay the order.
	ActionReject Action = "reject"
	// ActionAbandon lets the buyer pay again while the net-cancel goes on.
	ActionAbandon Action = "abandon"
	// ActionWait ends the run.
	ActionWait Action = "wait"
)

// Step is what to do next about an attempt.
type Step struct {
	Action Action
	// Reason explains the step to a person who reads the log or the API.
	Reason string
	// Until is when a wait ends. Until and Reason are both empty if there is nothing to wait for.
	Until time.Time
}
