package payment

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// Booking is a ledger entry with every fact of its order that a statement may show. Package books reads nothing else of
// an order, and is told of each write that changes a booking. So every change reaches the statement.
//
// Bookings are compared with ==, so a Booking must hold no pointer.
type Booking struct {
	EntryID  string
	Kind     EntryKind
	Class    EntryClass
	At       time.Time
	Amount   money.Won
	RefundID string
	// ByHand is true for money that the shop paid outside the gateway. Unconfirmed is true if only an operator has said
	// that the gateway moved the money.
	ByHand, Unconfirmed bool
	// Loss is true for the refund of a deposit that the bank has undone. The shop paid that money and never had it.
	Loss bool

	Reference, OrderName, CustomerID string
	// Membership is true if the order is a period of a subscription.
	Membership bool

	Gateway               GatewayName
	Livemode              bool
	PGOrderID, PaymentKey string
	// MethodWord is the gateway's own name for the method.
	Method                                     MethodKind
	MethodWord, Issuer, ApprovalNumber, Wallet string
	HasCardNumber                              bool

	// The parts of Amount below are set only on a sale or a refund, and have its sign.
	TaxFree, TaxExempt money.Won
	// Parts is zero unless the gateway has split a wallet's payment.
	Parts WalletParts
	// Receipted is what a cash receipt covers. While ReceiptUndecided is true, the tax office's answer may change it.
	Receipted        money.Won
	ReceiptUndecided bool

	// EscrowPayoutFrom and EscrowCanceled are the result of [Order.EscrowPayoutFrom], and zero outside escrow.
	EscrowPayoutFrom time.Time
	EscrowCanceled   bool
}

// WalletParts splits an amount by what paid it in a wallet: a card, the wallet's money or account, and points.
type WalletParts struct {
	Card   money.Won `json:"cardAmount,omitempty"`
	Money  money.Won `json:"walletAmount,omitempty"`
	Points money.Won `json:"pointAmount,omitempty"`
}

// Plus adds each part of other.
func (p WalletParts) Plus(other WalletParts) WalletParts {
	return WalletParts{p.Card + other.Card, p.Money + other.Money, p.Points + other.Points}
}

// Sum adds the three parts.
func (p WalletParts) Sum() money.Won { return p.Card + p.Money + p.Points }

// Bookings returns a booking for each ledger entry.
func (o *Order) Bookings() []Booking {
	if len(o.Entries) == 0 {
		return nil
	}
	bookings, receipted := make([]Booking, len(o.Entries)), o.ReceiptedParts()
	for i := range o.Entries {
		bookings[i] = o.bookingOf(i+1, receipted[i])
	}
	if sale := slices.IndexFunc(bookings, func(b Booking) bool { return b.Class == ClassSale }); sale >= 0 {
		a := cmp.Or(o.Attempt(bookings[sale].PGOrderID), &Attempt{})
		o.splitSale(bookings, sale, cmp.Or(a.Details, &Details{}))
		if a.ReceiptUndecided() {
			o.markUndecidedReceipt(a, bookings)
		}
	}
	return bookings
}

// bookingOf returns the booking of the entry with that number, without the parts that splitSale adds.
func (o *Order) bookingOf(number int, receipted money.Won) Booking {
	e := o.Entries[number-1]
	a := cmp.Or(o.Attempt(e.PGOrderID), &Attempt{})
	d := cmp.Or(a.Details, &Details{})
	class, unconfirmed := o.Entries.classOf(number), o.Unconfirmed(e)
	b := Booking{
		EntryID: o.EntryID(number), Kind: e.Kind, Class: class, At: e.At, Amount: e.Amount, RefundID: e.RefundID,
		ByHand: e.ByHand && !unconfirmed, Unconfirmed: unconfirmed && class != ClassUndone, Loss: e.Sale && class == ClassNoSale,
		Reference: o.Reference, OrderName: o.Name, CustomerID: o.CustomerID, Membership: o.SubscriptionID != "",
		Gateway: a.Gateway, Livemode: a.Livemode, PGOrderID: a.PGOrderID, PaymentKey: a.PaymentKey,
		Method: d.Kind, MethodWord: a.Method, Issuer: d.Issuer, ApprovalNumber: d.ApprovalNumber,
		Wallet: d.EasyPayProvider, HasCardNumber: d.CardNumber != "",
	}
	if class.Taxed() {
		b.TaxFree, b.Receipted = e.TaxFree, receipted
	}
	if a.Escrow != nil {
		from, expected := o.EscrowPayoutFrom(a)
		b.EscrowPayoutFrom, b.EscrowCanceled = from, !expected
	}
	return b
}

