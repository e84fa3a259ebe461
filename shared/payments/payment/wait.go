package payment

// Wait is the reason why an attempt will be looked up again.
type Wait string

// The reasons, as the API gives them.
const (
	WaitPerson    Wait = "a case needs a person, and the gateway is still being asked"
	WaitApproval  Wait = "the gateway has yet to say whether it approved the payment"
	WaitCharge    Wait = "the gateway has yet to show the charge, which fails 30 minutes after its last send if it never does"
	WaitClosing   Wait = "the gateway has yet to confirm that the account is closed"
	WaitReturn    Wait = "the gateway has yet to confirm that any charge has gone back"
	WaitRefund    Wait = "the gateway has yet to confirm a refund"
	WaitDeposit   Wait = "the buyer has yet to deposit"
	WaitRequested Wait = "a webhook, an audit or an operator has asked for a look-up"
	WaitPayout    Wait = "a refund is on its way to the buyer's bank"
	WaitUndoable  Wait = "the bank could still undo the deposit"
	WaitEscrow    Wait = "the buyer has yet to confirm the purchase in escrow"
	WaitReceipt   Wait = "the gateway's cash receipt could still appear or change"
	WaitLateCall  Wait = "a call that was given up could still reach the gateway"
)

// Waiting returns what an attempt is waiting for between runs, and until when.
func (o *Order) Waiting(a *Attempt) Step {
	return Step{Action: ActionWait, Until: a.LookUpAt(), Reason: string(o.WaitReason(a))}
}

// WaitReason says why the attempt will be looked up again. It is empty if no look-up is planned.
func (o *Order) WaitReason(a *Attempt) Wait {
	switch {
	case a.LookUpAt().IsZero():
		return ""
	case o.needsPersonFor(a):
		return WaitPerson
	case a.Charging():
		return WaitCharge
	case a.Status == AttemptInProgress:
		return WaitApproval
	case a.Status == AttemptClosing:
		return WaitClosing
	case o.WantsCancel(a):
		return WaitReturn
	case o.refunding(a):
		return WaitRefund
	case a.Status == AttemptWaitingForDeposit:
		return WaitDeposit
	case !a.Poll.RequestedAt.IsZero():
		return WaitRequested
	case a.Poll.PayoutPending:
		return WaitPayout
	case !o.depositUndoableUntil(a).IsZero():
		return WaitUndoable
	case o.FollowsEscrow(a):
		return WaitEscrow
	case a.Status == AttemptCompleted && (a.PaidInCash() || a.GatewayReceipt != nil) && a.Poll.WatchUntil.IsZero():
		return WaitReceipt
	default:
		return WaitLateCall
	}
}
