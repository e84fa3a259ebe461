package books

import (
	"math"
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Evidence (증빙) is how a sale is documented. The VAT return groups sales by it.
type Evidence string

// The kinds of evidence.
const (
	ByCard        Evidence = "card"
	ByCashReceipt Evidence = "cash_receipt"
	ByOther       Evidence = "other"
)

// Evidences lists the kinds of evidence, as the VAT return does.
func Evidences() []Evidence { return []Evidence{ByCard, ByCashReceipt, ByOther} }

// Share is the part of a sale or a refund that has one kind of evidence, or a sum of such parts.
type Share struct {
	Evidence  Evidence  `json:"evidence"`
	Amount    money.Won `json:"amount"`
	VAT       money.Won `json:"vat,omitempty"`
	TaxFree   money.Won `json:"taxFree,omitempty"`
	TaxExempt money.Won `json:"taxExempt,omitempty"`
}

// Supply is the taxable part without its VAT (공급가액).
func (s Share) Supply() money.Won { return s.Amount - s.VAT - s.TaxFree - s.TaxExempt }

// Plus adds other's figures, and keeps the evidence of s.
func (s Share) Plus(other Share) Share {
	return Share{s.Evidence, s.Amount + other.Amount, s.VAT + other.VAT, s.TaxFree + other.TaxFree, s.TaxExempt + other.TaxExempt}
}

func (s Share) negated() Share { return Share{s.Evidence, -s.Amount, -s.VAT, -s.TaxFree, -s.TaxExempt} }

// part returns the share of an amount that is part of s. The tax-free and tax-exempt parts are in proportion.
func (s Share) part(amount money.Won) Share {
	if amount == s.Amount {
		return s
	}
	// The product of two amounts can overflow an integer.
	scaled := func(figure money.Won) money.Won {
		return money.Won(math.Round(float64(figure) * float64(amount) / float64(s.Amount)))
	}
	part := Share{Amount: amount, TaxFree: scaled(s.TaxFree)}
	part.TaxExempt = scaled(s.TaxFree+s.TaxExempt) - part.TaxFree
	part.VAT = money.VATIn(amount - part.TaxFree - part.TaxExempt)
	return part
}

// Shares splits a sale or a refund by its evidence. The shares add up to the line. Any other line has none.
func (l *Line) Shares() []Share {
	if len(l.Split) > 0 || !l.Taxed() {
		return l.Split
	}
	return []Share{l.whole()}
}

func (l *Line) whole() Share { return Share{l.Evidence, l.Amount, l.VAT, l.TaxFree, l.TaxExempt} }

// AmountBy returns the part of the line's amount that has one kind of evidence.
func (l *Line) AmountBy(evidence Evidence) money.Won {
	for _, share := range l.Shares() {
		if share.Evidence == evidence {
			return share.Amount
		}
	}
	return 0
}

// evidenceBalances holds the running sums of an order's sales and refunds: the whole order's, the part that a card slip
// (매출전표) covers, and the part that a cash receipt covers.
type evidenceBalances struct{ order, card, receipt Share }

// assign sets a line's Evidence and Split. Money that has neither a card slip nor a cash receipt counts as other. So does
// a refund that cancelled neither, such as a manual refund.
func (e *evidenceBalances) assign(line *Line, b payment.Booking) {
	byCard := b.Parts.Card
	if b.Parts.Sum() == 0 && !b.ByHand && (line.Method == payment.MethodCard || b.HasCardNumber) {
		byCard = b.Amount
	}
	// A gateway may name a receipt without its amount. No receipt covers what a card or points paid.
	byReceipt := min(b.Receipted, b.Amount-byCard-b.Parts.Points)
	if b.Amount < 0 {
		byReceipt = max(b.Receipted, b.Amount-byCard, -e.receipt.Amount)
	}

	whole := line.whole()
	e.order = e.order.Plus(whole)
	card, receipt := e.take(&e.card, whole, byCard), e.take(&e.receipt, whole, byReceipt)
	other := whole.Plus(card.negated()).Plus(receipt.negated())
	card.Evidence, receipt.Evidence, other.Evidence = ByCard, ByCashReceipt, ByOther
	shares := slices.DeleteFunc([]Share{card, receipt, other}, func(s Share) bool { return s == Share{Evidence: s.Evidence} })
	line.Evidence = ByOther
	// A share with no amount only moves a tax-free part from one kind of evidence to another.
	if first := slices.IndexFunc(shares, func(s Share) bool { return s.Amount != 0 }); first >= 0 {
		line.Evidence = shares[first].Evidence
	}
	if len(shares) > 1 {
		line.Split = shares
	}
}

// take returns the share of amount in a line, and adds it to the balance. The balance keeps the proportions of what is
// left of the order. So a refund of the tax-free goods leaves no tax-free part, and no negative part, under any evidence.
func (e *evidenceBalances) take(balance *Share, whole Share, amount money.Won) (share Share) {
	switch left := balance.Amount + amount; {
	case left == 0:
		share = balance.negated()
	case left <= e.order.Amount:
		share = e.order.part(left).Plus(balance.negated())
	case amount != 0:
		// After a manual refund, the card slip or the receipt can stand for more than is left of the order.
		share = whole.part(amount)
	}
	*balance = balance.Plus(share)
	return share
}
