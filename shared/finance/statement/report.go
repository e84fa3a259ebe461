package statement

import (
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/payments/payment"
)

// Report is a statement as the API returns it. In the stored copy, Files holds file names instead of links.
type Report struct {
	Month    books.Month `json:"month"`
	Final    bool        `json:"final"`
	Ended    bool        `json:"ended"`
	Revision int         `json:"revision"`
	MadeAt   time.Time   `json:"madeAt"`
	Livemode bool        `json:"livemode"`
	// AwaitsLookUps is [books.Overview.AwaitsLookUps].
	AwaitsLookUps bool `json:"awaitsLookUps,omitempty"`
	// These three are the month's [books.OpenQuestions].
	UnknownOutcomes   []string `json:"unknownOutcomes,omitempty"`
	UnmatchedRows     int      `json:"unmatchedRows,omitempty"`
	UndecidedReceipts int      `json:"undecidedReceipts,omitempty"`

	Totals     Totals          `json:"totals"`
	Gateways   []GatewayTotals `json:"gateways"`
	VAT        VAT             `json:"vat"`
	Receivable Receivable      `json:"receivable"`
	// ByHand is the money that was paid to buyers outside the gateways.
	ByHand money.Won `json:"byHand"`
	// Loss is what was refunded of deposits that the bank has undone.
	Loss money.Won `json:"loss,omitempty"`

	// A statement that an earlier release made lacks these four, until it is made again.
	Evidence    []EvidenceTotals `json:"evidence,omitempty"`
	Wallets     []WalletTotals   `json:"wallets,omitempty"`
	Memberships *Sales           `json:"memberships,omitempty"`
	OneOff      *Sales           `json:"oneOff,omitempty"`

	Entries           int   `json:"entries"`
	EntriesWithoutRow int   `json:"entriesWithoutRow"`
	Differences       int   `json:"differences"`
	Files             Files `json:"files"`
}

// Totals holds the totals of the month's entries. Fees and Payout add up the figures that the gateways
// stated, and are nil if every figure is unknown.
type Totals struct {
	Charged  money.Won `json:"charged"`
	Refunded money.Won `json:"refunded"`
	Net      money.Won `json:"net"`
	// NoSale is the net amount that went through a gateway without being a sale. Payout includes it.
	NoSale money.Won  `json:"noSale,omitempty"`
	Fees   *money.Won `json:"fees"`
	Payout *money.Won `json:"payout"`
	// FeesPartial and PayoutPartial are true if the figure is not nil, but leaves out entries whose figure is unknown.
	FeesPartial   bool `json:"feesPartial,omitempty"`
	PayoutPartial bool `json:"payoutPartial,omitempty"`
}

// WithoutPartialSums returns the report as people see it, and as the workbook has it: a fee or a payout that is
// known only in part is unknown.
func (r Report) WithoutPartialSums() Report {
	r.Gateways = slices.Clone(r.Gateways)
	for i, g := range r.Gateways {
		// An earlier release stored neither flag. A total is partial whenever one gateway's figure is unknown.
		r.Totals.FeesPartial = r.Totals.FeesPartial || g.Fees == nil
		r.Totals.PayoutPartial = r.Totals.PayoutPartial || g.Payout == nil
		r.Gateways[i].dropPartialSums()
	}
	r.Totals.dropPartialSums()
	return r
}

func (t *Totals) dropPartialSums() {
	if t.FeesPartial {
		t.Fees = nil
	}
	if t.PayoutPartial {
		t.Payout = nil
	}
}

// GatewayTotals holds the totals of one gateway.
type GatewayTotals struct {
	Gateway payment.GatewayName `json:"gateway"`
	Totals
	FeeVAT            *money.Won `json:"feeVat"`
	EntriesWithoutRow int        `json:"entriesWithoutRow"`
	OtherSystemsRows  int        `json:"otherSystemsRows"`
	ListError         string     `json:"listError,omitempty"`
	NoSettlementList  bool       `json:"noSettlementList,omitempty"`
}

// VAT splits the net sales into the three figures of a VAT return, and what is outside VAT altogether.
type VAT struct {
	Supply    money.Won `json:"supply"`
	VAT       money.Won `json:"vat"`
	TaxFree   money.Won `json:"taxFree"`
	TaxExempt money.Won `json:"taxExempt,omitempty"`
}

// Files locates the workbook and the CSV of entries.
type Files struct {
	XLSX string `json:"xlsx"`
	CSV  string `json:"csv"`
}

func (s *Sums) totals() Totals {
	t := Totals{
		Charged: s.Charged, Refunded: s.Refunded, Net: s.Net(), NoSale: s.NoSale,
		Fees: s.Settled.Fee.KnownSum(), Payout: s.Settled.Payout.KnownSum(),
	}
	whole := s.Fees()
	t.FeesPartial = t.Fees != nil && whole.Fee.CompleteSum() == nil
	t.PayoutPartial = t.Payout != nil && whole.Payout.CompleteSum() == nil
	return t
}

func (s *Statement) report(files Files) Report {
	total := &s.Total
	r := Report{
		Month: s.Month, Final: s.Final, Ended: s.Ended, Revision: s.Revision, MadeAt: s.MadeAt, Livemode: s.Livemode, AwaitsLookUps: s.AwaitsLookUps,
		Totals: total.totals(), Gateways: []GatewayTotals{}, VAT: VAT{total.Supply, total.VAT, total.TaxFree, total.TaxExempt},
		Receivable: s.Receivable(), ByHand: total.RefundedByHand + total.ReturnedByHand, Loss: total.Loss,
		UnknownOutcomes: s.UnknownOutcomes, UnmatchedRows: s.UnmatchedRows, UndecidedReceipts: s.UndecidedReceipts,
		Entries: s.Entries, EntriesWithoutRow: total.Awaiting, Differences: s.Differences + len(s.Unreadable), Files: files,
	}
	s.addTo(&r)
	for _, name := range s.Gateways() {
		sums, list := s.ByGateway.Of(name), s.Lists[name]
		r.Gateways = append(r.Gateways, GatewayTotals{
			Gateway: name, Totals: sums.totals(), FeeVAT: sums.Settled.FeeVAT.KnownSum(),
			EntriesWithoutRow: sums.Awaiting, OtherSystemsRows: list.Others.Rows, ListError: list.Error, NoSettlementList: sums.Unlisted > 0,
		})
	}
	return r
}
