// Package statement makes monthly statements from the books, stores them, and serves them to callers.
package statement

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/payments/payment"
)

// Statement is a month's overview with the totals of its entries. It holds no entry itself.
type Statement struct {
	books.Overview
	Revision int
	MadeAt   time.Time

	Entries, Differences int
	Total                Sums
	ByDay                Breakdown[string]
	ByGateway            Breakdown[payment.GatewayName]
	ByMethod             Breakdown[Method]
	Splits
}

// Breakdown holds totals grouped by a key, such as the day or the gateway.
type Breakdown[K comparable] map[K]*Sums

// Of returns the totals for a key. They are zero if the key has no entries.
func (b Breakdown[K]) Of(key K) *Sums { return cmp.Or(b[key], &Sums{}) }

func (b Breakdown[K]) add(key K, line *books.Line, list books.List) {
	if b[key] == nil {
		b[key] = new(Sums)
	}
	b[key].add(line, list)
}

// Method is a payment method. If we do not know the method, Kind is empty and Word is the gateway's name for
// it.
type Method struct {
	Kind payment.MethodKind
	Word string
}

// MethodOf returns an entry's method.
func MethodOf(line *books.Line) Method { return Method{line.Method, line.MethodWord} }

// Sums holds the totals of a group of entries.
type Sums struct {
	Sales, Refunds int
	// Charged and Refunded are both positive.
	Charged, Refunded money.Won
	// Supply, VAT, TaxFree and TaxExempt add up to Net().
	Supply, VAT, TaxFree, TaxExempt money.Won
	// Parts sums how the wallets' payments were paid (by card, wallet money or points), less their refunds.
	Parts payment.WalletParts
	// Loss is what was refunded of deposits that the bank has undone. It is part of ReturnedByHand or of NoSale.
	Loss money.Won
	// NoSale is the net amount that went through a gateway without being a sale, such as stray money.
	NoSale money.Won
	// RefundedByHand is the part of Refunded that the shop paid the buyer directly. ReturnedByHand was also
	// paid directly, but gave back money that never was a sale.
	RefundedByHand, ReturnedByHand money.Won
	// Settled totals the entries' settlement rows. Awaiting counts the entries that have no row yet.
	Settled  books.Settled
	Awaiting int
	// Unlisted counts the entries at gateways that have no settlement list, and UnlistedNet is their sum.
	Unlisted    int
	UnlistedNet money.Won
}

// Net is the sales less the refunds.
func (s *Sums) Net() money.Won { return s.Charged - s.Refunded }

// Fees returns the totals of the settlement rows. While entries wait and no row has come, the figures are unknown, not 0.
func (s *Sums) Fees() books.Settled {
	settled := s.Settled
	if settled.Rows == 0 && s.Awaiting > 0 {
		settled.AddUnknown()
	}
	return settled
}

func (s *Sums) add(line *books.Line, list books.List) {
	switch {
	case line.Class == books.Sale:
		s.Sales++
		s.Charged += line.Amount
	case line.Class == books.Refund:
		s.Refunds++
		s.Refunded -= line.Amount
		if line.ByHand {
			s.RefundedByHand -= line.Amount
		}
	case line.ByHand:
		s.ReturnedByHand -= line.Amount
	default:
		s.NoSale += line.Amount
	}
	s.Supply += line.Supply()
	s.VAT += line.VAT
	s.TaxFree += line.TaxFree
	s.TaxExempt += line.TaxExempt
	s.Parts = s.Parts.Plus(line.Parts)
	if line.Loss {
		s.Loss -= line.Amount
	}

	switch {
	case line.Row != nil:
		s.Settled.Add(line.Row.Amount, line.Row)
	case line.Unlisted():
		s.Unlisted++
		s.UnlistedNet += line.Amount
		s.Settled.AddUnknown()
	case line.ExpectsRow():
		s.Awaiting++
		if list.Hides(line) {
			s.Settled.AddUnknown()
		}
	}
}

// New returns a month's statement, with no entries added yet.
func New(overview books.Overview) *Statement {
	return &Statement{
		Overview: overview,
		ByDay:    Breakdown[string]{}, ByGateway: Breakdown[payment.GatewayName]{}, ByMethod: Breakdown[Method]{},
		Splits: newSplits(),
	}
}

// Add adds a part of the month to the totals. The parts may come in any order.
func (s *Statement) Add(contents *books.Contents) {
	s.Entries += len(contents.Lines)
	s.Differences += len(contents.Differences)
	for _, line := range contents.Lines {
		list := contents.Lists[line.Gateway]
		s.Total.add(line, list)
		s.ByDay.add(clock.DayOf(line.At), line, list)
		s.ByGateway.add(line.Gateway, line, list)
		if line.Taxed() {
			s.ByMethod.add(MethodOf(line), line, list)
			s.split(line, list)
		}
	}
}

// Gateways lists the gateways that have entries or rows in the month, sorted by name.
func (s *Statement) Gateways() []payment.GatewayName { return slices.Sorted(maps.Keys(s.Lists)) }

// Receivable (미수금) shows how the amount that the gateways owe the shop changed during the month: Closing =
// Opening + Sales − Refunds + NoSale − Fees − Payout − Other.
type Receivable struct {
	Opening money.Won `json:"opening"`
	Sales   money.Won `json:"sales"`
	Refunds money.Won `json:"refunds"`
	NoSale  money.Won `json:"noSale"`
	// Fees and Payout come from the rows whose payout was due in the month, even if the sale was earlier.
	Fees   money.Won `json:"fees"`
	Payout money.Won `json:"payout"`
	// Other is the amount of those rows' entries less the stated fees and payouts. It is not zero if a row
	// has a different amount from its entry, or omits a figure. It also includes Unlisted.
	Other money.Won `json:"other"`
	// Unlisted is the net amount at gateways that have no settlement list. Nothing shows when they pay out, so their
	// entries leave the receivable at once.
	Unlisted money.Won `json:"unlisted,omitempty"`
	Closing  money.Won `json:"closing"`
}

// Receivable computes the month's receivable. Money paid by hand never went through a gateway, and is left
// out.
func (s *Statement) Receivable() Receivable {
	paid := s.PaidOut
	return Receivable{
		Opening: s.Opening, Sales: s.Total.Charged, Refunds: s.Total.Refunded - s.Total.RefundedByHand, NoSale: s.Total.NoSale,
		Fees: paid.Fee.Sum, Payout: paid.Payout.Sum, Closing: s.Closing,
		Other: paid.Amount - paid.Fee.Sum - paid.Payout.Sum + s.Total.UnlistedNet, Unlisted: s.Total.UnlistedNet,
	}
}
