package books

import (
	"cmp"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Class is what an entry counts as in a statement.
type Class string

// The classes.
const (
	// Sale is money that paid for an order. Refund is some of that money going back.
	Sale   Class = "sale"
	Refund Class = "refund"
	// NoSale is money that never paid for an order, coming in or going back: a net-cancel, or stray money.
	NoSale Class = "no_sale"
	// Undone is an entry that was reversed, or the entry that reverses it. Neither has a settlement row.
	Undone Class = "undone"
)

// Evidence (증빙) is how a sale is documented. The VAT return groups sales by it.
type Evidence string

// The kinds of evidence.
const (
	ByCard        Evidence = "card"
	ByCashReceipt Evidence = "cash_receipt"
	ByOther       Evidence = "other"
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
	// On a sale or a refund, Amount is Supply() + VAT + TaxFree. On other lines those three are zero.
	Amount  money.Won `json:"amount"`
	VAT     money.Won `json:"vat,omitempty"`
	TaxFree money.Won `json:"taxFree,omitempty"`

	Reference  string `json:"reference"`
	OrderName  string `json:"name"`
	CustomerID string `json:"customer,omitempty"`
	RefundID   string `json:"refund,omitempty"`

	Gateway    payment.GatewayName `json:"gateway"`
	PGOrderID  string              `json:"pgOrderId"`
	PaymentKey string              `json:"paymentKey"`
	// Method is empty if the gateway named a method that we do not know. MethodWord then holds that name.
	Method         payment.MethodKind `json:"method,omitempty"`
	MethodWord     string             `json:"methodWord,omitempty"`
	Evidence       Evidence           `json:"evidence,omitempty"`
	Issuer         string             `json:"issuer,omitempty"`
	ApprovalNumber string             `json:"approval,omitempty"`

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
func (l *Line) Taxed() bool { return l.Class == Sale || l.Class == Refund }

// Supply is the taxable part without its VAT (공급가액).
func (l *Line) Supply() money.Won {
	if !l.Taxed() {
		return 0
	}
	return l.Amount - l.TaxFree - l.VAT
}

// ExpectsRow reports whether the gateway should list a settlement row for the entry.
func (l *Line) ExpectsRow() bool { return !l.ByHand && l.Class != Undone && !l.Unlisted() }

// linesOf converts an order's ledger entries to lines. It keeps only live entries or only test entries.
func linesOf(o *payment.Order, livemode bool, drivers gateway.Drivers) (lines []*Line) {
	var taxable money.Won
	for i, e := range o.Entries {
		a := o.Attempt(e.PGOrderID)
		if a == nil || a.Livemode != livemode {
			continue
		}
		class, unconfirmed := classOf(o.Entries, i+1), o.Unconfirmed(e)
		line := &Line{
			EntryID: o.EntryID(i + 1), Kind: e.Kind, Class: class, At: e.At.In(clock.KST), Amount: e.Amount,
			ByHand: e.ByHand && !unconfirmed, Unconfirmed: unconfirmed && class != Undone,
			Reference: o.Reference, OrderName: o.Name, CustomerID: o.CustomerID, RefundID: e.RefundID,
			Gateway: a.Gateway, PGOrderID: a.PGOrderID, PaymentKey: a.PaymentKey,
		}
		line.setPaymentDetails(a, drivers.Find(a.Gateway))
		if line.Taxed() {
			// Each entry's VAT is the change in the VAT of the order's balance. Rounding each refund
			// separately could leave a won of VAT on an order that was fully refunded in pieces.
			before := money.VATIn(taxable)
			taxable += e.Amount - e.TaxFree
			line.TaxFree, line.VAT = e.TaxFree, money.VATIn(taxable)-before
		} else {
			line.Evidence = ""
		}
		lines = append(lines, line)
	}
	return lines
}

// classOf classifies the entry with that number. Entries are numbered from 1.
func classOf(ledger payment.Ledger, number int) Class {
	switch e := ledger[number-1]; {
	case e.Reverses != 0 || ledger.IsReversed(number):
		return Undone
	case !e.Sale:
		return NoSale
	case e.Kind == payment.EntryCharge:
		return Sale
	default:
		return Refund
	}
}

// setPaymentDetails fills in how the attempt was paid, and the evidence that follows from it.
func (l *Line) setPaymentDetails(a *payment.Attempt, driver gateway.Driver) {
	d := cmp.Or(a.PresentDetails(), &payment.Details{})
	l.Issuer, l.ApprovalNumber = d.Issuer, d.ApprovalNumber
	l.setMethod(d.Kind, a.Method, driver)
	switch {
	case l.Method == payment.MethodCard || d.CardNumber != "" || d.CardAmount > 0:
		l.Evidence = ByCard
	case d.CashReceipt != nil:
		l.Evidence = ByCashReceipt
	default:
		l.Evidence = ByOther
	}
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
	if l.Method = kind; kind == "" {
		l.MethodWord = word
	}
}
