package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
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
	Billing bool `json:"billing,omitempty"`
	// Cash is set on the report about cash receipts and escrow.
	Cash     bool      `json:"cash,omitempty"`
	Findings []Finding `json:"findings"`
	// Stopped says why the run ended early, if it did.
	Stopped string `json:"stopped,omitempty"`
	// Charged is the test money that moved, and Unreturned the payments that may still hold some.
	Charged    money.Won    `json:"charged"`
	Unreturned []Unreturned `json:"unreturned"`
	// LeftReceipts are the test receipts that may still stand.
	LeftReceipts []Unreturned `json:"leftReceipts,omitempty"`
	// Exchanges are the calls and replies, without keys or personal data.
	Exchanges []Exchange `json:"-"`
}

// Unreturned is a payment or a receipt that must be cancelled in the gateway's console.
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
		for _, quirk := range f.Quirks {
			if !slices.Contains(quirks, quirk) {
				quirks = append(quirks, quirk)
			}
		}
	}
	return quirks
}

func newReport(gateway payment.GatewayName, questions []question) Report {
	report := Report{Gateway: gateway, Unreturned: []Unreturned{}}
	for _, q := range questions {
		why := cmp.Or(q.untried, "the run did not get this far, or its payment was skipped")
		report.Findings = append(report.Findings, Finding{ID: q.id, Claim: q.claim, Result: NotTried, Observed: why})
	}
	return report
}

// record keeps a question's answer. Once broken, it stays broken. A question that the report lacks is ignored.
func (p *prober) record(q question, result Result, observed, meaning string, quirks ...fakepg.Quirk) {
	i := slices.IndexFunc(p.report.Findings, func(f Finding) bool { return f.ID == q.id })
	if i >= 0 && p.report.Findings[i].Result != Broken {
		f := &p.report.Findings[i]
		f.Result, f.Observed, f.Meaning, f.Quirks = result, observed, meaning, quirks
	}
}

// hold, fail, skip and note record the results [Held], [Broken], [NotTried] and [Noted].
func (p *prober) hold(q question, format string, args ...any) {
	p.record(q, Held, fmt.Sprintf(format, args...), "")
}

func (p *prober) fail(q question, format string, args ...any) {
	p.record(q, Broken, fmt.Sprintf(format, args...), strings.TrimSpace(q.ifBroken+" "+p.profile.advice[q]))
}

func (p *prober) skip(q question, format string, args ...any) {
	p.record(q, NotTried, fmt.Sprintf(format, args...), "")
}

func (p *prober) note(q question, observed, meaning string, quirks ...fakepg.Quirk) {
	p.record(q, Noted, observed, meaning, quirks...)
}
