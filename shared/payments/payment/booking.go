package payment

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// Booking is a ledger entry with every fact of its order that a statement may show. The books see an order only as its
// bookings, and a write that changes a booking is listed for them. So no change can fail to reach a statement.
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
	for i, e := range o.Entries {
		a := cmp.Or(o.Attempt(e.PGOrderID), &Attempt{})
		d, class, unconfirmed := cmp.Or(a.Details, &Details{}), o.Entries.classOf(i+1), o.Unconfirmed(e)
		b := Booking{
			EntryID: o.EntryID(i + 1), Kind: e.Kind, Class: class, At: e.At, Amount: e.Amount, RefundID: e.RefundID,
			ByHand: e.ByHand && !unconfirmed, Unconfirmed: unconfirmed && class != ClassUndone, Loss: e.Sale && class == ClassNoSale,
			Reference: o.Reference, OrderName: o.Name, CustomerID: o.CustomerID, Membership: o.SubscriptionID != "",
			Gateway: a.Gateway, Livemode: a.Livemode, PGOrderID: a.PGOrderID, PaymentKey: a.PaymentKey,
			Method: d.Kind, MethodWord: a.Method, Issuer: d.Issuer, ApprovalNumber: d.ApprovalNumber, Wallet: d.EasyPayProvider, HasCardNumber: d.CardNumber != "",
		}
		if class.Taxed() {
			b.TaxFree, b.Receipted = e.TaxFree, receipted[i]
		}
		if a.Escrow != nil {
			from, expected := o.EscrowPayoutFrom(a)
			b.EscrowPayoutFrom, b.EscrowCanceled = from, !expected
		}
		bookings[i] = b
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

// splitSale gives the sale and each refund its tax-exempt part and its wallet's parts. A refund takes what the gateway
// has stated for its cancel. Where the gateway states nothing, the tax-exempt part and the points go back last.
func (o *Order) splitSale(bookings []Booking, sale int, d *Details) {
	s := &bookings[sale]
	s.TaxExempt, s.Parts = o.Entries[sale].TaxExempt, WalletParts{d.CardAmount, d.WalletAmount, d.PointAmount}
	taxable, exempt, left := s.Amount-s.TaxFree-s.TaxExempt, s.TaxExempt, s.Parts
	for i := range bookings {
		b, e := &bookings[i], o.Entries[i]
		if b.Class != ClassRefund {
			continue
		}
		notTaxFree := b.TaxFree - b.Amount
		exemptBack := max(min(max(-e.TaxExempt, notTaxFree-taxable), exempt, notTaxFree), 0)
		b.TaxExempt, taxable, exempt = -exemptBack, taxable-(notTaxFree-exemptBack), exempt-exemptBack
		if !b.ByHand {
			points := min(max(-e.Points, -b.Amount-left.Card-left.Money, 0), left.Points, -b.Amount)
			card := min(-b.Amount-points, left.Card)
			b.Parts = WalletParts{Card: -card, Money: -min(-b.Amount-points-card, left.Money), Points: -points}
			left = left.Plus(b.Parts)
		}
	}
}

// markUndecidedReceipt marks the entries whose receipted part may still change. Once the issue is decided, the open
// question is the cancel for the latest refund, or the receipt that is issued again for what that refund has left. That
// refund must not reopen the month of the sale.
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
