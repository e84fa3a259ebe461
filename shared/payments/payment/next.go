package payment

import (
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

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

// Next decides the next step for an attempt, and changes nothing. It knows a gateway only by its
// [Capabilities]. Next chooses each call that can move money at most once in a run, so every run ends.
func (o *Order) Next(pgOrderID string, run Run, at clock.Moment) Step {
	a := o.Attempt(pgOrderID)
	step := Step{}
	switch {
	case a.Status == AttemptInProgress && o.showsUnacceptablePayment(a, run.Seen):
		step = Step{Action: ActionReject, Reason: "the gateway shows a payment that cannot pay the order"}
	case a.Charging():
		step = a.nextCharging(run, at)
	case a.Status == AttemptInProgress:
		step = a.nextInProgress(run, at)
	case a.netCanceling():
		step = a.nextNetCanceling(run, at)
	case a.Status != AttemptReady && run.Trigger != FirstConfirm:
		step = o.nextWithOutcome(a, run, at)
	}
	if step.Action == "" || o.barredByRestore(a, step.Action, run.Restore) {
		return o.Waiting(a)
	}
	return step
}

func (a *Attempt) nextInProgress(run Run, at clock.Moment) (step Step) {
	switch {
	case run.Trigger == FirstConfirm && len(run.Done) == 0:
		return Step{Action: ActionApprove, Reason: "the intent is stored"}
	case len(run.Done) == 0 && a.canceledByPolicy(run.Policy, at):
		return Step{Action: ActionGiveUp, Reason: "the buyer has waited long enough, and the policy is to cancel"}
	case run.Trigger == FirstConfirm && run.Approval.Cause == CauseNoReply && run.Gateway.NetCancelWindow > 0:
		return Step{Action: ActionGiveUp, Reason: "the approval got no reply, after which this gateway requires a net-cancel"}
	case !run.justDid(ActionLookUp):
		// The reply to a resend may be a stale replay of an earlier reply, so only a look-up is trusted.
		return Step{Action: ActionLookUp, Reason: "the approval's outcome is unknown"}
	case a.stuck(at):
		if run.Seen.Conclusive(a) {
			return Step{Action: ActionGiveUp, Reason: "the buyer has waited long enough, and the gateway shows no approval"}
		}
	case run.Trigger == Background || !run.Gateway.Usable:
	case !run.Gateway.ResendsApproval:
		return Step{Action: ActionGiveUp, Reason: "the gateway shows no approval, and a second one could charge twice"}
	case run.Trigger == RepeatedConfirm && !run.Did(ActionApprove) && run.Seen.notApprovedYet(a) && !run.Gateway.Keys.DifferFrom(a):
		return Step{Action: ActionApprove, Reason: "the gateway shows no approval yet, and the same one can be sent again"}
	}
	return step
}

// canceledByPolicy reports whether the attempt is stuck, and the policy is to cancel it whatever the gateway
// shows. The policy does not apply to a saved card: no buyer is waiting, so a charge that succeeded is kept.
func (a *Attempt) canceledByPolicy(policy Policy, at clock.Moment) bool {
	return a.Status == AttemptInProgress && a.Charge == nil && policy == PolicyCancel && a.stuck(at)
}

func (a *Attempt) nextNetCanceling(run Run, at clock.Moment) (step Step) {
	untried := !run.Did(ActionNetCancel) && !run.Did(ActionCancel)
	switch {
	case run.Seen.returnable(a) && !run.Did(ActionCancel):
		return Step{Action: ActionCancel, Reason: "the gateway holds a payment that the buyer was not told of"}
	case untried && run.Gateway.NetCancelWindow > 0 && at.Now.Sub(a.StartedAt) < run.Gateway.NetCancelWindow:
		return Step{Action: ActionNetCancel, Reason: "the approval was given up"}
	case !run.justDid(ActionLookUp) && !run.justDid(ActionAbandon):
		// A net-cancel call names only the order id. Unless its reply showed this attempt's payment undone, a
		// look-up must confirm the result.
		return Step{Action: ActionLookUp, Reason: "it is not known whether the gateway holds money"}
	case a.ShouldAbandon(run.Policy, at):
		return Step{Action: ActionAbandon, Reason: "the attempt can never become paid, so the buyer may pay again"}
	}
	return step
}

func (o *Order) nextWithOutcome(a *Attempt, run Run, at clock.Moment) (step Step) {
	switch {
	case run.Trigger == FirstRefund && !run.Did(ActionRefund):
		if o.refunding(a) {
			return Step{Action: ActionRefund, Reason: "the refund is stored"}
		}
	case len(run.Done) == 0:
		return Step{Action: ActionLookUp, Reason: "a look-up is due, or was asked for"}
	case run.justDid(ActionCancel) && o.WantsCancel(a):
		return Step{Action: ActionLookUp, Reason: "the cancel's outcome is unknown"}
	case run.justDid(ActionRefund) && (o.refunding(a) && !o.UnsettledRefund().Deferred || a.LookUpRequested(at.Now)):
		return Step{Action: ActionLookUp, Reason: "the reply to the refund leaves the balance unknown"}
	case run.Did(ActionCancel) || run.Did(ActionRefund):
	case a.Status == AttemptClosing && run.Seen.Payment.State == StateWaiting && o.proves(a, run.Seen.Payment):
		return Step{Action: ActionCancel, Reason: "the account is empty, and is to be closed"}
	case o.mustReturn(a) && run.Seen.returnable(a):
		return Step{Action: ActionCancel, Reason: "the gateway holds a payment that pays for no order"}
	case o.refunding(a) && o.mayResendRefund(run.Seen):
		return Step{Action: ActionRefund, Reason: "the gateway still holds the money, and shows no cancel that is known to be this refund"}
	}
	return step
}

// Waiting returns what an attempt is waiting for between runs, and until when.
func (o *Order) Waiting(a *Attempt) Step {
	return Step{Action: ActionWait, Until: a.LookUpAt(), Reason: string(o.WaitReason(a))}
}

func (a *Attempt) nextCharging(run Run, at clock.Moment) (step Step) {
	switch {
	case run.Trigger == FirstCharge && len(run.Done) == 0:
		return Step{Action: ActionCharge, Reason: "the intent is stored"}
	case !run.justDid(ActionLookUp):
		// The reply to a resend may be a stale replay of an earlier reply, so only a look-up is trusted.
		return Step{Action: ActionLookUp, Reason: "the charge's outcome is unknown"}
	case run.Trigger == RepeatedCharge && !run.Did(ActionCharge) && a.mayResendCharge(run, at):
		return Step{Action: ActionCharge, Reason: "the gateway shows no such payment, and the same charge can be sent again"}
	}
	return step
}

// mayResendCharge reports whether a resend is safe and still useful. The API keys must be those of the first
// send. With other keys the gateway would not recognise the idempotency key, and could charge twice.
func (a *Attempt) mayResendCharge(run Run, at clock.Moment) bool {
	return run.Seen.Verdict == NotFound && !run.Gateway.Keys.DifferFrom(a) && !a.Charge.Refused && at.Now.Before(a.StartedAt.Add(ResendChargeFor))
}
