package books

import (
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Class is what an entry counts as in a statement.
type Class = payment.EntryClass

// The classes. An Undone entry has no settlement row.
const (
	Sale   = payment.ClassSale
	Refund = payment.ClassRefund
	NoSale = payment.ClassNoSale
	Undone = payment.ClassUndone
)

// Line is a ledger entry, with everything that a statement shows about it. A new field must be added to
// [Line.digest] if a change to it should revise the statement.
type Line struct {
	EntryID string            `json:"id"`
	Kind    payment.EntryKind `json:"kind"`
	Class   Class             `json:"class"`
	At      time.Time         `json:"at"`
	// ByHand is true for money that the shop paid outside the gateway.
	ByHand bool `json:"byHand,omitempty"`
	// Unconfirmed is true if only an operator has said that the gateway moved this money. The line counts as
	// the gateway's and expects a settlement row, so a wrong claim becomes an overdue row.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Loss is true for the refund of a deposit that the bank has undone. Its class is NoSale.
	Loss bool `json:"loss,omitempty"`
	// On a sale or a refund, Amount is Supply() + VAT + TaxFree + TaxExempt. On other lines those four are zero.
	Amount    money.Won `json:"amount"`
	VAT       money.Won `json:"vat,omitempty"`
	TaxFree   money.Won `json:"taxFree,omitempty"`
	TaxExempt money.Won `json:"taxExempt,omitempty"`

	Reference  string `json:"reference"`
	OrderName  string `json:"name"`
	CustomerID string `json:"customer,omitempty"`
	RefundID   string `json:"refund,omitempty"`
	Membership bool   `json:"membership,omitempty"`

	Gateway    payment.GatewayName `json:"gateway"`
	PGOrderID  string              `json:"pgOrderId"`
	PaymentKey string              `json:"paymentKey"`
	// Method is empty if the gateway named a method that we do not know. MethodWord then holds that name.
	Method         payment.MethodKind  `json:"method,omitempty"`
	MethodWord     string              `json:"methodWord,omitempty"`
	Issuer         string              `json:"issuer,omitempty"`
	ApprovalNumber string              `json:"approval,omitempty"`
	Wallet         string              `json:"wallet,omitempty"`
	Parts          payment.WalletParts `json:"parts,omitzero"`

	// Evidence is that of the line's first share. Split is set only if the line has several: see [Line.Shares].
	Evidence Evidence `json:"evidence,omitempty"`
	Split    []Share  `json:"split,omitempty"`
	// ReceiptUndecided is true while the tax office's answer about a cash receipt may still change the evidence.
	ReceiptUndecided bool `json:"receiptUndecided,omitempty"`

	// EscrowUntil is set for money in escrow. It is the day from which the gateway can be late with the row.
	EscrowUntil string `json:"escrowUntil,omitempty"`
	// EscrowCanceled is true if the money went back from escrow. The gateway pays nothing out, and may list no row.
	EscrowCanceled bool `json:"escrowCanceled,omitempty"`

	// Row is the settlement row that was matched to the entry, if any.
	Row *Row `json:"-"`
	// Overdue is true if the row should have arrived and has not. [Keeper.Read] sets it.
	Overdue bool `json:"-"`
	// lacks names the lists that the entry's gateway does not offer. markUnlisted sets it.
	lacks gateway.Lacks
}

// OrderNo returns the number of the line's order.
func (l *Line) OrderNo() string {
	orderNo, _ := payment.OrderNoOf(l.PGOrderID)
	return orderNo
}

// Taxed reports whether the line belongs in the VAT return.
func (l *Line) Taxed() bool { return l.Class.Taxed() }

// Supply is the taxable part without its VAT (공급가액).
func (l *Line) Supply() money.Won {
	if !l.Taxed() {
		return 0
	}
	return l.whole().Supply()
}

// ExpectsRow reports whether the gateway should list a settlement row for the entry.
func (l *Line) ExpectsRow() bool { return l.takesRow() && !l.EscrowCanceled }

// takesRow reports whether a settlement row can be matched to the entry, if the gateway lists one.
func (l *Line) takesRow() bool { return !l.ByHand && l.Class != Undone && !l.Unlisted() }

// InEscrow reports whether the entry's row is still to come from an escrow.
func (l *Line) InEscrow() bool { return l.EscrowUntil != "" && l.Row == nil && l.ExpectsRow() }

// waitsFrom returns the day on which the entry's grace period for its row begins.
func (l *Line) waitsFrom() string { return max(clock.DayOf(l.At), l.EscrowUntil) }

// linesOf converts an order's bookings to lines. It keeps only live entries or only test entries. It must not read
// the order itself, because only a change of a booking is sure to reach the books.
func linesOf(bookings []payment.Booking, livemode bool, drivers gateway.Drivers) (lines []*Line) {
	var taxable money.Won
	var evidence evidenceBalances
	for _, b := range bookings {
		if b.Livemode != livemode {
			continue
		}
		line := &Line{
			EntryID: b.EntryID, Kind: b.Kind, Class: b.Class, At: b.At.In(clock.KST), ByHand: b.ByHand, Unconfirmed: b.Unconfirmed, Loss: b.Loss,
			Amount: b.Amount, TaxFree: b.TaxFree, TaxExempt: b.TaxExempt,
			Reference: b.Reference, OrderName: b.OrderName, CustomerID: b.CustomerID, RefundID: b.RefundID, Membership: b.Membership,
			Gateway: b.Gateway, PGOrderID: b.PGOrderID, PaymentKey: b.PaymentKey,
			Issuer: b.Issuer, ApprovalNumber: b.ApprovalNumber, Wallet: b.Wallet, Parts: b.Parts,
			ReceiptUndecided: b.ReceiptUndecided, EscrowCanceled: b.EscrowCanceled,
		}
		line.setMethod(b.Method, b.MethodWord, drivers.Find(b.Gateway))
		if !b.EscrowPayoutFrom.IsZero() {
			line.EscrowUntil = clock.DayOf(b.EscrowPayoutFrom)
		}
		if line.Taxed() {
			// Each entry's VAT is the change in the VAT of the order's balance. Rounding each refund
			// separately could leave a won of VAT on an order that was fully refunded in pieces.
			before := money.VATIn(taxable)
			taxable += b.Amount - b.TaxFree - b.TaxExempt
			line.VAT = money.VATIn(taxable) - before
			evidence.assign(line, b)
		}
		lines = append(lines, line)
	}
	return lines
}

// takeMethodFromRow gives a line that has no method the method of its settlement row. An attempt that never
// paid its order records no method word, so only the row may have one.
func (l *Line) takeMethodFromRow(drivers gateway.Drivers) {
	if driver := drivers.Find(l.Gateway); driver != nil && l.Row != nil && l.Method == "" && l.MethodWord == "" {
		l.setMethod("", l.Row.Method, driver)
	}
}

// setMethod uses kind if it names a specific method. Otherwise the driver translates the gateway's own word
// for the method. A word that the driver does not know is kept in MethodWord. driver may be nil.
func (l *Line) setMethod(kind payment.MethodKind, word string, driver gateway.Driver) {
	if driver != nil && (kind == "" || kind == payment.MethodOther) {
		kind = driver.MethodKind(word)
	}
	l.Method = kind
	if kind == "" {
		l.MethodWord = word
	}
}
