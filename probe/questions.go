package probe

// question is one thing that the probe tries.
type question struct {
	id, claim string
	// ifBroken is what it means for the shop if the claim is false.
	ifBroken string
	// untried is why the question has no answer, if that is known before the run.
	untried string
}

// Sentences that many findings use, to say what an answer means for the shop.
const (
	doNotGoLive = " Do not go live; save the exchanges and report this."
	coped       = "hanbeon is right under this answer too, and is tested with it."
	byAmount    = " A refund whose reply is lost is recognised by its amount, so a console refund of the same amount can pass for it."
)

// The assumptions of the guarantees, and what a shop needs to work at all.
var (
	serverApproval = question{id: "server_approval", claim: "No money moves before the approval call",
		ifBroken: "A buyer is charged before anything is recorded."}
	readable = question{id: "readable", claim: "The window's result and the approval's reply prove the payment",
		ifBroken: "Every payment would be refused or net-cancelled." + doNotGoLive}
	truthfulLookUp = question{id: "look_up", claim: "A look-up by payment key tells the truth",
		ifBroken: "A charge whose reply was lost would be taken for unpaid, and kept." + doNotGoLive}
	approvedOnce = question{id: "approved_once", claim: "A payment key is approved at most once",
		ifBroken: "A retry could charge the buyer twice." + doNotGoLive}
	refusalsAreFree = question{id: "refusals", claim: "A refusal means that no money moved",
		ifBroken: "A buyer could be charged and told that the payment failed." + doNotGoLive}
	lateApproval  = question{id: "late_approval", claim: "An approval in flight lands within WATCH_FOR"}
	partialRefund = question{id: "partial_refund", claim: "A partial refund returns its amount",
		ifBroken: "A refund would move the wrong amount, or stay unknown." + doNotGoLive}
	refundedOnce = question{id: "refunded_once", claim: "A repeated partial refund is paid once",
		ifBroken: "A refund whose reply was lost could be paid twice." + doNotGoLive}
	fullRefund = question{id: "full_refund", claim: "A full refund returns everything",
		ifBroken: "Orders could be refunded in full only in the gateway's console."}
	netCancel = question{id: "net_cancel", claim: "A net-cancel returns a charge",
		ifBroken: "The money of a payment whose outcome was lost would have to be returned by hand."}
	depositNeedsAccount = question{id: "deposit_needs_account", claim: "A funded virtual account cannot be cancelled without a refund account",
		ifBroken: "Closing an account just as the buyer deposits could lose the deposit. Do not offer virtual accounts."}
	prefixIsFree = question{id: "prefix", claim: "No other system on the merchant account uses your order prefix"}
	listAgrees   = question{id: "list", claim: "The transaction list shows each charge and refund",
		ifBroken: "The daily audit would report differences that are not there."}
)

// What the gateways' documents leave open.
var (
	unapprovedLookUp = question{id: "unapproved_look_up", claim: "Before the approval, a look-up shows no money"}
	repeatedApproval = question{id: "repeated_approval", claim: "A repeated approval is answered with an error"}
	earlyCancel      = question{id: "early_cancel", claim: "A cancel before the approval does not block it"}
	echoedTag        = question{id: "echoed_reason", claim: "A look-up shows the tag that a cancel was sent with",
		ifBroken: "A refund whose reply was lost could not be recognised, and would be reported refused." + doNotGoLive}
	accountShown = question{id: "account", claim: "A virtual account comes with its bank and deadline, and can be closed",
		ifBroken: "Buyers could not deposit, or could deposit into a closed order. Do not offer virtual accounts."}
	listShape = question{id: "list_shape", claim: "The list has one dated row with an id for each movement"}
	numbers   = question{id: "numbers", claim: "Amounts are plain whole numbers"}
)

// commonQuestions lists the questions that the gateway's capabilities give a meaning to.
func (p *prober) commonQuestions() []question {
	questions := []question{serverApproval, readable, truthfulLookUp, approvedOnce, refusalsAreFree, lateApproval, partialRefund}
	if p.gateway.Capabilities().ResendsRefund {
		questions = append(questions, refundedOnce)
	}
	questions = append(questions, fullRefund, netCancel)
	if p.hasVirtualAccounts() {
		questions = append(questions, depositNeedsAccount, accountShown)
	}
	if p.hasList() {
		questions = append(questions, prefixIsFree, listAgrees, listShape)
	}
	return append(questions, unapprovedLookUp, repeatedApproval, earlyCancel, echoedTag, numbers)
}
