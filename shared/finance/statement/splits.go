package statement

import (
	"cmp"
	"maps"
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/payments/payment"
)

// Splits groups a month's sales and refunds for the VAT return, by wallet, and by the kind of sale.
type Splits struct {
	// ByEvidence holds shares, because one payment can have two kinds of evidence.
	ByEvidence map[books.Evidence]books.Share
	// ByWallet has the easy payments by the wallet's Korean name, which is "" if the gateway named none.
	ByWallet Breakdown[string]
	// Memberships are the periods of subscriptions. OneOff is every other sale.
	Memberships, OneOff Sums
}

func newSplits() Splits {
	return Splits{ByEvidence: map[books.Evidence]books.Share{}, ByWallet: Breakdown[string]{}}
}

// split adds a sale or a refund.
func (s *Splits) split(line *books.Line, list books.List) {
	for _, share := range line.Shares() {
		s.ByEvidence[share.Evidence] = share.Plus(s.ByEvidence[share.Evidence])
	}
	if line.Wallet != "" || line.Method == payment.MethodEasyPay {
		s.ByWallet.add(line.Wallet, line, list)
	}
	if line.Membership {
		s.Memberships.add(line, list)
	} else {
		s.OneOff.add(line, list)
	}
}

// Wallets lists the wallets that have a sale or a refund, the largest sales first.
func (s *Splits) Wallets() []string {
	return slices.SortedFunc(maps.Keys(s.ByWallet), func(x, y string) int {
		return cmp.Or(cmp.Compare(s.ByWallet[y].Charged, s.ByWallet[x].Charged), cmp.Compare(x, y))
	})
}

// Unsplit is the part of a wallet's net sales that is in none of its parts: a payment that the gateway did not
// split, or a manual refund.
func (s *Sums) Unsplit() money.Won { return s.Net() - s.Parts.Sum() }

// Sales is the sales and the refunds of a group of entries.
type Sales struct {
	Charged  money.Won `json:"charged"`
	Refunded money.Won `json:"refunded"`
	Net      money.Won `json:"net"`
}

func (s *Sums) sales() Sales { return Sales{s.Charged, s.Refunded, s.Net()} }

// EvidenceTotals is one row of the VAT return.
type EvidenceTotals struct {
	Evidence books.Evidence `json:"evidence"`
	Net      money.Won      `json:"net"`
	VAT
}

// WalletTotals holds one wallet's sales. The three parts and Unsplit add up to Net.
type WalletTotals struct {
	Wallet string `json:"easyPayProvider"`
	Sales
	payment.WalletParts
	Unsplit money.Won `json:"unsplitAmount,omitempty"`
}

func (s *Splits) addTo(r *Report) {
	r.Memberships, r.OneOff = new(s.Memberships.sales()), new(s.OneOff.sales())
	for _, evidence := range books.Evidences() {
		share := s.ByEvidence[evidence]
		r.Evidence = append(r.Evidence, EvidenceTotals{evidence, share.Amount, VAT{share.Supply(), share.VAT, share.TaxFree, share.TaxExempt}})
	}
	for _, name := range s.Wallets() {
		sums := s.ByWallet[name]
		r.Wallets = append(r.Wallets, WalletTotals{name, sums.sales(), sums.Parts, sums.Unsplit()})
	}
}
