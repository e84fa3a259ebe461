package books

import (
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Stated is the sum of a figure, such as the fee, that a gateway may omit from a row. An omitted figure is
// counted in Unknown, and is never treated as zero.
type Stated struct {
	Sum     money.Won `json:"sum,omitempty"`
	Known   int       `json:"known,omitempty"`
	Unknown int       `json:"unknown,omitempty"`
}

func (s *Stated) add(figure *money.Won) {
	if figure == nil {
		s.Unknown++
	} else {
		s.Sum += *figure
		s.Known++
	}
}

func (s *Stated) merge(other Stated) {
	s.Sum += other.Sum
	s.Known += other.Known
	s.Unknown += other.Unknown
}

// KnownSum returns the sum of the figures that were stated. It returns nil if every figure was omitted.
func (s Stated) KnownSum() *money.Won {
	if s.Known == 0 && s.Unknown > 0 {
		return nil
	}
	return &s.Sum
}

// CompleteSum returns the sum, or nil if any figure was omitted.
func (s Stated) CompleteSum() *money.Won {
	if s.Unknown > 0 {
		return nil
	}
	return &s.Sum
}

// Settled holds the totals of some settlement rows.
type Settled struct {
	Rows   int       `json:"rows,omitempty"`
	Amount money.Won `json:"amount,omitempty"`
	Fee    Stated    `json:"fee,omitzero"`
	FeeVAT Stated    `json:"feeVat,omitzero"`
	Payout Stated    `json:"payout,omitzero"`
}

// Add adds a row to the totals. The caller passes either the row's amount or its entry's amount.
func (s *Settled) Add(amount money.Won, row *Row) {
	s.Rows++
	s.Amount += amount
	s.Fee.add(row.Fee)
	s.FeeVAT.add(row.FeeVAT)
	s.Payout.add(row.Payout)
}

// AddUnknown adds an entry whose fee and payout are unknown, because its row could not be read.
func (s *Settled) AddUnknown() {
	s.Fee.add(nil)
	s.FeeVAT.add(nil)
	s.Payout.add(nil)
}

// Merge adds other's totals to s.
func (s *Settled) Merge(other Settled) {
	s.Rows += other.Rows
	s.Amount += other.Amount
	s.Fee.merge(other.Fee)
	s.FeeVAT.merge(other.FeeVAT)
	s.Payout.merge(other.Payout)
}

// Payout is what one gateway is due to pay into the bank on one day.
type Payout struct {
	Day     string              `json:"-"`
	Gateway payment.GatewayName `json:"-"`
	// Matched totals the rows that have an entry. NoEntry totals the rows of our orders that have no entry.
	// Others totals the rows of other systems on the merchant account.
	Matched Settled `json:"matched,omitzero"`
	NoEntry Settled `json:"noEntry,omitzero"`
	Others  Settled `json:"others,omitzero"`
}

// Total adds Matched, NoEntry and Others. Its Payout is the deposit that the bank should show.
func (p Payout) Total() Settled {
	total := p.Matched
	total.Merge(p.NoEntry)
	total.Merge(p.Others)
	return total
}
