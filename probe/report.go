package probe

import (
	"fmt"
	"slices"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payment"
)

// Result is how one question came out.
type Result string

// The results.
const (
	Held Result = "held"
	// Broken means that money or the record would go wrong at this gateway.
	Broken Result = "broken"
	// Noted is a behaviour that hanbeon copes with, or that only limits the shop.
	Noted    Result = "noted"
	NotTried Result = "not_tried"
)

// Finding is the answer to one question.
type Finding struct {
	ID     string `json:"id"`
	Claim  string `json:"claim"`
	Result Result `json:"result"`
	// Observed is what the gateway did, and Meaning what follows for the shop.
	Observed string `json:"observed"`
	Meaning  string `json:"meaning,omitempty"`
	// Quirks make the simulated gateway do the same.
	Quirks []fakepg.Quirk `json:"quirks,omitempty"`
}

// Report is what a run found.
type Report struct {
	Gateway payment.GatewayName `json:"gateway"`
	// Billing is set on the report about the account that saves cards.
	Billing  bool      `json:"billing,omitempty"`
	Findings []Finding `json:"findings"`
	// Stopped says why the run ended early, if it did.
	Stopped string `json:"stopped,omitempty"`
	// Charged is the test money that moved, and Unreturned the payments that may still hold some.
	Charged    payment.Won  `json:"charged"`
	Unreturned []Unreturned `json:"unreturned"`
	// Exchanges are the calls and replies, without keys or personal data.
	Exchanges []Exchange `json:"-"`
}

// Unreturned is a payment that must be cancelled in the gateway's console.
type Unreturned struct {
	OrderID string `json:"orderId"`
	Why     string `json:"why"`
}

// Count returns how many findings have that result.
func (r Report) Count(result Result) int {
	return len(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Result != result }))
}

// Quirks lists the quirks that make the simulated gateway behave as this one did.
func (r Report) Quirks() (quirks []fakepg.Quirk) {
	for _, f := range r.Findings {
		quirks = append(quirks, f.Quirks...)
	}
	return quirks
}

// question is one thing that the probe tries.
type question struct {
	id, claim string
	// ifBroken is what it means for the shop if the claim is false.
	ifBroken string
	// only is set on a question that concerns one gateway.
	only payment.GatewayName
}

const doNotGoLive = " Do not go live; save the exchanges and report this."

// The assumptions of the guarantees, and what a shop needs to work at all.
var (
	serverApproval = question{id: "server_approval", claim: "No money moves before the approval call",
		ifBroken: "A buyer is charged before anything is recorded. At NICEPAY, ask for a Server-approval client key."}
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
	echoedReason     = question{id: "echoed_reason", claim: "A cancel shows the reason that it was sent with",
		ifBroken: "A refund whose reply was lost could not be recognised, and would be reported refused." + doNotGoLive}
	wholeSumNamed = question{id: "whole_sum_named", claim: "A full refund must not name its amount", only: nicepay.Name}
	stickyErrors  = question{id: "sticky_errors", claim: "An error is replayed under its idempotency key", only: toss.Name}
	apiVersion    = question{id: "api_version", claim: "The key's API version is 2022-11-16 or later", only: toss.Name}
	accountShown  = question{id: "account", claim: "A virtual account comes with its bank and deadline, and can be closed",
		ifBroken: "Buyers could not deposit, or could deposit into a closed order. Do not offer virtual accounts."}
	listShape = question{id: "list_shape", claim: "The list has one dated row with an id for each movement"}
	numbers   = question{id: "numbers", claim: "Amounts are plain whole numbers"}
)

func paymentQuestions() []question {
	return []question{
		serverApproval, readable, truthfulLookUp, approvedOnce, refusalsAreFree, lateApproval, partialRefund, refundedOnce, fullRefund, netCancel,
		depositNeedsAccount, prefixIsFree, listAgrees,
		unapprovedLookUp, repeatedApproval, earlyCancel, echoedReason, wholeSumNamed, stickyErrors, apiVersion, accountShown, listShape, numbers,
	}
}

func newReport(gateway payment.GatewayName, questions []question) Report {
	report := Report{Gateway: gateway, Unreturned: []Unreturned{}}
	for _, q := range questions {
		if q.only == "" || q.only == gateway {
			report.Findings = append(report.Findings, Finding{ID: q.id, Claim: q.claim, Result: NotTried, Observed: "the run did not get this far, or its payment was skipped"})
		}
	}
	return report
}

// record keeps a question's answer. Once broken, it stays broken.
func (p *prober) record(q question, result Result, observed, meaning string, quirks ...fakepg.Quirk) {
	i := slices.IndexFunc(p.report.Findings, func(f Finding) bool { return f.ID == q.id })
	if f := &p.report.Findings[i]; f.Result != Broken {
		f.Result, f.Observed, f.Meaning, f.Quirks = result, observed, meaning, quirks
	}
}

func (p *prober) hold(q question, format string, args ...any) {
	p.record(q, Held, fmt.Sprintf(format, args...), "")
}

func (p *prober) fail(q question, format string, args ...any) {
	p.record(q, Broken, fmt.Sprintf(format, args...), q.ifBroken)
}

func (p *prober) skip(q question, format string, args ...any) {
	p.record(q, NotTried, fmt.Sprintf(format, args...), "")
}

func (p *prober) note(q question, observed, meaning string, quirks ...fakepg.Quirk) {
	p.record(q, Noted, observed, meaning, quirks...)
}