// splitSale gives the sale and each refund its tax-exempt part and its wallet's parts. A refund takes what the gateway
// has stated for its cancel. Where the gateway states nothing, the tax-exempt part and the points go back last.
func (o *Order) splitSale(bookings []Booking, sale int, d *Details) {
	s := &bookings[sale]
	s.TaxExempt = o.Entries[sale].TaxExempt
	s.Parts = WalletParts{Card: d.CardAmount, Money: d.WalletAmount, Points: d.PointAmount}

	taxableLeft, exemptLeft, partsLeft := s.Amount-s.TaxFree-s.TaxExempt, s.TaxExempt, s.Parts
	for i := range bookings {
		b, stated := &bookings[i], o.Entries[i]
		if b.Class != ClassRefund {
			continue
		}
		// A refund's amounts are negative. notTaxFree and exempt are positive.
		notTaxFree := b.TaxFree - b.Amount
		exempt := max(-stated.TaxExempt, notTaxFree-taxableLeft)
		exempt = max(min(exempt, exemptLeft, notTaxFree), 0)
		b.TaxExempt = -exempt
		taxableLeft -= notTaxFree - exempt
		exemptLeft -= exempt
		if !b.ByHand {
			b.Parts = partsLeft.ofRefund(-b.Amount, -stated.Points)
			partsLeft = partsLeft.Plus(b.Parts)
		}
	}
}

// ofRefund returns the negative parts of a refund, where p is what is left of the payment. The refund takes the points that
// the gateway has stated, then the card's part, then the wallet's money, and further points only if those are not enough.
func (p WalletParts) ofRefund(amount, statedPoints money.Won) WalletParts {
	points := max(statedPoints, amount-p.Card-p.Money).Clamp(min(p.Points, amount))
	card := min(amount-points, p.Card)
	return WalletParts{Card: -card, Money: -min(amount-points-card, p.Money), Points: -points}
}

// markUndecidedReceipt marks the bookings whose receipted part may still change. While the receipt's first issue is
// pending, those are the sale and all its refunds. After that, only the latest refund's part can change. The sale is then
// left unmarked, so that a refund does not reopen the month of the sale.
func (o *Order) markUndecidedReceipt(a *Attempt, bookings []Booking) {
	issuePending := cmp.Or(o.Receipt(), &Receipt{}).Status == ReceiptPending && !cmp.Or(a.OwnReceipt, &OwnReceipt{}).Reissuing
	for i := range slices.Backward(bookings) {
		if bookings[i].Class.Taxed() {
			bookings[i].ReceiptUndecided = true
			if !issuePending {
				return
			}
		}
	}
}

// OutcomeUnknownSince returns when the oldest call began that may have moved live money, or test money, which the
// ledger lacks. It is zero if every outcome is known.
func (o *Order) OutcomeUnknownSince(livemode bool) (since time.Time) {
	for i := range o.Attempts {
		switch a := &o.Attempts[i]; {
		case a.Livemode != livemode:
		case a.Status == AttemptInProgress || a.netCanceling():
			since = clock.Earliest(since, a.StartedAt)
		case o.refunding(a):
			since = clock.Earliest(since, o.UnsettledRefund().RequestedAt)
		}
	}
	return since
}
