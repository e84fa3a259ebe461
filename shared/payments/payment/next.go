package payment

import "hanbeon/shared/base/clock"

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
