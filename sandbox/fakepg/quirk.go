package fakepg

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
)

// Quirk names a behaviour that a simulated gateway has only when asked to.
type Quirk string

// Behaviours are a gateway's quirks, by what they mean for a shop.
type Behaviours struct {
	// Open answers a question that the gateway's documents leave open. Every
	// payment and refund must end the same with it as without it.
	Open []Quirk
	// Restrictions make the gateway refuse requests that it otherwise grants.
	Restrictions []Quirk
	// Settlement changes only the settlement list.
	Settlement []Quirk
	// Billing answers an open question about saved cards. Each period must still be paid at most once.
	Billing []Quirk
	// Receipts answers an open question about cash receipts, and Escrow one about escrow.
	Receipts, Escrow []Quirk
	// Defects each break an assumption of the guarantees. They exist so that the
	// probe can be seen to fail.
	Defects []Quirk
}

// All lists every quirk.
func (b Behaviours) All() []Quirk {
	return slices.Concat(b.Open, b.Restrictions, b.Settlement, b.Billing, b.Receipts, b.Escrow, b.Defects)
}

// Open questions at any gateway.
const (
	// ForgetsServerErrors makes a 5xx reply not stick to its idempotency key.
	ForgetsServerErrors Quirk = "forgets_server_errors"
	// ForgetsThrottling does the same for the code that means "later".
	ForgetsThrottling Quirk = "forgets_throttling"
	// LooseJSON writes amounts as 15000.0, and empty objects as "".
	LooseJSON Quirk = "loose_json"
)

// Defects of any gateway.
const (
	// ChargesInWindow takes the money with no approval call, as NICEPAY does
	// for a Client-approval key.
	ChargesInWindow Quirk = "charges_in_window"
	// ApprovesTwice charges again for a repeated approval.
	ApprovesTwice Quirk = "approves_twice"
	// ChargesDespiteRefusal takes the money for an approval that it refuses.
	ChargesDespiteRefusal Quirk = "charges_despite_refusal"
	// HidesPayments answers "no such payment" about one that it has charged.
	HidesPayments Quirk = "hides_payments"
	// CancelsDepositWithoutAccount cancels a deposit with nowhere to send it.
	CancelsDepositWithoutAccount Quirk = "cancels_deposit_without_account"
)

// SharedDefects lists the defects that any gateway can be given.
func SharedDefects() []Quirk {
	return []Quirk{ChargesInWindow, ApprovesTwice, ChargesDespiteRefusal, HidesPayments, CancelsDepositWithoutAccount}
}

// SetQuirks replaces the gateway's quirks.
func (g *Gateway) SetQuirks(quirks ...Quirk) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.quirks = quirks
}

// Has reports whether a quirk is on.
func (g *Gateway) Has(quirk Quirk) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Contains(g.quirks, quirk)
}

// HasAny reports whether any of the quirks is on.
func (g *Gateway) HasAny(quirks []Quirk) bool { return slices.ContainsFunc(quirks, g.Has) }

var (
	// numberFields each start with plain text, which keeps the search quick in a simulation's millions of replies.
	numberFields = []*regexp.Regexp{regexp.MustCompile(`mount":-?\d+`), regexp.MustCompile(`Amt":-?\d+`), regexp.MustCompile(`Sequence":-?\d+`)}
	emptyObjects = []string{`"failure":`, `"virtualAccount":`, `"vbank":`, `"cancels":`}
)

// OK builds a successful reply, in the gateway's way of writing JSON.
func (g *Gateway) OK(body any) Reply {
	reply := JSON(http.StatusOK, body)
	if !g.Has(LooseJSON) {
		return reply
	}
	for _, field := range numberFields {
		reply.Body = field.ReplaceAll(reply.Body, []byte("${0}.0"))
	}
	for _, field := range emptyObjects {
		reply.Body = bytes.ReplaceAll(reply.Body, []byte(field+"null"), []byte(field+`""`))
	}
	return reply
}
